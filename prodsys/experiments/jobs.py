"""One run, as it is sent to the process that does it."""

from os import PathLike, fsdecode
from typing import Any, NamedTuple, Protocol, Self

from prodsys.experiments.shipping import Parcel
from prodsys.ir.model import Cells


class Work(Protocol):
    """What a process is given: a `Job`, or a submitted file. Its `options` hold its engine and its limits."""

    @property
    def options(self) -> dict[str, Any]: ...
    @property
    def fresh(self) -> bool: ...
    def _replace(self, *, fresh: bool) -> Self: ...


class Job(NamedTuple):
    subject: Parcel  # a rule set, or a problem written in Python
    is_rule_set: bool
    start: Cells | None  # in place of its own
    strategy: Parcel
    heuristic: Parcel
    options: dict[str, Any]  # the other arguments of `solve`, with `memory_limit` in bytes
    fresh: bool  # whether it needs a process that has done nothing else
    keeps_plan: bool = False

    @property
    def has_own_code(self) -> bool:
        """Whether it runs Python code of the user's, which may read files."""
        return not self.is_rule_set or self.strategy.has_code or self.heuristic.has_code

    @property
    def file_names(self) -> list[str]:
        """The strings in the user's code, and among its parameters, that may name a file."""
        parcels = [self.strategy, self.heuristic, *([] if self.is_rule_set else [self.subject])]
        given = [fsdecode(each) for each in self.options.get("param", {}).values() if isinstance(each, str | PathLike)]
        return [*given, *(name for parcel in parcels for name in parcel.file_names)]


class Message(NamedTuple):
    """From that process."""

    phase: str  # "ready" once, then for each run "begun", any phases of `Progress`, and "done"
    resident: int  # bytes
    answer: dict[str, Any] | None = None  # the measured fields of a row
