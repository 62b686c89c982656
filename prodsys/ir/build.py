"""Making terms: each function works out the bounds of its term, and folds what is already known."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import product

from prodsys.ir.model import Bind, Condition
from prodsys.ir.terms import (
    Apply,
    Checked,
    Const,
    Find,
    Fold,
    Let,
    Local,
    Lookup,
    LookupTable,
    Number,
    Read,
    Term,
    Variable,
    Where,
)

LARGEST = 2**63 - 1

COMPARISONS: dict[str, Callable[..., bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

# Division by zero, the root of a negative number and a power without a value are run-time mistakes.
OPERATORS: dict[str, Callable[..., Number]] = {
    **COMPARISONS,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "min": min,
    "max": max,
    "abs": abs,
    "not": operator.not_,
    "sqrt": math.sqrt,
    "float": float,
    "int": int,
}
_EXTREME_AT_CORNERS = frozenset({"+", "-", "*", "/", "//", "min", "max", "<", "<=", ">", ">="})


class TooLarge(Exception):
    """A term's value may not fit in 64 bits."""


def fitting(number: int) -> int:
    """The number itself, unless it is `TooLarge` for a term."""
    _fit(number, number)
    return number


def const(value: Number) -> Const:
    return _whole(int(value)) if isinstance(value, int) else _const(value)


def _const(value: Number) -> Const:
    _fit(value, value)
    return Const(value, low=value, high=value)


_whole = lru_cache(maxsize=2**14)(_const)  # most are asked for many times


FALSE = Const(0, low=0, high=0)
TRUE = Const(1, low=1, high=1)
FAIL = Checked(TRUE, low=0, high=0, may_fail=True)


def table(name: str, entries: Iterable[Number]) -> LookupTable:
    """A table of at least one entry."""
    numbers = tuple(entries)
    numbers = tuple(map(float if float in set(map(type, numbers)) else int, numbers))
    low, high = _fit(min(numbers), max(numbers))
    return LookupTable(name, numbers, low, high)


def local(name: str, low: Number, high: Number) -> Local:
    return Local(name, low=low, high=max(low, high))


def checked(value: Term, low: Number, high: Number) -> Term:
    if low <= value.low and value.high <= high:
        return value
    low, high = max(low, value.low), min(high, value.high)
    if low > high:
        return FAIL
    if value.is_float:
        low, high = float(low), float(high)
    return Checked(value.value if isinstance(value, Checked) else value, low=low, high=high, may_fail=True)


def read(variable: Variable, index: Term, in_goal: bool = False) -> Term:
    if variable.size == 0:
        return FAIL
    index = checked(index, 0, variable.size - 1)
    return _const_if_fixed(Read(variable, index, in_goal, low=0, high=variable.codes - 1, may_fail=index.may_fail))


def where(variable: Variable, code: Term, in_goal: bool = False) -> Term:
    return _const_if_fixed(Where(variable, code, in_goal, low=-1, high=variable.size - 1, may_fail=code.may_fail))


def lookup(data: LookupTable, index: Term) -> Term:
    index = checked(index, 0, len(data.entries) - 1)
    if isinstance(index, Const):
        return const(data.entries[int(index.value)])
    return _const_if_fixed(Lookup(data, index, low=data.low, high=data.high, may_fail=index.may_fail))


def find(keys: LookupTable, key: Term) -> Term:
    return Find(keys, key, low=-1, high=len(keys.entries) - 1, may_fail=key.may_fail)


def let(name: str, value: Term, body: Callable[[Term], Term]) -> Term:
    """Evaluate `value` once, and hand it to `body`."""
    if isinstance(value, Const | Local):
        return body(value)
    named = local(name, value.low, value.high)
    return bind(named, value, body(named))


def bind(named: Local, value: Term, body: Term) -> Term:
    if body is named:
        return value
    return _const_if_fixed(
        Let(named, value, body, low=body.low, high=body.high, may_fail=value.may_fail or body.may_fail)
    )


