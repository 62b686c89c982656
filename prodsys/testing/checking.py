"""Holding a strategy to its promises on random graphs."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count, cycle, pairwise
from pathlib import Path
from random import Random
from types import FrameType
from typing import Any, NamedTuple

from attrs import evolve

from prodsys.errors import InputError
from prodsys.native.resources import why_no_native_tier
from prodsys.search.catalog import AND_OR, PATH, Cheapest, Procedure, Strategy
from prodsys.search.faults import blaming
from prodsys.search.monitor import Limits, Monitor
from prodsys.search.options import ORDERS, TIES, UNBOUNDED, Options
from prodsys.search.outcomes import FAIL, SOLVED, Stopped
from prodsys.search.own import Optimality, cheapest
from prodsys.search.reduction import and_or_of_paths
from prodsys.search.run import Findings, search
from prodsys.search.space import Solution, Space
from prodsys.solving.request import named_strategy, options_from
from prodsys.testing.graphs import COSTS, Digraph, Quality, digraph, simpler
from prodsys.testing.spaces import space_of

_EXPANSIONS_PER_PATH = 200  # far more than any search of a graph needs, for each loop-free path in it
_LINES_PER_EXPANSION = 200
_TRIED: Mapping[str, Sequence[Any]] = {
    "weight": (3, 0.5),
    "width": (1, 2),
    "ties": TIES[1:],
    "order": ORDERS[1:],
    "seed": (1, 2),
}


class Refuted(AssertionError):
    """A strategy broke a promise on `graph`, under these `options` of `solve`. `rules` is the graph as a rule file."""

    def __init__(self, name: str, graph: Digraph, fault: "_Fault") -> None:
        self.graph, self.options, self.bound, self.rules = graph, fault.given, fault.given.get("bound"), graph.rules()
        option = "".join(f" --{name} {value}" for name, value in fault.given.items())
        command = f"prodsys solve tiny.rules --strategy {name}{option} --trace"
        super().__init__(f"{fault.text}\n\n# Save as tiny.rules, then: {command}\n{self.rules.rstrip()}")


class _Fault(NamedTuple):
    text: str
    given: dict[str, Any]


def check_strategy(
    strategy: Procedure | str,
    *,
    complete: bool | None = None,
    optimal: Optimality | None = None,
    heuristic: Quality = "admissible",
    options: Mapping[str, Sequence[Any]] | None = None,
    examples: int = 3000,
    seed: int = 0,
) -> None:
    """Raise `Refuted`, with a tiny graph, if the strategy breaks a promise. By default they are those it declares.

    Any strategy must report only true plans, keep to the bound, and return FAIL only where there is no plan at all.
    A `complete` one must end, and find a plan if there is one within the bound. An `optimal` one must find a cheapest.
    Your own strategy, if declared native, must also do just the same on both tiers.

    Each option that it reads is varied too. `options={"weight": [0.5]}` names the values to try besides the default.
    """
    __tracebackhide__ = True
    tested = named_strategy(strategy)
    if PATH not in tested.solves:
        raise InputError(f"`{tested.name}` does not search for a path, which is all that can be tested here")
    if complete is not None:
        tested = evolve(tested, complete="yes" if complete else "no")
    if optimal is not None:
        tested = evolve(tested, cheapest=cheapest(optimal, tested.informed))
    if tested.own:  # what it declares is tested at every weight
        tested = evolve(tested, provided=None)
    tried = {**_TRIED, **(options or {})}
    variations = [{name: value} for name, values in tried.items() if name in tested.takes for value in values]
    below = Random(seed).randrange
    costs = cycle([COSTS, (1,)] if tested.cheapest is Cheapest.IF_UNIFORM else [COSTS])
    graphs = (digraph(below, next(costs), heuristic=heuristic) for _ in range(examples))
    for graph, variation in zip(graphs, cycle(variations or [{}])):
        for given in ({}, variation) if variation else ({},):
            if _fault(tested, graph, given):
                raise _smallest_refutation(tested, graph, given, heuristic)


def _smallest_refutation(strategy: Strategy, graph: Digraph, given: dict[str, Any], heuristic: Quality) -> Refuted:
    while smaller := next((each for each in simpler(graph, heuristic) if _fault(strategy, each, given)), None):
        graph = smaller
    fault = _fault(strategy, graph, given) or _Fault(f"`{strategy.name}` failed here once, but not every time", given)
    return Refuted(_reference(strategy), graph, fault)


def _reference(strategy: Strategy) -> str:
    code = getattr(strategy.procedure, "__code__", None)
    return f"{Path(code.co_filename).name}:{code.co_name}" if strategy.own and code else strategy.name


def _fault(strategy: Strategy, graph: Digraph, variation: dict[str, Any]) -> _Fault | None:
    """Only a strategy that reads the bound can get it wrong; for the others the space is cut to it."""
    plans = [moves for _, moves in graph.plans()]
    patience = _EXPANSIONS_PER_PATH * sum(1 for _ in graph.paths())
    fewest = min(map(len, plans), default=1)
    for bound in [None, *range(max(fewest - 1, 0), fewest + 2)] if "bound" in strategy.takes else [None]:
        given = variation if bound is None else variation | {"bound": bound}
        options = options_from(given)
        try:
            found = _search(strategy, graph, options, patience, "python")
        except InputError as error:
            return _Fault(str(error), given)
        text = _broken_promise(strategy, graph, plans, options, found)
        if not text and strategy.own and strategy.native and found.run.outcome and not why_no_native_tier():
            text = _difference(found, _search(strategy, graph, options, patience, "native"))
        if text:
            setting = " and ".join(f"the {name} {value}" for name, value in given.items())
            return _Fault(f"`{strategy.name}`{f', with {setting},' if setting else ''} {text}", given)
    return None


def _search(strategy: Strategy, graph: Digraph, options: Options, patience: int, engine: str) -> Findings:
    space = space_of(graph, strategy.uses_heuristic(options))
    if AND_OR in strategy.solves:
        return _by_reduction(strategy, space, options, patience)
    watched = strategy.own and engine == "python"
    with blaming(strategy), _at_most(_LINES_PER_EXPANSION * patience if watched else None):
        return search(strategy, space, options, Monitor(Limits(expansions=patience)), engine)


def _by_reduction(strategy: Strategy, space: Space, options: Options, patience: int) -> Findings:
    found = search(strategy, and_or_of_paths(space), options, Monitor(Limits(expansions=patience)), "python")
    if found.run.outcome != SOLVED:
        return found
    path, moves = [found.run.context["andor"].best_start()], []
    while path[-1].mark:
        move, _, children, _ = path[-1].mark
        path += children
        moves.append(move)
    return found._replace(solutions=[Solution(tuple(node.state for node in path), tuple(moves))])


@contextmanager
def _at_most(lines: int | None) -> Iterator[None]:
    """Stops a strategy that goes round for ever without expanding anything, unless a debugger is watching it."""
    counter = count()

    def step(*_: object) -> Any:
        if next(counter) == lines:
            raise Stopped
        return step

    def enter(frame: FrameType, *_: object) -> Any:
        return None if frame.f_globals.get("__name__", "").startswith("prodsys.") else step

    if watching := lines is not None and sys.gettrace() is None:
        sys.settrace(enter)
    try:
        yield
    finally:
        if watching:
            sys.settrace(None)


def _broken_promise(
    strategy: Strategy, graph: Digraph, plans: list[tuple[int, ...]], options: Options, found: Findings
) -> str | None:
    outcome, within = found.run.outcome, [moves for moves in plans if len(moves) <= options.bound]
    if outcome == SOLVED:
        return _bad_plan(strategy, graph, plans, options, found.solutions)
    if outcome == FAIL and plans:
        advice = "" if within else " beyond the bound: a cut-off proves nothing, so return CUTOFF"
        return (
            f"returned FAIL, which says that there is no plan, but {_route(graph, min(plans, key=len))} is one{advice}"
        )
    if strategy.complete != "yes":
        return None
    if outcome is None:
        return "did not end"
    if within:
        return f"returned {outcome.name} and missed the plan {_route(graph, min(within, key=len))}"
    if outcome != FAIL and options.bound == UNBOUNDED:
        return f"returned {outcome.name} where there is no plan, and a complete strategy returns FAIL"
    return None


def _bad_plan(
    strategy: Strategy, graph: Digraph, plans: list[tuple[int, ...]], options: Options, solutions: list[Solution]
) -> str | None:
    if not solutions:
        return "returned SOLVED without reporting a solution"
    states, moves = solutions[0]
    route = " -> ".join(map(graph.name, states))
    if (
        states[0] not in graph.starts
        or states[-1] not in graph.goals
        or graph.deadends.intersection(states)
        or [graph.arcs[move][:2] for move in moves] != list(pairwise(states))
    ):
        return f"reported {route}, which is not a plan"
    if len(moves) > options.bound:
        return f"reported {route}, which is longer"
    uniform, best = len({cost for *_, cost in graph.arcs}) <= 1, min(plans, key=graph.cost)
    if strategy.claim(options, uniform, True) == "yes" and graph.cost(moves) > graph.cost(best):
        return f"found {route} at a cost of {graph.cost(moves)}, but {_route(graph, best)} costs {graph.cost(best)}"
    return None


def _difference(python: Findings, native: Findings) -> str | None:
    one, other = ((each.run.outcome, each.run.counters, each.solutions) for each in (python, native))
    return None if one == other else f"gave {one} on the Python tier, but {other} on the native tier"


def _route(graph: Digraph, moves: tuple[int, ...]) -> str:
    nodes = [graph.arcs[moves[0]][0], *(graph.arcs[move][1] for move in moves)] if moves else []
    return " -> ".join(map(graph.name, nodes)) or "staying at the start"
