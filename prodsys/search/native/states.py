"""Numbering packed states: rows in one array, found through a hash table with linear probing.

A slot is one word: the high bits of a state's hash, and below them its number plus one. The hash of a one-word
state is a bijection of its bits, so while those all fit in the slot a probe need not look at the row at all.
"""

from prodsys.native.machine import Ints, Record, rarely, shift_right
from prodsys.native.memory import Memory
from prodsys.search.native.basics import Meter, copy, same

MOST_NODES = 2**31 - 2
_ODD, _OTHER_ODD = 0x2545F4914F6CDD1D, -0x61C8864680B583EB
_AHEAD = 16


def scramble(state: Ints, words: int, unused: int) -> int:
    """A hash in the high bits; its `unused` low bits are zero."""
    mixed = state[0] * _ODD << unused
    for word in range(1, words):
        mixed = (mixed ^ shift_right(mixed, 29) ^ state[word]) * _ODD
    return (mixed ^ shift_right(mixed, 32 + (unused >> 1)) << unused) * _OTHER_ODD


class States(Record):
    """A row is a state's words, then `extra` words for its owner. A `tagged` state has one more word."""

    memory: Memory
    words: int
    stride: int
    unused: int
    rows: Ints
    count: int
    room: int
    slots: Ints
    shift: int
    mask: int
    exact: bool

    def __init__(self, meter: Meter, extra: int = 0, tagged: bool = False) -> None:
        words = meter.words + tagged
        unused = 64 - max(meter.packing.bits, 1) if words == 1 else 0
        super().__init__(memory=meter.memory, words=words, stride=words + extra, unused=unused, shift=55)
        self.grow()

    def row(self, node: int) -> Ints:
        return self.rows.at(node * self.stride)

    def hash(self, state: Ints) -> int:
        """Also starts fetching the slot that `number` will probe."""
        key = scramble(state, self.words, self.unused)
        self.slots.at(shift_right(key, self.shift)).prefetch()
        return key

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

    def find(self, state: Ints, key: int) -> int:
        """The state's number, or -1."""
        return (self.slots[self.probe(state, key)] & self.mask) - 1

    def number(self, state: Ints, key: int) -> int:
        """The state's number: the next one if it is new. Rows may move."""
        place = self.probe(state, key)
        if self.slots[place] != 0:
            return (self.slots[place] & self.mask) - 1
        copy(state, self.row(self.count), self.words)
        self.count += 1
        self.slots[place] = key & ~self.mask | self.count
        if self.count == self.room:
            self.grow()
        return self.count - 1

    @rarely
    def grow(self) -> None:
        """The table is rebuilt from the rows, so that the old and the new are never both in memory."""
        self.shift -= 1
        self.mask = (1 << 64 - self.shift) - 1
        self.exact = 64 - self.shift <= self.unused
        self.make_room(self.mask // 4 * 3)
        self.slots = self.memory.zeroed(self.slots, self.mask + 1)
        for node in range(self.count):
            self.hash(self.row(min(node + _AHEAD, self.count - 1)))
            key = scramble(self.row(node), self.words, self.unused)
            place = shift_right(key, self.shift)
            while self.slots[place] != 0:
                place = (place + 1) & self.mask
            self.slots[place] = key & ~self.mask | node + 1

    @rarely
    def make_room(self, room: int) -> None:
        if self.count >= MOST_NODES:
            self.memory.give_up()
        self.room = min(room, MOST_NODES)
        self.rows = self.memory.resized(self.rows, self.room * self.stride)
