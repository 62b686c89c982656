"""What `check` found."""

from collections.abc import Mapping
from typing import Literal

from attrs import field, frozen

from prodsys.errors import Diagnostic
from prodsys.results.answers import Json, Plan, diagnostic_json, present
from prodsys.results.audit import Audit, Finding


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
