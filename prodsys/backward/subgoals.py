"""Subgoals, and the facts that refute them.

A *subgoal* is a box as one number, with a bit for each code of each cell. A spare bit lies above each cell's bits.
Adding the subgoal that allows everything carries into it unless the cell's set is empty, so one sum tests all cells.

Boxes that were split from one another are neighbours in a list, and much alike. So they are tested in groups.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import accumulate, compress, repeat
from operator import or_
from typing import NamedTuple

from prodsys.cases.case import EVERYWHERE, Box, Case, Effect, every, intersection, members, set_of
from prodsys.ir.model import Cells

LIMB = 63  # bits of a subgoal in each native word, which leaves room for the carry
_GROUP = 4
_FACT_BOXES = 1000


class CaseBits(NamedTuple):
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


def grouped(groups: Sequence[Group]) -> Sequence[Group]:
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
        return [grouped([Group(self.of_box(box)) for box in boxes]) for boxes in kept]

    def refuter(self, facts: Sequence[Sequence[Group]]) -> Callable[[int], bool]:
        """Whether a subgoal misses one of the facts."""
        anything, spare = self.anything, self.spare

        def meets(subgoal: int, groups: Sequence[Group]) -> bool:
            for box, _, parts, _ in groups:
                if (subgoal & box) + anything & spare == spare and (not parts or meets(subgoal, parts)):
                    return True
            return False

        return lambda subgoal: not all(map(meets, repeat(subgoal), facts))

    def origins(self, cell: int, source: int, old: Sequence[int], new: Sequence[int]) -> Callable[[int], int]:
        """What a subgoal asks of a source, each of whose `old` codes gives the cell the matching `new` one."""
        offset, given = self.offsets[cell], set_of(new)

        @cache
        def of_set(wanted: int) -> int:
            targets = set(members(wanted))
            return self.of_box({source: set_of(compress(old, map(targets.__contains__, new)))})

        return lambda subgoal: of_set(subgoal >> offset & given)

    def sources(self, effect: Effect, box: Box) -> tuple[int, Sequence[int]]:
        """The effect's source, and the codes that it may hold."""
        assert effect.source is not None
        return effect.source, members(box.get(effect.source, every(self.sizes[effect.source])))
