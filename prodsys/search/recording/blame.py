"""Failure analysis, recorded."""

from prodsys.search.events import Blamed
from prodsys.search.outcomes import JUMPED_OVER, Why
from prodsys.search.python import blame
from prodsys.search.recording.recorder import RecordingContext


class Blame(blame.Blame):
    def __init__(self, context: RecordingContext) -> None:
        super().__init__(context)
        self._path = context["path"]

    def _cells(self, why: Why) -> int | None:
        cells = super()._cells(why)
        if cells is not None and why != JUMPED_OVER:
            *_, node = numbers = self._path.numbers
            stages = zip(self._failures, numbers[1:], strict=False)
            culprits = tuple(reached for each, reached in stages if each.stage and each.stage.choices & cells)
            self._path.upon_backtrack.append(Blamed(node, culprits))
        return cells
