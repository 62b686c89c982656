"""Boxes and cases.

A *set* of codes is an int with a bit for each. A *box* gives some cells a set each, and stands for the states that
agree with it; a cell that it leaves out is free. No set in a box is empty, and no box changes once it is made.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from prodsys.ir.model import Cells
from prodsys.ir.terms import Variable

Box = Mapping[int, int]
EVERYWHERE: Box = {}

_DIGITS = bytes.maketrans(b"01", b"\0\1")


class TooManyCases(Exception):
    """Flattening would pass a limit. Every caller has another way to go on, so users never see this."""


class Effect(NamedTuple):
    """`cell := code`; with a source, `cell := source`; with a table too, `cell := table[source]`.

    A table has an entry for each code of the source, but those that the case's box rules out mean nothing.
    """

    cell: int
    code: int = 0
    source: int | None = None
    table: Sequence[int] | None = None
    guard: Box = EVERYWHERE  # the effect happens only in these states

    def gives(self, source_code: int) -> int:
        return source_code if self.table is None else self.table[source_code]


class Case(NamedTuple):
    """What the rule instance `move` does in the states of `box`.

    Effects and guards read the old state. Only guarded effects may share a cell, and then the last wins. Where
    the effects change nothing, the move is not in the conflict set: the box does not rule those states out.

    A `mistake` without effects is a run-time mistake in every state of its box. One with effects is a mistake of
    the cost or rank, and so only where the effects change something.
    """

    move: int
    box: Box
    effects: tuple[Effect, ...]
    cost: float = 1
    rank: float = 0
    mistake: bool = False


def sizes_of(variables: Iterable[Variable]) -> list[int]:
    """How many codes each cell has."""
    return [variable.codes for variable in variables for _ in range(variable.size)]


def every(size: int) -> int:
    return (1 << size) - 1


def is_single(codes: int) -> bool:
    return codes.bit_count() == 1


def only(codes: int) -> int:
    """The code in a set of one."""
    return codes.bit_length() - 1


def members(codes: int) -> tuple[int, ...]:
    """In ascending order."""
    return _small_members(codes) if codes.bit_length() <= 256 else _large_members(codes)


def _members(codes: int) -> tuple[int, ...]:
    first = max((codes & -codes).bit_length() - 1, 0)
    return tuple(compress(count(first), f"{codes >> first:b}".encode().translate(_DIGITS)[::-1]))


_small_members, _large_members = lru_cache(4096)(_members), lru_cache(8)(_members)


def set_of(codes: Iterable[int]) -> int:
    distinct = set(codes)
    if len(distinct) < 64:
        return sum(1 << code for code in distinct)
    digits = bytearray(b"0") * (max(distinct) + 1)
    for code in distinct:
        digits[code] = ord("1")
    return int(digits[::-1], 2)


def box_of(state: Cells) -> Box:
    return {cell: 1 << code for cell, code in enumerate(state)}


def allowed(box: Box, cell: int, sizes: Sequence[int]) -> int:
    """The set that a box gives a cell: every code, if it leaves the cell out."""
    return box[cell] if cell in box else every(sizes[cell])


def contains(box: Box, state: Cells) -> bool:
    return all(codes >> state[cell] & 1 for cell, codes in box.items())


def intersection(first: Box, *others: Box) -> Box | None:
    common = dict(first)
    for box in others:
        for cell, codes in box.items():
            common[cell] = common.get(cell, codes) & codes
            if not common[cell]:
                return None
    return common
