"""Dropping the cases that no plan can use, by pairs of facts that no state on a plan holds together.

A *fact* is that a cell has a code. The pairs that can be reached from the start are found as for the heuristic h², and
then those that can be reached backward from the goal. Each pass heeds what the last one ruled out (Alcázar and
Torralba, 2015). A set of facts is an int with a bit for each.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from attrs import evolve

from prodsys.cases.case import Box, Case, every, is_single, members, only
from prodsys.cases.ground import Ground
from prodsys.ir.model import Cells

_MOST_FACTS, _MOST_WORK = 2500, 4_000_000  # work is cases times cells; beyond these, it would take seconds
_MOST_ROUNDS = 4


class _Step(NamedTuple):
    """A case, in the direction of one pass."""

    needs: Sequence[int]  # facts that are sure to hold before it
    gives: Sequence[int]  # facts that its cells may hold afterwards
    given: int  # the same, as a set
    keeps: int  # facts of the other cells that may hold beside it


def without_useless_cases(ground: Ground, starts: Sequence[Cells], check: Callable[[], None]) -> Ground:
    """Every plan from the starts is kept. A large task, or one that is not plain STRIPS, is left as it is."""
    if not ground.is_strips or sum(ground.sizes) > _MOST_FACTS or len(ground.cases) * len(ground.sizes) > _MOST_WORK:
        return ground
    pairs, cases = _Pairs(ground.sizes, check), list(ground.cases)
    for _ in range(_MOST_ROUNDS):
        cases = pairs.narrow([pairs.set_of(enumerate(start)) for start in starts], cases, is_forward=True)
        count = len(cases)
        cases = pairs.narrow([pairs.beside(pairs.facts_of(ground.goal))], cases, is_forward=False)
        if len(cases) == count:
            break
    return evolve(ground, cases=cases)


class _Pairs:
    def __init__(self, sizes: Sequence[int], check: Callable[[], None]) -> None:
        self._first, self._check = list(accumulate(sizes, initial=0)), check
        self._cells = [every(size) << first for size, first in zip(sizes, self._first, strict=False)]
        self._all = every(self._first[-1])
        # For each fact, those that may hold together with it. That includes itself, unless it never holds.
        self._partners = [self._all & ~cell | 1 << fact for cell in self._cells for fact in members(cell)]

    def facts_of(self, boxes: Iterable[Box]) -> list[int]:
        return [self._first[cell] + only(codes) for box in boxes for cell, codes in box.items()]

    def set_of(self, codes: Iterable[tuple[int, int]]) -> int:
        return sum(1 << self._first[cell] + code for cell, code in codes)

    def beside(self, facts: Iterable[int]) -> int:
        """The facts that may hold where all of these do."""
        possible = self._all
        for fact in facts:
            possible &= self._partners[fact]
        return possible

    def narrow(self, origins: Sequence[int], cases: list[Case], is_forward: bool) -> list[Case]:
        """Keep only the pairs that can be reached from those within an origin. Gives the cases that are then used."""
        steps = {n: step for n, case in enumerate(cases) if (step := self._step(case, is_forward))}
        reached, used = [0] * len(self._partners), set[int]()
        for origin in origins:
            for fact in members(origin):
                reached[fact] |= origin & self._partners[fact]
        before = None
        while before != reached:
            self._check()
            before, known = list(reached), sum(1 << fact for fact, row in enumerate(reached) if row)
            used.update(number for number, step in steps.items() if self._take(step, known, reached))
        self._partners = reached
        return [cases[number] for number in sorted(used)]

    def _take(self, step: _Step, known: int, reached: list[int]) -> bool:
        """If the step's needs have been reached in pairs, add the pairs that it leads to."""
        together = known
        for fact in step.needs:
            together &= reached[fact]
        if not all(together >> fact & 1 for fact in step.needs):
            return False
        after = together & step.keeps | step.given
        for fact in step.gives:
            if new := after & self._partners[fact] & ~reached[fact]:
                reached[fact] |= new
                for other in members(new):
                    reached[other] |= 1 << fact
        return True

    def _step(self, case: Case, is_forward: bool) -> _Step | None:
        """None if no state that is still possible lies before the case, or none after it."""
        written = {effect.cell: 1 << effect.code for effect in case.effects}
        changed = sum(self._cells[cell] for cell in written)
        before, after = self.beside(self.facts_of([case.box])), self.beside(self.facts_of([{**case.box, **written}]))
        keeps = before & after & ~changed
        before, after = before & changed | keeps, after & changed | keeps
        if not all(before & cell and after & cell for cell in self._cells):
            return None
        old, new = (before, after) if is_forward else (after, before)
        needs = [only(old & cell) for cell in self._cells if is_single(old & cell)]
        return _Step(needs, members(new & changed), new & changed, keeps)
