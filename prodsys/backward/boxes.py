"""Regions in a form that is quick to compare and to hash."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from prodsys.backward.subgoals import Subgoals
from prodsys.cases.case import every
from prodsys.cases.regions import Codes, Region, common, hull, is_wide
from prodsys.ir.model import Cells

Spans = tuple[range, ...]

_MOST_KEPT = 1 << 20  # cells, in the states whose bits are kept


class Packed(NamedTuple):
    bits: int  # as in `Subgoals`, where a wide cell has just one bit, which is always set
    spans: Spans  # the interval of each wide cell


class Boxes:
    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = sizes
        self.wide = {cell: place for place, cell in enumerate(c for c, size in enumerate(sizes) if is_wide(size))}
        self.subgoals = Subgoals([1 if cell in self.wide else size for cell, size in enumerate(sizes)])
        self.everything = self.packed({})
        places = list(zip(self.subgoals.sizes, self.subgoals.offsets, strict=True))
        self._masks = [every(size) << offset for size, offset in places]
        self._narrow = [(cell, offset) for cell, (_, offset) in enumerate(places) if cell not in self.wide]
        self._wide_bits = self.mask(self.wide)
        self.bits_of = lru_cache(_MOST_KEPT // (32 + len(sizes)))(self._bits_of)

    def packed(self, region: Region) -> Packed:
        narrow = {cell: codes for cell, codes in region.items() if cell not in self.wide} if self.wide else region
        spans = tuple(region.get(cell, range(self.sizes[cell])) for cell in self.wide)
        return Packed(self.subgoals.of_box(narrow), spans)

    def sets(self, box: Packed) -> list[Codes]:
        """For each cell."""
        sets: list[Codes] = self.subgoals.sets(box.bits)
        for cell, span in zip(self.wide, box.spans, strict=True):
            sets[cell] = span
        return sets

    def mask(self, cells: Iterable[int]) -> int:
        """All the bits of these cells."""
        return sum(map(self._masks.__getitem__, cells))

    def _bits_of(self, state: Cells) -> int:
        return sum([1 << offset + state[cell] for cell, offset in self._narrow]) | self._wide_bits

    def contains(self, box: Packed, state: Cells) -> bool:
        return (not box.spans or self.in_spans(box.spans, state)) and not self.bits_of(state) & ~box.bits

    def agreeing(self, box: Packed, cells: Sequence[int], states: Iterable[Cells]) -> list[Packed]:
        """The parts of a box that agree on these cells with one of these states of it."""
        others, parts = box.bits & ~self.mask(cells), []
        for state in states:
            spans = zip(self.wide, box.spans, strict=True)
            points = tuple([range(state[cell], state[cell] + 1) if cell in cells else span for cell, span in spans])
            parts.append(Packed(others | self.bits_of(state), points))
        return self.merged(parts, cells)

    def has_more_states(self, box: Packed, cells: Iterable[int], most: int) -> bool:
        """Whether it gives these cells more than so many choices of codes."""
        states = 1
        for cell in cells:
            place = self.wide.get(cell)
            states *= (box.bits & self._masks[cell]).bit_count() if place is None else len(box.spans[place])
            if states > most:
                return True
        return False

    def in_spans(self, spans: Spans, state: Cells) -> bool:
        return all(state[cell] in span for cell, span in zip(self.wide, spans, strict=True))

    def has_states(self, bits: int) -> bool:
        return bits + self.subgoals.anything & self.subgoals.spare == self.subgoals.spare

    def intersection(self, left: Packed, right: Packed) -> Packed | None:
        bits, spans = left.bits & right.bits, left.spans and tuple(map(common, left.spans, right.spans))
        return Packed(bits, spans) if self.has_states(bits) and all(spans) else None

    def merged(self, boxes: list[Packed], cells: Iterable[int]) -> list[Packed]:
        """The same states in fewer boxes: those that differ in just one of these cells become one."""
        for cell in cells:
            if len(boxes) > 1:
                boxes = self._joined(boxes, self.wide[cell]) if cell in self.wide else self._united(boxes, cell)
        return boxes

    def _united(self, boxes: list[Packed], cell: int) -> list[Packed]:
        mask, groups = self.mask([cell]), defaultdict[tuple[int, Spans], int](int)
        for bits, spans in boxes:
            groups[bits | mask, spans] |= bits
        return [Packed(bits, spans) for (_, spans), bits in groups.items()]

    def _joined(self, boxes: list[Packed], place: int) -> list[Packed]:
        runs: dict[tuple[int, Spans, Spans], list[range]] = defaultdict(list)
        for bits, spans in sorted(boxes, key=lambda box: box.spans[place].start):
            run, span = runs[bits, spans[:place], spans[place + 1 :]], spans[place]
            run.append(hull(run.pop(), span) if run and run[-1].stop == span.start else span)
        return [Packed(bits, (*left, span, *right)) for (bits, left, right), run in runs.items() for span in run]


def around(left: Packed, right: Packed) -> Packed:
    """The least box that holds both."""
    return Packed(left.bits | right.bits, tuple(map(hull, left.spans, right.spans)))


def is_inside(inner: Packed, outer: Packed) -> bool:
    return around(inner, outer) == outer
