"""The meetings of a bidirectional search, recorded."""

from prodsys.search.events import Met
from prodsys.search.python import meeting
from prodsys.search.recording.recorder import RecordingContext


class Meeting(meeting.Meeting):
    def __init__(self, context: RecordingContext) -> None:
        super().__init__(context)
        self._context = context

    def join(self, side: int, node: int, partner: int, cost: float) -> None:
        super().join(side, node, partner, cost)
        own, other = self._sides[side], self._sides[1 - side]
        node, partner = own.number(node), other.number(partner)
        self._context.recorder.note(Met(node, partner, self._context.cost(own._costs[node] + other._costs[partner])))
