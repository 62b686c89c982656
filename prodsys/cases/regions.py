"""Regions: boxes in which a cell of very many codes has an interval, where any other has a set.

A cell is *wide* if it has more than `WIDE` codes. Its codes are then a `range`, and otherwise an int with a bit for
each. A cell that a region leaves out is free. So a box that names no wide cell is a region.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from prodsys.cases.case import every, members, set_of
from prodsys.cases.partial import Varying, parts

WIDE = 1024

Codes = Any  # an int or a range, as the size of the cell says
Region = Mapping[int, Codes]


def is_wide(size: int) -> bool:
    return size > WIDE


def all_codes(size: int) -> Codes:
    return range(size) if is_wide(size) else every(size)


def interval(low: int, high: int, size: int) -> Codes:
    """The codes from `low` to `high` that a cell of this size has. Like any empty `Codes`, none is false."""
    low, stop = max(low, 0), min(high + 1, size)
    return range(low, stop) if is_wide(size) else every(max(stop - low, 0)) << min(low, size)


def holding(codes: Iterable[int], size: int) -> Codes:
    """The least set or interval that holds these codes, of which there is at least one."""
    if not is_wide(size):
        return set_of(codes)
    listed = list(codes)
    return range(min(listed), max(listed) + 1)


def listed(codes: Codes) -> Sequence[int]:
    return codes if type(codes) is range else members(codes)


def common(left: Codes, right: Codes) -> Codes:
    if type(left) is range:
        return range(max(left.start, right.start), min(left.stop, right.stop))
    return left & right


def hull(left: Codes, right: Codes) -> Codes:
    """The least set or interval that holds both."""
    if type(left) is range:
        return range(min(left.start, right.start), max(left.stop, right.stop))
    return left | right


def without(codes: Codes, code: int) -> Codes:
    """The least set or interval that holds all the others."""
    if type(codes) is range:
        return range(codes.start + (code == codes.start), codes.stop - (code == codes.stop - 1))
    return codes & ~(1 << code)


def region_of(state: Sequence[int], sizes: Sequence[int]) -> Region:
    return {cell: interval(code, code, sizes[cell]) for cell, code in enumerate(state)}


def cut_at(cell: int, *codes: int) -> Varying:
    """A way to split a wide cell: each of these codes begins a new interval. With no codes, it is halved."""
    return Varying(cell, 0, codes)


def cut_around(cell: int, codes: range) -> Varying:
    """A way to split a wide cell, which parts these codes from the rest."""
    return cut_at(cell, codes.start, codes.stop) if codes else cut_at(cell)


def split(region: Region, by: Varying, sizes: Sequence[int]) -> list[Region]:
    """Disjoint parts that make up the region, in each of which `by` has one value."""
    codes = region[by.cell] if by.cell in region else all_codes(sizes[by.cell])
    if by.codes:
        pieces = [*(each & codes for each in parts(by).values()), codes & ~by.codes]
    else:
        starts = [code for code in by.values if codes.start < code < codes.stop] or [(codes.start + codes.stop) // 2]
        pieces = [range(*ends) for ends in pairwise([codes.start, *starts, codes.stop])]
    return [{**region, by.cell: piece} for piece in pieces if piece]
