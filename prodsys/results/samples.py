"""What `sample` chose."""

from typing import Literal

from attrs import field, frozen

from prodsys.results.answers import Json, present
from prodsys.ruleset import State


@frozen(kw_only=True)
class Sample:
    """Distinct starts, each of which has a plan. As a text, it is a `problem` section for each."""

    status: Literal["ok", "incomplete"]
    reason: str | None = None
    starts: tuple[State, ...]
    depth: int | None = None  # the moves of each one's shortest plan
    notes: tuple[str, ...] = ()
    _overrides: tuple[str, ...] = field(default=(), repr=False)  # what `problem` and `set` have declared

    def __str__(self) -> str:
        sections = []
        for number, start in enumerate(self.starts, 1):
            declarations = "\n".join([*self._overrides, f"start {start!r}"])
            sections.append(f"problem variant_{number}\n{declarations}".replace("\n", "\n  "))
        return "\n\n".join([*sections, *(f"# {note}" for note in self.notes)])

    def to_json(self) -> Json:
        answer = present(self, "status reason depth") | {"starts": list(map(repr, self.starts))}
        return answer | ({"notes": self.notes} if self.notes else {})
