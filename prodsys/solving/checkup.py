"""The work behind `check`: a survey of the states, and then an audit of the heuristics."""

from collections.abc import Iterable
from math import inf
from time import perf_counter

from prodsys.analysis.findings import Found, findings
from prodsys.analysis.survey import Reach, Survey
from prodsys.ir.model import Cells
from prodsys.results.answers import Plan
from prodsys.results.audit import Audit
from prodsys.results.checkup import Checkup, Remark
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.options import UNBOUNDED
from prodsys.solving.audit import audit_rules
from prodsys.solving.heuristics import Given

MAX_STATES = 1_000_000
_PYTHON_SECONDS = 5  # by default, where the native tier cannot take over


def checkup(
    rules: RuleSet,
    unused: Iterable[Found],
    max_states: int | None,
    heuristics: Given | Iterable[Given],
    audit_states: int | None,
    engine: str,
    monitor: Monitor,
) -> Checkup:
    began = perf_counter()
    monitor.phase = monitor.job = "checking"
    survey = Survey(rules, monitor, thorough=True)
    try:
        survey.explore(Reach(max_states, inf, engine) if max_states else Reach(MAX_STATES, _PYTHON_SECONDS, engine))
    except KeyboardInterrupt:
        monitor.stop("interrupted")
    remarks = [_remark(rules, survey, each) for each in (*findings(survey), *unused)]
    if rules.model.has_gains and not survey.faults and not monitor.reason:
        remarks[:0] = _gaining_cycles(rules, survey, monitor)
    has_errors = any(each.kind in ("mistake", "cycle") for each in remarks)
    seconds = perf_counter() - began
    can_audit = not monitor.reason and not has_errors
    audit = audit_rules(rules, heuristics, monitor, engine, audit_states) if can_audit else Audit()
    goal = None if survey.goal.open else survey.goal.witness
    return Checkup(
        status="failed" if survey.faults or has_errors else "incomplete" if monitor.reason else "ok",
        reason=monitor.reason,
        warnings=tuple(remarks),
        whole=survey.whole,
        states=survey.seen,
        goal=None if goal is None else _path(rules, survey, goal),
        symmetry_states=survey.inspector.mirrored if rules.model.symmetries else None,
        audit=audit,
        engine=survey.tier,
        seconds=round(seconds, 6),
    )


def _gaining_cycles(rules: RuleSet, survey: Survey, monitor: Monitor) -> list[Remark]:
    """The first that a search for the best plan meets, in all the space or else in as much as was surveyed."""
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


def _remark(rules: RuleSet, survey: Survey, found: Found) -> Remark:
    path = None if found.state is None else _path(rules, survey, found.state)
    return Remark(kind=found.kind, severity=found.severity, diagnostic=found.diagnostic, path=path)


def _path(rules: RuleSet, survey: Survey, state: Cells) -> Plan:
    states, moves = survey.path(state)
    return Plan(tuple(map(rules.file.move_name, moves)), tuple(map(rules.state, states)), None)
