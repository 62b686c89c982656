"""The heuristics of classical planning, for any rule set that can be put as cases."""

from collections.abc import Callable
from functools import partial

from prodsys.cases.ground import Ground, GroundModel
from prodsys.collector import collector_paused
from prodsys.errors import InputError
from prodsys.heuristics.relaxation import estimates
from prodsys.heuristics.relaxation.estimator import estimator
from prodsys.heuristics.relaxation.operators import relax
from prodsys.ir.model import Model
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.solving.heuristics import DERIVED, Heuristic


@collector_paused()
def _derive(function: Callable[..., float], rules: RuleSet, monitor: Monitor) -> Heuristic:
    name, monitor.phase = function.__name__, "relaxing the rules"
    try:
        with monitor.stoppable():
            relaxation = relax(ground_of(rules.model, monitor.check), monitor.check)
            return Heuristic(
                name, estimator(function, relaxation, rules.program.layout, monitor), DERIVED[name].admissible
            )
    except InputError as refusal:
        hint = f"`{name}` needs the rules as cases; `--heuristic zero` has no such limit"
        raise InputError(refusal.diagnostics[0]._replace(hint=hint)) from None
    return Heuristic(name, None)  # any search now stops before it begins


def ground_of(model: Model, check: Callable[[], None]) -> Ground:
    """Dead ends are ignored, and a move that is a run-time mistake counts as impossible."""
    if isinstance(model, GroundModel):
        return model.ground
    from prodsys.cases.flatten import Flattener

    flattener = Flattener(model, overlap=True, check=check)
    cases = [case for case in flattener.cases(ranks=False) if not case.mistake]
    conjuncts = [each for condition in model.goal for each in flattener.conjuncts(condition)]
    goal = [flattener.cover([conjunct], True, "the goal", names).boxes for conjunct, names in conjuncts]
    return Ground.of(flattener.sizes, cases, goal)


hmax = partial(_derive, estimates.hmax)
hadd = partial(_derive, estimates.hadd)
ff = partial(_derive, estimates.ff)
lmcut = partial(_derive, estimates.lmcut)
