"""Holding a strategy to its promises on random graphs and games."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count, cycle, islice, pairwise
from pathlib import Path
from random import Random
from types import FrameType
from typing import Any, NamedTuple

from attrs import evolve

from prodsys.arguments import choice
from prodsys.errors import InputError
from prodsys.native.resources import why_no_native_tier
from prodsys.search.catalog import AND_OR, GAME, Cheapest, Procedure, Strategy
from prodsys.search.faults import blaming
from prodsys.search.games import GameSpace, principal_line
from prodsys.search.monitor import Limits, Monitor
from prodsys.search.options import ORDERS, TIES, UNBOUNDED, Options
from prodsys.search.outcomes import FAIL, SOLVED, Stopped
from prodsys.search.own import Optimality, cheapest
from prodsys.search.parameters import REQUIRED
from prodsys.search.reduction import and_or_of_paths
from prodsys.search.run import Findings, search
from prodsys.search.space import Solution, Space
from prodsys.solving.parameters import for_strategy
from prodsys.solving.request import named_strategy, options_from
from prodsys.testing.games import Game, game
from prodsys.testing.graphs import COSTS, Digraph, Quality, digraph, simpler
from prodsys.testing.spaces import from_both_ends, space_of

_EXPANSIONS_PER_PATH = 200  # far more than any search of a graph needs, for each loop-free path in it
_GAME_EXPANSIONS = 5000  # far more than minimax needs, and enough for a thousand playouts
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

    def __init__(self, name: str, graph: Digraph | Game, fault: "_Fault") -> None:
        self.graph, self.options, self.bound, self.rules = graph, fault.given, fault.given.get("bound"), graph.rules()
        option = "".join(f" --{name} {value}" for name, value in fault.given.items() if name != "param")
        option += "".join(f" --param {name}={value}" for name, value in fault.given.get("param", {}).items())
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

    A strategy for games must report a legal line; if `optimal`, with the value and a best move of minimax.

    Each option that it reads, and each keyword-only parameter, is varied too. `options={"weight": [0.5]}` names the
    values to try besides the default.
    """
    __tracebackhide__ = True
    tested = named_strategy(strategy)
    if complete is not None:
        tested = evolve(tested, complete="yes" if complete else "no")
    if optimal is not None:
        tested = evolve(tested, cheapest=cheapest(optimal, tested.informed and GAME not in tested.solves))
    if tested.own:  # what it declares is tested at every weight
        tested = evolve(tested, provided=None)
    plain, variations = _variations(tested, options or {})
    below = Random(seed).randrange
    costs = cycle([COSTS, (1,)] if tested.cheapest is Cheapest.IF_UNIFORM else [COSTS])
    for variation in islice(cycle(variations or [plain]), examples):
        graph = game(below) if GAME in tested.solves else digraph(below, next(costs), heuristic=heuristic)
        for given in (plain, variation) if variations else (plain,):
            if _fault(tested, graph, given):
                raise _smallest_refutation(tested, graph, given, heuristic)


