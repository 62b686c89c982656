"""What each operator and built-in function does to values."""

import math
import operator
from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from functools import partial
from typing import cast

from prodsys.ir.notation import brief
from prodsys.ir.values import Array, Domain, Kind, Symbol, Table, Value, kind, may_be_equal, same
from prodsys.language import limits, sequences
from prodsys.language.faults import Excess, Fault, Misuse, called, wrong
from prodsys.language.set_operations import difference
from prodsys.language.tables import cell_values, contains, fitted

Numeric = int | Fraction | float

TOLERANCE = 2.0**-49  # of a rounded number, as a share of its size: about ten units in the last place of a float

_ARITHMETIC: dict[str, Callable[..., Numeric]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: Fraction(a, b) if type(a) is type(b) is int else a / b,
    "//": lambda a, b: math.floor(a // b),
    "%": operator.mod,
}


def number(value: Value) -> Numeric:
    if type(value) is int or type(value) is Fraction or type(value) is float:
        return value
    raise wrong("a number", value)


def integer(value: Value) -> int:
    if type(value) is not int:
        raise wrong("a whole number", value)
    return value


def tidy(value: Numeric) -> Numeric:
    """An exact number within the limit, and as an integer if it is whole."""
    if isinstance(value, float):
        return value
    if value.numerator.bit_length() > limits.NUMBER_BITS or value.denominator.bit_length() > limits.NUMBER_BITS:
        raise _too_long()
    return value.numerator if value.denominator == 1 else value


def _too_long() -> Excess:
    return Excess(f"this number has more than {limits.NUMBER_BITS:,} bits, which is the limit")


def arithmetic(name: str, left: Value, right: Value) -> Value:
    if type(left) is type(right) is int and name in ("+", "-"):  # the usual case, which adds at most a bit
        return left + right if name == "+" else left - right
    if isinstance(left, tuple) or isinstance(right, tuple):
        return _by_component(name, left, right)
    try:
        return tidy((_power if name == "**" else _ARITHMETIC[name])(number(left), number(right)))
    except ZeroDivisionError:
        raise Fault("division by zero") from None
    except (OverflowError, ValueError):
        raise Fault("this number is too large for a decimal") from None


def plus(left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int:
        return left + right
    if is_joining([kind(left)], [kind(right)]):
        return sequences.joined(left, right)
    return arithmetic("+", left, right)


def is_joining(left: Collection[Kind], right: Collection[Kind]) -> bool:
    """Whether `+` joins values of these kinds. A string and a number are taken for a mistake in arithmetic."""
    return "list" in left or "list" in right or ("string" in left and "string" in right)


def minus(left: Value, right: Value) -> Value:
    if isinstance(left, Domain) or isinstance(right, Domain):
        return difference(left, right)
    return arithmetic("-", left, right)


def _power(base: Numeric, exponent: Numeric) -> Numeric:
    if isinstance(exponent, int) and not isinstance(base, float):
        if (max(abs(base.numerator), base.denominator).bit_length() - 1) * abs(exponent) > limits.NUMBER_BITS:
            raise _too_long()
        return Fraction(base) ** exponent
    if isinstance(exponent, Fraction) and (root := _rational_root(base, exponent.denominator)) is not None:
        return _power(root, exponent.numerator)
    power: float | complex = float(base) ** float(exponent)
    if isinstance(power, complex):
        raise Fault(f"the negative number {brief(base)} has no power {brief(exponent)}")
    return power


def _rational_root(number: Numeric, degree: int) -> Fraction | None:
    if isinstance(number, float) or number < 0:
        return None
    above, below = _whole_root(number.numerator, degree), _whole_root(number.denominator, degree)
    return None if above is None or below is None else Fraction(above, below)


def _whole_root(number: int, degree: int) -> int | None:
    """By Newton's method, from above."""
    if number.bit_length() <= degree:
        return number if number <= 1 else None
    root: int = 2 << number.bit_length() // degree
    while (nearer := ((degree - 1) * root + number // root ** (degree - 1)) // degree) < root:
        root = nearer
    return root if root**degree == number else None


def tuple_misuse(name: str, left: str, right: str, culprit: Value | None = None) -> Misuse:
    hint = "tuples of one length may be added and subtracted, and a tuple may be multiplied by a whole number"
    return Misuse(f"`{name}` cannot combine {left} and {right}", hint, culprit)


def _by_component(name: str, left: Value, right: Value) -> Value:
    match name, left, right:
        case "+" | "-", tuple(ours), tuple(theirs) if len(ours) == len(theirs):
            return tuple(map(partial(arithmetic, name), ours, theirs))
        case ("*", tuple(parts), int(factor)) | ("*", int(factor), tuple(parts)):
            return tuple(arithmetic("*", part, factor) for part in parts)
    raise tuple_misuse(name, called(left), called(right), right if isinstance(left, tuple) else left)


def negative(value: Value) -> Value:
    return tuple(map(negative, value)) if isinstance(value, tuple) else -number(value)


def sqrt(value: Value) -> Value:
    if number(value) < 0:
        raise Fault(f"the negative number {brief(value)} has no square root")
    if (root := _rational_root(number(value), 2)) is not None:
        return tidy(root)
    try:
        return math.sqrt(number(value))
    except OverflowError:
        raise Fault("this number is too large for a decimal") from None


def trigonometric(name: str, value: Value) -> Value:
    """`sin`, `cos` or `acos`, in radians. A result that is whole, such as `cos(0)`, stays exact."""
    try:
        result: float = getattr(math, name)(number(value))
    except (OverflowError, ValueError):
        raise Fault(f"`{name}` has no value at {brief(value)}") from None
    return int(result) if result.is_integer() else result


def distance(left: Value, right: Value) -> Value:
    difference = arithmetic("-", left, right)
    parts = difference if isinstance(difference, tuple) else [difference]
    total: Value = 0
    for each in parts:
        total = plus(total, abs(number(each)))
    return total


def unordered(left: str, right: str, culprit: Value | None = None) -> Misuse:
    return Misuse(f"{left} and {right} have no order", "values of different kinds can only be `==` or `!=`", culprit)


def order(left: Value, right: Value) -> int:
    """Negative, zero or positive as `left` comes before, with or after `right`."""
    if not may_be_equal([kind(left)], [kind(right)]) or isinstance(left, Domain | Table):
        raise unordered(called(left), called(right), left if isinstance(left, Symbol | str) else right)
    if isinstance(left, tuple | list) or isinstance(right, list):
        ours, theirs = cast(list[Value], left), cast(list[Value], right)
        orders = (order(a, b) for a, b in zip(ours, theirs, strict=False) if not same(a, b))
        return next(orders, len(ours) - len(theirs))
    return -1 if cast(int, left) < cast(int, right) else int(left != right)


def extreme(name: str, values: Iterable[Value]) -> Value:
    """Tuples such as `(1, None)` and `(1, 2)` have no order, which is no mistake if another beats them both."""
    sign = 1 if name == "min" else -1
    best, unordered_tuples = None, []
    for value in values:  # the first is compared with itself, in case it has no order
        try:
            if sign * order(value, value if best is None else best) < 0 or best is None:
                best = value
        except Misuse:
            if not isinstance(value, tuple):
                raise
            unordered_tuples.append(value)
    if best is None:
        raise Fault(f"`{name}` of nothing", f"make sure of a member first, as in `{name}(...) if any(...) else 0`")
    for value in unordered_tuples:
        order(value, best)
    return best


def equal(left: Value, right: Value) -> bool:
    if type(left) is type(right) and type(left) in (int, Symbol, str, bool):
        return left == right
    for array, other in (left, right), (right, left):
        if isinstance(array, Array):
            cells = cell_values(other, array.keys, array.values, f"`{array.name}`")
            return all(new is None or same(old, new) for old, new in zip(array.entries, cells, strict=True))
    for table, other in (left, right), (right, left):
        if isinstance(table, Table) and not table.is_open and (isinstance(other, list) or _is_open(other)):
            return same(table, fitted(other, table.indices, "the table"))
    return same(left, right)


def _is_open(value: Value) -> bool:
    return isinstance(value, Table) and value.is_open


def no_part(field: str, found: str, culprit: Value | None = None) -> Misuse:
    return Misuse(f"{found} has no field `{field}`", None, culprit)


def part(field: str, position: int, value: Value) -> Value:
    if not isinstance(value, tuple) or position >= len(value):
        raise no_part(field, called(value), value)
    return value[position]


def _is_near(left: Value, right: Value) -> bool:
    """Whether two numbers may differ only by rounding, as `sqrt(2) * sqrt(2)` and 2 do."""
    if (type(left) is not float and type(right) is not float) or not kind(left) == kind(right) == "number":
        return False
    try:
        return math.isclose(number(left), number(right), rel_tol=TOLERANCE)
    except OverflowError:
        return False


COMPARISONS: dict[str, Callable[[Value, Value], bool]] = {
    "==": lambda a, b: equal(a, b) or _is_near(a, b),
    "!=": lambda a, b: not (equal(a, b) or _is_near(a, b)),
    "<": lambda a, b: order(a, b) < 0 and not _is_near(a, b),
    "<=": lambda a, b: order(a, b) <= 0 or _is_near(a, b),
    ">": lambda a, b: order(a, b) > 0 and not _is_near(a, b),
    ">=": lambda a, b: order(a, b) >= 0 or _is_near(a, b),
    "in": contains,
    "not in": lambda a, b: not contains(a, b),
}
