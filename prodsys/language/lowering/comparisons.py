"""Comparing numbers: exactly, however large their fractions, unless one of them is irrational."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import cast

from prodsys.ir import build
from prodsys.ir.build import apply, const
from prodsys.ir.model import Bind
from prodsys.ir.terms import Term, range_size
from prodsys.language import operations
from prodsys.language.faults import Overflow
from prodsys.language.lowering.numbers import (
    Formula,
    Num,
    aligned,
    composed,
    inexact,
    operated,
    scaled,
    tabulated,
    unless_exact,
)
from prodsys.language.operations import Numeric

_ZERO, _ONE = const(0), const(1)
_DIGIT = 2**21  # a 64-bit number has three such digits, and sums of their products fit in 64 bits


def compare_roughly(name: str, a: Num, b: Num) -> Term:
    """As the operators do, for which rounded numbers that nearly agree are equal."""
    if not (a.term.is_float or b.term.is_float):
        return compare(name, a, b)

    def rounded(x: Term, y: Term) -> Term:
        slack = apply("*", apply("max", apply("abs", x), apply("abs", y)), const(operations.TOLERANCE))
        if name == "==":
            return apply("<=", apply("abs", apply("-", x, y)), slack)
        return apply(name, apply("-", x, y), slack if name in ("<=", ">") else apply("-", _ZERO, slack))

    if exact := _from_formula(name, operations.COMPARISONS[name], a, b):
        return exact
    roughly = build.let("left", inexact(a), lambda x: build.let("right", inexact(b), partial(rounded, x)))
    return unless_exact(roughly, partial(compare, name), a, b)


def compare(name: str, a: Num, b: Num) -> Term:
    if a.term.is_float or b.term.is_float:
        exact = _from_formula(name, build.COMPARISONS[name], a, b)
        return exact or unless_exact(apply(name, inexact(a), inexact(b)), partial(compare, name), a, b)
    try:
        first, second, _ = aligned(a, b)
        return apply(name, first, second)
    except build.TooLarge:
        return apply(name, _sign_of_cross_product(a, b), _ZERO)


def _from_formula(name: str, test: Callable[..., bool], a: Num, b: Num) -> Term | None:
    """None means that the numbers may be rounded."""
    try:
        return tabulated(composed(test, a, b))
    except Overflow:
        if (found := _by_threshold(name, operated("-", a, b))) is None:
            raise
        return found


def _by_threshold(name: str, difference: Formula) -> Term | None:
    """`money * 1.05 ** years >= price` holds for one range of `money`, so its ends are tabulated by `years` alone."""
    inputs = difference.inputs
    linear = [inputs[place] for place in difference.linear if difference.function and inputs.count(inputs[place]) == 1]
    if (wide := max(linear, key=range_size, default=None)) is None:
        return None
    place, function = inputs.index(wide), cast(Callable[..., Numeric], difference.function)

    @cache
    def ends(*others: int) -> tuple[int, int]:
        at_0, at_1 = (function(*others[:place], value, *others[place:]) for value in (0, 1))
        return _solutions(name, Fraction(at_1 - at_0), Fraction(at_0), int(wide.low), int(wide.high))

    def end(which: int) -> Term:
        others = (*inputs[:place], *inputs[place + 1 :])
        return cast(Term, tabulated(Formula(others, lambda *values: ends(*values)[which], True)))

    return build.let("value", wide, lambda x: apply("min", apply("<=", end(0), x), apply("<=", x, end(1))))


def _solutions(name: str, slope: Fraction, offset: Fraction, low: int, high: int) -> tuple[int, int]:
    """The first and last integer `x` from `low` to `high` for which `slope * x + offset` compares so with 0."""

    def holds(x: int) -> bool:
        return build.COMPARISONS[name](slope * x + offset, 0)

    root = math.floor(-offset / slope) if slope else low
    found = [x for x in (low, root - 1, root, root + 1, high) if low <= x <= high and holds(x)]
    return (min(found), max(found)) if found else (high, low - 1)


def _sign_of_cross_product(a: Num, b: Num) -> Term:
    """A number with the sign of `a - b`, by long multiplication of each numerator with the other's denominator."""
    binds: list[Bind] = []

    def named(name: str, term: Term) -> Term:
        binds.append(Bind(build.local(name, term.low, term.high), term))
        return binds[-1].local

    def digits(term: Term) -> list[Term]:
        whole = named("factor", term)
        low, middle, high = (apply("//", whole, const(_DIGIT**place)) for place in range(3))
        return [named("digit", each) for each in (apply("%", low, base), apply("%", middle, base), high)]

    base = const(_DIGIT)
    p, q, r, s = map(digits, (a.term, b.divisor, b.term, a.divisor))
    carry: Term = _ZERO
    remainders: Term = _ZERO
    for place in range(5):
        for i in range(max(place - 2, 0), min(place, 2) + 1):
            carry = apply("+", carry, apply("-", apply("*", p[i], q[place - i]), apply("*", r[i], s[place - i])))
        column = named("column", carry)
        carry, remainders = apply("//", column, base), apply("+", remainders, apply("%", column, base))
    return build.under(binds, apply("+", scaled(carry, 2), apply("min", remainders, _ONE)))
