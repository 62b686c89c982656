"""The work behind `check`: a survey of the states, and then an audit of the heuristics."""

from collections.abc import Iterable, Sequence
from math import inf
from time import perf_counter

from prodsys.analysis.findings import findings
from prodsys.analysis.inspection import Found
from prodsys.analysis.survey import Survey
from prodsys.ir.model import Cells
from prodsys.results.answers import Plan
from prodsys.results.audit import Audit
from prodsys.results.checkup import Checkup, Remark
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import AND_OR, GAME
from prodsys.search.monitor import Monitor
from prodsys.search.options import UNBOUNDED
from prodsys.search.solutions import path_by
from prodsys.solving import formulation
from prodsys.solving.heuristics import Given

MAX_STATES = 1_000_000
_PYTHON_SECONDS = 5  # by default, where the native tier cannot take over
_NOT_AUDITED = {
    GAME: "in a game they estimate the payoff, and need not bound it",
    AND_OR: "with `split` or `outcome` they estimate the cost of a solution graph, and the audit measures only paths",
}


def checkup(
    rules: RuleSet,
    unused: Iterable[Found],
    max_states: int | None,
    heuristics: Sequence[Given],
    audit_states: int | None,
    engine: str,
    monitor: Monitor,
) -> Checkup:
    began = perf_counter()
    monitor.phase = monitor.job = "checking"
    survey = Survey(rules, monitor, thorough=True)
    try:
        survey.explore(max_states or MAX_STATES, inf if max_states else _PYTHON_SECONDS, engine)
    except KeyboardInterrupt:
        monitor.stop("interrupted")

    def path_to(state: Cells | None) -> Plan | None:
        return None if state is None else formulation.forward(rules).trail(path_by(survey.inspector.parents, state))

    remarks = [
        Remark(kind=kind, severity=severity, diagnostic=diagnostic, path=path_to(state))
        for kind, severity, diagnostic, state in (*findings(survey), *unused)
    ]
    if rules.model.has_gains and not survey.inspector.faults and not monitor.reason:
        remarks[:0] = _gaining_cycles(rules, survey, monitor)
    has_errors = any(each.kind in ("mistake", "cycle") for each in remarks)
    seconds = perf_counter() - began
    can_audit = heuristics and not monitor.reason and not has_errors
    audit = _audit(rules, heuristics, monitor, engine, audit_states) if can_audit else Audit()
    return Checkup(
        status="failed" if survey.inspector.faults or has_errors else "incomplete" if monitor.reason else "ok",
        reason=monitor.reason,
        warnings=tuple(remarks),
        whole=survey.whole,
        states=survey.seen,
        goal=None if survey.goal.open else path_to(survey.goal.witness),
        symmetry_states=survey.inspector.symmetry_states if rules.model.symmetries else None,
        audit=audit,
        engine=survey.tier,
        seconds=round(seconds, 6),
    )


def _audit(rules: RuleSet, heuristics: Sequence[Given], monitor: Monitor, engine: str, most: int | None) -> Audit:
    if why := _NOT_AUDITED.get(rules.kind):
        return Audit(notes=(f"The heuristics are not audited: {why}.",))
    from prodsys.solving.audit import audit_rules

    return audit_rules(rules, heuristics, monitor, engine, most)


def _gaining_cycles(rules: RuleSet, survey: Survey, monitor: Monitor) -> list[Remark]:
    """An error for the first cycle that gains, in all the space or else in as many states as were surveyed."""
    from prodsys.solving.gains import first_gaining_cycle

    error = first_gaining_cycle(rules, monitor, survey.tier, UNBOUNDED if survey.whole else survey.seen)
    return [Remark(kind="cycle", severity="error", diagnostic=error.diagnostics[0], path=None)] if error else []


def unused_names(rules: RuleSet, variants: Iterable[RuleSet]) -> list[Found]:
    """A name that the file declares counts as used if any of its problems, the `variants`, uses it."""
    unused = rules.file.unused()
    for variant in variants:
        messages = {each.message for each in variant.file.unused()}
        declared = [each for each in unused if each.span and variant.file.declares(each.span.text)]
        unused = [each for each in unused if each.message in messages or each not in declared]
    return [Found("unused", "warning", each) for each in unused]
