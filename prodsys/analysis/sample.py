"""Parts of a space that is too large to list."""

from collections.abc import Iterable
from random import Random

from attrs import evolve

from prodsys.analysis.state_graph import StateGraph, state_graph
from prodsys.ir.model import Cells
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import STRATEGIES
from prodsys.search.monitor import Monitor
from prodsys.search.options import Options
from prodsys.search.run import search
from prodsys.search.space import Function, Space, State

_WALKS, _STEPS = 20, 100


def stated_goals(rules: RuleSet) -> list[Cells]:
    """The goal state, if the goal gives every cell a value and that state is at rest."""
    cells = tuple(code for code in rules.model.goal_codes if code is not None)
    if len(cells) < len(rules.model.goal_codes) or not rules.space.is_goal.python()(cells):
        return []
    return [] if rules.model.automatic and rules.program.automatic().python()(cells) else [cells]


def walk(space: Space, state: State, steps: int, chance: Random) -> list[State]:
    """The states of a random walk that avoids dead ends, and never goes straight back if it can go on."""
    successors = space.successors.python()
    is_deadend = space.deadend_test()
    states = [state]
    while len(states) <= steps and not is_deadend(state):
        children = [child for _, child, _ in successors(state) if not is_deadend(child)]
        if not children:
            break
        state = chance.choice([child for child in children if child not in states[-2:]] or children)
        states.append(state)
    return states


def sample(
    space: Space, guide: Function[float] | None, goals: list[State], monitor: Monitor, engine: str, size: int
) -> StateGraph:
    """The surroundings of a goal, of a plan and of random walks.

    An overestimate shows only beside a path to a goal, so a greedy search, led by `guide`, looks for one. `goals` are
    those known without a search, which can be reached if the problem can be solved at all.
    """
    strategy = STRATEGIES["dfs" if space.has_gains else "greedy"]  # an estimate of gain does not lead to a goal
    found = search(strategy, evolve(space, heuristic=guide), Options(), monitor, engine, expansions=size // 4)
    plan = [state for solution in found.solutions for state in solution.states]
    goals, chance = plan[-1:] or goals, Random(0)
    near = _around(space, goals, monitor, engine, size // 10)
    seeds = [*near.states(range(near.size)), *plan]
    for origins in filter(None, (goals, space.starts)):
        for _ in range(_WALKS):
            monitor.check()
            seeds += walk(space, chance.choice(origins), min(_STEPS, size // (10 * _WALKS)), chance)
    return _around(space, seeds, monitor, engine, max(size, 2 * len(seeds)))


def _around(space: Space, seeds: Iterable[State], monitor: Monitor, engine: str, size: int) -> StateGraph:
    graph = state_graph(evolve(space, starts=list(dict.fromkeys(seeds))), monitor, engine, size, partly=True)
    assert graph is not None
    return graph
