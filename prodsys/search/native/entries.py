"""The entries of OPEN, as first-in first-out lists of nodes in one array. An entry is a place in that array.

A list is a chain of chunks, each of which ends with a link to the next. Its first chunk holds a single node, since with
real costs few lists get a second. The others fill a cache line. Chunks that have been read are used again.
"""

from prodsys.native.machine import Bytes, Ints, Ints32, Record, rarely
from prodsys.native.memory import Memory, more
from prodsys.search.native.states import MOST_NODES

# A node's mark is a byte: one of these in its low bits, and above them how often it was pushed, as far as that fits.
UNSEEN, OPEN, CLOSED, _STATUS, _PUSH = range(5)
_OFTEN = 256 - _PUSH
NONE = 0  # no entry. The array's first line is left empty
# A negative word is no node. It ends the list, with or without room in the chunk, or is minus the next entry.
_END, _FULL = -1, -2
_SHORT, _LINE = 2, 16  # the words of a chunk


class Entries(Record):
    """Each push makes an entry. Pushing a node again makes its earlier entry stale, and that is skipped later."""

    memory: Memory
    words: Ints32
    used: int
    room: int
    free_short: int  # the first of a list of chunks that may be used again
    free_line: int
    pushes: int
    keeps_ages: bool
    ages: Ints  # of each entry
    stamps: Bytes  # of each entry: the mark that it gave its node
    marks: Bytes
    latest: Ints32  # a node's newest entry, but only where its mark cannot tell, or ages are kept
    nodes: int
    node_room: int

    def status(self, node: int) -> int:
        return self.marks[node] & _STATUS if node < self.nodes else UNSEEN

    def set_status(self, node: int, status: int) -> None:
        self.marks[node] = self.marks[node] & ~_STATUS | status

    def is_stale(self, entry: int) -> bool:
        node, stamp = self.words[entry], self.stamps[entry]
        return self.marks[node] != stamp or (stamp >= _OFTEN and self.latest[node] != entry)

    def begin(self, node: int) -> int:
        """Make a list, and give its entry."""
        if self.free_short == NONE:
            self.split_line()
        entry = self.free_short
        self.free_short = self.words[entry]
        return self.put(entry, node, _FULL)

    def append(self, last: int, node: int) -> int:
        entry = last + 1
        if self.words[entry] == _FULL:
            entry = self.line()
            self.words[last + 1] = -entry
        return self.put(entry, node, _FULL if entry % _LINE == _LINE - 2 else _END)

    def after(self, entry: int) -> int:
        word = self.words[entry + 1]
        return entry + 1 if word >= 0 else -word if word < _FULL else NONE

    def release(self, entry: int, is_first: bool) -> None:
        """The entry has been read, and so have all before it in its list."""
        if is_first:
            self.words[entry], self.free_short = self.free_short, entry
        elif self.words[entry + 1] < 0:
            self.words[entry & -_LINE], self.free_line = self.free_line, entry & -_LINE

    def put(self, entry: int, node: int, end: int) -> int:
        if node >= self.node_room:
            self.grow_nodes(node)
        while self.nodes < node:
            self.marks[self.nodes] = UNSEEN
            self.nodes += 1
        pushes = self.marks[node] & ~_STATUS if node < self.nodes else 0
        self.nodes += self.nodes == node
        self.words[entry], self.words[entry + 1] = node, end
        self.marks[node] = self.stamps[entry] = mark = min(pushes + _PUSH, _OFTEN) | OPEN
        if mark >= _OFTEN or self.keeps_ages:
            self.latest[node] = entry
        return entry

    def line(self) -> int:
        if self.free_line != NONE:
            line = self.free_line
            self.free_line = self.words[line]
            return line
        self.used += _LINE
        if self.used + _LINE > self.room:
            self.grow()
        return self.used

    @rarely
    def split_line(self) -> None:
        line = self.line()
        for chunk in range(line, line + _LINE, _SHORT):
            self.release(chunk, True)

    @rarely
    def grow(self) -> None:
        if self.used + _LINE > MOST_NODES:
            self.memory.give_up()
        self.room = min(more(self.used), MOST_NODES)
        self.words = self.memory.extended(self.words, self.room)
        self.stamps = self.memory.extended(self.stamps, self.room)
        if self.keeps_ages:
            self.ages = self.memory.extended(self.ages, self.room)

    @rarely
    def grow_nodes(self, node: int) -> None:
        self.node_room = more(node)
        self.marks = self.memory.extended(self.marks, self.node_room)
        self.latest = self.memory.resized(self.latest, self.node_room)
