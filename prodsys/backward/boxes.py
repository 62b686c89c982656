"""Regions in a form that is quick to compare and to hash."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from prodsys.backward.subgoals import Subgoals
from prodsys.cases.case import every
from prodsys.cases.regions import Codes, Region, common, hull, is_wide
from prodsys.ir.model import Cells

Spans = tuple[range, ...]


class Packed(NamedTuple):
    bits: int  # as in `Subgoals`, where a wide cell has just one bit, which is always set
    spans: Spans  # the interval of each wide cell


class Boxes:
    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = sizes
        self.wide = {cell: place for place, cell in enumerate(c for c, size in enumerate(sizes) if is_wide(size))}
        self.subgoals = Subgoals([1 if cell in self.wide else size for cell, size in enumerate(sizes)])
        self.everything = self.packed({})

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
        return sum(every(self.subgoals.sizes[cell]) << self.subgoals.offsets[cell] for cell in cells)

    def bits_of(self, state: Cells) -> int:
        return self.subgoals.of_state(tuple(0 if cell in self.wide else code for cell, code in enumerate(state)))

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
