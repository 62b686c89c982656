"""OPEN, ordered by priority. A node that has been taken from it is CLOSED."""

from heapq import heappop, heappush
from math import inf

from prodsys.search.context import Context
from prodsys.search.options import EARLIEST, LATEST, LOWER_H

_CLOSED = 0


class Frontier:
    """Ties go to the lower h, then to the earlier entry, unless `options.ties` says otherwise.

    A new priority makes a new entry, except that `earliest` goes by when the node came into OPEN.
    """

    def __init__(self, context: Context) -> None:
        self._meter = context["meter"]
        self._by_h = context.options.ties == LOWER_H
        self._step = -1 if context.options.ties == LATEST else 1
        self._keeps_age = context.options.ties == EARLIEST
        self._heap: list[tuple[float, float, int, int, int]] = []
        self._entries: dict[int, int] = {}  # each node's latest entry; its earlier ones are stale
        self._ages: dict[int, int] = {}  # under `earliest`, for a node's later entry, the number of its first
        self._last = [0]  # the latest entry, in a list so that NEST can share it

    def push(self, node: int, priority: float, h: float = 0.0) -> None:
        """Put a node in OPEN: anew, again, or with a new priority. At an infinite priority it stays out."""
        if priority < inf:
            earlier = self._entries.get(node)
            self._last[0] += self._step
            age = entry = self._entries[node] = self._last[0]
            if earlier == _CLOSED:
                self._meter.reopened += 1
            elif earlier and self._keeps_age:
                age = self._ages[entry] = self._ages.pop(earlier, earlier)
            heappush(self._heap, (priority, h if self._by_h else 0, age, entry, node))

    def pop(self) -> int:
        """Move the first node to CLOSED."""
        self._skip_stale()
        node = heappop(self._heap)[-1]
        self._entries[node] = _CLOSED
        return node

    def least(self) -> float:
        """The priority of the first node, or infinity."""
        return self._heap[0][0] if self else inf

    def clear(self) -> None:
        """Drop every node without closing it."""
        while self:
            del self._entries[heappop(self._heap)[-1]]

    def is_closed(self, node: int) -> bool:
        return self._entries.get(node) == _CLOSED

    def __contains__(self, node: int) -> bool:
        return self._entries.get(node, _CLOSED) != _CLOSED

    def __bool__(self) -> bool:
        self._skip_stale()
        return bool(self._heap)

    def _skip_stale(self) -> None:
        heap = self._heap
        while heap and self._entries.get(heap[0][-1]) != heap[0][-2]:
            heappop(heap)


class Nest(Frontier):
    """A part of OPEN with an order of its own. A node is in whichever part it was last pushed to."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._by_h = True
        whole = context["frontier"]
        self._entries, self._ages, self._last = whole._entries, whole._ages, whole._last
