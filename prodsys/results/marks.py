"""What `check` found in several files."""

from typing import Literal

from attrs import frozen

from prodsys.display import view
from prodsys.results.answers import Json, present


@frozen(kw_only=True)
class Mark:
    """What became of one file."""

    file: str
    kind: Literal["rules", "order", "plan"]
    status: str  # ok, failed, error, incomplete or crashed
    message: str = ""  # the first thing that is wrong
    details: Json  # what `check` or `verify` gives as JSON for this file alone

    def to_json(self) -> Json:
        return self.details | present(self, "file kind status message")


@frozen(kw_only=True, repr=False)
class Marking:
    """A `Mark` for each file that was checked. It shows itself as a table."""

    files: tuple[Mark, ...]
    skipped: tuple[str, ...] = ()  # the files of a folder whose names do not end as a submission's does
    reason: str | None = None  # why some files were not checked

    @property
    def status(self) -> str:
        statuses = {each.status for each in self.files}
        if self.reason or statuses - {"ok"} == {"incomplete"}:
            return "incomplete"
        return "ok" if statuses <= {"ok"} else "failed"

    def to_json(self) -> Json:
        skipped = {"skipped": list(self.skipped)} if self.skipped else {}
        return present(self, "status reason") | {"files": [each.to_json() for each in self.files]} | skipped

    def __repr__(self) -> str:
        return "\n".join(view("marking lines")(self))
