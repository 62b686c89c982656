"""Start states that lie at a given number of moves from a goal, or at the end of a random walk."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice, pairwise
from random import Random
from typing import TYPE_CHECKING, Any

from prodsys.api.solve import solve
from prodsys.errors import Diagnostic, InputError
from prodsys.ir.model import Cells
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH
from prodsys.search.monitor import Limits, Monitor
from prodsys.search.outcomes import Stopped
from prodsys.solving import formulation

if TYPE_CHECKING:
    from prodsys.analysis.state_graph import StateGraph

PICKS = ("random", "spread")
MAX_STATES = 2_000_000  # that are listed; in a larger space, starts are found by walking
_TRIES = 40  # walks in a row that give no new start


def at_depths(
    rules: RuleSet, depths: Sequence[int], wanted: int, pick: str, seed: int, engine: str, limits: Limits
) -> dict[int, list[Cells]]:
    """Up to `wanted` distinct states for each depth. Those of one depth do not depend on the others."""
    if (graph := measured(rules, engine, limits)) is None:
        if pick != "random":
            raise too_large_for(f"`--pick {pick}`")
        walks = {depth: by_walking(rules, depth, Random(f"{seed} {depth}"), engine, limits) for depth in depths}
        return {depth: list(islice(states, wanted)) for depth, states in walks.items()}
    chosen = {}
    for depth in depths:
        states = at_depth(graph, depth)
        size = min(wanted, len(states))
        spread = [states[place * len(states) // size] for place in range(size)]
        chosen[depth] = spread if pick == "spread" else Random(f"{seed} {depth}").sample(states, size)
    return chosen


def measured(rules: RuleSet, engine: str, limits: Limits) -> "StateGraph | None":
    """Every reachable state, with its number of moves from a goal. None if there are too many."""
    from prodsys.analysis.state_graph import state_graph

    if rules.kind != PATH:
        raise InputError(f"`--depth` counts the moves of a plan, and `{rules.name}` poses {rules.kind}")
    with Monitor(limits) as monitor, formulation.forward(rules).explaining():
        try:
            return state_graph(rules.space, monitor, engine, MAX_STATES, in_moves=True)
        except Stopped:
            raise stopped(monitor.reason) from None


def too_large_for(what: str, hint: str | None = None) -> InputError:
    return InputError(
        Diagnostic(f"{what} needs a list of all states, and there are more than {MAX_STATES:,}", None, hint)
    )


def at_depth(graph: "StateGraph", depth: int) -> list[Cells]:
    """In the order of their values."""
    if not (states := sorted(graph.states((graph.distances == depth).nonzero()[0]))):
        farthest = graph.farthest
        note = "no goal can be reached" if farthest is None else f"the farthest is {farthest:.0f} moves away"
        raise InputError(Diagnostic(f"no reachable state is {depth} moves from a goal", None, None, (note,)))
    return states


def by_walking(rules: RuleSet, depth: int, random: Random, engine: str, limits: Limits) -> Iterator[Cells]:
    """Walk at random, find a shortest plan from there, and take the state that is `depth` moves from its end."""
    from prodsys.analysis.sample import stated_goals, walk

    shortest = _shortest_plan(rules, engine, limits)
    origins: Sequence[Cells] = stated_goals(rules) or shortest(rules.model.starts[0])[-1:] or rules.model.starts
    found: set[Cells] = set()
    steps, last_success = depth, 0
    for attempt in count():
        if attempt - last_success >= _TRIES:
            break
        if attempt - last_success == _TRIES // 2:  # it may be that no move leads far from a goal
            origins, steps = rules.model.starts, depth
        with formulation.forward(rules).explaining():
            walked = walk(rules.space, random.choice(origins), random.randint(steps // 2, 2 * steps), random)
            plan = shortest(walked[-1])
        if len(plan) <= depth:  # too near a goal: walk further from a goal, or less far from a start
            steps += steps // 8 + 1 if origins is not rules.model.starts else -(steps // 4)
        elif (state := plan[-1 - depth]) not in found:
            found.add(state)
            last_success = attempt
            yield state
    if not found:
        raise InputError(f"random walks found no state that is {depth} moves from a goal")


def scrambled(rules: RuleSet, steps: int, random: Random, engine: str, limits: Limits) -> Iterator[Cells]:
    """The ends of random walks from the goal or, where that gives none, from a start. Each has a plan."""
    from prodsys.analysis.sample import stated_goals, walk

    space, goals = rules.space, stated_goals(rules)
    quick = "greedy" if rules.heuristics and not space.has_gains else "dfs"
    any_plan = _planner(rules, {"strategy": quick}, engine, limits)
    successors, is_goal = space.successors.python(), space.is_goal.python()

    def is_solvable(walked: list[Cells]) -> bool:
        """A walk that can be undone needs no search."""
        undoable = (any(arc[1] == before for arc in successors(after)) for before, after in pairwise(walked))
        return (walked[0] in goals and all(undoable)) or bool(any_plan(walked[-1]))

    seen: set[Cells] = set()
    for origins in filter(None, (goals, rules.model.starts)):
        failures, has_given = 0, False
        while failures < 10 * _TRIES:
            with formulation.forward(rules).explaining():
                walked = walk(space, random.choice(origins), steps, random)
                is_new = len(walked) > steps and walked[-1] not in seen and not is_goal(walked[-1])
                is_good = is_new and is_solvable(walked)
            seen.update(walked[-1:] if is_new else ())
            failures = 0 if is_good else failures + 1
            if is_good:
                has_given = True
                yield walked[-1]
        if has_given:
            return


def _shortest_plan(rules: RuleSet, engine: str, limits: Limits) -> Callable[[Cells], list[Cells]]:
    """Gives the states of a plan that is proved shortest, or none if there is no plan."""
    informed = rules.uniform_costs and "auto" not in rules.heuristics
    informed = informed and all(rule.cost.low > 0 for rule in rules.model.rules)
    method: dict[str, Any] = {"strategy": "astar", "heuristic": "auto"} if informed else {"strategy": "bfs"}
    return _planner(rules, method, engine, limits)


def _planner(rules: RuleSet, method: dict[str, Any], engine: str, limits: Limits) -> Callable[[Cells], list[Cells]]:
    method |= {"engine": engine, "time_limit": limits.seconds, "memory_limit": limits.memory}

    def plan_from(state: Cells) -> list[Cells]:
        result = solve(rules.starting_at([state]), **method)
        if result.reason:
            raise stopped(result.reason)
        return [each._cells for each in result.states or ()]

    return plan_from


def stopped(reason: str | None) -> BaseException:
    if reason == "interrupted":
        return KeyboardInterrupt()
    message = f"the {reason} limit was reached while looking for starts"
    return InputError(Diagnostic(message, None, "raise the limit, or ask for starts that are nearer to a goal"))
