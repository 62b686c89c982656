"""Counting the work of the interpreter, and holding it to its limit."""

from collections.abc import Iterable, Iterator

from prodsys.checkpoints import checkpoint
from prodsys.errors import Span
from prodsys.ir.budget import Budget
from prodsys.ir.values import Value
from prodsys.language import limits
from prodsys.language.faults import Excess


class TrialEnded(Exception):
    """An evaluation has taken long enough to be worth doing in another way."""


class Meter(Budget):
    """The interpreter's budget. It refuses a loop as soon as that is on course to pass the limit."""

    def __init__(self) -> None:
        super().__init__(limits.WORK, checkpoint, _too_much_work)
        self.loops: dict[int, list[float]] = {}  # for each open loop: its size, its current round, the work before it
        self.trial_end: float | None = None
        self.next_forecast: float
        self.reset()

    def reset(self) -> None:
        self.spent, self.next_forecast = 0, limits.WORK_BEFORE_FORECAST
        self.loops.clear()

    def begin_trial(self, steps: float) -> None:
        """Raise `TrialEnded` after so many more steps, unless `trial_end` is None again by then."""
        self.trial_end = self.spent + steps
        self.next_forecast = min(self.next_forecast, self.trial_end)

    def charge(self, steps: int, span: Span) -> None:
        """Like `spend`, but it looks at the limits only now and then. `paced` has this written out."""
        self.spent += steps
        if self.spent > self.next_forecast:
            self.forecast(span)

    def copied(self, span: Span, value: Value) -> None:
        """Copying a list or string counts as work, so that the limit on work bounds memory."""
        if isinstance(value, list | str):
            self.charge(len(value) if isinstance(value, list) else len(value) // 8, span)

    def paced(self, span: Span, weight: int, members: Iterable[Value], size: int) -> Iterator[Value]:
        """The members of a loop, each of which takes `weight` steps."""
        progress = [size, 0, self.spent]
        self.loops[id(progress)] = progress
        try:
            for progress[1], member in enumerate(members, 1):
                self.spent += weight
                if self.spent > self.next_forecast:
                    self.forecast(span)
                yield member
        finally:
            self.loops.pop(id(progress), None)

    def forecast(self, span: Span) -> None:
        self._check()
        if self.trial_end is not None and self.spent > self.trial_end:
            raise TrialEnded
        self.next_forecast = self.spent + limits.WORK_BEFORE_FORECAST // 10
        if self.trial_end is not None:
            self.next_forecast = min(self.next_forecast, self.trial_end)
        total = self.spent
        for size, current, before in reversed(self.loops.values()):
            if self.spent - before >= limits.WORK_BEFORE_FORECAST:
                total = before + (total - before) * size // current
        if total > self.limit:
            raise _too_much_work().at(span)


def _too_much_work() -> Excess:
    hint = "loop over smaller sets: the neighbours of a cell, say, in place of every cell"
    return Excess(f"this would take more than {limits.WORK:,} steps, which is the limit", hint)
