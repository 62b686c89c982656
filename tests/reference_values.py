"""The values of the reference evaluator, and the operations on them."""

import math
import operator
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from prodsys.language import syntax

ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: Fraction(left) / right,
    "//": lambda left, right: int(left // right),
    "%": operator.mod,
    "**": lambda base, exponent: Fraction(base) ** exponent if exponent < 0 else base**exponent,
}
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Wrong(Exception):
    """A run-time mistake."""


class Symbol:
    def __init__(self, name, place):
        self.name, self.place = name, place

    def __lt__(self, other):
        return self.place < other.place

    def __le__(self, other):
        return self.place <= other.place

    def __repr__(self):
        return self.name


class Set(list):
    def __init__(self, members=()):
        super().__init__(dict.fromkeys(members))


class List(tuple):
    """It equals the string of its characters."""

    def plain(self):
        return "".join(self) if all(isinstance(each, str) and len(each) == 1 for each in self) else (List, *self)

    def __eq__(self, other):
        return self.plain() == (other.plain() if isinstance(other, List) else other)

    def __ne__(self, other):
        return not self == other

    def __hash__(self):
        return hash(self.plain())


class Lists(NamedTuple("Lists", [("items", Set), ("most", int)])):
    """The type `list(T, N)`."""

    def __contains__(self, value):
        return isinstance(value, str | List) and len(value) <= self.most and all(each in self.items for each in value)

    def __iter__(self):
        return (List(each) for length in range(self.most + 1) for each in product(self.items, repeat=length))


def number(value):
    if not isinstance(value, int | Fraction | float):
        raise Wrong
    return value


def whole(value):
    if number(value) % 1:
        raise Wrong
    return int(value)


def named_by(name, value):
    if not isinstance(name, syntax.Pattern):
        return {name.name: value}
    if len(value) != len(name.parts):
        raise Wrong
    return {key: each for pair in zip(name.parts, value, strict=True) for key, each in named_by(*pair).items()}


def entry(base, index):
    if isinstance(index, Set):
        members = [each for position, each in enumerate(base, 1) if position in index]
        return "".join(members) if isinstance(base, str) else List(members)
    if (found := (base if isinstance(base, dict) else dict(enumerate(base, 1))).get(index)) is None:
        raise Wrong
    return found


def spread(value, indices):
    """An array value, as a dict."""
    if isinstance(value, dict):
        return {index: value.get(index, value.get(...)) for index in indices if index in value or ... in value}
    if isinstance(value, Set):
        return {index: index in value for index in indices}
    if isinstance(value, List):
        while len(value) != len(indices) or (value and type(value[0]) is List and type(indices[0]) is tuple):
            value = [each for row in value for each in row]
        return dict(zip(indices, value, strict=True))
    return dict.fromkeys(indices, value)


def operate(name, operands):
    if name in ("and", "or"):
        return all(operands) if name == "and" else any(operands)
    match name, list(operands):
        case "not", [condition]:
            return not condition
        case "-", [value]:
            return arithmetic("*", value, -1)
        case "..", [first, last]:
            return Set(range(whole(first), whole(last) + 1))
        case "|", sets:
            return Set(member for each in sets for member in each)
        case "&", [first, *others]:
            return Set(member for member in first if all(member in each for each in others))
        case "-", [Set() | dict() as first, other]:
            return Set(member for member in first if member not in other)
        case "+", [str() | List() as left, str() | List() as right]:
            return left + right if isinstance(left, str) and isinstance(right, str) else List((*left, *right))
        case "()" | "[]" | "{}", items:
            return {"()": tuple, "[]": List, "{}": Set}[name](items)
        case _, [left, right]:
            return arithmetic(name, left, right)


def arithmetic(name, left, right):
    if isinstance(left, tuple) and isinstance(right, tuple):
        return tuple(arithmetic(name, *pair) for pair in zip(left, right, strict=True))
    if name == "*" and isinstance(left, tuple):
        return tuple(each * number(right) for each in left)
    if name == "*" and isinstance(right, tuple):
        return arithmetic(name, right, left)
    try:
        return ARITHMETIC[name](number(left), number(right))
    except ZeroDivisionError:
        raise Wrong from None


def compare(name, left, right):
    if name in ("in", "not in"):
        return (left in (list(right) if isinstance(right, str) else right)) == (name == "in")
    if name in ("==", "!="):
        return (left == (spread(right, list(left)) if isinstance(left, dict) else right)) == (name == "==")
    if isinstance(left, Symbol) != isinstance(right, Symbol):
        raise Wrong
    if isinstance(left, List) or isinstance(right, List):
        left, right = tuple(left), tuple(right)
    try:
        return ORDERS[name](left, right)
    except TypeError:  # tuples whose parts are of different kinds
        raise Wrong from None


def aggregate(name, values):
    if name in ("all", "any"):
        return all(values) if name == "all" else any(values)
    if name in ("count", "sum"):
        return sum(map(number, values))
    values = list(values)
    if name in ("[]", "distinct"):
        return List(values) if name == "[]" else len(set(values)) == len(values)
    if name == "product":
        return math.prod(map(number, values))
    if len({isinstance(each, Symbol) for each in values}) != 1:
        raise Wrong
    return min(values) if name == "min" else max(values)
