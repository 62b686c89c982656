"""The search tree. Cache misses are its whole cost, so it overlaps them.

When nodes are expanded in the order in which they were made, the successors of the next several are generated
ahead and their slots fetched together. They join the tree only when their turn comes, so nothing shows.
"""

from prodsys.native.machine import Ints, Ints32, Record, rarely
from prodsys.search.context import Context
from prodsys.search.native.basics import CHILD, COST, MOVE, Meter, copy
from prodsys.search.native.lists import Stack
from prodsys.search.native.states import States
from prodsys.search.outcomes import SOLVED, Outcome
from prodsys.search.space import State

NO_PARENT = -1
_BATCH = 96  # nodes or records, whichever comes first
_DENSE_BITS = 28  # up to here, a bit for every possible state takes the place of the hash table
_DEAD = -1


class Nodes(Record):
    meter: Meter
    states: States
    records: Ints
    found: Stack

    def __init__(self, context: Context, extra: int) -> None:
        meter = context["meter"]
        records = meter.memory.resized(Ints(), (meter.capacity + _BATCH) * (CHILD + meter.words))
        super().__init__(meter=meter, states=States(meter, extra), records=records, found=Stack(context))

    def is_goal(self, node: int) -> bool:
        return self.meter.is_goal(self.states.row(node))

    def solution(self, node: int) -> Outcome:
        self.found.push(node)
        return SOLVED

    def goals(self) -> list[int]:
        return self.found.listed()

    def state(self, node: int) -> State:
        return self.meter.unpack(self.states.row(node))


class Tree(Nodes):
    parent: Ints32
    parent_room: int
    dense: bool
    seen: Ints
    counts_dead: bool
    dead: States
    first: int  # the nodes from `first` up to `last` have their records ready; each one's end at `ends`
    last: int
    ends: Ints

    def __init__(self, context: Context) -> None:
        super().__init__(context, extra=0)
        self.dead, self.counts_dead = States(self.meter), "census" in context.names
        self.ends = Ints.zeros(_BATCH + 1)
        self.dense = self.meter.words == 1 and self.meter.packing.bits <= _DENSE_BITS
        if self.dense:
            self.seen = self.meter.memory.zeroed(self.seen, (1 << self.meter.packing.bits >> 6) + 1)

    def starts(self) -> range:
        meter = self.meter
        for start in range(meter.start_count):
            state = meter.starts.at(start * meter.words)
            if not meter.is_deadend(state):
                self.add(state, self.key(state), NO_PARENT)
            elif self.counts_dead:
                self.add_dead(state)
        return range(self.states.count)

    def expand(self, node: int) -> range:
        self.meter.count_expansion()
        if not self.first <= node < self.last:
            self.look_ahead(node)
        begin, end = self.ends[node - self.first], self.ends[node - self.first + 1]
        self.meter.generated += end - begin
        known, size = self.states.count, CHILD + self.meter.words
        for position in range(begin, end):
            record = self.records.at(position * size)
            if record[MOVE] != _DEAD:
                self.add(record.at(CHILD), record[COST], node)
            elif self.counts_dead:
                self.add_dead(record.at(CHILD))
        return range(known, self.states.count)

    def h(self, node: int) -> float:
        return self.meter.h(self.states.row(node))

    def parents(self, node: int) -> list[int]:
        return [] if self.parent[node] == NO_PARENT else [self.parent[node]]

    def deadends(self) -> int:
        return self.dead.count

    def look_ahead(self, node: int) -> None:
        """A mistake in a later node only ends the batch: the search may never get there."""
        most = min(2 * (self.last - self.first) + 1, _BATCH, self.states.count - node) if node == self.last else 1
        self.first = self.last = node
        end = 0
        while self.last - node < most and end < _BATCH:
            count = self.generate(self.last, self.records.at(end * (CHILD + self.meter.words)))
            if count < 0:
                if self.last == node:
                    self.meter.blame(self.meter.culprit)
                break
            end += count
            self.last += 1
            self.ends[self.last - node] = end
        self.meter.culprit = self.records.moved(0)

    def generate(self, node: int, out: Ints) -> int:
        """Write a node's records, each with its key in place of its cost."""
        meter = self.meter
        count = meter.successors.fill(self.states.row(node), out)
        if count < 0:
            meter.culprit = self.states.row(node)
        for position in range(count):
            record = out.at(position * (CHILD + meter.words))
            dead = meter.deadend.test(record.at(CHILD)) if meter.deadend else 0
            if dead < 0:
                meter.culprit = record.at(CHILD)
                return -1
            if dead:
                record[MOVE] = _DEAD
            else:
                record[COST] = self.key(record.at(CHILD))
        return count

    def key(self, state: Ints) -> int:
        if not self.dense:
            return self.states.hash(state)
        self.seen.at(state[0] >> 6).prefetch()
        return state[0]

    def add(self, state: Ints, key: int, parent: int) -> None:
        states = self.states
        node = states.count
        if not self.dense:
            if states.number(state, key) != node:
                return
        elif self.seen[key >> 6] >> (key & 63) & 1:
            return
        else:
            self.seen[key >> 6] |= 1 << (key & 63)
            copy(state, states.row(node), 1)
            states.count += 1
        if node >= self.parent_room:
            self.grow()
        self.parent[node] = parent
        self.meter.stored += 1

    @rarely
    def add_dead(self, state: Ints) -> None:
        self.dead.number(state, self.dead.hash(state))

    @rarely
    def grow(self) -> None:
        self.parent_room = 2 * self.parent_room + 256
        self.parent = self.meter.memory.resized(self.parent, self.parent_room)
        if self.dense:
            self.states.make_room(self.parent_room + 1)


class Census(Record):
    sizes: Stack
    goals: int

    def __init__(self, context: Context) -> None:
        self.sizes = Stack(context)

    def add_layer(self, size: int) -> None:
        self.sizes.push(size)

    def layers(self) -> list[int]:
        return self.sizes.listed()
