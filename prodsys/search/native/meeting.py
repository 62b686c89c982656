"""Where the two sides of a bidirectional search meet."""

from collections.abc import Iterable
from math import inf

from prodsys.native.machine import Ints, Record, Routine, items, rarely, trailing_zeros
from prodsys.native.memory import Memory
from prodsys.search.context import Context
from prodsys.search.native.basics import Meter, copy, routine
from prodsys.search.native.lists import Stack
from prodsys.search.native.states import MOST_NODES, States
from prodsys.search.options import UNBOUNDED
from prodsys.search.outcomes import SOLVED, Outcome
from prodsys.search.python.meeting import FORWARD

_BIT, _BELOW, _COMMON = range(3)  # a leaf has no bit, and holds its number in place of the first of two branches
_LEAF = -1


class Subsets(Record):
    """A binary trie of sets of bits. Each branch holds the bits that are common to all the sets below it."""

    memory: Memory
    words: int
    count: int
    branches: Ints
    room: int
    pending: Stack

    def __init__(self, context: Context, words: int) -> None:
        super().__init__(memory=context["meter"].memory, words=words, pending=Stack(context))

    def branch(self, number: int) -> Ints:
        return self.branches.at(number * (_COMMON + self.words))

    @rarely
    def add(self, bits: Ints) -> None:
        free = 2 * self.count - 1
        if free + 2 > self.room:
            if free > MOST_NODES // 2:
                self.memory.give_up()
            self.room = 2 * self.room + 256
            self.branches = self.memory.resized(self.branches, self.room * (_COMMON + self.words))
        branch = self.branch(0)
        if self.count:
            while branch[_BIT] != _LEAF:
                self.intersect(branch, bits)
                branch = self.branch(branch[_BELOW] + _has(bits, branch[_BIT]))
            word = 0
            while branch[_COMMON + word] == bits[word]:
                word += 1
            bit = word * 64 + trailing_zeros(branch[_COMMON + word] ^ bits[word])
            copy(branch, self.branch(free + 1 - _has(bits, bit)), _COMMON + self.words)
            branch[_BIT], branch[_BELOW] = bit, free
            self.intersect(branch, bits)
            branch = self.branch(free + _has(bits, bit))
        branch[_BIT], branch[_BELOW] = _LEAF, self.count
        copy(bits, branch.at(_COMMON), self.words)
        self.count += 1

    def intersect(self, branch: Ints, bits: Ints) -> None:
        for word in range(self.words):
            branch[_COMMON + word] &= bits[word]

    @rarely
    def disjoint_from(self, bits: Ints, found: Stack) -> None:
        if self.count:
            self.pending.push(0)
        while self.pending:
            branch, shared = self.branch(self.pending.pop()), 0
            for word in range(self.words):
                shared |= branch[_COMMON + word] & bits[word]
            if shared == 0 and branch[_BIT] == _LEAF:
                found.push(branch[_BELOW])
            elif shared == 0:
                self.pending.push(branch[_BELOW])
                self.pending.push(branch[_BELOW] + 1)


def _has(bits: Ints, bit: int) -> int:
    return bits[bit >> 6] >> (bit & 63) & 1


class Side(Record):
    states: States
    as_subgoal: Routine  # false for the side whose states are subgoals already
    keys: Subsets
    bits: Ints

    def __init__(self, context: Context, states: States, words: int, as_subgoal: Routine) -> None:
        super().__init__(states=states, as_subgoal=as_subgoal, keys=Subsets(context, words), bits=Ints.zeros(words))

    def key(self, node: int) -> Ints:
        if self.as_subgoal:
            self.as_subgoal.fill(self.states.row(node), self.bits)
        else:
            for word in range(self.keys.words):
                self.bits[word] = ~self.states.row(node)[word]
        return self.bits


class Meeting(Record):
    cost: float
    forward_end: int
    backward_end: int
    meter: Meter
    back_meter: Meter
    forward: Side
    backward: Side
    found: Stack

    def __init__(self, context: Context) -> None:
        assert context.space.opposite is not None
        meter, back = context["meter"], context["back_meter"]
        super().__init__(cost=inf, meter=meter, back_meter=back, found=Stack(context))
        back.limit = UNBOUNDED
        kind = "graph" if "graph" in context.names else "tree"
        forward, backward, as_subgoal = context[kind], context.opposite[kind], context.space.opposite.as_subgoal
        self.forward = Side(context, forward.states, back.words, routine(as_subgoal))
        self.backward = Side(context.opposite, backward.states, back.words, Routine())
        forward.opposite, backward.opposite = backward.states, forward.states
        forward.has_opposite = backward.has_opposite = as_subgoal is None

    @property
    def nodes_met(self) -> tuple[int, int] | None:
        return (self.forward_end, self.backward_end) if self.cost < inf else None

    def partners(self, side: int, node: int) -> Iterable[int]:
        own = self.forward if side == FORWARD else self.backward
        other = self.backward if side == FORWARD else self.forward
        self.found.count = 0
        if self.forward.as_subgoal:
            while other.keys.count < other.states.count:
                other.keys.add(other.key(other.keys.count))
            other.keys.disjoint_from(own.key(node), self.found)
        else:
            state = own.states.row(node)
            partner = other.states.find(state, other.states.hash(state))
            if partner >= 0:
                self.found.push(partner)
        return items(_partner, self.found, self.found.count)

    def join(self, side: int, node: int, partner: int, cost: float) -> None:
        self.cost = cost
        self.forward_end = node if side == FORWARD else partner
        self.backward_end = partner if side == FORWARD else node

    def take_turn(self) -> None:
        self.settle()
        self.meter.count_expansion()
        self.meter.expanded -= 1  # the side's own meter counts it

    def outcome(self, failure: Outcome) -> Outcome:
        self.settle()
        return SOLVED if self.cost < inf else failure

    def settle(self) -> None:
        meter, back = self.meter, self.back_meter
        meter.expanded += back.expanded
        meter.generated += back.generated
        meter.stored += back.stored
        meter.reopened += back.reopened
        back.expanded = back.generated = back.stored = back.reopened = 0


def _partner(found: Stack, position: int) -> int:
    return found.nodes[position]
