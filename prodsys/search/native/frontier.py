"""OPEN as a binary heap of buckets, each a first-in first-out list of entries with one priority and one h.

A small cache remembers the last entry of recent buckets. If it forgets one, the next entry starts another bucket,
which sorts just behind it. So whole-number costs take constant time, and any others are still ordered exactly.
Entries that have been taken are used again, except where their numbers serve as ages.
"""

from math import inf

from prodsys.native.machine import Floats, Ints, Ints32, Record, bits_float, float_bits, rarely, shift_right
from prodsys.native.memory import Memory, more
from prodsys.search.context import Context
from prodsys.search.native.basics import Meter
from prodsys.search.native.states import MOST_NODES, States
from prodsys.search.options import EARLIEST, LATEST, LOWER_H

_UNSEEN, _CLOSED = 0, -1  # in `Entries.latest`, for a node that is not in OPEN
# A link has an entry's number in its high half, and that entry's node in its low half.
# In place of the link to the next, an entry that has a bucket to itself holds ~age, which is negative.
_LAST = 0  # in place of a link, at the end of a bucket
_PRIORITY, _H, _AGE, _LINK, _BUCKET = range(5)  # the fields of a bucket, and how many there are
_CACHE_BITS = 12
_LOW_HALF = 2**32 - 1


class Entries(Record):
    """Each push makes an entry. Pushing a node again makes its earlier entry stale, and that is skipped later."""

    memory: Memory
    next: Ints  # for each entry, counted from 1, the link to the one after it
    count: int
    room: int
    free: int  # the first of a list of entries that may be used again, or 0
    pushes: int
    latest: Ints32  # for each node, its one entry that is not stale
    nodes: int
    node_room: int

    def add(self, node: int) -> int:
        entry = self.free
        self.pushes += 1
        self.count += entry == 0
        if self.count >= self.room or node >= self.node_room:
            self.grow(node)
        while self.nodes <= node:
            self.latest[self.nodes] = _UNSEEN
            self.nodes += 1
        if entry == 0:
            entry = self.count
        else:
            self.free = self.next[entry]
        self.next[entry], self.latest[node] = _LAST, entry
        return entry

    def release(self, entry: int) -> None:
        self.next[entry], self.free = self.free, entry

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
    by_h: bool  # these three say how ties are broken
    newest_first: bool
    keeps_age: bool  # a node that is pushed again keeps the age of its first entry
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
            age = ~self.entries.next[earlier] if self.entries.next[earlier] < _LAST else earlier
            self.entries.next[entry] = ~age
            self.add_bucket(priority, tie, age, entry << 32 | node)
            return
        cached = self.cached(priority, tie)
        last = float_bits(cached[_LINK])
        if last and cached[_PRIORITY] == priority and cached[_H] == tie:
            self.entries.next[last] = entry << 32 | node
        else:
            age = self.entries.pushes
            self.add_bucket(priority, tie, -age if self.newest_first else age, entry << 32 | node)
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
        """Also drops stale entries from the front."""
        while self.buckets:
            link = float_bits(self.heap[_LINK])
            if self.entries.latest[link & _LOW_HALF] == link >> 32:
                return True
            self.take()
        return False

    def take(self) -> int:
        """Remove the first entry."""
        entries, link = self.entries, float_bits(self.heap[_LINK])
        after = entries.next[link >> 32]
        if after <= _LAST:
            cached = self.cached(self.heap[_PRIORITY], self.heap[_H])
            if float_bits(cached[_LINK]) == link >> 32:
                cached[_LINK] = 0.0
            self.remove_bucket()
        else:
            self.heap[_LINK] = bits_float(after)
            if self.keeps_age:  # an entry in a bucket of its own may be older than the next in this one
                self.heap[_AGE] = after >> 32
                _move(self.heap, self.bucket(self.buckets))
                self.buckets += 1
                self.remove_bucket()
        if not self.keeps_age:
            entries.release(link >> 32)
        self.look_ahead()
        return link & _LOW_HALF

    def look_ahead(self) -> None:
        """Say which two nodes come next as things stand, and start fetching what the third will need."""
        first = float_bits(self.heap[_LINK]) if self.buckets else _LAST
        second = self.following(first)
        third = self.following(second)
        self.states.next = first & _LOW_HALF if first else -1
        self.states.after_next = second & _LOW_HALF if second else -1
        furthest = third if third else second if second else first
        self.entries.next.at(furthest >> 32).prefetch()
        self.entries.latest.at(furthest & _LOW_HALF).prefetch()
        self.states.row(furthest & _LOW_HALF).prefetch()

    def following(self, link: int) -> int:
        return max(self.entries.next[link >> 32], _LAST) if link else _LAST

    def cached(self, priority: float, tie: float) -> Floats:
        key = (float_bits(priority) + shift_right(float_bits(tie), 23)) * 0x2545F4914F6CDD1D
        return self.cache.at(shift_right(key, 64 - _CACHE_BITS) * _BUCKET)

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
    """A part of OPEN with an order of its own. A node is in whichever part it was last pushed to."""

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
