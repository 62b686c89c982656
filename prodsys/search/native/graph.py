"""The search graph. All that is known of a node lies in its state's row, and so mostly in one cache line."""

from collections.abc import Iterable
from math import inf, isnan, nan

from prodsys.native.machine import Floats, Ints, bits_float, float_bits, items
from prodsys.search.context import Context
from prodsys.search.native.basics import CHILD, COST, MOVE, same
from prodsys.search.native.lists import Stack
from prodsys.search.native.states import States
from prodsys.search.native.tree import Nodes
from prodsys.search.options import FIRST
from prodsys.search.python.graph import FREE_STEPS

# The second holds the parent plus one, and above it h if the low half of that float is zero, as for a whole number.
# The third, only where every plan is wanted, says where the node's list of ties ends.
_G, _PARENT_AND_H, _TIES = range(3)
_LOW_HALF = 2**32 - 1
_FEW, _LARGE = 6, 1 << 17  # successors of a node, and nodes


class Graph(Nodes):
    ties: Stack  # pairs: a parent, and where the list went on before it
    records: Ints
    stamp: int
    may_foresee: bool
    foreseen: Floats  # the h of each record, or NaN
    steps_owed: int
    improved: int

    def __init__(self, context: Context) -> None:
        meter = context["meter"]
        super().__init__(context, States(meter, extra=2 if context.options.wanted == FIRST else 3))
        self.records = meter.memory.resized(self.records, (meter.capacity + _FEW) * (CHILD + meter.words))
        self.may_foresee, self.foreseen = meter.is_pure() and bool(meter.heuristic.function), Floats.zeros(_FEW)
        self.ties = Stack(context)

    def starts(self) -> range:
        meter = self.meter
        for start in range(meter.start_count):
            state = meter.starts.at(start * meter.words)
            if not meter.is_deadend(state):
                self.link(self.number(state, self.states.hash(state), nan), -1, 0.0)
        return range(self.states.count)

    def successors(self, node: int) -> Iterable[tuple[int, float]]:
        return self.numbered(node, self.meter.expand(self.states.row(node), self.records))

    def arcs(self, node: int) -> Iterable[tuple[int, float]]:
        return self.numbered(node, self.meter.arcs(self.states.row(node), self.records))

    def g(self, node: int) -> float:
        return bits_float(self.facts(node)[_G])

    def h(self, node: int) -> float:
        h = self.known_h(node)
        if isnan(h):
            h = self.meter.h(self.states.row(node))
            self.note_h(node, h)
        return h

    def link(self, child: int, parent: int, g: float) -> None:
        facts = self.facts(child)
        facts[_G], facts[_PARENT_AND_H] = float_bits(g), facts[_PARENT_AND_H] & ~_LOW_HALF | parent + 1
        if self.keeps_ties():
            facts[_TIES] = 0

    def improve(self, child: int, parent: int, g: float) -> bool:
        is_new = self.g(child) == inf
        self.link(child, parent, g)
        self.steps_owed -= self.steps_owed > 0
        if is_new or self.steps_owed > FREE_STEPS:
            return True
        node, steps = child, 0
        while node >= 0 and steps <= self.states.count:
            node, steps = self.parent(node), steps + 1
        self.steps_owed += steps
        self.improved = child
        return node < 0

    def tie(self, child: int, parent: int) -> None:
        if self.keeps_ties():
            self.ties.push(parent)
            self.ties.push(self.facts(child)[_TIES])
            self.facts(child)[_TIES] = len(self.ties)

    def parents(self, node: int) -> list[int]:
        end, ties = self.facts(node)[_TIES] if self.keeps_ties() else 0, []
        while end:
            ties.append(self.ties.nodes[end - 2])
            end = self.ties.nodes[end - 1]
        return ties[::-1] if self.parent(node) < 0 else [self.parent(node), *ties[::-1]]

    def keeps_ties(self) -> bool:
        return self.states.stride > self.states.words + _TIES

    def parent(self, node: int) -> int:
        return (self.facts(node)[_PARENT_AND_H] & _LOW_HALF) - 1

    def known_h(self, node: int) -> float:
        return bits_float(self.facts(node)[_PARENT_AND_H] & ~_LOW_HALF)

    def note_h(self, node: int, h: float) -> None:
        facts, bits = self.facts(node), float_bits(h)
        facts[_PARENT_AND_H] = facts[_PARENT_AND_H] & _LOW_HALF | (float_bits(nan) if bits & _LOW_HALF else bits)

    def facts(self, node: int) -> Ints:
        return self.states.row(node).at(self.states.words)

    def number(self, state: Ints, key: int, h: float) -> int:
        known = self.states.count
        node = self.states.number(state, key)
        if node == known:
            self.link(node, -1, inf)
            self.note_h(node, h)
            self.meter.stored += 1
        return node

    def numbered(self, node: int, count: int) -> Iterable[tuple[int, float]]:
        """Ask for every slot before waiting for any. The living children's numbers replace the first moves."""
        meter, size = self.meter, CHILD + self.meter.words
        parent = max(self.parent(node), 0)
        for position in range(count):
            record = self.records.at(position * size)
            record[MOVE] = self.states.hash(record.at(CHILD))
            self.prefetch_opposite(record[MOVE])
        foresees = self.may_foresee and count <= _FEW and meter.stored > max(meter.generated // 2, _LARGE)
        foresees &= not isnan(self.known_h(node))
        if foresees:
            self.foresee(node, parent, count)
        living = 0
        for position in range(count):
            record = self.records.at(position * size)
            if same(record.at(CHILD), self.states.row(parent), meter.words):
                child = parent
            elif meter.is_deadend(record.at(CHILD)):
                continue
            else:
                child = self.number(record.at(CHILD), record[MOVE], self.foreseen[position] if foresees else nan)
            kept = self.records.at(living * size)
            kept[MOVE], kept[COST] = child, record[COST]
            living += 1
        self.stamp += 1
        return items(_arc, (self, self.stamp), living)

    def foresee(self, node: int, parent: int, count: int) -> None:
        """With few successors, most of them new, a large search would wait for memory at every step.

        So their h is worked out meanwhile. One whose f is no greater than the node's is likely to be expanded next,
        and the slots of its own children are asked for too.
        """
        meter, size, h = self.meter, CHILD + self.meter.words, self.known_h(node)
        spare = self.records.at(count * size)
        for position in range(count):
            record = self.records.at(position * size)
            if not same(record.at(CHILD), self.states.row(parent), meter.words):
                self.foreseen[position] = meter.heuristic.measure(record.at(CHILD))
                if bits_float(record[COST]) + self.foreseen[position] <= h:
                    for later in range(meter.successors.fill(record.at(CHILD), spare)):
                        self.states.hash(spare.at(later * size + CHILD))


def _arc(owner: tuple[Graph, int], position: int) -> tuple[int, float]:
    graph, stamp = owner
    if stamp != graph.stamp:  # a later expansion has overwritten these records
        raise RuntimeError
    record = graph.records.at(position * (CHILD + graph.meter.words))
    return record[MOVE], bits_float(record[COST])
