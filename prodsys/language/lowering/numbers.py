"""Exact arithmetic on terms.

A number is a fraction of two integer terms for as long as both fit in 64 bits. One that does not fit, or that may be
irrational, becomes a float, and remembers the `Formula` that it came from. The float serves as a cost, a rank or an
estimate. A comparison or a `//` is worked out from the formula instead, with Python's own numbers, for every value of
its inputs. Where those are too many, a rational number is refused. One with roots is exact in the states where they
all come out even, and is rounded in the others.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple, cast

from prodsys.ir import build
from prodsys.ir.build import FAIL, apply, choose, const
from prodsys.ir.tabulation import combinations, entry_at, made_from, position, size
from prodsys.ir.terms import Apply, Checked, Const, Let, Lookup, Term
from prodsys.language import operations
from prodsys.language.faults import Fault, Overflow
from prodsys.language.operations import Numeric

_ZERO, _ONE = const(0), const(1)
_MOST_RATIONAL_CASES = 100_000  # the most values of its inputs for which a formula is worked out
_MOST_IRRATIONAL_CASES = 4096  # these may be rounded, so they are worth less time
_MOST_OPERANDS = 1_000_000  # for all those values together
_EXACT_FLOATS = 2**52  # floats hold the integers up to here, and tell which of them are squares


class Formula(NamedTuple):
    """A number as a function of some integer terms. Without a `function`, only its rounded value is known."""

    inputs: tuple[Term, ...]
    function: Callable[..., Numeric] | None
    is_rational: bool
    exactly: Callable[[], Exact] | None = None  # of a number with roots. It may raise `TooLarge`
    linear: frozenset[int] = frozenset()  # the places of the inputs that the function only multiplies and adds to

    @property
    def distinct_inputs(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(self.inputs))

    def of_distinct_inputs(self) -> Callable[..., Numeric]:
        """The function, with one argument for each of those."""
        function, places = self.function, list(map(self.distinct_inputs.index, self.inputs))
        assert function is not None
        return lambda *values: function(*[values[place] for place in places])

    @property
    def can_be_tabulated(self) -> bool:
        cases = size(self.distinct_inputs)
        return bool(self.function) and cases <= (_MOST_RATIONAL_CASES if self.is_rational else _MOST_IRRATIONAL_CASES)


class Num(NamedTuple):
    """`term / denominator`. The denominator is at least 1, and `term` fails wherever the number is a mistake."""

    term: Term
    denominator: int | Term = 1
    formula: Formula | None = None  # of a float term, whose denominator is 1

    @property
    def is_integer(self) -> bool:
        return self.denominator == 1 and not self.term.is_float

    @property
    def divisor(self) -> Term:
        """The denominator as a term."""
        return const(self.denominator) if isinstance(self.denominator, int) else self.denominator

    def mapped(self, change: Callable[[Term], Term]) -> Num:
        """With `change` applied to each of its terms."""
        if self.formula:
            inputs = tuple(map(change, self.formula.inputs))
            formula = self.formula._replace(inputs=inputs, exactly=lambda: exactly(self).mapped(change))
            return Num(change(self.term), 1, formula)
        is_constant = isinstance(self.denominator, int)
        return fraction(change(self.term), self.divisor if is_constant else change(self.divisor))


class Exact(NamedTuple):
    """The fraction that a number with roots is, in the states where a condition holds."""

    condition: Term
    number: Num

    def mapped(self, change: Callable[[Term], Term]) -> Exact:
        return Exact(change(self.condition), self.number.mapped(change))


def fraction(numerator: Term, denominator: Term) -> Num:
    if denominator.low == denominator.high or numerator is FAIL:
        return Num(numerator, 1 if numerator is FAIL else max(int(denominator.low), 1))
    return Num(numerator, denominator)


def constant(value: Numeric) -> Num:
    if isinstance(value, int):
        return Num(const(value))
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) <= build.LARGEST:
        return Num(const(value.numerator), value.denominator)
    return Num(const(float(value)), 1, Formula((_ZERO,), lambda _: value, isinstance(value, Fraction)))


def scaled(term: Term, factor: int) -> Term:
    return term if factor == 1 else apply("*", term, const(factor))


def inexact(number: Num) -> Term:
    term = apply("float", number.term)
    return term if number.denominator == 1 else apply("/", term, apply("float", number.divisor))


# Formulas


def formula_of(number: Num) -> Formula:
    return number.formula or Formula((number.term, number.divisor), _ratio, True, linear=frozenset({0}))


def _ratio(numerator: int, denominator: int) -> Numeric:
    return numerator if denominator == 1 else operations.tidy(Fraction(numerator, denominator))


def composed(operation: Callable[..., object], *operands: Num) -> Formula:
    formulas = list(map(formula_of, operands))
    is_rational = all(each.is_rational for each in formulas)
    if not all(each.function for each in formulas):
        return Formula((), None, is_rational)

    def function(*values: int) -> Numeric:
        rest = iter(values)
        arguments = [each.function(*[next(rest) for _ in each.inputs]) for each in formulas if each.function]
        return cast(Numeric, operation(*arguments))

    return Formula(tuple(term for each in formulas for term in each.inputs), function, is_rational)


def operated(name: str, a: Num, b: Num) -> Formula:
    """The formula of an arithmetic operation."""
    left, right = formula_of(a), formula_of(b)
    linear = set(left.linear if name in ("+", "-", "*", "/") else ())
    if name in ("+", "-", "*"):
        linear.update(len(left.inputs) + place for place in right.linear)
    return composed(partial(operations.arithmetic, name), a, b)._replace(linear=frozenset(linear))


def tabulated(formula: Formula) -> Term | None:
    """The value of a formula that gives integers or truth values. None means that it may be rounded."""
    if formula.is_rational and not formula.can_be_tabulated:
        formula = _of_sources(formula)
    if not (formula.function and formula.can_be_tabulated):
        if formula.is_rational:
            hint = "the search computes in 64 bits: narrow the types involved, or clear the fractions"
            raise Overflow("this needs fractions that may be too large to work out exactly", hint)
        return None
    inputs, function = formula.distinct_inputs, formula.of_distinct_inputs()
    entries: list[int | None] = []
    for values in combinations(inputs):
        try:
            entries.append(int(function(*values)))
        except Fault:
            entries.append(None)
    return entry_at(position(inputs), "exact", entries)


def _of_sources(formula: Formula) -> Formula:
    """The same function, of what its inputs are made from: `1 / (x + 1) + 1 / (x + 2)` depends on `x` alone."""
    inputs = [made_from(each) for each in formula.inputs]
    sources = tuple(dict.fromkeys(source for each in inputs for source in each.sources))
    if not (function := formula.function) or size(sources) * len(inputs) > _MOST_OPERANDS:
        return formula

    def of_sources(*values: int) -> Numeric:
        given = dict(zip(sources, values, strict=True))
        operands = [each.value(*map(given.__getitem__, each.sources)) for each in inputs]
        if None in operands:
            raise Fault("an operand has no value")
        return function(*operands)

    return formula._replace(inputs=sources, function=of_sources)


# Roots that come out even


def exactly(number: Num) -> Exact:
    """Its condition is false if no such fraction is known."""
    if not number.term.is_float:
        return Exact(build.TRUE, number)
    if number.formula and number.formula.exactly:
        with suppress(build.TooLarge, Overflow):
            return number.formula.exactly()
    return Exact(build.FALSE, Num(_ONE))


def _exact_result(operation: Callable[..., Num], *operands: Num) -> Exact:
    parts = list(map(exactly, operands))
    result = exactly(operation(*(each.number for each in parts)))
    return Exact(build.connect("and", (each.condition for each in (*parts, result))), result.number)


def _exact_root(number: Num, degree: int = 2) -> Exact:
    """The square root of `a / b` is that of `a * b`, over `b`, and so on for other degrees."""
    inner = exactly(number)
    above, below = inner.number.term, inner.number.divisor
    whole = apply("*", above, _integer_power(below, const(degree - 1)))
    if whole.high > _EXACT_FLOATS:
        raise build.TooLarge
    if degree == 2:
        root = apply("int", apply("sqrt", apply("float", whole)))
    else:
        near = apply("+", apply("**", apply("float", whole), const(1 / degree)), const(0.5))
        root = apply("int", apply("max", apply("min", near, const(max(whole.high, 1) ** (1 / degree) + 1)), _ZERO))
    comes_out = apply("==", _integer_power(root, const(degree)), whole)
    return Exact(apply("and", inner.condition, comes_out), fraction(root, below))


def _exact_power(base: Num, exponent: Fraction) -> Exact:
    root = _exact_root(base, exponent.denominator)
    power = exactly(arithmetic("**", root.number, constant(exponent.numerator)))
    return Exact(apply("and", root.condition, power.condition), power.number)


def unless_exact(rounded: Term, operation: Callable[..., Term], *operands: Num) -> Term:
    """`operation` on fractions in the states where the operands are fractions, and `rounded` in the others."""
    try:
        exact = _exact_result(lambda *fractions: Num(operation(*fractions)), *operands)
    except (build.TooLarge, Overflow):
        return rounded
    return choose(exact.condition, exact.number.term, rounded)


# Denominators


def _multiple(term: Term, most: int) -> int:
    """A common multiple of all the values of a denominator. It is `TooLarge` if it passes `most`."""
    match term:
        case Apply("*", (left, right)):
            multiple = _multiple(left, most) * _multiple(right, most)
        case Apply("if", (_, left, right)) | Apply("max", (left, right)):
            multiple = math.lcm(_multiple(left, most), _multiple(right, most))
        case Apply("abs", (inner,)) | Let(_, _, inner) | Checked(Lookup() as inner):
            multiple = _multiple(inner, most)
        case _:
            multiple = 1
            for value in term.table.entries if isinstance(term, Lookup) else range(int(term.low), int(term.high) + 1):
                if (multiple := math.lcm(multiple, int(value) or 1)) > most:
                    break
    if multiple > most:
        raise build.TooLarge
    return multiple


def with_constant_denominator(number: Num, most: int = build.LARGEST) -> tuple[Term, int]:
    """The numerator and denominator of the same number. Raises `TooLarge` if there are none."""
    if number.term.is_float:
        raise build.TooLarge
    if isinstance(number.denominator, int):
        return number.term, number.denominator
    multiple = _multiple(number.denominator, most)
    return apply("*", number.term, apply("//", const(multiple), number.denominator)), multiple


def common_denominator(numbers: Sequence[Num]) -> tuple[list[Term], int]:
    """The numerators over one constant denominator. Raises `TooLarge` if there is none."""
    pairs = list(map(with_constant_denominator, numbers))
    common = build.fitting(math.lcm(*(denominator for _, denominator in pairs)))
    return [scaled(term, common // denominator) for term, denominator in pairs], common


def aligned(a: Num, b: Num) -> tuple[Term, Term, Callable[[], Term]]:
    """Two exact numbers' numerators over one denominator, and a function that gives it."""
    if a.denominator == b.denominator:
        return a.term, b.term, lambda: a.divisor
    if isinstance(a.denominator, int) and isinstance(b.denominator, int):
        (first, second), common = common_denominator([a, b])
        return first, second, lambda: const(common)
    return apply("*", a.term, b.divisor), apply("*", b.term, a.divisor), partial(apply, "*", a.divisor, b.divisor)


