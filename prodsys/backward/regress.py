"""Regression: from a subgoal to the subgoals from which one move achieves it.

A *subgoal* is a box as one number, with a bit for each code of each cell. A spare bit lies above each cell's bits.
Adding the subgoal that allows everything carries into it unless the cell's set is empty, so one sum tests all cells.

Boxes that were split from one another are neighbours in a list, and much alike. So they are tested in groups.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import accumulate, repeat
from operator import or_
from typing import TYPE_CHECKING, NamedTuple

from prodsys.cases.case import EVERYWHERE, Box, Case, Effect, every, intersection, members, set_of
from prodsys.compiler.layout import Layout
from prodsys.ir.model import Cells
from prodsys.search.space import Arc, Function, Packing, Space

if TYPE_CHECKING:
    from prodsys.backward.packed_subgoals import Assembler

LIMB = 63  # bits of a subgoal in each native word, which leaves room for the carry
_GROUP = 4
_FACT_BOXES = 1000


class Regression(NamedTuple):
    """A case, in the bits of subgoals."""

    case: Case
    written: int  # every code of each cell that it writes
    given: int  # the constants that it writes
    before: int  # its box
    transfers: list[Effect]  # its effects that have a source


class Group(NamedTuple):
    """A subgoal that misses the box misses all its parts; one that asks nothing of `written` needs none of them."""

    box: int
    written: int = 0
    parts: Sequence["Group"] = ()
    number: int = 0  # of the case, if it has no parts


def _grouped(groups: Sequence[Group]) -> Sequence[Group]:
    """As a few trees, in the same order."""
    while len(groups) > _GROUP:
        runs = [groups[first : first + _GROUP] for first in range(0, len(groups), _GROUP)]
        groups = [Group(reduce(or_, (g.box for g in run)), reduce(or_, (g.written for g in run)), run) for run in runs]
    return groups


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

    def facts(self, covers: Iterable[Sequence[Box]]) -> list[Sequence[Group]]:
        """That a state lies in a box of each cover, for those worth testing. The covers of one box become one."""
        several, single = [], EVERYWHERE
        for boxes in covers:
            if len(boxes) == 1 and (both := intersection(single, boxes[0])) is not None:
                single = both
            elif len(boxes) <= _FACT_BOXES and all(boxes):
                several.append(boxes)
        kept = [[single], *several] if single else several
        return [_grouped([Group(self.of_box(box)) for box in boxes]) for boxes in kept]

    def refuter(self, facts: Sequence[Sequence[Group]]) -> Callable[[int], bool]:
        """Whether a subgoal misses one of the facts."""
        anything, spare = self.anything, self.spare

        def meets(subgoal: int, groups: Sequence[Group]) -> bool:
            for box, _, parts, _ in groups:
                if (subgoal & box) + anything & spare == spare and (not parts or meets(subgoal, parts)):
                    return True
            return False

        return lambda subgoal: not all(map(meets, repeat(subgoal), facts))

    def space(
        self, goal: Sequence[Box], cases: Sequence[Case], starts: Sequence[Cells], facts: Sequence[Sequence[Group]]
    ) -> Space:
        """The cases have no guards and no mistakes. Every reachable state meets all the `facts`."""
        regressions = [self._regression(case) for case in cases]
        groups = _grouped([Group(self._after(each), each.written, (), n) for n, each in enumerate(regressions)])
        points = _grouped([Group(self.of_state(start)) for start in starts])
        misses_starts = self.refuter([points])
        return Space(
            list(dict.fromkeys(map(self.of_box, goal))),
            Function(
                lambda: self._regress(groups, regressions), lambda: self._assembler().regress(groups, regressions)
            ),
            Function(lambda: lambda subgoal: not misses_starts(subgoal), lambda: self._assembler().meets_all([points])),
            Function(lambda: self.refuter(facts), lambda: self._assembler().misses_one(facts)),
            packing=lambda: Packing(self.words, min(self.bits, 64), len(cases) + 1, self.pack, self.unpack),
        )

    def converter(self, layout: Layout) -> Function[int]:
        """From a state to the subgoal that holds it alone."""
        return Function(lambda: self.of_state, lambda: self._assembler().of_state(layout))

    def _assembler(self) -> "Assembler":
        from prodsys.backward.packed_subgoals import Assembler

        return Assembler(self)

    def _regression(self, case: Case) -> Regression:
        written = sum(every(self.sizes[effect.cell]) << self.offsets[effect.cell] for effect in case.effects)
        given = sum(1 << self.offsets[each.cell] + each.code for each in case.effects if each.source is None)
        transfers = [effect for effect in case.effects if effect.source is not None]
        return Regression(case, written, given, self.of_box(case.box), transfers)

    def _after(self, regression: Regression) -> int:
        """A box that holds all the states that the case leads to."""
        copied = sum(every(self.sizes[effect.cell]) << self.offsets[effect.cell] for effect in regression.transfers)
        return regression.before & ~regression.written | regression.given | copied

    def _regress(self, roots: Sequence[Group], regressions: Sequence[Regression]) -> Callable[[int], Sequence[Arc]]:
        anything, spare = self.anything, self.spare

        @cache
        def prepared(number: int) -> tuple[int, float, int, list[Callable[[int], int]]]:
            case, _, _, before, transfers = regressions[number]
            return case.move, case.cost, before, [self._origins(each, case.box) for each in transfers]

        def regress(subgoal: int, groups: Sequence[Group] = roots) -> list[Arc]:
            """A subgoal that lies within its parent is no easier, and is left out."""
            found: list[Arc] = []
            for after, written, parts, number in groups:
                if subgoal & written == written or (subgoal & after) + anything & spare != spare:
                    continue
                if parts:
                    found += regress(subgoal, parts)
                    continue
                move, cost, before, transfers = prepared(number)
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
