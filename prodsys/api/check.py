"""Finding mistakes in a rule file."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from time import perf_counter
from typing import Literal

from attrs import field, frozen

from prodsys.analysis.findings import Found, findings
from prodsys.analysis.survey import Reach, Survey
from prodsys.api.audit import Audit, Finding, audit_rules
from prodsys.api.loading import File, Overrides, as_rule_set, load
from prodsys.arguments import Report, choice, monitor_for, whole
from prodsys.errors import Diagnostic, InputError
from prodsys.results.answers import Interrupted, Json, Plan, diagnostic_json, present
from prodsys.ruleset import RuleSet
from prodsys.search.run import ENGINES
from prodsys.solving.heuristics import Given
from prodsys.solving.replay import Moves, started_after

MAX_STATES = 1_000_000
_PYTHON_SECONDS = 5  # by default, where the native tier cannot take over


@frozen(kw_only=True)
class Remark:
    """An `error` makes the check fail. A `note` may only mean that the exploration stopped too soon."""

    kind: str  # mistake, invariant, symmetry, rule, goal, deadend or unused
    severity: str  # error, warning or note
    diagnostic: Diagnostic
    path: Plan | None = field(default=None, repr=False)  # a shortest one to a state that shows it

    def to_json(self) -> Json:
        where = {"path": self.path.moves, "state": repr(self.path.states[-1])} if self.path else {}
        return present(self, "kind severity") | diagnostic_json(self.diagnostic) | where


@frozen(kw_only=True)
class Checkup:
    """What `check` found, and how much of the space it saw."""

    status: Literal["ok", "failed", "incomplete"]
    reason: str | None = None
    warnings: tuple[Remark, ...]  # errors first
    whole: bool  # every reachable state was seen
    states: int  # seen, dead ends left out
    goal: Plan | None = field(repr=False)  # a path of fewest moves to a goal, if one was seen
    symmetry_states: int | None = None  # on which the symmetries were tested
    audit: Audit = field(repr=False)
    engine: str
    seconds: float

    @property
    def heuristics(self) -> Mapping[str, Finding]:
        return self.audit.heuristics

    @property
    def goal_depth(self) -> int | None:
        return len(self.goal.moves) if self.goal else None

    def to_json(self) -> Json:
        answer = present(self, "status reason whole states symmetry_states engine seconds goal_depth")
        return answer | {"warnings": [each.to_json() for each in self.warnings]} | self.audit.to_json()


def check(
    rules: RuleSet | File,
    *,
    problem: str | None = None,
    set: Overrides = (),
    after: Moves | None = None,
    max_states: int | None = None,
    heuristic: Given | Iterable[Given] = (),
    audit_states: int | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    max_expansions: int | None = None,
    progress: Report | None = None,
) -> Checkup:
    """Explore up to `max_states` states in search of mistakes, then audit the heuristics.

    Static errors raise `InputError`. Given a file and no `problem`, that includes those of its problems.
    """
    choice("engine", engine, ENGINES)
    most = MAX_STATES if max_states is None else whole("max-states", max_states, least=1)
    with monitor_for(time_limit, memory_limit, max_expansions, progress) as monitor:
        loaded = as_rule_set(rules, problem, set)
        unused = _unused(loaded, () if isinstance(rules, RuleSet) else _variants(rules, loaded, problem, set))
        loaded, began = started_after(loaded, after), perf_counter()
        monitor.phase = monitor.job = "checking"
        survey = Survey(loaded.file, loaded.program, loaded.space, monitor, thorough=True)
        try:
            survey.explore(Reach(most, _PYTHON_SECONDS if max_states is None else inf, engine))
        except KeyboardInterrupt:
            monitor.stop("interrupted")
        remarks = [_remark(loaded, survey, each) for each in (*findings(survey), *unused)]
        seconds, audited = perf_counter() - began, Audit()
        if not monitor.reason and not any(each.kind == "mistake" for each in remarks):
            audited = audit_rules(loaded, heuristic, monitor, engine, audit_states)
    reached = None if survey.goal.open else survey.goal.witness
    result = Checkup(
        status="failed" if survey.faults else "incomplete" if monitor.reason else "ok",
        reason=monitor.reason,
        warnings=tuple(remarks),
        whole=survey.whole,
        states=survey.seen,
        goal=None if reached is None else _path(loaded, survey, reached),
        symmetry_states=survey.inspector.mirrored if loaded.model.symmetries else None,
        audit=audited,
        engine=survey.tier,
        seconds=round(seconds, 6),
    )
    if result.reason == "interrupted":
        raise Interrupted(result)
    return result


def _variants(file: File, loaded: RuleSet, problem: str | None, overrides: Overrides) -> Iterator[RuleSet]:
    """The file under each of its other problems. Their errors count only when the whole file is being checked."""
    errors: dict[tuple[str, str], Diagnostic] = {}
    for other in (None, *loaded.problems) if file != "-" else ():
        try:
            if other != problem:
                yield load(file, problem=other)
        except InputError as error:
            for each in error.diagnostics:
                noted = each._replace(notes=(*each.notes, f"with `--problem {other}`"))
                errors.setdefault((each.message, repr(each.span)), noted)
    if errors and problem is None and not overrides:
        raise InputError(*errors.values())


def _unused(loaded: RuleSet, variants: Iterable[RuleSet]) -> list[Found]:
    """A name that the file declares is used if any of its problems uses it."""
    unused = loaded.file.unused()
    for variant in variants:
        messages = {each.message for each in variant.file.unused()}
        unused = [each for each in unused if each.message in messages or not variant.file.declares(each.span)]
    return [Found("unused", "warning", each) for each in unused]


def _remark(rules: RuleSet, survey: Survey, found: Found) -> Remark:
    path = None if found.state is None else _path(rules, survey, found.state)
    return Remark(kind=found.kind, severity=found.severity, diagnostic=found.diagnostic, path=path)


def _path(rules: RuleSet, survey: Survey, state: tuple[int, ...]) -> Plan:
    states, moves = survey.path(state)
    return Plan(tuple(map(rules.file.move_name, moves)), tuple(map(rules.state, states)), None)
