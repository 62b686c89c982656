"""Numbering packed states: rows in one array, found through a hash table with linear probing.

A slot is one word: the high bits of a state's hash, and below them its number plus one. The hash of a one-word
state is a bijection of its bits, so while those all fit in the slot a probe need not look at the row at all.
"""

from prodsys.native.machine import Ints, Record, rarely, shift_right, trailing_zeros
from prodsys.native.memory import Memory, more
from prodsys.search.native.basics import Meter, copy, same

MOST_NODES = 2**31 - 2
_ODD, _OTHER_ODD = 0x2545F4914F6CDD1D, -0x61C8864680B583EB
_FIRST_SIZE = 1024
_DENSE_BITS = 28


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
    stride: int
    unused: int
    rows: Ints
    count: int
    room: int  # the count at which the rows or the table must grow
    slots: Ints
    strays: Ints
    shift: int
    mask: int
    exact: bool
    dense: bool

    def __init__(self, meter: Meter, extra: int = 0, tagged: bool = False, dense: bool = False) -> None:
        words, bits = meter.words + tagged, meter.packing.bits
        unused = 64 - max(bits, 2) if words == 1 else 0  # `scramble` folds one half onto the other
        super().__init__(memory=meter.memory, words=words, stride=words + extra, unused=unused)
        if dense and words == 1 and bits <= _DENSE_BITS:
            self.dense = self.exact = True
            self.slots = self.memory.zeroed(self.slots, (1 << bits >> 6) + 1)
        else:
            self.resize(_FIRST_SIZE)
            self.slots = self.memory.zeroed(self.slots, _FIRST_SIZE)
        self.grow()

    def row(self, node: int) -> Ints:
        return self.rows.at(node * self.stride)

    def hash(self, state: Ints) -> int:
        """A state's key. Its slot begins to be fetched."""
        key = state[0] if self.dense else scramble(state, self.words, self.unused)
        self.prefetch(key)
        return key

    def prefetch(self, key: int) -> None:
        if self.dense:
            self.slots.at(key >> 6).prefetch()
        else:
            slot = self.slots.at(shift_right(key, self.shift))
            slot.prefetch()
            slot.at(5).prefetch()  # a run of full slots may go on in the next cache line

    def prefetch_row(self, key: int) -> None:
        """Once its slot has come: the row that the state is most likely to be compared with."""
        slot = self.slots[shift_right(key, self.shift)]
        self.row(((slot & self.mask) - 1) * ((slot ^ key) & ~self.mask == 0)).prefetch()

    def probe(self, state: Ints, key: int) -> int:
        """The slot that holds the state, or the empty one where it belongs."""
        slots, mask = self.slots, self.mask
        place = shift_right(key, self.shift)
        while slots[place] != 0:
            if (slots[place] ^ key) & ~mask == 0 and (
                self.exact or same(self.row((slots[place] & mask) - 1), state, self.words)
            ):
                break
            place = (place + 1) & mask
        return place

    def has(self, state: Ints, key: int) -> bool:
        if self.dense:
            return self.slots[key >> 6] >> (key & 63) & 1 != 0
        return self.slots[self.probe(state, key)] != 0

    def add(self, state: Ints, key: int) -> bool:
        """Whether the state is new."""
        known = self.count
        if not self.dense:
            self.number(state, key)
        elif not self.has(state, key):
            self.slots[key >> 6] |= 1 << (key & 63)
            self.append(state)
        return self.count > known

    def find(self, state: Ints, key: int) -> int:
        """The state's number, or -1."""
        return (self.slots[self.probe(state, key)] & self.mask) - 1

    def number(self, state: Ints, key: int) -> int:
        """The state's number: the next one if it is new. Rows may move."""
        place = self.probe(state, key)
        if self.slots[place] != 0:
            return (self.slots[place] & self.mask) - 1
        self.slots[place] = key & ~self.mask | self.count + 1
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
        if not self.dense:
            if self.count >= self.mask // 4 * 3:
                self.rehash()
            room = min(room, self.mask // 4 * 3)
        self.room, self.rows = room, self.memory.extended(self.rows, room * self.stride)

    def rehash(self) -> None:
        """Double the table in place, from its end: each slot names its new home, about twice as far along.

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
                    self.strays = self.memory.extended(self.strays, waiting)
                    self.strays[waiting - 1] = slot
        for stray in range(waiting):
            place = shift_right(self.strays[stray], self.shift)
            while slots[place] != 0:
                place = (place + 1) & self.mask
            slots[place] = self.strays[stray]

    def resize(self, size: int) -> None:
        self.mask, self.shift = size - 1, 64 - trailing_zeros(size)
        self.exact = 64 - self.shift <= self.unused
