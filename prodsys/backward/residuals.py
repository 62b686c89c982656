"""Residual conditions: what a subgoal asks beyond a set of values for each cell.

A residual is not rewritten as it is regressed. It just remembers the moves that come before it, and is tested in a
state by making them. A move that writes no cell that the residual reads is not remembered.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from prodsys.backward.boxes import Boxes, Packed
from prodsys.cases.outcomes import Outcome
from prodsys.cases.partial import bounds, known
from prodsys.cases.regions import Region, region_of
from prodsys.ir.model import Cells
from prodsys.ir.terms import Number

GOAL = -1  # stands for the test that a search begins from, where a move is expected
_KEPT = 1 << 16  # moves that have been made


class Residual(NamedTuple):
    """After the moves `first`, `move` applies at this cost, and what it writes lies in the box `gives`."""

    first: tuple[int, ...]
    move: int
    cost: Number
    gives: Packed
    reads: frozenset[int]  # every cell that it depends on

    def before(self, move: int, writes: frozenset[int], touches: frozenset[int]) -> "Residual":
        if writes.isdisjoint(self.reads):
            return self
        return self._replace(first=(move, *self.first), reads=self.reads | touches)


class Tester:
    """Tests residuals in whole states. `run` gives the outcome of a move in a region."""

    def __init__(self, boxes: Boxes, run: Callable[[int, Region], Outcome]) -> None:
        self._boxes, self._run = boxes, run
        self.made = lru_cache(_KEPT)(self._made)

    def holds(self, residual: Residual, state: Cells) -> bool:
        for move in residual.first:
            if (made := self.made(state, move)) is None:
                return False
            state = made[0]
        if (made := self.made(state, residual.move)) is None or made[1] != residual.cost:
            return False
        return self.is_in(residual.gives, made[0])

    def is_in(self, box: Packed, state: Cells) -> bool:
        return not self._boxes.bits_of(state) & ~box.bits and self._boxes.in_spans(box.spans, state)

    def _made(self, state: Cells, move: int) -> tuple[Cells, Number] | None:
        """The new state and the cost, unless the move does not apply."""
        outcome = self._run(move, region_of(state, self._boxes.sizes))
        if outcome.region is None:
            return None
        child = tuple(known(outcome.writes.get(cell, code)) for cell, code in enumerate(state))
        return child, bounds(outcome.cost)[0]
