"""The search graph. All that is known of a node lies in its state's row, and so mostly in one cache line.

While every g and h is a small whole number, one word holds them both and the parent. At the first that is not, every
row gets a second word, for g.
"""

from collections.abc import Iterable
from math import inf, isnan, nan

from prodsys.native.machine import Floats, Ints, bits_float, float_bits, items, rarely, shift_right
from prodsys.search.context import Context
from prodsys.search.native.basics import CHILD, COST, MOVE, same
from prodsys.search.native.finished import Finished
from prodsys.search.native.lists import Stack
from prodsys.search.native.scout import Scout
from prodsys.search.native.states import NarrowStates
from prodsys.search.native.tree import Nodes
from prodsys.search.options import FIRST
from prodsys.search.python.graph import FREE_STEPS

# The first word holds the parent plus one in its low bits. In a wide row, h is above it if the low half of that float
# is zero, as for a whole number. The third, only where every plan is wanted, says where the node's list of ties ends.
_PARENT_AND_H, _G, _TIES = range(3)
_PARENT, _LOW_HALF = 2**31 - 1, 2**32 - 1
_G_SHIFT, _INFINITE_G = 31, 2**17 - 1  # in a short row
_H_SHIFT, _INFINITE_H, _UNKNOWN_H = 48, 2**16 - 2, 2**16 - 1
_FEW, _LARGE = 6, 1 << 16  # successors of a node, and nodes


