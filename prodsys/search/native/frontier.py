"""OPEN as a binary heap of buckets, each a first-in first-out list of entries with one priority and one h.

A small cache remembers the last entry of recent buckets. If it forgets one, the next entry starts another bucket,
which sorts just behind it. So whole-number costs take constant time, and any others are still ordered exactly.
"""

from math import inf

from prodsys.native.machine import Floats, Ints, Ints32, Record, bits_float, float_bits, rarely, shift_right
from prodsys.native.memory import Memory, more
from prodsys.search.context import Context
from prodsys.search.native.basics import Meter
from prodsys.search.native.states import MOST_NODES, States
from prodsys.search.options import EARLIEST, LATEST, LOWER_H

_UNSEEN, _CLOSED = 0, -1  # in place of a node's entry
_LAST, _GONE = 0, -1  # in place of a link, which is an entry's number above its node's; below them, ~age
_PRIORITY, _H, _AGE, _LINK, _BUCKET = range(5)
_CACHE_BITS = 12
_LOW_HALF = 2**32 - 1


class Entries(Record):
    memory: Memory
    next: Ints  # for each entry, counted from 1, the link to the one after it
    count: int
    room: int
    latest: Ints32  # for each node, its one entry that is not stale
    nodes: int
    node_room: int

    def add(self, node: int) -> int:
        self.count += 1
        if self.count >= self.room or node >= self.node_room:
            self.grow(node)
        while self.nodes <= node:
            self.latest[self.nodes] = _UNSEEN
            self.nodes += 1
        self.next[self.count], self.latest[node] = _LAST, self.count
        return self.count

    def of(self, node: int) -> int:
        return self.latest[node] if node < self.nodes else _UNSEEN

    @rarely
    def grow(self, node: int) -> None:
        if self.count > MOST_NODES:
            self.memory.give_up()
        self.room, self.node_room = min(more(self.count), MOST_NODES + 1), max(self.node_room, more(node))
        self.next = self.memory.extended(self.next, self.room)
        self.latest = self.memory.extended(self.latest, self.node_room)


class Frontier(Record):
    meter: Meter
    states: States
    entries: Entries
    by_h: bool
    newest_first: bool
    keeps_age: bool
    heap: Floats
    buckets: int
    room: int
    cache: Floats

    def __init__(self, context: Context) -> None:
        meter, ties = context["meter"], context.options.ties
        super().__init__(meter=meter, by_h=ties == LOWER_H, newest_first=ties == LATEST, keeps_age=ties == EARLIEST)
        self.states = context["graph" if "graph" in context.names else "tree"].states
        self.entries = Entries(memory=meter.memory)
        self.cache = Floats.zeros(_BUCKET << _CACHE_BITS)

    def push(self, node: int, priority: float, h: float = 0.0) -> None:
        if not priority < inf:
            return
        tie = h if self.by_h else 0.0
        self.meter.reopened += self.is_closed(node)
        earlier = self.entries.of(node)
        entry = self.entries.add(node)
        if self.keeps_age and earlier > 0:  # it gets a bucket to itself
            age = ~self.entries.next[earlier] if self.entries.next[earlier] < _GONE else earlier
            self.entries.next[entry] = ~age
            self.add_bucket(priority, tie, age, entry << 32 | node)
            return
        key = (float_bits(priority) + shift_right(float_bits(tie), 23)) * 0x2545F4914F6CDD1D
        cached = self.cache.at(shift_right(key, 64 - _CACHE_BITS) * _BUCKET)
        last = float_bits(cached[_LINK])
        if last and cached[_PRIORITY] == priority and cached[_H] == tie and self.entries.next[last] == _LAST:
            self.entries.next[last] = entry << 32 | node
        else:
            self.add_bucket(priority, tie, -entry if self.newest_first else entry, entry << 32 | node)
        if not self.newest_first:
            cached[_PRIORITY], cached[_H], cached[_LINK] = priority, tie, bits_float(entry)

    def pop(self) -> int:
        if not self:
            raise IndexError
        node = self.take()
        self.entries.latest[node] = _CLOSED
        return node

    def least(self) -> float:
        return self.heap[_PRIORITY] if self else inf

    def clear(self) -> None:
        while self:
            self.entries.latest[self.take()] = _UNSEEN

    def is_closed(self, node: int) -> bool:
        return self.entries.of(node) == _CLOSED

    def __contains__(self, node: int) -> bool:
        return self.entries.of(node) > 0

    def __bool__(self) -> bool:
        while self.buckets:
            link = float_bits(self.heap[_LINK])
            if self.entries.latest[link & _LOW_HALF] == link >> 32:
                return True
            self.take()
        return False

    def take(self) -> int:
        """Remove the first entry, and start fetching what the one after it will need."""
        entries, link = self.entries, float_bits(self.heap[_LINK])
        after = entries.next[link >> 32]
        if after <= _LAST:
            entries.next[link >> 32] = _GONE
            self.remove_bucket()
            after = float_bits(self.heap[_LINK])
        else:
            self.heap[_LINK] = bits_float(after)
            if self.keeps_age:  # an entry in a bucket of its own may be older than the next in this one
                self.heap[_AGE] = after >> 32
                _move(self.heap, self.bucket(self.buckets))
                self.buckets += 1
                self.remove_bucket()
        entries.next.at(after >> 32).prefetch()
        entries.latest.at(after & _LOW_HALF).prefetch()
        self.states.row(after & _LOW_HALF).prefetch()
        return link & _LOW_HALF

    @rarely
    def add_bucket(self, priority: float, h: float, age: int, link: int) -> None:
        if self.buckets + 1 >= self.room:
            self.room = 2 * self.room + 256
            self.heap = self.meter.memory.resized(self.heap, self.room * _BUCKET)
        new = self.bucket(self.buckets + 1)
        new[_PRIORITY], new[_H], new[_AGE], new[_LINK] = priority, h, age, bits_float(link)
        place = self.buckets
        while place > 0 and _before(new, self.bucket((place - 1) >> 1)):
            _move(self.bucket((place - 1) >> 1), self.bucket(place))
            place = (place - 1) >> 1
        _move(new, self.bucket(place))
        self.buckets += 1

    @rarely
    def remove_bucket(self) -> None:
        """The last bucket takes the place of the first, and sinks."""
        self.buckets -= 1
        last, place = self.bucket(self.buckets), 0
        while 2 * place + 1 < self.buckets:
            child = 2 * place + 1
            child += child + 1 < self.buckets and _before(self.bucket(child + 1), self.bucket(child))
            if not _before(self.bucket(child), last):
                break
            _move(self.bucket(child), self.bucket(place))
            place = child
        _move(last, self.bucket(place))

    def bucket(self, place: int) -> Floats:
        return self.heap.at(place * _BUCKET)


class Nest(Frontier):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.by_h, self.entries = True, context["frontier"].entries


def _before(left: Floats, right: Floats) -> bool:
    if left[_PRIORITY] != right[_PRIORITY]:
        return left[_PRIORITY] < right[_PRIORITY]
    return left[_H] < right[_H] if left[_H] != right[_H] else left[_AGE] < right[_AGE]


def _move(source: Floats, target: Floats) -> None:
    for field in range(_BUCKET):
        target[field] = source[field]
