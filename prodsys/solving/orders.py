"""Checking an order of selection that was worked out by hand.

The strategy itself is run, with an OPEN that hands it the listed states in turn for as long as each is among the best.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf, isclose
from typing import Any

from attrs import define, evolve, field

from prodsys.errors import Diagnostic, InputError
from prodsys.ir.model import Cells
from prodsys.results.answers import Plan, Verdict
from prodsys.ruleset import RuleSet
from prodsys.search.bounded import AtDepth
from prodsys.search.catalog import PATH, STRATEGIES, Strategy
from prodsys.search.context import Context
from prodsys.search.monitor import Monitor
from prodsys.search.options import BY_BREADTH, BY_DEPTH, BY_G, BY_H, TIES, Options
from prodsys.search.python.frontier import Frontier, Nest
from prodsys.search.python.lists import Queue
from prodsys.search.run import search
from prodsys.search.space import Arc, Function, Space
from prodsys.solving import request
from prodsys.solving.formulation import Formulation, forward
from prodsys.solving.heuristics import Given, resolve
from prodsys.solving.order_files import Entry, Naming, read_order, refuse_plan
from prodsys.solving.replay import Moves, source_of
from prodsys.solving.tracing import STEPS

FOLLOWED = ("graphsearch", "bfs", "dfs", "ucs", "greedy", "astar", "modified-a")
_TESTS_CHILDREN = ("bfs", "dfs")  # so an order may end once a goal is generated, or go on until that is selected


def _check_followable(strategy: Strategy, rules: RuleSet) -> None:
    if rules.kind != PATH or rules.model.has_gains or not rules.model.has_goal:
        raise InputError(f"an order of selection is for {PATH} of least cost, which `{rules.name}` does not pose")
    if strategy.own or strategy.name not in FOLLOWED:
        raise request.misfit(strategy, "has no order of selection to verify", [STRATEGIES[name] for name in FOLLOWED])


def verdict_on_order(
    rules: RuleSet,
    order: Moves,
    name: str,
    heuristic: Given | None,
    given: dict[str, Any],
    in_letters: bool,
    monitor: Monitor,
) -> Verdict:
    """States may be named as in the strategy's own trace, or as this order meets them."""
    strategy, options = request.named_strategy(name), request.options_from(given)
    _check_followable(strategy, rules)
    in_turn = given.get("ties") == "earliest"  # which is also what `bfs` and `dfs` do
    request.check_fit(strategy, {k: v for k, v in given.items() if k != "ties" or not in_turn}, options, False)
    if not strategy.uses_heuristic(options):
        if heuristic not in (None, "zero"):
            raise InputError(f"`{strategy.name}` uses no heuristic here")
        heuristic = "zero"
    source = source_of(order)
    posed, entries = forward(rules, resolve(rules, heuristic, monitor)), list(read_order(rules, source))
    follower = partial(_Follower, entries, posed, strategy, options, "ties" in given, monitor)
    met, traced = Naming(rules, in_letters), Naming(rules, in_letters)
    as_met = follower(met).verdict(_watched(posed, met))
    if as_met or all(entry.state for entry in entries):
        return as_met
    if not as_met.selected:
        refuse_plan(rules, source)
    with posed.explaining():
        search(strategy, _watched(posed, traced), options, monitor, "python", max(STEPS, 2 * len(entries)))
    as_traced = follower(traced).verdict(posed.space)
    return max(as_traced, as_met, key=lambda each: (bool(each), each.selected))


def _watched(posed: Formulation, naming: Naming) -> Space:
    """The space, which names each state as it is generated."""
    successors = posed.space.successors.python()

    def watched(state: Cells) -> Sequence[Arc]:
        arcs = successors(state)
        naming.meet(child for _, child, _ in arcs)
        return arcs

    naming.meet(posed.space.starts)
    return evolve(posed.space, successors=Function.plain(watched))


class _Ended(Exception):
    """The order is used up, or is wrong for the reason given."""