# Operations


def arithmetic(name: str, a: Num, b: Num) -> Num:
    if not (a.term.is_float or b.term.is_float):
        try:
            if (exact := _power(a, b) if name == "**" else _exact(name, a, b)) is not None:
                return exact
        except build.TooLarge:
            if a.is_integer and b.is_integer and name != "/" and not (name == "**" and b.term.low < 0):
                raise
    formula = operated(name, a, b)
    if a.term.is_float or b.term.is_float:
        formula = formula._replace(exactly=partial(_exact_result, partial(arithmetic, name), a, b))
    if name == "**" and not b.is_integer:
        formula = formula._replace(is_rational=False)
        if isinstance(b.term, Const) and isinstance(b.denominator, int) and not b.formula:
            formula = formula._replace(exactly=partial(_exact_power, a, Fraction(int(b.term.value), b.denominator)))
    if name == "//" and (whole := tabulated(formula)):
        return Num(whole)
    if name == "%" and (formula.is_rational or formula.can_be_tabulated):  # a rounded quotient could be off by one
        return arithmetic("-", a, arithmetic("*", b, arithmetic("//", a, b)))
    rounded = apply(name, inexact(a), inexact(b))
    if name == "//" and max(-rounded.low, rounded.high) <= _EXACT_FLOATS:
        return Num(unless_exact(apply("int", rounded), lambda x, y: _exact(name, x, y).term, a, b))
    return Num(rounded, 1, formula)


