"""Regression: from a subgoal to the subgoals from which one move achieves it.

A *subgoal* is a box as one number, with a bit for each code of each cell. A spare bit lies above each cell's bits.
Adding the subgoal that allows everything carries into it unless the cell's set is empty, so one sum tests all cells.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from prodsys.compiler.cases.case import Box, Case, Effect, every, members, set_of
from prodsys.compiler.layout import Layout
from prodsys.language.model import Cells
from prodsys.search.space import Arc, Function, Packing, Space

if TYPE_CHECKING:
    from prodsys.compiler.cases.packed_subgoals import Assembler

LIMB = 63  # bits of a subgoal in each native word, which leaves room for the carry


class Regression(NamedTuple):
    """A case, in the bits of subgoals."""

    case: Case
    written: int  # every code of each cell that it writes
    given: int  # the constants that it writes
    before: int  # its box
    transfers: list[Effect]  # its effects that have a source


class Subgoals:
    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = sizes
        *self.offsets, self.bits = accumulate((size + 1 for size in sizes), initial=0)
        self.spare = set_of(offset + size for offset, size in zip(self.offsets, sizes, strict=True))
        self.anything = every(self.bits) ^ self.spare
        self.words = self.bits // LIMB + 1

    def of_box(self, box: Box) -> int:
        ruled_out = sum((every(self.sizes[cell]) ^ codes) << self.offsets[cell] for cell, codes in box.items())
        return self.anything ^ ruled_out

    def of_state(self, state: Cells) -> int:
        return set_of(map(int.__add__, self.offsets, state))

    def holds(self, subgoal: int, state: Cells) -> bool:
        return not self.of_state(state) & ~subgoal

    def sets(self, subgoal: int) -> list[int]:
        """For each cell."""
        return [subgoal >> offset & every(size) for offset, size in zip(self.offsets, self.sizes, strict=True)]

    def pack(self, subgoal: int) -> list[int]:
        return [subgoal >> word * LIMB & every(LIMB) for word in range(self.words)]

    def unpack(self, words: Sequence[int]) -> int:
        return sum(word << place * LIMB for place, word in enumerate(words))

    def space(
        self, goal: Sequence[Box], cases: Sequence[Case], starts: Sequence[Cells], facts: Sequence[Sequence[Box]]
    ) -> Space:
        """The cases have no guards and no mistakes. Every reachable state lies in some box of each of the `facts`."""
        regressions = [self._regression(case) for case in cases]
        points = [self.of_state(start) for start in starts]
        known = [[self.of_box(box) for box in fact] for fact in facts]
        anything, spare = self.anything, self.spare

        def holds_start(subgoal: int) -> bool:
            return any(subgoal & point == point for point in points)

        def is_refuted(subgoal: int) -> bool:
            return not all(any((subgoal & box) + anything & spare == spare for box in fact) for fact in known)

        return Space(
            list(dict.fromkeys(map(self.of_box, goal))),
            Function(lambda: self._regress(regressions), lambda: self._assembler().regress(regressions)),
            Function(lambda: holds_start, lambda: self._assembler().meets_all([points])),
            Function(lambda: is_refuted, lambda: self._assembler().misses_one(known)),
            packing=lambda: Packing(self.words, min(self.bits, 64), len(cases) + 1, self.pack, self.unpack),
        )

    def converter(self, layout: Layout) -> Function[int]:
        """From a state to the subgoal that holds it alone."""
        return Function(lambda: self.of_state, lambda: self._assembler().of_state(layout))

    def _assembler(self) -> "Assembler":
        from prodsys.compiler.cases.packed_subgoals import Assembler

        return Assembler(self)

    def _regression(self, case: Case) -> Regression:
        written = sum(every(self.sizes[effect.cell]) << self.offsets[effect.cell] for effect in case.effects)
        given = sum(1 << self.offsets[each.cell] + each.code for each in case.effects if each.source is None)
        transfers = [effect for effect in case.effects if effect.source is not None]
        return Regression(case, written, given, self.of_box(case.box), transfers)

    def _regress(self, regressions: Sequence[Regression]) -> Callable[[int], Sequence[Arc]]:
        anything, spare = self.anything, self.spare
        prepared = [
            (case.move, case.cost, written, given, before, [self._origins(each, case.box) for each in transfers])
            for case, written, given, before, transfers in regressions
        ]

        def regress(subgoal: int) -> Sequence[Arc]:
            """A subgoal that lies within its parent is no easier, and is left out."""
            found = []
            for move, cost, written, given, before, transfers in prepared:
                if subgoal & given == given and subgoal & written != written:
                    child = (subgoal | written) & before
                    for origins in transfers:
                        child &= origins(subgoal)
                    if child + anything & spare == spare and child | subgoal != subgoal:
                        found.append((move, child, cost))
            return found

        return regress

    def _origins(self, effect: Effect, box: Box) -> Callable[[int], int]:
        """What a subgoal asks of the effect's source."""
        offset, mask = self.offsets[effect.cell], every(self.sizes[effect.cell])
        source, codes = self.sources(effect, box)

        @cache
        def of_set(wanted: int) -> int:
            targets = set(members(wanted))
            return self.of_box({source: set_of(code for code in codes if effect.gives(code) in targets)})

        return lambda subgoal: of_set(subgoal >> offset & mask)

    def sources(self, effect: Effect, box: Box) -> tuple[int, Sequence[int]]:
        """The effect's source, and the codes that it may hold."""
        assert effect.source is not None
        return effect.source, members(box.get(effect.source, every(self.sizes[effect.source])))
