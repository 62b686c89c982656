"""Start states whose shortest plan has exactly so many moves."""

from collections.abc import Callable, Sequence
from itertools import count
from random import Random
from typing import Any

from prodsys.api.solve import solve
from prodsys.errors import Diagnostic, InputError
from prodsys.ir.model import Cells
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH
from prodsys.search.monitor import Limits, Monitor
from prodsys.search.outcomes import Stopped
from prodsys.solving import formulation
from prodsys.solving.audit import MAX_STATES, stated_goals

PICKS = ("random", "spread")
_TRIES = 40  # walks in a row that give no new start


def at_depths(
    rules: RuleSet, depths: Sequence[int], wanted: int, pick: str, seed: int, engine: str, limits: Limits
) -> dict[int, list[Cells]]:
    """Up to `wanted` distinct states for each depth. Those of one depth do not depend on the others."""
    from prodsys.analysis.state_graph import state_graph

    if rules.kind != PATH:
        raise InputError(f"`--depth` counts the moves of a plan, and `{rules.name}` poses {rules.kind}")
    with Monitor(limits) as monitor, formulation.forward(rules).explaining():
        try:
            graph = state_graph(rules.space, monitor, engine, MAX_STATES, in_moves=True)
        except Stopped:
            raise _stopped(monitor.reason) from None
    if graph is None:
        if pick != "random":
            raise InputError(f"`--pick {pick}` needs a list of all states, and there are more than {MAX_STATES:,}")
        return {depth: _by_walking(rules, depth, wanted, Random(f"{seed} {depth}"), engine, limits) for depth in depths}
    chosen = {}
    for depth in depths:
        if not (states := sorted(graph.states((graph.distances == depth).nonzero()[0]))):
            farthest = max(graph.distances[graph.distances < graph.size], default=None)
            note = "no goal can be reached" if farthest is None else f"the farthest is {farthest:.0f} moves away"
            raise InputError(Diagnostic(f"no reachable state is {depth} moves from a goal", None, None, (note,)))
        size = min(wanted, len(states))
        spread = [states[place * len(states) // size] for place in range(size)]
        chosen[depth] = spread if pick == "spread" else Random(f"{seed} {depth}").sample(states, size)
    return chosen


def _by_walking(rules: RuleSet, depth: int, wanted: int, random: Random, engine: str, limits: Limits) -> list[Cells]:
    """Walk at random, find a shortest plan from there, and take the state that is `depth` moves from its end."""
    from prodsys.analysis.sample import walk

    shortest = _shortest_plan(rules, engine, limits)
    origins: Sequence[Cells] = stated_goals(rules) or shortest(rules.model.starts[0])[-1:] or rules.model.starts
    found: dict[Cells, None] = {}
    steps, last_success = depth, 0
    for attempt in count():
        if len(found) == wanted or attempt - last_success >= _TRIES:
            break
        if attempt - last_success == _TRIES // 2:  # it may be that no move leads far from a goal
            origins, steps = rules.model.starts, depth
        with formulation.forward(rules).explaining():
            walked = walk(rules.space, random.choice(origins), random.randint(steps // 2, 2 * steps), random)
            plan = shortest(walked[-1])
        if len(plan) <= depth:  # too near a goal: walk further from a goal, or less far from a start
            steps += steps // 8 + 1 if origins is not rules.model.starts else -(steps // 4)
        elif plan[-1 - depth] not in found:
            found[plan[-1 - depth]], last_success = None, attempt
    if not found:
        raise InputError(f"random walks found no state that is {depth} moves from a goal")
    return list(found)


def _shortest_plan(rules: RuleSet, engine: str, limits: Limits) -> Callable[[Cells], list[Cells]]:
    """Gives the states of a plan that is proved shortest, or none if there is no plan."""
    informed = rules.uniform_costs and "auto" not in rules.heuristics
    informed = informed and all(rule.cost.low > 0 for rule in rules.model.rules)
    method: dict[str, Any] = {"strategy": "astar", "heuristic": "auto"} if informed else {"strategy": "bfs"}
    method |= {"engine": engine, "time_limit": limits.seconds, "memory_limit": limits.memory}

    def shortest(state: Cells) -> list[Cells]:
        result = solve(rules.starting_at([state]), **method)
        if result.reason:
            raise _stopped(result.reason)
        return [each._cells for each in result.states or ()]

    return shortest


def _stopped(reason: str | None) -> BaseException:
    if reason == "interrupted":
        return KeyboardInterrupt()
    message = f"the {reason} limit was reached while looking for starts"
    return InputError(Diagnostic(message, None, "raise the limit, or lower `--depth`"))
