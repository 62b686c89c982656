"""The planners' `blind` heuristic: 0 at a goal, and elsewhere the least that a move can cost."""

from collections.abc import Callable

from prodsys.backward.fallbacks import true_on_mistake
from prodsys.native.machine import Ints, Record, Routine
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.space import Function, State
from prodsys.solving.heuristics import ZERO, Heuristic


class Blind(Record):
    goal: Routine
    least: float


def blind(rules: RuleSet, _: Monitor) -> Heuristic:
    model, is_goal = rules.model, rules.space.is_goal
    if model.has_gains:
        return ZERO._replace(notes=("`blind` gives no estimate: with `gain`, a plan may go on past a goal.",))
    least = max(min((rule.cost.low for rule in model.rules), default=0), 0)

    def python() -> Callable[[State], float]:
        test = true_on_mistake(is_goal).python()
        return lambda state: 0 if test(state) else least

    def native() -> Routine:
        assert is_goal.native is not None
        goal = is_goal.native()
        return Routine(_estimate, Blind(goal=goal, least=least), pure=goal.pure)

    return Heuristic("blind", Function(python, native), admissible=True)


def _estimate(blind: Blind, state: Ints) -> float:
    return 0.0 if blind.goal.test(state) else blind.least
