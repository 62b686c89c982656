"""The heuristics of classical planning, for any rule set."""

from collections.abc import Callable
from functools import partial

from prodsys.cases.flatten import MOST_STEPS
from prodsys.cases.ground import Ground, GroundModel
from prodsys.cases.regions import is_wide
from prodsys.collector import collector_paused
from prodsys.compiler.layout import Layout
from prodsys.heuristics.abstraction.abstraction import Abstraction, Effort, abstraction_of, exact_abstraction
from prodsys.heuristics.abstraction.estimate import for_states
from prodsys.heuristics.abstraction.potentials import Unbounded, with_closing, without_gains
from prodsys.heuristics.relaxation import estimates
from prodsys.heuristics.relaxation.estimator import estimator
from prodsys.heuristics.relaxation.operators import TooLarge, relax
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.space import Function
from prodsys.solving.heuristics import DERIVED, Heuristic
from prodsys.solving.heuristics.heuristic import without_bound

# The second is for rules whose first abstraction makes too large a relaxation.
_EFFORTS = (Effort(MOST_STEPS // 4, 2 * MOST_STEPS), Effort(MOST_STEPS // 64, MOST_STEPS // 16))


@collector_paused()
def _derive(function: Callable[..., float], rules: RuleSet, monitor: Monitor) -> Heuristic:
    name, monitor.phase = function.__name__, "relaxing the rules"
    for effort in _EFFORTS:
        try:
            with monitor.stoppable():
                return Heuristic(name, _estimate(function, rules, effort, monitor), DERIVED[name].admissible)
            return Heuristic(name, None)  # any search now stops before it begins
        except Unbounded as unbounded:
            return without_bound(name, rules, unbounded.move)
        except TooLarge as error:
            note = f"`{name}` gives no estimate: {error}."
    return Heuristic(name, None, admissible=True, notes=(note,))


def _estimate(function: Callable[..., float], rules: RuleSet, effort: Effort, monitor: Monitor) -> Function[float]:
    model, layout, check = rules.model, rules.program.layout, monitor.check
    if isinstance(model, GroundModel):
        return estimator(function, relax(model.ground, check), layout, monitor)
    # Unlike a table, a relaxation has room for every code of a fairly wide cell.
    may_be_exact = any(is_wide(each.codes) for each in model.variables) and not model.has_gains
    abstraction = (may_be_exact and exact_abstraction(model, effort.flattening, check)) or abstraction_of(
        model, effort, check
    )
    if model.has_gains:
        abstraction = with_closing(without_gains(abstraction, check))
    return of_abstraction(function, abstraction, layout, monitor)


def of_abstraction(
    function: Callable[..., float], abstraction: Abstraction, layout: Layout, monitor: Monitor
) -> Function[float]:
    relaxation = relax(Ground.of(abstraction.sizes, abstraction.cases, abstraction.goal), monitor.check)
    return for_states(estimator(function, relaxation, layout, monitor), abstraction, layout)


hmax = partial(_derive, estimates.hmax)
hadd = partial(_derive, estimates.hadd)
ff = partial(_derive, estimates.ff)
lmcut = partial(_derive, estimates.lmcut)
