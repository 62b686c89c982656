"""What `check` found."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from time import perf_counter
from typing import Literal

from attrs import field, frozen

from prodsys.analysis.findings import Found, findings
from prodsys.analysis.survey import Reach, Survey
from prodsys.results.audit import Audit, Finding
from prodsys.solving.audit import audit_rules
from prodsys.api.loading import File, Overrides, as_rule_set, load
from prodsys.arguments import Report, choice, monitor_for, whole
from prodsys.errors import Diagnostic, InputError
from prodsys.results.answers import Interrupted, Json, Plan, diagnostic_json, present
from prodsys.ruleset import RuleSet
from prodsys.search.run import ENGINES
from prodsys.solving.heuristics import Given
from prodsys.solving.replay import Moves, started_after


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


