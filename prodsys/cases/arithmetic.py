"""The operators, on values that are only partly known. They never split, but note where there may be a mistake."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product, repeat
from math import inf

from prodsys.cases.case import every, members
from prodsys.cases.evaluator import Evaluator
from prodsys.cases.open_values import between, one_of, possible
from prodsys.cases.partial import (
    Failure,
    Open,
    Split,
    Value,
    Varying,
    bounds,
    cause_of,
    fails,
    power,
    varying,
)
from prodsys.cases.regions import cut_around
from prodsys.ir import build
from prodsys.ir.budget import Budget
from prodsys.ir.build import COMPARISONS, OPERATORS
from prodsys.ir.terms import Number

_MOST_PAIRS = 1024  # of operands that are tried one by one


@lru_cache(4096)
def _is_code(cell: int, codes: int, code: int, truth: bool) -> Value:
    """The commonest test: whether a cell holds a code."""
    if code < 0 or not codes >> code & 1:
        return not truth
    values = [not truth] * codes.bit_count()
    values[(codes & every(code)).bit_count()] = truth
    return Varying(cell, codes, values)


def _first_to_know(value: Open, other: Value) -> Varying:
    """A line stays a line once the other operand is known, and so that goes before the halving of a wide cell."""
    return cause_of(other) if value.line and isinstance(other, tuple) and cause_of(other).codes else value.cause


class Arithmetic(Evaluator):
    def __init__(self, sizes: Sequence[int], check: Callable[[], None]) -> None:
        super().__init__(sizes, Budget(inf, check))
        self.doubt: Varying | None = None  # the cause of the first possible mistake. `Failure` is a certain one
        self.is_learning = False  # only then do `partners` change, so that a region is always split alike

    def suspect(self, value: Varying | Open) -> None:
        """Whether there is a mistake depends on this value."""
        self.doubt = self.doubt or cause_of(value)

    def combine(self, name: str, left: Value, right: Value) -> Value:
        if isinstance(left, Open):
            return self._open(name, _first_to_know(left, right), left, right)
        if isinstance(right, Open):
            return self._open(name, _first_to_know(right, left), left, right)
        if isinstance(left, Varying) and isinstance(right, Varying) and left.cell != right.cell:
            return self._open(name, self._pivot(left, right), left, right)
        if name in ("==", "!=") and type(left) is Varying and type(right) is int and left.values is members(left.codes):
            return _is_code(left.cell, left.codes, right, name == "==")
        return self._map(power if name == "**" and isinstance(bounds(left)[0], float) else OPERATORS[name], left, right)

    def _pivot(self, left: Varying, right: Varying) -> Varying:
        """Of two cells, the one that is combined with more others."""
        if self.is_learning:
            self.partners.pair(left.cell, right.cell)
        return min(left, right, key=lambda each: len(set(each.values)) / (len(self.partners.of(each.cell)) or 1))

    def _open(self, name: str, cause: Varying, *operands: Value) -> Value:
        self.work(2)
        if (value := self._along_line(name, *operands)) is not None:
            return value
        sets = [each for each in map(possible, operands) if each is not None]
        if len(sets) == len(operands):
            if name in ("==", "!="):
                return int(name == "!=") if set(sets[0]).isdisjoint(sets[1]) else Open(0, 1, cause)
            if name not in COMPARISONS and len(sets[0]) * len(sets[-1]) <= _MOST_PAIRS:
                function = power if name == "**" and isinstance(bounds(operands[0])[0], float) else OPERATORS[name]
                return self._each(function, list(product(*sets)), cause)
        limits = list(map(bounds, operands))
        if name in COMPARISONS:
            return super()._open(name, cause, *operands)
        try:
            term = build.apply(name, *(build.local("operand", low, high) for low, high in limits))
        except build.TooLarge:
            raise Split(cause) from None
        if term.may_fail:
            self.suspect(cause)
        return Open(term.low, term.high, cause) if term.may_fail else between(term.low, term.high, cause)

    def _along_line(self, name: str, left: Value, right: Value | None = None) -> Value | None:
        """A wide cell that is combined or compared with a number need not be halved again and again."""
        wide, number = (left, right) if isinstance(left, Open) else (right, left)
        if not (isinstance(wide, Open) and wide.line and isinstance(number, int) and right is not None):
            return None
        low, high = int(wide.low), int(wide.high)
        if line := wide.line.combined(name, number, wide is left):
            ends = [OPERATORS[name](*((end, number) if wide is left else (number, end))) for end in (low, high)]
            return ends[0] if ends[0] == ends[1] else Open(min(ends), max(ends), wide.cause, None, line)
        if name in ("==", "!="):
            if not (codes := wide.line.giving(number, number)):
                return int(name == "!=")
        elif name in COMPARISONS:
            is_strict = name in (("<", ">=") if wide is left else (">", "<="))
            codes = wide.line.giving(number if is_strict else number + 1, high)
        else:
            return None
        return super()._open(name, cut_around(wide.cause.cell, codes), left, right)

    def _each(self, function: Callable[..., Number], choices: Sequence[tuple[Number, ...]], cause: Varying) -> Value:
        self.work(len(choices) // 16)
        try:
            return one_of([function(*each) for each in choices], cause)
        except (ArithmeticError, ValueError):
            if not (values := [function(*each) for each in choices if not fails(function, *each)]):
                raise Failure from None
            self.suspect(cause)
            return one_of(values, cause)

    def _map(self, function: Callable[..., Number], left: Value, right: Value | None = None) -> Value:
        try:
            return super()._map(function, left, right)
        except Split as split:
            if isinstance(left, Open):
                raise
            failing = split.by
        self.suspect(failing)
        operands = [left] if right is None else [left, right]
        rows = list(
            zip(*(each.values if isinstance(each, Varying) else repeat(each) for each in operands), strict=False)
        )
        safe = rows[failing.values.index(False)]
        values = [function(*(safe if bad else row)) for row, bad in zip(rows, failing.values, strict=True)]
        return varying(failing.cell, failing.codes, values)