def _exact(name: str, a: Num, b: Num) -> Num:
    if name == "/":
        name, b = "*", _reciprocal(b)
    if name == "*":
        return fraction(apply("*", a.term, b.term), apply("*", a.divisor, b.divisor))
    first, second, denominator = aligned(a, b)
    return fraction(apply(name, first, second), _ONE if name == "//" else denominator())


def _reciprocal(number: Num) -> Num:
    term, divisor = number.term, number.divisor
    if term.low > 0 and not term.may_fail:
        return fraction(divisor, term)

    def sign(value: Term) -> Term:
        return choose(apply(">", value, _ZERO), _ONE, choose(apply("<", value, _ZERO), const(-1), FAIL))

    magnitude = term if term.low >= 0 else apply("abs", term)
    return fraction(apply("*", divisor, build.let("divisor", term, sign)), apply("max", magnitude, _ONE))


def _power(base: Num, exponent: Num) -> Num | None:
    """None if the exponent need not be whole."""
    if not exponent.is_integer:
        return None
    power = exponent.term

    def raised(number: Num, times: Term) -> Num:
        return fraction(_integer_power(number.term, times), _integer_power(number.divisor, times))

    if power.low >= 0:
        return Num(apply("**", base.term, power)) if base.is_integer else raised(base, power)
    downward = raised(_reciprocal(base), apply("max", apply("-", _ZERO, power), _ZERO))
    return chosen(apply("<", power, _ZERO), downward, raised(base, apply("max", power, _ZERO)))


