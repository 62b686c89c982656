"""OPEN as a binary heap of buckets, each a first-in first-out list of entries with one priority and one h.

A small cache remembers the last entry of recent buckets. If it forgets one, the next entry starts another bucket,
which sorts just behind it. So whole-number costs take constant time, and any others are still ordered exactly.
"""

from math import inf

from prodsys.native.machine import Floats, Ints, Record, bits_float, float_bits, rarely, shift_right
from prodsys.search.context import Context
from prodsys.search.native.basics import Meter
from prodsys.search.native.entries import CLOSED, NONE, OPEN, UNSEEN, Entries
from prodsys.search.options import EARLIEST, LATEST, LOWER_H

# The fields of a bucket, and how many there are. Its entry is the next to be taken, and is negated if it is the first.
_PRIORITY, _H, _AGE, _ENTRY, _BUCKET = range(5)
_CACHE_BITS = 12
_MOST_WALKED = 16  # buckets


class Frontier(Record):
    meter: Meter
    entries: Entries
    by_h: bool  # these three say how ties are broken
    newest_first: bool
    keeps_age: bool  # a node that is pushed again keeps the age of its first entry
    heap: Floats
    buckets: int
    room: int
    cache: Floats  # buckets, each with its last entry
    places: Ints  # in the heap, for `forecast`

    def __init__(self, context: Context) -> None:
        meter, ties = context["meter"], context.options.ties
        super().__init__(meter=meter, by_h=ties == LOWER_H, newest_first=ties == LATEST, keeps_age=ties == EARLIEST)
        self.entries = Entries(memory=meter.memory, keeps_ages=self.keeps_age)
        self.cache, self.places = Floats.zeros(_BUCKET << _CACHE_BITS), Ints.zeros(2 * _MOST_WALKED + 1)

    def push(self, node: int, priority: float, h: float = 0.0) -> None:
        if not priority < inf:
            return
        entries, tie, status = self.entries, h if self.by_h else 0.0, self.entries.status(node)
        self.meter.reopened += status == CLOSED
        entries.pushes += 1
        is_older = self.keeps_age and status == OPEN
        age = -entries.pushes if self.newest_first else entries.pushes
        if is_older:
            age = entries.ages[entries.latest[node]]
        cached = self.cached(priority, tie)
        last = float_bits(cached[_ENTRY])
        if last != NONE and cached[_PRIORITY] == priority and cached[_H] == tie and not is_older:
            entry = entries.append(last, node)
        else:
            entry = entries.begin(node)
            self.add_bucket(priority, tie, age, -entry)
        if self.keeps_age:
            entries.ages[entry] = age
        if not (self.newest_first or is_older):  # otherwise it has the bucket to itself
            cached[_PRIORITY], cached[_H], cached[_ENTRY] = priority, tie, bits_float(entry)

    def pop(self) -> int:
        if not self:
            raise IndexError
        node = self.take()
        self.entries.set_status(node, CLOSED)
        return node

    def least(self) -> float:
        return self.heap[_PRIORITY] if self else inf

    def clear(self) -> None:
        while self:
            self.entries.set_status(self.take(), UNSEEN)

    def is_closed(self, node: int) -> bool:
        return self.entries.status(node) == CLOSED

    def __contains__(self, node: int) -> bool:
        return self.entries.status(node) == OPEN

    def __bool__(self) -> bool:
        """Also drops stale entries from the front."""
        while self.buckets:
            if not self.entries.is_stale(self.front()):
                return True
            self.take()
        return False

    def front(self) -> int:
        return abs(float_bits(self.heap[_ENTRY]))

    def take(self) -> int:
        """Remove the first entry, and give its node."""
        entries, entry = self.entries, self.front()
        node, after = entries.words[entry], entries.after(entry)
        entries.release(entry, float_bits(self.heap[_ENTRY]) < 0)
        if after == NONE:
            cached = self.cached(self.heap[_PRIORITY], self.heap[_H])
            if float_bits(cached[_ENTRY]) == entry:
                cached[_ENTRY] = bits_float(NONE)
            self.remove_bucket()
        else:
            self.heap[_ENTRY] = bits_float(after)
            if self.keeps_age:  # an entry in a bucket of its own may be older than the next in this one
                self.heap[_AGE] = entries.ages[after]
                _move(self.heap, self.bucket(self.buckets))
                self.buckets += 1
                self.remove_bucket()
        return node

    def forecast(self, out: Ints, most: int) -> int:
        """Write the first entries, and give their number. The top of the heap is walked in order."""
        places, count, done, found = self.places, 0, 0, min(self.buckets, 1)
        places[0] = 0
        while done < found and done < _MOST_WALKED and count < most:
            place, done = places[done], done + 1
            entry = abs(float_bits(self.bucket(place)[_ENTRY]))
            while entry != NONE and count < most:
                out[count], entry = entry, self.entries.after(entry)
                count += 1
            for child in range(2 * place + 1, min(2 * place + 3, self.buckets)):
                rank, found = found, found + 1
                while rank > done and _before(self.bucket(child), self.bucket(places[rank - 1])):
                    places[rank], rank = places[rank - 1], rank - 1
                places[rank] = child
        return count

    def cached(self, priority: float, tie: float) -> Floats:
        key = (float_bits(priority) + shift_right(float_bits(tie), 23)) * 0x2545F4914F6CDD1D
        return self.cache.at(shift_right(key, 64 - _CACHE_BITS) * _BUCKET)

    @rarely
    def add_bucket(self, priority: float, h: float, age: int, entry: int) -> None:
        if self.buckets + 1 >= self.room:
            self.room = 2 * self.room + 256
            self.heap = self.meter.memory.resized(self.heap, self.room * _BUCKET)
        new = self.bucket(self.buckets + 1)
        new[_PRIORITY], new[_H], new[_AGE], new[_ENTRY] = priority, h, age, bits_float(entry)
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
