"""Where the two sides of a bidirectional search meet."""

from collections.abc import Iterable
from math import inf

from prodsys.search.context import Context
from prodsys.search.options import UNBOUNDED
from prodsys.search.outcomes import SOLVED, Outcome

FORWARD, BACKWARD = range(2)


class Meeting:
    """The cheapest meeting so far. The backward side's counts are added to the forward meter, which has the limit."""

    def __init__(self, context: Context) -> None:
        assert context.space.opposite is not None
        self.cost = inf  # of the cheapest meeting so far
        self.nodes_met: tuple[int, int] | None = None  # its forward and its backward node
        self._meter, self._back_meter = context["meter"], context["back_meter"]
        self._back_meter.limit = UNBOUNDED
        kind = "graph" if "graph" in context.names else "tree"
        self._sides = context[kind], context[f"back_{kind}"]
        _, as_subgoal, self._outline, self._holds = context.space.opposite
        self._as_subgoal = as_subgoal.python() if as_subgoal else None
        self._keys = Subsets(), Subsets()

    def partners(self, side: int, node: int) -> Iterable[int]:
        """The other side's nodes that meet this one."""
        other, keys = self._sides[1 - side], self._keys[1 - side]
        if not self._as_subgoal:
            partner = other._nodes.get(self._sides[side].state(node))
            return () if partner is None else (partner,)
        while keys.count < len(other._states):
            keys.add(self._key(1 - side, keys.count))
        found, holds = keys.disjoint_from(self._key(side, node)), self._holds
        if not holds:
            return found
        own = self._sides[side].state(node)
        if side == FORWARD:
            return (each for each in found if holds(other.state(each), own))
        return (each for each in found if holds(own, other.state(each)))

    def join(self, side: int, node: int, partner: int, cost: float) -> None:
        self.cost, self.nodes_met = cost, (node, partner) if side == FORWARD else (partner, node)

    def take_turn(self) -> None:
        """Call it before each expansion."""
        self._merge_counts()
        if self._meter.expanded >= self._meter.limit:
            self._meter.monitor.at_limit(self._meter)

    def outcome(self, failure: Outcome) -> Outcome:
        self._merge_counts()
        return SOLVED if self.nodes_met else failure

    def _merge_counts(self) -> None:
        meter, back = self._meter, self._back_meter
        meter.expanded += back.expanded
        meter.generated += back.generated
        meter.stored += back.stored
        meter.reopened += back.reopened
        back.expanded = back.generated = back.stored = back.reopened = 0

    def _key(self, side: int, node: int) -> int:
        """The bits that a state has, or that a subgoal lacks. A state meets a subgoal if their keys share no bit."""
        assert self._as_subgoal is not None
        state = self._sides[side].state(node)
        return self._as_subgoal(state) if side == FORWARD else ~self._outline(state)


class _Branch:
    __slots__ = ("bit", "common", "numbers", "sides")

    def __init__(self, common: int, numbers: list[int]) -> None:
        self.common, self.numbers, self.bit = common, numbers, 0
        self.sides: tuple[_Branch, ...] = ()


class Subsets:
    """Sets of bits, numbered from 0, in a binary tree. Each branch knows the bits that all below it have."""

    def __init__(self) -> None:
        self.count = 0
        self._root: _Branch | None = None

    def add(self, bits: int) -> None:
        new, branch = _Branch(bits, [self.count]), self._root
        self.count += 1
        if branch is None:
            self._root = new
            return
        while branch.sides:
            branch.common &= bits
            branch = branch.sides[bits & branch.bit != 0]
        if branch.common == bits:
            branch.numbers += new.numbers
            return
        old, difference = _Branch(branch.common, branch.numbers), branch.common ^ bits
        branch.bit = difference & -difference
        branch.common &= bits
        branch.sides = (old, new) if bits & branch.bit else (new, old)

    def disjoint_from(self, bits: int) -> list[int]:
        """The numbers of the sets that have none of these bits."""
        found, pending = [], [self._root] if self._root else []
        while pending:
            branch = pending.pop()
            if not branch.common & bits:
                pending += branch.sides
                if not branch.sides:
                    found += branch.numbers
        return found