def _integer_power(base: Term, exponent: Term) -> Term:
    """With bounds which say that a power of a positive number is positive."""
    power = base if exponent == _ONE else apply("**", base, exponent)
    return apply("max", power, _ONE) if base.low > 0 else power


def absolute(number: Num) -> Num:
    formula = number.formula and composed(abs, number)._replace(exactly=partial(_exact_result, absolute, number))
    return Num(apply("abs", number.term), number.denominator, formula)


def sqrt(number: Num) -> Num:
    formula = composed(operations.sqrt, number)._replace(is_rational=False, exactly=partial(_exact_root, number))
    return Num(apply("sqrt", inexact(number)), 1, formula)


def chosen(condition: Term, yes: Num, no: Num) -> Num:
    """`yes if condition else no`."""
    if isinstance(condition, Const):
        return yes if condition.value else no
    if not (yes.term.is_float or no.term.is_float):
        if isinstance(yes.denominator, int) and isinstance(no.denominator, int):
            with suppress(build.TooLarge):
                (first, second), common = common_denominator([yes, no])
                return Num(choose(condition, _or_fail(yes, first), _or_fail(no, second)), common)
        is_shared = no.term == _ZERO and not yes.divisor.may_fail  # zero is zero over any denominator
        denominator = yes.divisor if is_shared else choose(condition, yes.divisor, no.divisor)
        return fraction(choose(condition, yes.term, no.term), denominator)
    ours, theirs = formula_of(yes), formula_of(no)
    formula = Formula((), None, ours.is_rational and theirs.is_rational, partial(_exact_choice, condition, yes, no))
    if (if_true := ours.function) and (if_false := theirs.function):
        cut = len(ours.inputs)
        inputs = [choose(condition, each, const(each.low)) if each.may_fail else each for each in ours.inputs]
        inputs += [choose(condition, const(each.low), each) if each.may_fail else each for each in theirs.inputs]
        formula = formula._replace(
            inputs=(condition, *inputs),
            function=lambda holds, *values: if_true(*values[:cut]) if holds else if_false(*values[cut:]),
        )
    return Num(choose(condition, _or_fail(yes, inexact(yes)), _or_fail(no, inexact(no))), 1, formula)


def _exact_choice(condition: Term, yes: Num, no: Num) -> Exact:
    ours, theirs = exactly(yes), exactly(no)
    return Exact(choose(condition, ours.condition, theirs.condition), chosen(condition, ours.number, theirs.number))


def _or_fail(number: Num, converted: Term) -> Term:
    """`FAIL` stays itself, so that it does not widen the bounds of a choice."""
    return FAIL if number.term is FAIL else converted


def whole_part(number: Num) -> tuple[Term, Term]:
    """Whether a number is whole, and its value if so."""
    if not number.formula:
        is_whole = apply("==", apply("%", number.term, number.divisor), _ZERO)
        return is_whole, apply("//", number.term, number.divisor)
    has_no_rest = tabulated(composed(lambda value: value % 1 == 0, number))
    value = tabulated(composed(lambda value: value if value % 1 == 0 and abs(value) < 2**62 else 0, number))
    if has_no_rest and value:
        return has_no_rest, value
    rounded = apply("int", apply("max", apply("min", number.term, const(2**62)), const(-(2**62))))
    return (
        unless_exact(apply("==", rounded, number.term), lambda exact: whole_part(exact)[0], number),
        unless_exact(rounded, lambda exact: whole_part(exact)[1], number),
    )