def under(binds: Sequence[Bind], term: Term) -> Term:
    """`term`, once each of the binds has been made in turn."""
    for named, value in reversed(binds):
        term = bind(named, value, term)
    return term


def fold(name: str, counter: Local, first: Term, last: Term, body: Term, initial: Term) -> Term:
    """`counter` must cover `first.low` to `last.high`."""
    may_fail = any(part.may_fail for part in (first, last, body, initial))
    most, least = max(0, last.high - first.low + 1), max(0, last.low - first.high + 1)
    if most == 0 and not (first.may_fail or last.may_fail):
        return initial
    body, initial = _of_one_type(body, initial)
    if name == "+":
        low = initial.low + min(body.low * least, body.low * most)
        high = initial.high + max(body.high * least, body.high * most)
        if body.is_float:  # a sum of floats may round past the product
            low, high = low - abs(low) * 1e-6, high + abs(high) * 1e-6
    else:
        pick = {"min": min, "and": min, "max": max, "or": max}[name]
        low, high = pick(initial.low, body.low), pick(initial.high, body.high)
        if least == 0:
            low, high = min(low, initial.low), max(high, initial.high)
    low, high = _fit(low, high)
    return _const_if_fixed(Fold(name, counter, first, last, body, initial, low=low, high=high, may_fail=may_fail))


def choose(condition: Term, yes: Term, no: Term) -> Term:
    yes, no = _of_one_type(yes, no)
    if isinstance(condition, Const):
        return yes if condition.value else no
    if (yes, no) == (TRUE, FALSE) and not yes.is_float:
        return condition
    outcomes = [each for each in (yes, no) if each is not FAIL] or [FAIL]
    low, high = min(each.low for each in outcomes), max(each.high for each in outcomes)
    may_fail = condition.may_fail or yes.may_fail or no.may_fail
    return _const_if_fixed(Apply("if", (condition, yes, no), low=low, high=high, may_fail=may_fail))


def connect(name: str, operands: Iterable[Term]) -> Term:
    """The `and` or the `or` of any number of conditions."""
    neutral, decisive = (TRUE, FALSE) if name == "and" else (FALSE, TRUE)
    kept: list[Term] = []
    for operand in operands:
        if operand != neutral:
            kept += operand.operands if isinstance(operand, Apply) and operand.operator == name else [operand]
        if operand == decisive:
            break
    if len(kept) < 2:
        return kept[0] if kept else neutral
    pick = min if name == "and" else max
    low, high = pick(each.low for each in kept), pick(each.high for each in kept)
    return _const_if_fixed(Apply(name, tuple(kept), low=low, high=high, may_fail=any(each.may_fail for each in kept)))


def all_of(conditions: Iterable[Condition]) -> Term:
    return connect("and", (each.term for each in conditions))


def any_of(conditions: Iterable[Condition]) -> Term:
    return connect("or", (each.term for each in conditions))


def apply(name: str, *operands: Term) -> Term:
    if name in ("and", "or"):
        return connect(name, operands)
    if name == "if":
        return choose(*operands)
    if len(operands) == 2:
        operands = _of_one_type(*operands)
    if name == "**" and not operands[0].is_float:
        operands = (operands[0], checked(operands[1], 0, LARGEST))
    if name == "sqrt":
        operands = (checked(operands[0], 0, math.inf),)
    low, high, may_fail = _bounds(name, operands)
    if all(isinstance(each, Const) for each in operands):
        try:
            value = OPERATORS[name](*(each.low for each in operands))
        except ArithmeticError:
            return FAIL
        return FAIL if isinstance(value, complex) else const(value)
    may_fail = may_fail or any(each.may_fail for each in operands)
    low, high = _fit(low, high)
    return _simpler(name, operands) or _const_if_fixed(Apply(name, operands, low=low, high=high, may_fail=may_fail))


def _const_if_fixed(term: Term) -> Term:
    return const(term.low) if term.low == term.high and not term.may_fail else term


def _of_one_type(left: Term, right: Term) -> tuple[Term, Term]:
    """The two terms, both as floats if either is one."""
    if left.is_float == right.is_float:
        return left, right
    return (left, apply("float", right)) if left.is_float else (apply("float", left), right)