def _variations(strategy: Strategy, named: Mapping[str, Sequence[Any]]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The plainest options of `solve` for the strategy, and others that differ from those in one value."""
    defaults = strategy.parameters
    for name in named:
        choice("option or parameter", name, [*dict.fromkeys([*_TRIED, "resolve", "bound", *defaults])])
    required = {name: named[name][0] for name, default in defaults.items() if default is REQUIRED and named.get(name)}
    plain = {"param": required} if required else {}
    variations = [
        plain | {name: value}
        for name, values in {**_TRIED, **named}.items()
        if name in strategy.takes
        for value in values
    ]
    variations += [
        {"param": required | {name: value}}
        for name, default in defaults.items()
        for value in named.get(name, _near(default))
    ]
    for given in (plain, *variations):  # a bad value is the caller's fault, and no refutation
        _options(strategy, given)
    return plain, variations


def _near(default: object) -> Sequence[Any]:
    """Other values for a parameter. A fraction stays a fraction, and a positive number stays positive."""
    if isinstance(default, bool):
        return [not default]
    if isinstance(default, int):
        return [value for value in dict.fromkeys([1, max(default // 2, 2), 3 * default]) if value != default]
    if isinstance(default, float):
        return [default / 2, default**2] if 0 < default < 1 else [default / 2, 3 * default] if default else [0.5, 2.0]
    return []


def _options(strategy: Strategy, given: dict[str, Any]) -> Options:
    options = options_from({name: value for name, value in given.items() if name != "param"})
    return options._replace(param=for_strategy(strategy, given.get("param", {})))


def _smallest_refutation(
    strategy: Strategy, graph: Digraph | Game, given: dict[str, Any], heuristic: Quality
) -> Refuted:
    while True:
        candidates = graph.simpler() if isinstance(graph, Game) else simpler(graph, heuristic)
        if not (smaller := next((each for each in candidates if _fault(strategy, each, given)), None)):
            break
        graph = smaller
    fault = _fault(strategy, graph, given) or _Fault(f"`{strategy.name}` failed here once, but not every time", given)
    return Refuted(_reference(strategy), graph, fault)


def _reference(strategy: Strategy) -> str:
    code = getattr(strategy.procedure, "__code__", None)
    return f"{Path(code.co_filename).name}:{code.co_name}" if strategy.own and code else strategy.name


def _fault(strategy: Strategy, graph: Digraph | Game, variation: dict[str, Any]) -> _Fault | None:
    """Only a strategy that reads the bound can get it wrong; for the others the space is cut to it."""
    if isinstance(graph, Game):
        bounds, patience, judge = range(1, 4), _GAME_EXPANSIONS, partial(_misplayed, strategy, graph)
    else:
        plans = [moves for _, moves in graph.plans()]
        fewest = min(map(len, plans), default=1)
        bounds, patience = range(max(fewest - 1, 0), fewest + 2), _EXPANSIONS_PER_PATH * sum(1 for _ in graph.paths())
        judge = partial(_broken_promise, strategy, graph, plans)
    for bound in [None, *bounds] if "bound" in strategy.takes else [None]:
        given = variation if bound is None else variation | {"bound": bound}
        options = _options(strategy, given)
        try:
            found = _search(strategy, graph, options, patience, "python")
        except InputError as error:
            return _Fault(str(error), given)
        text = judge(options, found)
        is_comparable = not text and strategy.own and strategy.native and found.run.outcome
        if is_comparable and not why_no_native_tier(needs_numba=True):
            text = _difference(found, _search(strategy, graph, options, patience, "native"))
        if text:
            values = {name: value for name, value in given.items() if name != "param"} | given.get("param", {})
            setting = " and ".join(f"the {name} {value}" for name, value in values.items())
            return _Fault(f"`{strategy.name}`{f', with {setting},' if setting else ''} {text}", given)
    return None


def _search(strategy: Strategy, graph: Digraph | Game, options: Options, patience: int, engine: str) -> Findings:
    if isinstance(graph, Game):
        space: Space = graph.space()
    else:
        space = (from_both_ends if strategy.both is strategy.procedure else space_of)(
            graph, strategy.uses_heuristic(options)
        )
    if AND_OR in strategy.solves:
        return _by_reduction(strategy, space, options, patience)
    watched = strategy.own and engine == "python"
    with blaming(strategy), _at_most(_LINES_PER_EXPANSION * patience if watched else None):
        found = search(strategy, space, options, Monitor(Limits(expansions=patience)), engine)
    if isinstance(space, GameSpace) and found.run.outcome == SOLVED and found.run.context["game"].depth() == 0:
        return found._replace(solutions=[principal_line(space, found.run.context["game"])])
    return found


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


def _misplayed(strategy: Strategy, played: Game, options: Options, found: Findings) -> str | None:
    outcome, is_exact = found.run.outcome, strategy.cheapest is not Cheapest.NO
    if outcome is None:
        return "did not end" if is_exact or strategy.complete == "yes" else None
    if outcome != SOLVED:
        return f"returned {outcome.name}, but every game without a loop has a value"
    if not found.solutions:
        return "returned SOLVED, but is not at the start"
    line, value, true = found.solutions[0].states, found.run.context["game"].value(), played.value(options.bound)
    if played.positions[0].children and len(line) == 1:
        return "chose no move"
    if is_exact and value != true:
        return f"gave the value {value:g}, but minimax gives {true}"
    if is_exact and line[1:] and (worth := played.value(options.bound - 1, line[1])) != true:
        return f"chose the move to {played.name(line[1])}, which is worth {worth}, but the best is worth {true}"
    return None


def _difference(python: Findings, native: Findings) -> str | None:
    one, other = (
        (each.run.outcome, each.run.counters, each.solutions, *_value_of_game(each)) for each in (python, native)
    )
    return None if one == other else f"gave {one} on the Python tier, but {other} on the native tier"


def _value_of_game(found: Findings) -> list[float]:
    return [found.run.context["game"].value()] if "game" in found.run.context.names and found.solutions else []


def _route(graph: Digraph, moves: tuple[int, ...]) -> str:
    nodes = [graph.arcs[moves[0]][0], *(graph.arcs[move][1] for move in moves)] if moves else []
    return " -> ".join(map(graph.name, nodes)) or "staying at the start"
