"""Holding a strategy to its promises on random graphs and games."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from attrs import evolve

from prodsys.errors import InputError
from prodsys.native.resources import why_no_native_tier
from prodsys.search.catalog import GAME, Cheapest, Procedure, Strategy
from prodsys.search.own import Optimality, cheapest
from prodsys.solving.request import named_strategy
from prodsys.testing.games import Game, game
from prodsys.testing.graphs import COSTS, Digraph, Quality, digraph, simpler
from prodsys.testing.promises import broken_promise, difference, misplayed
from prodsys.testing.running import searched
from prodsys.testing.variations import options_of, variations_of

_EXPANSIONS_PER_PATH = 200  # far more than any search of a graph needs, for each loop-free path in it
_GAME_EXPANSIONS = 5000  # far more than minimax needs, and enough for a thousand playouts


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
    plain, variations = variations_of(tested, options or {})
    below = Random(seed).randrange
    costs = cycle([COSTS, (1,)] if tested.cheapest is Cheapest.IF_UNIFORM else [COSTS])
    for variation in islice(cycle(variations or [plain]), examples):
        graph = game(below) if GAME in tested.solves else digraph(below, next(costs), heuristic=heuristic)
        for given in (plain, variation) if variations else (plain,):
            if _fault(tested, graph, given):
                raise _smallest_refutation(tested, graph, given, heuristic)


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
        bounds, patience, judge = range(1, 4), _GAME_EXPANSIONS, partial(misplayed, strategy, graph)
    else:
        plans = [moves for _, moves in graph.plans()]
        fewest = min(map(len, plans), default=1)
        bounds, patience = range(max(fewest - 1, 0), fewest + 2), _EXPANSIONS_PER_PATH * sum(1 for _ in graph.paths())
        judge = partial(broken_promise, strategy, graph, plans)
    for bound in [None, *bounds] if "bound" in strategy.takes else [None]:
        given = variation if bound is None else variation | {"bound": bound}
        options = options_of(strategy, given)
        try:
            found = searched(strategy, graph, options, patience, "python")
        except InputError as error:
            return _Fault(str(error), given)
        text = judge(options, found)
        is_comparable = not text and strategy.own and strategy.native and found.run.outcome
        if is_comparable and not why_no_native_tier(needs_numba=True):
            text = difference(found, searched(strategy, graph, options, patience, "native"))
        if text:
            values = {name: value for name, value in given.items() if name != "param"} | given.get("param", {})
            setting = " and ".join(f"the {name} {value}" for name, value in values.items())
            return _Fault(f"`{strategy.name}`{f', with {setting},' if setting else ''} {text}", given)
    return None
