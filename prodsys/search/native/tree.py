"""The search tree: each state once, with the node from which it was first reached."""

from prodsys.native.machine import Ints, Ints32, Record, rarely
from prodsys.native.memory import more
from prodsys.search.context import Context
from prodsys.search.native.basics import CHILD, COST, MOVE, Meter
from prodsys.search.native.finished import Finished
from prodsys.search.native.lists import Stack
from prodsys.search.native.prefetch import BEGIN, DEAD, END, GENERATED, Prefetcher
from prodsys.search.native.states import States
from prodsys.search.outcomes import SOLVED, Outcome
from prodsys.search.space import State

NO_PARENT = -1
_EARLY = 16  # how many records before its turn a child's slot is fetched


class Nodes(Record):
    meter: Meter
    states: States
    found: Stack
    has_opposite: bool
    opposite: States  # the other side of a bidirectional search, in which each child is looked up next

    def __init__(self, context: Context, states: States) -> None:
        super().__init__(meter=context["meter"], states=states, found=Stack(context), opposite=states)

    def prefetch_opposite(self, key: int) -> None:
        if self.has_opposite:
            self.opposite.prefetch(key)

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
    dead: States
    prefetcher: Prefetcher

    def __init__(self, context: Context) -> None:
        meter = context["meter"]
        super().__init__(context, States(meter, dense="meeting" not in context.names))
        self.dead, self.prefetcher = States(meter), Prefetcher(meter, self.states, keeps_dead="census" in context.names)

    def starts(self) -> range:
        meter = self.meter
        for start in range(meter.start_count):
            state = meter.starts.at(start * meter.words)
            if not meter.is_deadend(state):
                self.add(state, self.states.hash(state), NO_PARENT)
            elif self.prefetcher.keeps_dead:
                self.add_dead(state)
        return range(self.states.count)

    def expand(self, node: int) -> range:
        self.meter.count_expansion()
        span, known = self.prefetcher.span(node), self.states.count
        self.meter.generated += span[GENERATED]
        records, size = self.prefetcher.records, self.prefetcher.size
        record, end = records.at(span[BEGIN]), records.at(span[END])
        while record.address < end.address:
            self.states.prefetch(record[_EARLY * size + COST])
            self.prefetch_opposite(record[_EARLY * size + COST])
            if record[MOVE] == DEAD:
                self.add_dead(record.at(CHILD))
            else:
                self.add(record.at(CHILD), record[COST], node)
            record = record.at(size)
        return range(known, self.states.count)

    def h(self, node: int) -> float:
        return self.meter.h(self.states.row(node))

    @property
    def finished(self) -> Finished:
        parent = self.parent.view(self.states.count)
        return Finished(self.meter, self.states, lambda node: [] if parent[node] == NO_PARENT else [parent[node]])

    def deadends(self) -> int:
        return self.dead.count

    def add(self, state: Ints, key: int, parent: int) -> None:
        node = self.states.count
        if self.states.add(state, key):
            if node >= self.parent_room:
                self.grow()
            self.parent[node] = parent
            self.meter.stored += 1

    @rarely
    def add_dead(self, state: Ints) -> None:
        self.dead.add(state, self.dead.hash(state))

    @rarely
    def grow(self) -> None:
        self.parent_room = more(self.parent_room)
        self.parent = self.meter.memory.extended(self.parent, self.parent_room)


class Census(Record):
    sizes: Stack
    goals: int

    def __init__(self, context: Context) -> None:
        self.sizes = Stack(context)

    def add_layer(self, size: int) -> None:
        self.sizes.push(size)

    def layers(self) -> list[int]:
        return self.sizes.listed()