def _fit(low: Number, high: Number) -> tuple[Number, Number]:
    if isinstance(low, float) or isinstance(high, float):
        return (-math.inf if math.isnan(low) else float(low)), (math.inf if math.isnan(high) else float(high))
    if low < -LARGEST or high > LARGEST:
        raise TooLarge
    return low, high


def _simpler(name: str, operands: tuple[Term, ...]) -> Term | None:
    """Offsets are gathered on the right, where those of codes and of values cancel."""
    match name, operands:
        case "float", (value,) if value.is_float:
            return value
        case "not", (Apply("not", (condition,)),):
            return condition
        case "not", (Apply(comparison, compared),) if comparison in OPPOSITE:
            return apply(OPPOSITE[comparison], *compared)
        case _ if operands[0].is_float:
            return None
        case (("+" | "*" | "==" | "!="), (Const() as left, right)):
            return apply(name, right, left)
        case ("+", (value, Const(0))) | ("*" | "//", (value, Const(1))):
            return value
        case (("min" | "max"), (left, right)) if left.high <= right.low or right.high <= left.low:
            kept, dropped = (left, right) if (left.high <= right.low) == (name == "min") else (right, left)
            return None if dropped.may_fail else kept
        case "-", (value, Const(offset)):
            return apply("+", value, const(-offset))
        case "+", (Apply("+", (value, Const(first))), Const(second)):
            return apply("+", value, const(first + second))
        case (("+" | "-"), (Apply("+", (left, Const() as offset)), right)):
            return apply("+", apply(name, left, right), offset)
        case (("+" | "-"), (left, Apply("+", (right, Const() as offset)))):
            return apply(name, apply(name, left, right), offset)
        case _, (Apply("+", (left, Const() as offset)), Const() | Apply("+", (_, Const())) as right) if (
            name in COMPARISONS
        ):
            return apply(name, left, apply("-", right, offset))
        case (("==" | "!="), (value, Const(0 | 1 as truth))) if (value.low, value.high) == (0, 1):
            return value if (name == "==") == bool(truth) else apply("not", value)
    return None


def _bounds(name: str, operands: tuple[Term, ...]) -> tuple[Number, Number, bool]:
    """The bounds of an operator's value, and whether the operator itself may fail."""
    a, b = operands[0], operands[-1]
    function = OPERATORS[name]
    match name:
        case "==" | "!=" if a.high < b.low or b.high < a.low:
            return int(name == "!="), int(name == "!="), False
        case "==" | "!=":
            return 0, 1, False
        case "abs":
            return max(a.low, -a.high, type(a.low)(0)), max(-a.low, a.high), False
        case "not":
            return 1 - a.high, 1 - a.low, False
        case "sqrt" | "float" | "int":
            return function(a.low), function(a.high), False
        case "%":
            zero = type(b.low)(0)
            step = 0 if b.is_float else 1
            return min(b.low + step, zero), max(b.high - step, zero), b.low <= 0 <= b.high
        case "**" if a.is_float:
            return -math.inf, math.inf, True
        case "**":
            base = max(-a.low, a.high, 1)
            if base > 1 and b.high > 63:
                raise TooLarge
            return (0 if a.low >= 0 else -(base**b.high)), base**b.high, False
        case "/" | "//" if b.low <= 0 <= b.high:
            most = math.inf if a.is_float else max(-a.low, a.high)
            least = 0 if a.low >= 0 and b.low >= 0 and not a.is_float else -most
            return (float(least), float(most), True) if name == "/" else (least, most, True)
    if name not in _EXTREME_AT_CORNERS:
        raise NotImplementedError(f"the bounds of `{name}`")
    corners = [function(x, y) for x, y in product((a.low, a.high), (b.low, b.high))]
    if name in COMPARISONS:
        return int(min(corners)), int(max(corners)), False
    if any(map(math.isnan, corners)):
        return -math.inf, math.inf, False
    return min(corners), max(corners), False
