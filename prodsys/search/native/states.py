"""Numbering packed states: rows in one array, found through a hash table with linear probing.

A slot is one word: the high bits of a state's hash, and below them its number plus one. The hash of a one-word
state is a bijection of its bits, so while those all fit in the slot a probe need not look at the row at all.

An owner that reads the row in any case may ask for *narrow* slots, of half a word. Above the number, those hold a few
of the hash's bits that do not choose the place. Such a table grows by hashing the rows again.
"""

from prodsys.native.machine import LANES, Ints, Ints32, Record, matches, rarely, shift_right, trailing_zeros
from prodsys.native.memory import Memory, more
from prodsys.search.native.basics import Meter, copy, same

MOST_NODES = 2**31 - 2
_ODD, _OTHER_ODD = 0x2545F4914F6CDD1D, -0x61C8864680B583EB
_FIRST_SIZE = 1024
_DENSE_BITS = 28  # of the longest states for which a dense table is used
_PREFETCHED_ROWS = 16  # while a narrow table is filled again, the slots of so many rows are fetched early


def scramble(state: Ints, words: int, unused: int) -> int:
    """A hash in the high bits; its `unused` low bits are zero."""
    mixed = state[0] * _ODD << unused
    for word in range(1, words):
        mixed = (mixed ^ shift_right(mixed, 29) ^ state[word]) * _ODD
    return (mixed ^ shift_right(mixed, 32 + (unused >> 1)) << unused) * _OTHER_ODD


