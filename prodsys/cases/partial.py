"""Values that are only partly known, because the state is.

A value is a number if it is the same in all the states of a box, `Varying` if it depends on one cell, and otherwise
`Open`. An evaluator that must know more raises `Split`.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import compress, repeat
from typing import Any, NamedTuple

from prodsys.cases.case import every, members, set_of
from prodsys.cases.lines import Line
from prodsys.ir.terms import Local, Number, Term

MOST_CODES = 300_000  # of a cell that is read
_FEW_CODES = 1024  # for so few, a set is quickest made as a sum of bits


class Varying(NamedTuple):
    """One value for each of the cell's `codes`, and not all the same."""

    cell: int
    codes: int
    values: Sequence[Any]


class Open(NamedTuple):
    """A value that is known only by its bounds. The last two fields are for `approximate`."""

    low: Number
    high: Number
    cause: Varying  # what to find out first
    among: frozenset[Number] | None = None  # all that it may be, if that is known and short
    line: Line | None = None  # if it is this function of the code of the cause's cell, which is wide

    @property
    def shift(self) -> int | None:
        """If it is that code plus a number, the number."""
        return self.line.offset if self.line and self.line.scale == self.line.divisor == 1 else None


class Deferred(NamedTuple):
    """A name for an open value, which is worked out again in each smaller box."""

    term: Term
    names: "Names"


Value = Number | Varying | Open
Names = Mapping[Local, Value | Deferred]


class Split(Exception):
    def __init__(self, value: Varying | Open) -> None:
        self.by = cause_of(value)


class Failure(Exception):
    """Every state of the box makes a run-time mistake."""


def varying(cell: int, codes: int, values: Sequence[Any]) -> Number | Varying:
    first: Number = values[0]
    return first if values.count(first) == len(values) else Varying(cell, codes, values)


def exact(value: Value) -> Number:
    """The value, once the box is so small that it has only one."""
    if isinstance(value, Varying | Open):
        raise Split(value)
    return value


def known(value: Value) -> int:
    return int(exact(value))


def cause_of(value: Varying | Open) -> Varying:
    """What to split by, in order to know more of the value."""
    return value.cause if isinstance(value, Open) else value


def parts(value: Varying) -> dict[Any, int]:
    """For each value, the codes that give it."""
    if value.codes.bit_length() <= _FEW_CODES:
        sets: dict[Any, int] = defaultdict(int)
        for bit, each in zip(_bits(value.codes), value.values, strict=True):
            sets[each] |= bit
        return dict(sets)
    groups = defaultdict(list)
    for code, each in zip(members(value.codes), value.values, strict=True):
        groups[each].append(code)
    return {each: set_of(codes) for each, codes in groups.items()}


def where(condition: Varying, truth: bool) -> int:
    """The codes for which a condition has this truth."""
    codes, values = condition.codes, condition.values
    if codes.bit_length() <= _FEW_CODES:
        holds = sum(compress(_bits(codes), values))
    else:
        holds = set_of(compress(members(codes), values))
    return holds if truth else codes ^ holds


_BITS = [1 << code for code in range(_FEW_CODES)]


@lru_cache(4096)
def _bits(codes: int) -> list[int]:
    return list(map(_BITS.__getitem__, members(codes)))


def spread(value: Number | Varying, codes: int) -> Iterator[tuple[int, Any]]:
    """Each of a cell's codes with its value."""
    return zip(members(codes), value.values if isinstance(value, Varying) else repeat(value), strict=False)


def values_for(value: Varying, codes: int) -> Sequence[Any]:
    """Its values for some of its codes, which mostly lie in one run."""
    begin, end = ((value.codes & below).bit_count() for below in ((codes & -codes) - 1, every(codes.bit_length())))
    if end - begin == codes.bit_count():
        return value.values[begin:end]
    return list(map(dict(spread(value, value.codes)).__getitem__, members(codes)))


def bounds(value: Value) -> tuple[Number, Number]:
    if isinstance(value, Varying):
        return min(value.values), max(value.values)
    return (value.low, value.high) if isinstance(value, Open) else (value, value)


def power(base: Number, exponent: Number) -> Number:
    if not math.isfinite(result := math.pow(base, exponent)):
        raise OverflowError
    return result


def fails(function: Callable[..., Number], *operands: Number) -> bool:
    try:
        function(*operands)
    except (ArithmeticError, ValueError):
        return True
    return False
