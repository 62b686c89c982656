"""Costs in a unit that lets a search add them exactly, so that a sum does not depend on its order.

A search adds floats. Costs are counted in units of `1 / scale`, which makes fractions whole. Any that are left,
such as `sqrt(2)`, are rounded down to a multiple of one small power of two, and floats add those exactly too.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from prodsys.ir import build
from prodsys.ir.build import apply, checked, const
from prodsys.ir.terms import Term
from prodsys.language.lowering.numbers import Num, formula_of, inexact, scaled, with_constant_denominator

_FINEST_SCALE = 10**9  # a finer unit would leave too few bits for the cost of a long plan
_USUAL_DENOMINATORS = 3_603_600  # a multiple of 1 to 16, and of 100
_BITS_KEPT = 38  # of a rounded cost. The other 15 bits of a float are room for sums
_SPREAD = 2**12  # so a cost that cannot be 0 keeps at least 26 bits, however widely it varies
_LARGE_COST = 256  # dearer moves are rounded as finely as one of this cost


class Costs(NamedTuple):
    terms: list[Term]
    rounding: float | None  # the most by which one of them is rounded, in the file's own units


def scale_for(numbers: Sequence[Num]) -> int:
    """A scale that makes as many of the numbers whole as it can."""
    denominators = set()
    for number in numbers:
        try:
            denominators.add(with_constant_denominator(number, _FINEST_SCALE)[1])
        except build.TooLarge:
            denominators.add(_USUAL_DENOMINATORS if formula_of(number).is_rational else 1)
    scale = 1
    for denominator in sorted(denominators):
        if (finer := math.lcm(scale, denominator)) <= _FINEST_SCALE:
            scale = finer
    return scale


def in_units(number: Num, scale: int) -> Term:
    """`number * scale`: an integer term where that is sure to be whole, and otherwise a float."""
    with suppress(build.TooLarge):
        term, denominator = with_constant_denominator(number, scale)
        if scale % denominator == 0:
            return scaled(term, scale // denominator)
    with suppress(build.TooLarge):
        if not number.term.is_float:  # with a single rounding, a whole result is exact
            return inexact(Num(scaled(number.term, scale), number.denominator))
    return inexact(number) if scale == 1 else apply("*", inexact(number), const(float(scale)))


def move_costs(numbers: Sequence[Num], scale: int) -> Costs:
    """Each cost in units of `1 / scale`. It fails where it is negative."""
    terms = [checked(in_units(number, scale), 0, math.inf) for number in numbers]
    return _rounded(terms, scale)


def gains_as_costs(numbers: Sequence[Num], scale: int) -> Costs:
    """Minus each gain, in units of `1 / scale`. Gains too are rounded down, so that no cycle gains by rounding."""
    gains = _rounded([in_units(number, scale) for number in numbers], scale)
    return Costs(list(map(negated, gains.terms)), gains.rounding)


def negated(term: Term) -> Term:
    return apply("-", const(0.0 if term.is_float else 0), term)


def _rounded(terms: list[Term], scale: int) -> Costs:
    if not any(term.is_float for term in terms):
        return Costs(terms, None)
    sizes = [size for term in terms if term.is_float and (size := max(term.high, -term.low)) > 0]
    sizes += [term.low * _SPREAD for term in terms if term.is_float and term.low > 0]
    _, exponent = math.frexp(min([*sizes, _LARGE_COST * scale]))
    step = math.ldexp(1.0, exponent - _BITS_KEPT)
    return Costs([_rounded_down(term, step) if term.is_float else term for term in terms], step / scale)


def _rounded_down(term: Term, step: float) -> Term:
    """Adding a large float pushes the bits below `step` out. What is a hair below a multiple goes up to it.

    Rounding down keeps f from creeping up along a path on which h is exact, where A* would lose its tie-breaking.
    """
    large = const(1.5 * 2**52 * step)
    return apply("-", apply("+", apply("-", term, const(0.49 * step)), large), large)
