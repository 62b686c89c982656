"""OPEN, recorded. Beside the heap it keeps the nodes sorted, to tell where each one goes."""

from bisect import bisect
from math import inf

from prodsys.search.events import Queued, Removed
from prodsys.search.options import LOWER_H
from prodsys.search.python import frontier
from prodsys.search.recording.lists import Ledger
from prodsys.search.recording.recorder import RecordingContext

Key = tuple[float, float, int]


class _Order:
    def __init__(self) -> None:
        self.keys: dict[int, Key] = {}
        self._sorted: list[Key] = []

    def place(self, node: int, key: Key) -> int:
        self.discard(node)
        position = bisect(self._sorted, key)
        self._sorted.insert(position, key)
        self.keys[node] = key
        return position

    def discard(self, node: int) -> bool:
        key = self.keys.pop(node, None)
        if key is not None:
            del self._sorted[bisect(self._sorted, key) - 1]
        return key is not None


class Frontier(frontier.Frontier):
    def __init__(self, context: RecordingContext) -> None:
        self._ledger = Ledger(context, context.making)
        super().__init__(context)
        self._context, self._order = context, _Order()

    def push(self, node: int, priority: float, h: float = 0.0) -> None:
        super().push(node, priority, h)
        if priority < inf:
            self._queue(node, self._ledger.prepare_to_queue(node), priority, h)

    def pop(self) -> int:
        node = super().pop()
        self._ledger.select(node)
        self._order.discard(node)
        self._context["frontier"]._order.discard(node)
        return node

    def clear(self) -> None:
        super().clear()
        for node in sorted(self._order.keys, key=self._order.keys.__getitem__):
            self._remove(node)

    def _queue(self, node: int, number: int, priority: float, h: float) -> None:
        if (nest := self._context.made.get("nest")) is not None:
            nest._remove(node)
        self._place(node, number, priority, h if self._context.options.ties == LOWER_H else 0)

    def _place(self, node: int, number: int, priority: float, tie: float) -> None:
        entry = self._entries[node]
        position = self._order.place(node, (priority, tie, self._ages.get(entry, entry)))
        self._context.recorder.note(Queued(number, self._ledger.name, position, self._context.cost(priority)))

    def _remove(self, node: int) -> None:
        if self._order.discard(node):
            self._context.recorder.note(Removed(self._context.nodes.number(node), self._ledger.name))


class Nest(Frontier, frontier.Nest):
    """NEST is ordered by g. Its nodes are shown in OPEN too, where they stand by g + h."""

    def _queue(self, node: int, number: int, priority: float, h: float) -> None:
        self._context["frontier"]._queue(node, number, priority + h, h)
        self._place(node, number, priority, h)
