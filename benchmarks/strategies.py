"""A line for each strategy: states generated in a second of search, on each tier."""

from collections.abc import Iterator
from typing import Any

import prodsys
from benchmarks.harness import table
from prodsys.search.catalog import AND_OR, GAME, STRATEGIES, Strategy

_EXPANSIONS = {"python": 10_000, "native": 1_000_000}

# An irrevocable strategy soon ends on a puzzle, so it gets a long walk.
_WALK = """
    const N = 2000000
    state x: 0..N state y: 0..N
    rule EAST when x < N then x := x + 1
    rule NORTH when y < N then y := y + 1
    start x = 0, y = 0 goal x == N and y == N
    heuristic far = 2 * N - x - y
"""


def _work(strategy: Strategy) -> tuple[str, prodsys.RuleSet, dict[str, Any]]:
    if GAME in strategy.solves:
        return "5×4 Connect Four", prodsys.load("connect_four"), {"symmetry": False}
    if AND_OR in strategy.solves:
        return "39 coins, one counterfeit", prodsys.load("counterfeit", set="N=39"), {}
    if strategy.name == "annealing":
        return (
            "15-puzzle, Korf 2",
            prodsys.load("fifteen", problem="korf2"),
            {"param": {"cooling": 1, "temperature": 0.6}},
        )
    if strategy.family == "irrevocable":
        return "a walk on a grid", prodsys.loads(_WALK), {}
    if strategy.name in ("backtrack", "backjump"):
        return "count 13 queens", prodsys.load("queens", set="N=13"), {"count": True}
    options = {"beam": {"width": 50_000}, "backtrack1": {"bound": 54}, "branch-and-bound": {"bound": 54}}
    if strategy.name == "greedy":  # it would soon find a plan
        odd = "start board = [5, 13, 4, 10, 9, 12, 8, 14, 2, 3, 7, 1, 0, 15, 11, 6]"
        return "15-puzzle, unsolvable", prodsys.load("fifteen", set=odd), {}
    return "15-puzzle, Korf 2", prodsys.load("fifteen", problem="korf2"), options.get(strategy.name, {})


def _rows() -> Iterator[list[str]]:
    for strategy in STRATEGIES.values():
        work, rules, options = _work(strategy)
        rates = []
        for engine in ("python", "native") if strategy.native else ("python",):
            result = prodsys.solve(
                rules, strategy=strategy.name, engine=engine, max_expansions=_EXPANSIONS[engine], **options
            )
            rates.append(round(result.generated / result.seconds, -2))
        native = [f"{rates[1]:,.0f}", f"{rates[1] / rates[0]:.0f}×"] if strategy.native else ["", ""]
        yield [f"`{strategy.name}`", work, f"{rates[0]:,.0f}", *native]


def main() -> None:
    table(["strategy", "work", "Python tier, states/s", "native tier, states/s", "ratio"], _rows())
