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
        where: Json = {"path": self.path.moves} if self.path else {}
        where |= {"state": repr(self.path.states[-1])} if self.path and self.path.states else {}
        return present(self, "kind severity") | diagnostic_json(self.diagnostic) | where


@frozen(kw_only=True)
class Checkup:
    """What `check` found, and how much of the space it saw."""

    status: Literal["ok", "failed", "incomplete"]
    reason: str | None = None
    warnings: tuple[Remark, ...] = ()  # errors first
    whole: bool = False  # every reachable state was seen
    states: int = 0  # seen, dead ends left out
    goal: Plan | None = field(default=None, repr=False)  # a path of fewest moves to a goal, if one was seen
    symmetry_states: int | None = None  # on which the symmetries were tested
    equivalent: bool | None = None  # to the reference; None without one, or if a limit came first
    difference: Remark | None = None  # the nearest, with a path in the moves of the reference
    uses: tuple[str, ...] = ()  # with a reference: the other files that it reads
    unmet: tuple[str, ...] = ()  # of what was required of the heuristics
    audit: Audit = field(factory=Audit, repr=False)
    engine: str = "python"
    seconds: float = 0

    @property
    def heuristics(self) -> Mapping[str, Finding]:
        return self.audit.heuristics

    @property
    def goal_depth(self) -> int | None:
        return len(self.goal.moves) if self.goal else None

    def to_json(self) -> Json:
        answer = present(self, "status reason whole states symmetry_states engine seconds goal_depth equivalent")
        answer |= {"difference": self.difference.to_json()} if self.difference else {}
        answer |= {name: texts for name, texts in (("uses", self.uses), ("unmet", self.unmet)) if texts}
        return answer | {"warnings": [each.to_json() for each in self.warnings]} | self.audit.to_json()
