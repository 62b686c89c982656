"""The work behind `explore`: counting the states that can be reached."""

from typing import Any

from prodsys.errors import InputError
from prodsys.results.answers import Exploration
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.options import Options
from prodsys.search.outcomes import CUTOFF, SOLVED
from prodsys.search.problem import Problem
from prodsys.search.run import run
from prodsys.search.strategies.uninformed import enumerate_states
from prodsys.solving import formulation, kinds
from prodsys.solving.formulation import Formulation, UnusableSymmetry


def explored(
    source: RuleSet | Problem[Any], options: Options, direction: str, symmetry: bool, engine: str, monitor: Monitor
) -> tuple[Formulation, Exploration]:
    """The space that was enumerated, and what it holds."""
    posed = _pose(source, direction, monitor)
    if isinstance(source, RuleSet) and symmetry and direction == "forward":
        try:
            reduced = kinds.up_to_symmetry(source, posed, None, monitor)
            return reduced, _enumerated(reduced, options, direction, engine, monitor)
        except UnusableSymmetry as why:
            posed = why.noted_on(posed)
    return posed, _enumerated(posed, options, direction, engine, monitor)


def _pose(source: RuleSet | Problem[Any], direction: str, monitor: Monitor) -> Formulation:
    if direction == "forward":
        return kinds.reachable(source) if isinstance(source, RuleSet) else formulation.of_problem(source, "zero")
    if not isinstance(source, RuleSet):
        raise InputError("only a rule file can be explored backward: its inverse rules are derived")
    from prodsys.solving.directions import reaching

    return reaching(source, direction, monitor)


def _enumerated(posed: Formulation, options: Options, direction: str, engine: str, monitor: Monitor) -> Exploration:
    with posed.explaining():
        outcome, context, counters, seconds = run(enumerate_states, posed.space, options, monitor, posed.engine(engine))
    return Exploration(
        status="ok" if outcome == SOLVED else "incomplete",
        reason=None if outcome == SOLVED else "bound" if outcome == CUTOFF else monitor.reason,
        states=counters.stored,
        deadends=context["tree"].deadends() if seconds else 0,
        goals=context["census"].goals if seconds else 0,
        layers=tuple(context["census"].layers()) if seconds else (),
        direction=direction,
        notes=posed.notes_on(engine),
        engine=context.tier,
        seconds=round(seconds, 6),
        expanded=counters.expanded,
        generated=counters.generated,
    )