@define
class _Follower:
    """Leads one run of the strategy through the entries."""

    _entries: Sequence[Entry]
    _posed: Formulation
    _strategy: Strategy
    _options: Options
    _is_exact: bool  # whether ties must be broken as the options say
    _monitor: Monitor
    _naming: Naming
    _selected: list[Cells] = field(factory=list)

    def verdict(self, space: Space) -> Verdict:
        why = None
        if self._strategy.name in _TESTS_CHILDREN:
            space = evolve(space, is_goal=Function.plain(lambda _: False))
        try:
            with self._posed.explaining():
                search(
                    self._strategy,
                    space,
                    self._options,
                    self._monitor,
                    "python",
                    make_context=partial(_GuidedContext, self),
                )
            self._monitor.check()
            self._stop_at_end("OPEN is empty")
        except _Ended as ended:
            (why,) = ended.args
        made = len(self._selected)
        return Verdict(
            status="failed" if why else "ok",
            replayed=Plan((), tuple(map(self._posed.state, self._selected)), None),
            step=made + 1 if why and made < len(self._entries) else None,
            diagnostic=why,
            selected=made,
        )

    def choose(self, waiting: dict[int, float], first: int, state_of: Callable[[int], Cells], by: str | None) -> int:
        """The node of the next entry. `waiting` has the priority of each node, and the strategy would take `first`."""
        self._stop_at_end(None)
        if len(self._selected) == len(self._entries):
            is_goal = self._posed.space.is_goal.python()
            if self._strategy.name in _TESTS_CHILDREN and any(is_goal(state_of(node)) for node in waiting):
                raise _Ended(None)
            raise _Ended(Diagnostic(f"the search goes on, and could select {self._naming.name(state_of(first))} next"))
        entry, best = self._entries[len(self._selected)], self._naming.name(state_of(first))
        state = entry.state or self._naming.state(entry.name)
        nodes = (node for node in waiting if state_of(node) == state)
        node = min(nodes, key=lambda each: (each != first, waiting[each]), default=None)
        if state is None or node is None:
            raise self._wrong(self._absence(entry, state, "NEST" if by == "g" else "OPEN"))
        if not isclose(waiting[node], waiting[first], rel_tol=1e-12):
            by = by or self._measure()
            unit = 1 if by == "depth" else self._posed.scale
            own, least = (f"{abs(waiting[each]) / unit:.10g}" for each in (node, first))
            comparison = f"has {by} = {own}, and {best} has {by} = {least}" if by else f"must wait for {best}"
            raise self._wrong(f"{entry.name} {comparison}")
        if self._is_exact and node != first:
            raise self._wrong(f"{entry.name} ties with {best}, which `--ties {TIES[self._options.ties]}` takes first")
        self._selected.append(state)
        return node

    def _stop_at_end(self, otherwise: str | None) -> None:
        """The search ends when a goal is selected, or else for the reason given."""
        has_goal = bool(self._selected and self._posed.space.is_goal.python()(self._selected[-1]))
        if has_goal or otherwise:
            if len(self._selected) == len(self._entries):
                raise _Ended(None)
            raise self._wrong(f"the search is over by now: {'a goal was selected' if has_goal else otherwise}")

    def _wrong(self, message: str) -> _Ended:
        return _Ended(Diagnostic(message, self._entries[len(self._selected)].span))

    def _absence(self, entry: Entry, state: Cells | None, where: str) -> str:
        if state is None:
            return f"no state called {entry.name} has been generated"
        if state in self._selected and where == "OPEN":
            return f"{entry.name} is in CLOSED, since step {len(self._selected) - self._selected[::-1].index(state)}"
        is_deadend = self._posed.space.deadend_test()(state)
        return f"{entry.name} is {'a dead end, which never enters OPEN' if is_deadend else f'not in {where}'}"

    def _measure(self) -> str:
        """What the priorities in OPEN are, where they are more than an order."""
        if self._strategy.name == "graphsearch":
            return {BY_G: "g", BY_H: "h", BY_BREADTH: "", BY_DEPTH: ""}.get(self._options.order, "f")
        return {"dfs": "depth", "ucs": "g", "greedy": "h"}.get(self._strategy.name, "f")


class _GuidedContext(Context):
    """Its OPEN asks the follower which node to give."""

    def __init__(self, follower: _Follower, *rest: Any) -> None:
        super().__init__(*rest)
        self.follower = follower

    def kind(self, name: str) -> Any:
        return {"frontier": _GuidedFrontier, "nest": _GuidedNest, "queue": _GuidedQueue}.get(name) or super().kind(name)

    def state_of(self, node: int) -> Cells:
        state = self["graph" if "graph" in self.names else "tree"].state(node)
        cells: Cells = state.state if isinstance(state, AtDepth) else state
        return cells


class _GuidedFrontier(Frontier):
    by: str | None = None

    def __init__(self, context: _GuidedContext) -> None:
        super().__init__(context)
        self._context = context

    def pop(self) -> int:
        """The chosen node is put first, and is then taken in the usual way."""
        self._skip_stale()
        live = {each[-1]: each for each in self._heap if self._entries.get(each[-1]) == each[-2]}
        waiting = {node: each[0] for node, each in live.items()}
        node = self._context.follower.choose(waiting, self._heap[0][-1], self._context.state_of, self.by)
        self._heap = [(-inf, *live.pop(node)[1:]), *sorted(live.values())]
        return super().pop()


class _GuidedNest(_GuidedFrontier, Nest):
    by = "g"


class _GuidedQueue(Queue):
    """The OPEN of breadth-first search, in which the nodes of one depth are tied."""

    def __init__(self, context: _GuidedContext) -> None:
        super().__init__(context)
        self._context, self._depth = context, -1
        self._depths: dict[int, float] = {}

    def push(self, node: int) -> None:
        super().push(node)
        self._depths[node] = self._depth + 1

    def pop(self) -> int:
        node = self._context.follower.choose(self._depths, self.head(), self._context.state_of, "depth")
        self._nodes.remove(node)
        self._depth = int(self._depths.pop(node))
        return node
