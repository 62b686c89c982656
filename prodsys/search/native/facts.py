"""What a search graph knows of each node. It all lies in the state's row, and so mostly in one cache line.

While every g and h is a small whole number, one word holds them both and the parent. At the first that is not, every
row gets a second word, for g.
"""

from math import inf, isnan, nan

from prodsys.native.machine import Ints, bits_float, float_bits, rarely, shift_right
from prodsys.search.context import Context
from prodsys.search.native.finished import Finished
from prodsys.search.native.lists import Stack
from prodsys.search.native.states import NarrowStates
from prodsys.search.native.tree import Nodes
from prodsys.search.options import FIRST

# The first word holds the parent plus one in its low bits. In a wide row, h is above it if the low half of that float
# is zero, as for a whole number. The third, only where every plan is wanted, says where the node's list of ties ends.
_PARENT_AND_H, _G, _TIES = range(3)
_PARENT, LOW_HALF = 2**31 - 1, 2**32 - 1
_G_SHIFT, _INFINITE_G = 31, 2**17 - 1  # in a short row
_H_SHIFT, _INFINITE_H, _UNKNOWN_H = 48, 2**16 - 2, 2**16 - 1


class Facts(Nodes):
    states: NarrowStates
    ties: Stack  # pairs: a parent, and where the list went on before it
    is_short: bool

    def __init__(self, context: Context) -> None:
        self.is_short, self.ties = context.options.wanted == FIRST, Stack(context)
        super().__init__(context, NarrowStates(context["meter"], extra=1 if self.is_short else 3))

    def number(self, state: Ints, h: float) -> int:
        known = self.states.count
        node = self.states.number(state, self.states.key(state))
        if node == known:
            self.facts(node)[_PARENT_AND_H] = 0
            self.link(node, -1, inf)
            self.note_h(node, h)
            self.meter.stored += 1
        return node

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
        facts[_G], facts[_PARENT_AND_H] = float_bits(g), facts[_PARENT_AND_H] & ~LOW_HALF | parent + 1
        if self.keeps_ties():
            facts[_TIES] = 0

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
            return bits_float(self.facts(node)[_PARENT_AND_H] & ~LOW_HALF)
        code = shift_right(self.facts(node)[_PARENT_AND_H], _H_SHIFT)
        return nan if code == _UNKNOWN_H else inf if code == _INFINITE_H else float(code)

    def note_h(self, node: int, h: float) -> None:
        h = nan if float_bits(h) & LOW_HALF else h
        code = _UNKNOWN_H if isnan(h) else _INFINITE_H if h == inf else _code(h, _INFINITE_H)
        if self.is_short and code < 0:
            self.widen()
        facts = self.facts(node)
        if self.is_short:
            facts[_PARENT_AND_H] = facts[_PARENT_AND_H] & (1 << _H_SHIFT) - 1 | code << _H_SHIFT
        else:
            facts[_PARENT_AND_H] = facts[_PARENT_AND_H] & LOW_HALF | float_bits(h)

    @rarely
    def widen(self) -> None:
        self.states.widen()
        for node in range(self.states.count):
            facts, g, h = self.facts(node), self.g(node), self.known_h(node)
            facts[_G], facts[_PARENT_AND_H] = float_bits(g), facts[_PARENT_AND_H] & _PARENT | float_bits(h)
        self.is_short = False

    def facts(self, node: int) -> Ints:
        return self.states.row(node).at(self.states.words)


def _code(number: float, limit: int) -> int:
    """The number as an integer from 0 up to the limit, or -1 if it is not one."""
    return int(number) if 0 <= number < limit and int(number) == number else -1
