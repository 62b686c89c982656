"""From codes to values: reading constant data at a computed position, and taking a member of a domain apart.

Tables are made once and kept with the domain that they describe, and none is larger than a few times its data.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import cast

from prodsys.ir import build
from prodsys.ir.build import FAIL, apply, checked, connect, const, under
from prodsys.ir.model import Bind
from prodsys.ir.terms import Number, Term
from prodsys.ir.values import (
    BOOL,
    Kind,
    Listed,
    Product,
    Union,
    Value,
    kind,
    listed,
)
from prodsys.language.faults import Fault
from prodsys.language.lowering import numbers
from prodsys.language.lowering.numbers import Num
from prodsys.language.lowering.shapes import (
    FAILED,
    Member,
    Shape,
    bound,
    choice,
    clamped,
    has_collections,
    kinds,
    member,
    named,
    plain_truth,
    term_through,
    through,
    tuple_of,
)
from prodsys.language.operations import Numeric
from prodsys.language.tables import derive, listable

_COMMON_DENOMINATOR = 10**9  # the largest that the entries of a table are brought to


def between(term: Term, low: Number, high: Number) -> Term:
    if low == high:
        return apply("==", term, const(low))
    if term.low >= low:
        return apply("<=", term, const(high))
    if term.high <= high:
        return apply(">=", term, const(low))
    binds: list[Bind] = []
    term = named("value", term, binds)
    return under(binds, apply("and", apply(">=", term, const(low)), apply("<=", term, const(high))))


def shifted(term: Term, offset: int) -> Term:
    return term if term is FAIL or not offset else apply("+", term, const(offset))


def column(name: str, entries: Sequence[Number | None]) -> Callable[[Term], Term]:
    """Reads one of `entries`. None stands for a mistake."""
    present = [each for each in entries if each is not None]
    if not present:
        return lambda index: FAIL
    start, low, high = entries.index(present[0]), min(present), max(present)
    if isinstance(low, int) and high - low == len(present) - 1:
        run = entries[start : start + len(present)]
        if all(type(each) is int and each == low + n for n, each in enumerate(run)):
            return lambda index: shifted(checked(index, start, start + len(present) - 1), low - start)
    hole = low - 1 if all(type(each) is int for each in present) else -math.inf
    data = build.table(name, (hole if each is None else each for each in entries))
    return lambda index: checked(build.lookup(data, index), low, high)


def selector(name: str, values: Sequence[Value | None]) -> Callable[[Term], Shape]:
    """Reads one of `values`. None stands for a mistake."""
    present = [each for each in values if each is not None]
    found = set(map(kind, present))
    if found == {"number"}:
        return _number_selector(name, cast(Sequence[Numeric | None], values))
    if has_collections(found):  # equal sets may differ in order, so none is merged with another
        domain, counter = Listed(present), iter(range(len(present)))
        codes = column(name, [None if each is None else next(counter) for each in values])
    else:
        domain = BOOL if found == {"bool"} else listed(present)
        codes = column(name, [None if each is None else domain.code(each) for each in values])
    return lambda index: member(domain, codes(index))


def _number_selector(name: str, values: Sequence[Numeric | None]) -> Callable[[Term], Shape]:
    """Numerators over one denominator if they fit, or else each with its own, or else floats."""
    present = [each for each in values if each is not None]
    if any(isinstance(each, float) for each in present):
        return _float_selector(name, values, is_rational=False)
    exact = cast(Sequence[int | Fraction | None], values)
    denominators = [1 if each is None else each.denominator for each in exact]
    common = 1
    for denominator in set(denominators):
        if (common := math.lcm(common, denominator)) > _COMMON_DENOMINATOR:
            break
    if common == 1 or (common <= _COMMON_DENOMINATOR and max(max(present), -min(present)) * common < build.LARGEST):
        read = column(name, [None if each is None else int(each * common) for each in exact])
        return lambda index: FAILED if (term := read(index)) is FAIL else Num(term, common)
    numerators = [None if each is None else each.numerator for each in exact]
    if max(*denominators, *(abs(each or 0) for each in numerators)) >= build.LARGEST:
        return _float_selector(name, values, is_rational=True)
    above, below = column(name, numerators), column(f"{name}_denominator", denominators)
    return lambda index: numbers.fraction(above(index), below(index))


def _float_selector(name: str, values: Sequence[Numeric | None], is_rational: bool) -> Callable[[Term], Shape]:
    floats = column(name, [None if each is None else float(each) for each in values])

    def entry(position: int) -> Numeric:
        if (value := values[position]) is None:
            raise Fault("there is no such entry")
        return value

    @cache
    def fractions() -> tuple[Callable[[Term], Term], Callable[[Term], Shape]]:
        is_exact = column(f"{name}_is_exact", [int(not isinstance(each, float)) for each in values])
        return is_exact, _number_selector(name, [1 if isinstance(each, float) else each for each in values])

    def exactly(index: Term) -> numbers.Exact:
        is_exact, fraction = fractions()
        if not isinstance(number := fraction(index), Num) or number.formula:
            raise build.TooLarge
        return numbers.Exact(is_exact(index), number)

    def read(index: Term) -> Shape:
        position = checked(index, 0, len(values) - 1)
        formula = numbers.Formula((position,), entry, is_rational, partial(exactly, position))
        return FAILED if (term := floats(index)) is FAIL else Num(term, 1, formula)

    return read


def tabulated(shape: Member, purpose: Hashable, function: Callable[[Value], Value | None], name: str) -> Shape:
    """`function` of a member. `purpose` tells it from other functions on the same domain."""
    domain = shape.domain
    return derive(domain, purpose, lambda: selector(name, [function(each) for each in listable(domain)]))(shape.code)


def opened(shape: Shape, wanted: Callable[[Kind], bool]) -> Shape:
    """`shape`, with each member of a domain turned into a number, truth value or tuple, or at least of one kind.

    A member of a kind that is not wanted is a mistake. If it can be of no other, it is left for the caller to refuse.
    """
    return through(shape, lambda leaf: opened_member(leaf, wanted) if isinstance(leaf, Member) else leaf)


def opened_member(shape: Member, wanted: Callable[[Kind], bool]) -> Shape:
    domain, usable = shape.domain, list(filter(wanted, shape.domain.kinds))
    if not usable or domain.kinds in [("symbol",), ("string",), ("list",), ("set",), ("table",)]:
        return shape
    binds: list[Bind] = []
    if isinstance(domain, Product):
        code, stride, parts = named("tuple", shape.code, binds), domain.size, []
        for factor in domain.factors:
            stride //= factor.size
            digit = apply("//", code, const(stride))
            parts.append(member(factor, digit if digit.high < factor.size else apply("%", digit, const(factor.size))))
        return bound(binds, tuple_of(parts))
    cases: list[tuple[Callable[[], Term], Shape]] = []
    if isinstance(domain, Union):
        parts_used = [
            pair for pair in zip(domain.parts, domain.offsets, strict=True) if any(map(wanted, pair[0].kinds))
        ]
        code = named("member", shape.code, binds) if len(parts_used) > 1 else shape.code
        for part, low in parts_used:
            inner = member(part, shifted(checked(code, low, low + part.size - 1), -low))
            cases.append((partial(between, code, low, low + part.size - 1), opened(inner, wanted)))
    else:
        if len(usable) > 1 or isinstance(usable[0], int):
            shape = Member(domain, named("member", shape.code, binds))
        cases = [(partial(is_of_kind, shape, each), _of_kind(shape, each)) for each in usable]
    result = cases.pop()[1]
    for test, case in reversed(cases):
        result = choice(test(), case, result)
    return bound(binds, result)


def is_of_kind(shape: Shape, wanted: Kind) -> Term:
    """`shape` must have been held."""

    def test(leaf: Shape) -> Term:
        if not isinstance(leaf, Member) or len(leaf.domain.kinds) == 1 or wanted not in leaf.domain.kinds:
            return const(wanted in kinds(leaf))
        if not isinstance(leaf.domain, Union):
            return plain_truth(tabulated(leaf, ("is", wanted), lambda value: kind(value) == wanted, "kind")) or FAIL
        tests = []
        for part, low in zip(leaf.domain.parts, leaf.domain.offsets, strict=True):
            high = low + part.size - 1
            inner = member(part, shifted(clamped(leaf.code, low, high), -low))
            tests.append(apply("and", between(leaf.code, low, high), test(inner)))
        return connect("or", tests)

    return term_through(shape, test)


def _of_kind(shape: Member, wanted: Kind) -> Shape:
    name = shape.domain.name or "member"
    if isinstance(wanted, str):
        return tabulated(shape, ("as", wanted), lambda value: value if kind(value) == wanted else None, name)

    def part(position: int, value: Value) -> Value | None:
        return value[position] if isinstance(value, tuple) and len(value) == wanted else None

    return tuple_of(tabulated(shape, ("part", wanted, n), partial(part, n), f"{name}_{n + 1}") for n in range(wanted))
