"""The search graph. All that is known of a node lies in its state's row, and so mostly in one cache line."""

from collections.abc import Iterable
from math import inf, isnan, nan

from prodsys.native.machine import Ints, bits_float, float_bits, items
from prodsys.search.context import Context
from prodsys.search.native.basics import CHILD, COST, MOVE
from prodsys.search.native.lists import Stack
from prodsys.search.native.states import States
from prodsys.search.native.tree import Nodes

_G, _H, _PARENTS = range(3)  # the last holds the parent plus one, and above it where the node's list of ties ends
_LOW_HALF = 2**32 - 1


class Graph(Nodes):
    ties: Stack  # pairs: a parent, and where the list went on before it
    records: Ints
    stamp: int

    def __init__(self, context: Context) -> None:
        meter = context["meter"]
        super().__init__(context, States(meter, extra=3))
        self.records = meter.memory.resized(self.records, (meter.capacity + 1) * (CHILD + meter.words))
        self.ties = Stack(context)

    def starts(self) -> range:
        meter = self.meter
        for start in range(meter.start_count):
            state = meter.starts.at(start * meter.words)
            if not meter.is_deadend(state):
                self.link(self.number(state, self.states.hash(state)), -1, 0.0)
        return range(self.states.count)

    def successors(self, node: int) -> Iterable[tuple[int, float]]:
        return self.numbered(self.meter.expand(self.states.row(node), self.records))

    def arcs(self, node: int) -> Iterable[tuple[int, float]]:
        return self.numbered(self.meter.arcs(self.states.row(node), self.records))

    def g(self, node: int) -> float:
        return bits_float(self.facts(node)[_G])

    def h(self, node: int) -> float:
        facts = self.facts(node)
        if isnan(bits_float(facts[_H])):
            facts[_H] = float_bits(self.meter.h(self.states.row(node)))
        return bits_float(facts[_H])

    def link(self, child: int, parent: int, g: float) -> None:
        facts = self.facts(child)
        facts[_G], facts[_PARENTS] = float_bits(g), parent + 1

    def tie(self, child: int, parent: int) -> None:
        facts = self.facts(child)
        self.ties.push(parent)
        self.ties.push(facts[_PARENTS] >> 32)
        facts[_PARENTS] = facts[_PARENTS] & _LOW_HALF | len(self.ties) << 32

    def parents(self, node: int) -> list[int]:
        end, first = divmod(self.facts(node)[_PARENTS], 2**32)
        ties = []
        while end:
            ties.append(self.ties.nodes[end - 2])
            end = self.ties.nodes[end - 1]
        return [first - 1] * (first > 0) + ties[::-1]

    def facts(self, node: int) -> Ints:
        return self.states.row(node).at(self.states.words)

    def number(self, state: Ints, key: int) -> int:
        known = self.states.count
        node = self.states.number(state, key)
        if node == known:
            self.link(node, -1, inf)
            self.facts(node)[_H] = float_bits(nan)
            self.meter.stored += 1
        return node

    def numbered(self, count: int) -> Iterable[tuple[int, float]]:
        """Ask for every slot before waiting for any. The living children's numbers replace the first moves."""
        size = CHILD + self.meter.words
        for position in range(count):
            record = self.records.at(position * size)
            record[MOVE] = self.states.hash(record.at(CHILD))
            self.prefetch_twin(record[MOVE])
        living = 0
        for position in range(count):
            record = self.records.at(position * size)
            if not self.meter.is_deadend(record.at(CHILD)):
                kept = self.records.at(living * size)
                kept[MOVE], kept[COST] = self.number(record.at(CHILD), record[MOVE]), record[COST]
                living += 1
        self.stamp += 1
        return items(_arc, (self, self.stamp), living)


def _arc(owner: tuple[Graph, int], position: int) -> tuple[int, float]:
    graph, stamp = owner
    if stamp != graph.stamp:  # a later expansion has overwritten these records
        raise RuntimeError
    record = graph.records.at(position * (CHILD + graph.meter.words))
    return record[MOVE], bits_float(record[COST])