class Graph(Nodes):
    states: NarrowStates
    ties: Stack  # pairs: a parent, and where the list went on before it
    records: Ints
    stamp: int
    is_short: bool
    scout: Scout
    foreseen: Floats  # the h of each record, or NaN
    steps_owed: int
    improved: int

    def __init__(self, context: Context) -> None:
        meter = context["meter"]
        self.is_short = context.options.wanted == FIRST
        super().__init__(context, NarrowStates(meter, extra=1 if self.is_short else 3))
        self.records = meter.memory.resized(self.records, (meter.capacity + 1) * (CHILD + meter.words))
        self.scout, self.foreseen = Scout(meter, self.states), Floats.zeros(_FEW)
        self.ties = Stack(context)

    def starts(self) -> range:
        meter = self.meter
        for start in range(meter.start_count):
            state = meter.starts.at(start * meter.words)
            if not meter.is_deadend(state):
                self.link(self.number(state, self.states.hash(state), nan), -1, 0.0)
        return range(self.states.count)

    def successors(self, node: int) -> Iterable[tuple[int, float]]:
        self.meter.count_expansion()
        looks_ahead = self.scout.is_possible and self.states.count > _LARGE
        count = self.scout.recall(self.states.row(node), self.records) if looks_ahead else -1
        if count < 0:
            count = self.generate(node)
        self.meter.generated += count
        if looks_ahead:
            self.scout.look_ahead()
        return self.numbered(node, count, looks_ahead)

    def arcs(self, node: int) -> Iterable[tuple[int, float]]:
        return self.numbered(node, self.generate(node), False)

    def g(self, node: int) -> float:
        if not self.is_short:
            return bits_float(self.facts(node)[_G])
        code = self.facts(node)[_PARENT_AND_H] >> _G_SHIFT & _INFINITE_G
        return inf if code == _INFINITE_G else float(code)

    def h(self, node: int) -> float:
        h = self.known_h(node)
        if isnan(h):
            h = self.meter.h(self.states.row(node))
            self.note_h(node, h)
        return h

    def link(self, child: int, parent: int, g: float) -> None:
        code = _INFINITE_G if g == inf else _code(g, _INFINITE_G)
        if self.is_short and code < 0:
            self.widen()
        facts = self.facts(child)
        if self.is_short:
            facts[_PARENT_AND_H] = facts[_PARENT_AND_H] & -1 << _H_SHIFT | code << _G_SHIFT | parent + 1
            return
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

    @property
    def finished(self) -> Finished:
        states = self.states
        facts = states.rows.view(states.count * states.stride)[states.words + _PARENT_AND_H :: states.stride]

        def first_parent(node: int) -> list[int]:
            return [(facts[node] & _PARENT) - 1] if facts[node] & _PARENT else self.parents(node)

        return Finished(self.meter, states, first_parent)

    def keeps_ties(self) -> bool:
        return self.states.stride > self.states.words + _TIES

    def parent(self, node: int) -> int:
        return (self.facts(node)[_PARENT_AND_H] & _PARENT) - 1

    def known_h(self, node: int) -> float:
        """NaN if it is not known."""
        if not self.is_short:
            return bits_float(self.facts(node)[_PARENT_AND_H] & ~_LOW_HALF)
        code = shift_right(self.facts(node)[_PARENT_AND_H], _H_SHIFT)
        return nan if code == _UNKNOWN_H else inf if code == _INFINITE_H else float(code)

    def note_h(self, node: int, h: float) -> None:
        h = nan if float_bits(h) & _LOW_HALF else h
        code = _UNKNOWN_H if isnan(h) else _INFINITE_H if h == inf else _code(h, _INFINITE_H)
        if self.is_short and code < 0:
            self.widen()
        facts = self.facts(node)
        if self.is_short:
            facts[_PARENT_AND_H] = facts[_PARENT_AND_H] & (1 << _H_SHIFT) - 1 | code << _H_SHIFT
        else:
            facts[_PARENT_AND_H] = facts[_PARENT_AND_H] & _LOW_HALF | float_bits(h)

    @rarely
    def widen(self) -> None:
        self.states.widen()
        for node in range(self.states.count):
            facts, g, h = self.facts(node), self.g(node), self.known_h(node)
            facts[_G], facts[_PARENT_AND_H] = float_bits(g), facts[_PARENT_AND_H] & _PARENT | float_bits(h)
        self.is_short = False

    def facts(self, node: int) -> Ints:
        return self.states.row(node).at(self.states.words)

    def number(self, state: Ints, key: int, h: float) -> int:
        known = self.states.count
        node = self.states.number(state, key)
        if node == known:
            self.facts(node)[_PARENT_AND_H] = 0
            self.link(node, -1, inf)
            self.note_h(node, h)
            self.meter.stored += 1
        return node

    def generate(self, node: int) -> int:
        """Ask for every child's slot before waiting for any. Their keys replace the moves."""
        count = self.meter.arcs(self.states.row(node), self.records)
        self.scout.add_keys(self.records, count)
        return count

    def numbered(self, node: int, count: int, looks_ahead: bool) -> Iterable[tuple[int, float]]:
        """The living children's numbers replace the first keys."""
        meter, size = self.meter, CHILD + self.meter.width()
        parent = max(self.parent(node), 0)
        for position in range(count if self.has_opposite else 0):
            self.prefetch_opposite(self.records[position * size + MOVE])
        foresees = looks_ahead and bool(meter.heuristic) and count <= _FEW and meter.stored > meter.generated // 2
        foresees &= not isnan(self.known_h(node))
        if foresees:
            self.foresee(node, parent, count)
        living = 0
        for position in range(count):
            record = self.records.at(position * size)
            if same(record.at(CHILD), self.states.row(parent), meter.width()):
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
        so the scout visits it.
        """
        meter, h = self.meter, self.known_h(node)
        for position in range(count):
            record = self.records.at(position * (CHILD + meter.width()))
            if not same(record.at(CHILD), self.states.row(parent), meter.width()):
                self.foreseen[position] = meter.h_unchecked(record.at(CHILD))
                if bits_float(record[COST]) + self.foreseen[position] <= h:
                    self.scout.visit(record.at(CHILD))


def _code(number: float, limit: int) -> int:
    """The number as an integer from 0 up to the limit, or -1 if it is not one."""
    return int(number) if 0 <= number < limit and int(number) == number else -1


def _arc(owner: tuple[Graph, int], position: int) -> tuple[int, float]:
    graph, stamp = owner
    if stamp != graph.stamp:  # a later expansion has overwritten these records
        raise RuntimeError
    record = graph.records.at(position * (CHILD + graph.meter.width()))
    return record[MOVE], bits_float(record[COST])
