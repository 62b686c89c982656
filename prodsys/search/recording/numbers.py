"""The numbers that a strategy notes, recorded."""

from numbers import Integral

from prodsys.search.events import Noted
from prodsys.search.python import numbers
from prodsys.search.recording.recorder import RecordingContext


class Note(numbers.Note):
    def __init__(self, context: RecordingContext) -> None:
        self._context = context

    def __call__(self, node: int | None = None, /, **numbers: float) -> None:
        if (number := self._number(node)) is not None:
            for label, value in numbers.items():
                self._context.recorder.note(
                    Noted(number, label, int(value) if isinstance(value, Integral) else float(value))
                )

    def _number(self, node: int | None) -> int | None:
        """In the trace. None where there is no current state yet."""
        context = self._context
        if line := context.made.get("path") or context.made.get("game"):
            return line.numbers[-1] if line.numbers else None
        return context.current if node is None else context.nodes.number(node)
