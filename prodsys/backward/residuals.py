"""Residual conditions: what a subgoal asks beyond a set of values for each cell.

A residual is not rewritten as it is regressed. The move is just put in front of it, and it is tested in a state by
making its moves. A subgoal shares all the rest with its parent, so it takes the same room however deep it lies.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from attrs import define

from prodsys.backward.boxes import Boxes, Packed
from prodsys.backward.moves import Moves
from prodsys.ir.model import Cells
from prodsys.ir.terms import Number


class Demand(NamedTuple):
    """A move has this cost, and what it writes lies in the box."""

    cost: Number
    gives: Packed


@define(eq=False)
class Residual:
    """The move applies and meets the demand, if there is one, and `then` these hold. Equal residuals are one object."""

    move: int
    demand: Demand | None
    then: frozenset["Residual"]
    reads: int  # a bit for every cell that it depends on
    length: int  # the most moves in a row

    def demands(self) -> Iterator[tuple[tuple[int, ...], Demand]]:
        """Each with the moves up to and including its own."""
        pending: list[tuple[tuple[int, ...], Residual]] = [((), self)]
        while pending:
            earlier, residual = pending.pop()
            moves = (*earlier, residual.move)
            if residual.demand:
                yield moves, residual.demand
            pending += [(moves, each) for each in residual.then]


All = frozenset[Residual]  # each must hold
NONE: All = frozenset()


class Residuals:
    """Makes residuals, and tests them in whole states."""

    def __init__(self, moves: Moves, boxes: Boxes) -> None:
        self._moves, self._boxes = moves, boxes
        self._known: WeakValueDictionary[Any, Residual] = WeakValueDictionary()

    def of(self, move: int, touches: int, demand: Demand | None, then: All) -> Residual:
        """`touches` has a bit for each cell that matters to the move."""
        if (residual := self._known.get(key := (move, demand, then))) is None:
            reads, length = touches, 0
            for each in then:
                reads, length = reads | each.reads, max(length, each.length)
            residual = self._known[key] = Residual(move, demand, then, reads, length + 1)
        return residual

    def hold(self, residuals: All, state: Cells) -> bool:
        pending = [(each, state) for each in residuals]
        for residual, before in pending:
            if (made := self._moves.made(before, residual.move)) is None:
                return False
            after, cost = made
            if (demand := residual.demand) and not (cost == demand.cost and self._boxes.contains(demand.gives, after)):
                return False
            for each in residual.then:
                pending.append((each, after))
        return True
