"""Judging one run. Each function says how a promise was broken, or gives None."""

from itertools import pairwise

from prodsys.search.catalog import Cheapest, Strategy
from prodsys.search.options import UNBOUNDED, Options
from prodsys.search.outcomes import FAIL, SOLVED
from prodsys.search.run import Findings
from prodsys.search.space import Solution
from prodsys.testing.games import Game
from prodsys.testing.graphs import Digraph


def broken_promise(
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


def misplayed(strategy: Strategy, played: Game, options: Options, found: Findings) -> str | None:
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


def difference(python: Findings, native: Findings) -> str | None:
    one, other = (
        (each.run.outcome, each.run.counters, each.solutions, *_value_of_game(each)) for each in (python, native)
    )
    return None if one == other else f"gave {one} on the Python tier, but {other} on the native tier"


def _value_of_game(found: Findings) -> list[float]:
    return [found.run.context["game"].value()] if "game" in found.run.context.names and found.solutions else []


def _route(graph: Digraph, moves: tuple[int, ...]) -> str:
    nodes = [graph.arcs[moves[0]][0], *(graph.arcs[move][1] for move in moves)] if moves else []
    return " -> ".join(map(graph.name, nodes)) or "staying at the start"
