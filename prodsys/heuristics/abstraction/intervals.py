"""Each cell gets a *digit*: its code or, if the cell is wide, the number of the interval that holds it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from prodsys.cases.case import Box, every, set_of
from prodsys.cases.open_values import possible
from prodsys.cases.partial import Value, bounds
from prodsys.cases.regions import Codes, Region, is_wide
from prodsys.ir.model import Cells

_INTERVALS = 60  # of one cell, about


class Intervals(NamedTuple):
    sizes: Sequence[int]  # how many codes each cell has
    starts: Mapping[int, Sequence[int]] = {}  # for each cell that is grouped, the first code of each interval

    def count(self, cell: int) -> int:
        return len(self.starts[cell]) if cell in self.starts else self.sizes[cell]

    def digit(self, cell: int, code: int) -> int:
        return bisect_right(self.starts[cell], code) - 1 if cell in self.starts else code

    def first_code(self, cell: int, digit: int) -> int:
        return self.starts[cell][digit] if cell in self.starts else digit

    def codes(self, cell: int, digit: int) -> Codes:
        """Those that a digit stands for, as a region holds them."""
        if cell not in self.starts:
            return 1 << digit
        starts = self.starts[cell]
        return range(starts[digit], starts[digit + 1] if digit + 1 < len(starts) else self.sizes[cell])

    def between(self, cell: int, low: int, high: int) -> int:
        """The set of the digits of the codes from `low` to `high`, as far as the cell has those."""
        low, high = max(low, 0), min(high, self.sizes[cell] - 1)
        return every(self.digit(cell, high) + 1) ^ every(self.digit(cell, low)) if low <= high else 0

    def of_value(self, cell: int, value: Value) -> int:
        """The set of the digits that the cell may have once it is given this value."""
        if (values := possible(value)) is None:
            low, high = bounds(value)
            return self.between(cell, int(low), int(high))
        return set_of(self.digit(cell, int(code)) for code in values if 0 <= code < self.sizes[cell])

    def of_region(self, region: Region) -> Box:
        return {
            cell: self.between(cell, codes.start, codes.stop - 1) if cell in self.starts else codes
            for cell, codes in region.items()
        }

    def of_state(self, state: Cells) -> Cells:
        digits = list(state)
        for cell in self.starts:
            digits[cell] = self.digit(cell, state[cell])
        return tuple(digits)


def intervals_for(sizes: Sequence[int], goal: Iterable[Region]) -> Intervals:
    """Each wide cell is cut wherever a region of the goal begins or ends, and then evenly between those cuts."""
    cuts: dict[int, set[int]] = defaultdict(set)
    for region in goal:
        for cell, codes in region.items():
            if is_wide(sizes[cell]):
                cuts[cell] |= {codes.start, codes.stop}
    return Intervals(sizes, {cell: _starts(size, cuts[cell]) for cell, size in enumerate(sizes) if is_wide(size)})


def _starts(size: int, cuts: set[int]) -> list[int]:
    stretches = list(pairwise(sorted({0, size, *cuts})))
    pieces = max(_INTERVALS // (sum(stop - start > 1 for start, stop in stretches) or 1), 1)
    return sorted({start + (stop - start) * piece // pieces for start, stop in stretches for piece in range(pieces)})
