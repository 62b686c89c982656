"""The search graph: the `Facts` of its nodes, and their successors, which in a large one come from the `Scout`."""

from collections.abc import Iterable
from math import inf, nan

from prodsys.native.machine import Ints, bits_float, items
from prodsys.search.context import Context
from prodsys.search.native.basics import CHILD, COST, MOVE, same
from prodsys.search.native.scout import COUNT, STATE, Scout, h_of_unnumbered, unnumbered
from prodsys.search.python.graph import FREE_STEPS


class Graph(Scout):
    records: Ints
    stamp: int
    steps_owed: int
    improved: int

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        meter = self.meter
        self.records = meter.memory.resized(self.records, (meter.capacity + 1) * (CHILD + meter.words))

    def starts(self) -> range:
        meter = self.meter
        for start in range(meter.start_count):
            state = meter.starts.at(start * meter.words)
            if not meter.is_deadend(state):
                self.link(self.number(state, nan), -1, 0.0)
        return range(self.states.count)

    def successors(self, node: int) -> Iterable[tuple[int, float]]:
        self.meter.count_expansion()
        report = self.report_at_turn(node)
        count = report[COUNT] if report.address else self.generate(node)
        self.meter.generated += count
        return self.numbered(node, report.at(STATE + self.meter.width()) if report.address else self.records, count)

    def arcs(self, node: int) -> Iterable[tuple[int, float]]:
        return self.numbered(node, self.records, self.generate(node))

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

    def generate(self, node: int) -> int:
        """Write the records that the scout would, knowing nothing. Every slot is asked for before any is waited for."""
        count = self.meter.arcs(self.states.row(node), self.records)
        for position in range(count):
            record = self.records.at(position * (CHILD + self.meter.width()))
            record[MOVE] = unnumbered(nan)
            self.states.hash(record.at(CHILD))
        return count

    def numbered(self, node: int, records: Ints, count: int) -> Iterable[tuple[int, float]]:
        """The living children's numbers and costs go to the front of the graph's own records."""
        meter, size = self.meter, CHILD + self.meter.width()
        for position in range(count if self.has_opposite else 0):
            self.prefetch_opposite(self.states.key(records.at(position * size + CHILD)))
        parent, living = max(self.parent(node), 0), 0
        for position in range(count):
            record = records.at(position * size)
            child, state = record[MOVE], record.at(CHILD)
            if child < 0 and same(state, self.states.row(parent), meter.width()):
                child = parent
            elif child < 0 and meter.is_deadend(state):
                continue
            elif child < 0:
                child = self.number(state, h_of_unnumbered(child))
            self.records[living * CHILD + MOVE], self.records[living * CHILD + COST] = child, record[COST]
            living += 1
        self.stamp += 1
        return items(_arc, (self, self.stamp), living)


def _arc(owner: tuple[Graph, int], position: int) -> tuple[int, float]:
    graph, stamp = owner
    if stamp != graph.stamp:  # a later expansion has overwritten these records
        raise RuntimeError
    record = graph.records.at(position * CHILD)
    return record[MOVE], bits_float(record[COST])
