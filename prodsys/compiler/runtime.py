"""What generated native code calls, and what the native interpreters share."""

from math import inf, sqrt

from prodsys.compiler.searches.runtime import CALLED
from prodsys.errors import Mistake
from prodsys.native.machine import Ints, bits_float, float_bits, popcount, rarely, trailing_zeros


def read_cell(place: Ints, state: Ints) -> int:
    """The code of a cell, given its word, shift and mask."""
    return state[place[0]] >> place[1] & place[2]


def position(keys: Ints, size: int, key: int) -> int:
    """The index of `key` among ascending keys, or -1."""
    low = 0
    while size > 1:
        half = size >> 1
        low += half * (keys[low + half] <= key)
        size -= half
    return low if keys[low] == key else -1


def sort_records(out: Ints, records: int, stride: int, ranks: Ints) -> None:
    """Shell's sort. `ranks` holds two numbers for each record: its rank, and its place before sorting."""
    gap = 1
    while gap * 9 < records:
        gap = gap * 3 + 1
    while gap > 0:
        for start in range(gap, records):
            later, earlier = start, start - gap
            while earlier >= 0 and (
                ranks[2 * earlier] > ranks[2 * later]
                or (ranks[2 * earlier] == ranks[2 * later] and ranks[2 * earlier + 1] > ranks[2 * later + 1])
            ):
                _swap(out.at(earlier * stride), out.at(later * stride), stride)
                _swap(ranks.at(2 * earlier), ranks.at(2 * later), 2)
                later, earlier = earlier, earlier - gap
        gap //= 3


def _swap(left: Ints, right: Ints, length: int) -> None:
    for index in range(length):
        left[index], right[index] = right[index], left[index]


_CALLED = (Mistake, Ints, sqrt, popcount, trailing_zeros, float_bits, bits_float, position, sort_records)
NAMESPACE: dict[str, object] = {each.__name__: each for each in (*_CALLED, *CALLED, rarely)} | {"inf": inf}