class States(Record):
    """A row is a state's words, then `extra` words for its owner. A `tagged` state has one more word.

    An owner that only asks `has` and `add` may allow a `dense` table: for short states, a bit for each possible one.
    """

    memory: Memory
    words: int
    stride: int  # the words of a row
    unused: int  # how many bits of a one-word state are always zero
    rows: Ints
    count: int
    room: int  # the count at which the rows or the table must grow
    slots: Ints
    narrow_slots: Ints32
    scratch: Ints  # for use while the table grows
    shift: int  # a key shifted down by this is the place of its first slot
    mask: int  # the size of the table, less one; also the bits of a slot that hold the number
    tag_mask: int  # the bits of a slot that come from the hash
    exact: bool  # whether a slot holds all of the hash, so that equal tags mean equal states
    dense: bool
    narrow: bool

    def __init__(
        self, meter: Meter, extra: int = 0, tagged: bool = False, dense: bool = False, narrow: bool = False
    ) -> None:
        words, bits = meter.words + tagged, meter.packing.bits
        unused = 64 - max(bits, 2) if words == 1 else 0  # `scramble` folds one half onto the other
        super().__init__(memory=meter.memory, words=words, stride=words + extra, unused=unused)
        self.narrow = narrow
        if dense and words == 1 and bits <= _DENSE_BITS:
            self.dense = self.exact = True
            self.slots = self.memory.zeroed(self.slots, (1 << bits >> 6) + 1)
        elif narrow:
            self.resize(_FIRST_SIZE)
            self.narrow_slots = self.memory.zeroed(self.narrow_slots, _FIRST_SIZE + LANES)
            self.scratch = Ints.zeros(_PREFETCHED_ROWS)
        else:
            self.resize(_FIRST_SIZE)
            self.slots = self.memory.zeroed(self.slots, _FIRST_SIZE)
        self.grow()

    def is_dense(self) -> bool:
        return self.dense

    def is_narrow(self) -> bool:
        return self.narrow

    def row(self, node: int) -> Ints:
        return self.rows.at(node * self.stride)

    def key(self, state: Ints) -> int:
        """By which a state is looked up."""
        return state[0] if self.is_dense() else scramble(state, self.words, self.unused)

    def hash(self, state: Ints) -> int:
        """Its key. This also prefetches its slot."""
        key = self.key(state)
        self.prefetch(key)
        return key

    def prefetch(self, key: int) -> None:
        if self.is_dense():
            self.slots.at(key >> 6).prefetch()
        elif self.is_narrow():
            self.narrow_slots.at(shift_right(key, self.shift)).prefetch()
            self.narrow_slots.at(shift_right(key, self.shift) + LANES - 1).prefetch()
        else:
            slot = self.slots.at(shift_right(key, self.shift))
            slot.prefetch()
            slot.at(5).prefetch()  # a run of full slots may go on in the next cache line

    def prefetch_row(self, key: int) -> None:
        """Prefetch the row that the state will most likely be compared with. Its slot should be in the cache by now."""
        slot = self.slot(shift_right(key, self.shift))
        fits = slot & self.tag_mask == self.tag(key)
        self.row(((slot & self.mask) - 1) * fits).prefetch()  # without a match, row 0 spares a branch

    def slot(self, place: int) -> int:
        return self.narrow_slots[place] if self.is_narrow() else self.slots[place]

    def tag(self, key: int) -> int:
        return (shift_right(key << 64 - self.shift, 32) if self.is_narrow() else key) & self.tag_mask

    def probe(self, state: Ints, key: int) -> int:
        """The place of the slot that holds the state, or of the empty one where it belongs."""
        place, tag = shift_right(key, self.shift), self.tag(key)
        while self.slot(place) != 0:
            if self.slot(place) & self.tag_mask == tag and (
                (self.exact and not self.is_narrow())
                or same(self.row((self.slot(place) & self.mask) - 1), state, self.words)
            ):
                break
            place = (place + 1) & self.mask
        return place

    def has(self, state: Ints, key: int) -> bool:
        if self.is_dense():
            return self.slots[key >> 6] >> (key & 63) & 1 != 0
        return self.slot(self.probe(state, key)) != 0

    def add(self, state: Ints, key: int) -> bool:
        """Store the state, and say whether it is new."""
        known = self.count
        if not self.is_dense():
            self.number(state, key)
        elif not self.has(state, key):
            self.slots[key >> 6] |= 1 << (key & 63)
            self.append(state)
        return self.count > known

    def find(self, state: Ints, key: int) -> int:
        """The state's number, or -1."""
        return (self.slot(self.probe(state, key)) & self.mask) - 1

    def number(self, state: Ints, key: int) -> int:
        """The state's number: the next one if it is new. Rows may move."""
        place = self.probe(state, key)
        if self.slot(place) != 0:
            return (self.slot(place) & self.mask) - 1
        if self.is_narrow():
            self.narrow_slots[place] = self.tag(key) | self.count + 1
        else:
            self.slots[place] = self.tag(key) | self.count + 1
        self.append(state)
        return self.count - 1

    def append(self, state: Ints) -> None:
        copy(state, self.row(self.count), self.words)
        self.count += 1
        if self.count == self.room:
            self.grow()

    @rarely
    def grow(self) -> None:
        if self.count >= MOST_NODES:
            self.memory.give_up()
        room = min(more(self.count), MOST_NODES)
        if not self.is_dense():
            if self.count >= self.mask // 4 * 3 and self.is_narrow():
                self.rehash_rows()
            elif self.count >= self.mask // 4 * 3:
                self.rehash()
            room = min(room, self.mask // 4 * 3)
        self.room, self.rows = room, self.memory.extended(self.rows, room * self.stride)

    @rarely
    def widen(self) -> None:
        """Add a word to the end of every row. Rows move."""
        old = self.stride
        self.rows, self.stride = self.memory.extended(self.rows, self.room * (old + 1)), old + 1
        for node in range(self.count - 1, 0, -1):
            for word in range(old - 1, -1, -1):
                self.row(node)[word] = self.rows[node * old + word]

    def rehash_rows(self) -> None:
        """Double a narrow table."""
        self.resize(2 * (self.mask + 1))
        slots, keys = self.memory.zeroed(self.narrow_slots, self.mask + 1 + LANES), self.scratch
        self.narrow_slots = slots
        for node in range(self.count + _PREFETCHED_ROWS):
            if node >= _PREFETCHED_ROWS:
                key = keys[node % _PREFETCHED_ROWS]
                place = shift_right(key, self.shift)
                while slots[place] != 0:
                    place = (place + 1) & self.mask
                slots[place] = self.tag(key) | node - _PREFETCHED_ROWS + 1
            if node < self.count:
                keys[node % _PREFETCHED_ROWS] = self.hash(self.row(node))

    def rehash(self) -> None:
        """Double the table in place, from its end: each slot's hash gives its new place, about twice as far along.

        The few that would land among slots not yet moved, or run past the end, wait until the others are done.
        """
        size, waiting = self.mask + 1, 0
        self.resize(2 * size)
        slots = self.slots = self.memory.doubled(self.slots, size)
        for position in range(size - 1, -1, -1):
            slot, slots[position] = slots[position] & ~size, 0
            if slot != 0:
                place = shift_right(slot, self.shift)
                while position <= place <= self.mask and slots[place] != 0:
                    place += 1
                if position <= place <= self.mask:
                    slots[place] = slot
                else:
                    waiting += 1
                    self.scratch = self.memory.extended(self.scratch, waiting)
                    self.scratch[waiting - 1] = slot
        for stray in range(waiting):
            place = shift_right(self.scratch[stray], self.shift)
            while slots[place] != 0:
                place = (place + 1) & self.mask
            slots[place] = self.scratch[stray]

    def resize(self, size: int) -> None:
        self.mask, self.shift = size - 1, 64 - trailing_zeros(size)
        self.exact = 64 - self.shift <= self.unused
        self.tag_mask = ~self.mask & (2**32 - 1 if self.is_narrow() else -1)


class NarrowStates(States):
    """Code that is compiled for this class has no tests for the other kinds of table."""

    def __init__(self, meter: Meter, extra: int) -> None:
        super().__init__(meter, extra, narrow=True)

    def is_dense(self) -> bool:
        return False

    def is_narrow(self) -> bool:
        return True

    def likely_node(self, key: int) -> int:
        """The first whose slot fits the key, or -1. This reads no row."""
        return (self.slot(self.next_fit(shift_right(key, self.shift), self.tag(key))) & self.mask) - 1

    def probe(self, state: Ints, key: int) -> int:
        place = shift_right(key, self.shift)
        while True:
            place = self.next_fit(place, self.tag(key))
            if self.slot(place) == 0 or same(self.row((self.slot(place) & self.mask) - 1), state, self.words):
                return place
            place += 1

    def next_fit(self, place: int, tag: int) -> int:
        """The first slot from there on that is empty or has the tag. Past the end of the table lie some zeros."""
        while True:
            slots = self.narrow_slots.at(place)
            lane = trailing_zeros(matches(slots, self.tag_mask, tag) | matches(slots, -1, 0) | 1 << LANES)
            place += lane
            if place > self.mask:
                place = 0
            elif lane < LANES:
                return place
