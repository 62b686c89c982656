"""The union, intersection and difference of constant sets. Ranges and products stay unlisted where they can."""

from fractions import Fraction
from functools import reduce
from typing import cast

from prodsys.ir.values import (
    EMPTY,
    Domain,
    Listed,
    Product,
    Range,
    Union,
    Value,
    may_be_equal,
)
from prodsys.language import limits
from prodsys.language.faults import Misuse, called
from prodsys.language.tables import listable, members

_MOST_PARTS = 32  # finding a code takes time for each part


def union(*sets: Value) -> Domain:
    parts: list[Domain] = []
    for domain in map(members, sets):
        for part in domain.parts if isinstance(domain, Union) else [domain]:
            for piece in _difference(part, Union(parts)):
                _append(parts, piece)
            if len(parts) > _MOST_PARTS:
                parts = _gathered(parts)
    return Union(parts) if len(parts) > 1 else parts[0] if parts else EMPTY


def operand_set(operator: str, value: Value) -> Domain:
    """The set on one side of `&` or `-`."""
    if isinstance(value, int | Fraction):
        raise operand_misuse(operator, called(value))
    return members(value)


def operand_misuse(operator: str, found: str) -> Misuse:
    hint = "join conditions with `and`" if operator == "&" else "put a range in parentheses, as in `(1..9) - {5}`"
    return Misuse(f"`{operator}` needs a set on each side here, and found {found}", hint)


def intersection(*sets: Value) -> Domain:
    """The members of the first set, in its order, that are in all the others."""
    return reduce(_common, [operand_set("&", each) for each in sets])


def _common(ours: Domain, theirs: Domain) -> Domain:
    if isinstance(ours, Range) and isinstance(theirs, Range):
        return Range(max(ours.low, theirs.low), min(ours.high, theirs.high))
    if isinstance(ours, Product) and isinstance(theirs, Product) and ours.kinds == theirs.kinds != ():
        return Product(map(_common, ours.factors, theirs.factors))
    if ours.size <= theirs.size:
        return Listed([member for member in listable(ours) if member in theirs])
    codes = sorted(code for member in listable(theirs) if (code := ours.code(member)) is not None)
    return Listed([ours[code] for code in codes])


def difference(left: Value, right: Value) -> Domain:
    return union(*_difference(operand_set("-", left), operand_set("-", right)))


def _append(parts: list[Domain], piece: Domain) -> None:
    last = parts[-1] if parts else None
    if isinstance(last, Range) and isinstance(piece, Range) and piece.size and last.high + 1 == piece.low:
        parts[-1] = Range(last.low, piece.high)
    elif piece.size:
        parts.append(piece)


def _gathered(parts: list[Domain]) -> list[Domain]:
    """The same members in the same order, with each run of small parts listed as one."""
    runs: list[Domain] = []
    for part in parts:
        if runs and all(isinstance(each, Listed) or each.size <= 1000 for each in (runs[-1], part)):
            runs[-1] = Listed(list(listable(Union([runs[-1], part]))))
        else:
            runs.append(part)
    return runs


def _without(part: Domain, other: Domain) -> list[Domain]:
    if not may_be_equal(part.kinds, other.kinds):
        return [part]
    if isinstance(part, Range) and isinstance(other, Range):
        if other.high < part.low or part.high < other.low:
            return [part]
        return [Range(part.low, other.low - 1), Range(other.high + 1, part.high)]
    if isinstance(part, Product) and isinstance(other, Product):
        return _product_without(part, other)
    small, large = sorted((part, other), key=lambda domain: domain.size)
    shared = sorted(cast(int, part.code(member)) for member in listable(small) if member in large)
    if not shared:
        return [part]
    if isinstance(part, Range) and (len(shared) < _MOST_PARTS or part.size > limits.LISTED):
        gaps = zip([-1, *shared], [*shared, part.size], strict=True)
        return [Range(part.low + before + 1, part.low + after - 1) for before, after in gaps]
    return [Listed([member for member in listable(part) if member not in other])]


def _product_without(part: Product, other: Product) -> list[Domain]:
    rests = [sum(rest.size for rest in _difference(a, b)) for a, b in zip(part.factors, other.factors, strict=True)]
    if any(rest == factor.size for rest, factor in zip(rests, part.factors, strict=True)):
        return [part]
    if not any(rests[1:]):
        return [Product([union(*_difference(part.factors[0], other.factors[0])), *part.factors[1:]])]
    return [Listed([member for member in listable(part) if member not in other])]


def _difference(domain: Domain, other: Domain) -> list[Domain]:
    pieces = list(domain.parts) if isinstance(domain, Union) else [domain]
    for part in other.parts if isinstance(other, Union) else [other]:
        pieces = [rest for piece in pieces for rest in _without(piece, part)]
    return pieces
