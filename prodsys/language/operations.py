"""What each operator and built-in function does to values."""

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import repeat
from typing import TypeVar, cast

from prodsys.language import limits
from prodsys.language.faults import Excess, Fault, Misuse, called, outside, plural, wrong
from prodsys.language.values import (
    BOOL,
    EMPTY,
    Array,
    Domain,
    Listed,
    Product,
    Range,
    Symbol,
    Table,
    Union,
    Value,
    brief,
    key,
    kind,
    listed,
    same,
)

T = TypeVar("T")
Numeric = int | Fraction | float

_ARITHMETIC: dict[str, Callable[..., Numeric]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: Fraction(a, b) if type(a) is type(b) is int else a / b,
    "//": operator.floordiv,
    "%": operator.mod,
}


def derive(owner: Domain | Table, purpose: Hashable, make: Callable[[], T]) -> T:
    """`make()`, worked out once for each owner and purpose."""
    if owner is BOOL or owner is EMPTY:  # these outlive the file
        return make()
    if purpose not in owner.derived:
        owner.derived[purpose] = make()
    return cast(T, owner.derived[purpose])


def truth(value: Value) -> bool:
    if type(value) is not bool:
        raise wrong("a condition", value)
    return value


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
    except OverflowError:
        raise Fault("this number is too large for a decimal") from None


def _power(base: Numeric, exponent: Numeric) -> Numeric:
    if isinstance(exponent, int) and not isinstance(base, float):
        if (max(abs(base.numerator), base.denominator).bit_length() - 1) * abs(exponent) > limits.NUMBER_BITS:
            raise _too_long()
        return Fraction(base) ** exponent
    power: float | complex = float(base) ** float(exponent)
    if isinstance(power, complex):
        raise Fault(f"the negative number {brief(base)} has no power {brief(exponent)}")
    return power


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
    try:
        return math.sqrt(number(value))
    except OverflowError:
        raise Fault("this number is too large for a decimal") from None


def distance(left: Value, right: Value) -> Value:
    difference = arithmetic("-", left, right)
    return _sum_of_sizes(difference if isinstance(difference, tuple) else [difference])


def _sum_of_sizes(parts: Iterable[Value]) -> Numeric:
    total: Numeric = 0
    for each in map(number, parts):
        total += -each if each < 0 else each
    return tidy(total)


def unordered(left: str, right: str, culprit: Value | None = None) -> Misuse:
    return Misuse(f"{left} and {right} have no order", "values of different kinds can only be `==` or `!=`", culprit)


def order(left: Value, right: Value) -> int:
    """Negative, zero or positive as `left` comes before, with or after `right`."""
    if kind(left) != kind(right) or isinstance(left, Domain | Table | list):
        raise unordered(called(left), called(right), left if isinstance(left, Symbol | str) else right)
    if isinstance(left, tuple) and isinstance(right, tuple):
        return next((order(a, b) for a, b in zip(left, right, strict=True) if not same(a, b)), 0)
    return -1 if cast(int, left) < cast(int, right) else int(left != right)


def extreme(name: str, values: Iterable[Value]) -> Value:
    sign, best = (1 if name == "min" else -1), None
    for value in values:
        if sign * order(value, value if best is None else best) < 0 or best is None:
            best = value
    if best is None:
        raise Fault(f"`{name}` of nothing", f"make sure of a member first, as in `{name}(...) if any(...) else 0`")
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


def single(value: Value) -> Value:
    """Something that may be a member of a set, a part of a tuple or an entry of a table."""
    if isinstance(value, list | Array):
        raise wrong("a single value", value)
    return value


def make_tuple(*parts: Value) -> Value:
    if any(type(single(part)) is tuple for part in parts) or len(parts) > limits.TUPLE_PARTS:
        check_parts(parts)
    return parts


def check_parts(parts: Sequence[object]) -> None:
    pending = list(parts)
    for count, part in enumerate(pending):
        if count >= limits.TUPLE_PARTS:
            raise Excess(f"this tuple has more than {limits.TUPLE_PARTS} parts, which is the limit")
        pending += part if type(part) is tuple else part.factors if isinstance(part, Product) else ()


def make_product(*factors: Value) -> Product:
    domains = [members(factor) for factor in factors]
    check_parts(domains)
    return Product(domains)


def too_many() -> Excess:
    hint = "ranges, tuple types and their unions are never listed, so they may be of any size"
    return Excess(f"this would list more than {limits.LISTED:,} members, which is the limit", hint)


def listable(domain: Domain) -> Domain:
    if domain.size > limits.LISTED:
        raise too_many()
    return domain


def _limited(items: Iterable[T]) -> Iterator[T]:
    for count, item in enumerate(items):
        if count == limits.LISTED:
            raise too_many()
        yield item


def make_set(values: Iterable[Value]) -> Domain:
    return listed(map(single, _limited(values)))


def make_table(pairs: Iterable[tuple[Value, Value]], default: Value | None = None, selective: bool = False) -> Table:
    found: dict[Hashable, tuple[Value, Value]] = {}
    for pair in _limited(pairs):
        first = found.setdefault(key(single(pair[0])), pair)
        if single(pair[1]) is not first[1] and not same(first[1], pair[1]):
            raise Fault(f"`{brief(pair[0])}` has two different entries: `{brief(first[1])}` and `{brief(pair[1])}`")
    keys, entries = [pair[0] for pair in found.values()], [pair[1] for pair in found.values()]
    return Table(Listed(keys), entries, None if default is None else single(default), selective=selective)


def members(value: Value) -> Domain:
    """The set that a value stands for: a table gives its indices, and a tuple of sets their tuples."""
    if isinstance(value, Domain):
        return value
    if isinstance(value, Table) and not isinstance(value, Array):
        return value.indices
    if isinstance(value, tuple) and value and all(isinstance(part, Domain | tuple) for part in value):
        return make_product(*value)
    raise wrong("a set", value)


def searched(value: Value) -> Domain:
    """What `in` looks through."""
    return listed(value) if isinstance(value, str) else members(value)


def contains(value: Value, within: Value) -> bool:
    single(value)
    if isinstance(within, str):
        return isinstance(value, str) and len(value) == 1 and value in within
    return members(within).code(value) is not None


def union(*sets: Value) -> Domain:
    parts: list[Domain] = []
    for domain in map(members, sets):
        for part in domain.parts if isinstance(domain, Union) else [domain]:
            fresh = [part]
            for earlier in parts:
                fresh = [rest for piece in fresh for rest in _without(piece, earlier)]
            for piece in filter(lambda piece: piece.size, fresh):
                if (
                    parts
                    and isinstance(last := parts[-1], Range)
                    and isinstance(piece, Range)
                    and last.high + 1 == piece.low
                ):
                    parts[-1] = Range(last.low, piece.high)
                else:
                    parts.append(piece)
            if len(parts) > _MOST_PARTS:
                parts = _gathered(parts)
    return Union(parts) if len(parts) > 1 else parts[0] if parts else EMPTY


_MOST_PARTS = 32  # finding a code takes time for each part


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
    if not set(part.kinds) & set(other.kinds):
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


def code_of(value: Value, domain: Domain, role: str) -> int:
    if (code := domain.code(value)) is None:
        raise outside(single(value), domain, role)
    return code


def table_name(table: Table) -> str:
    return f"`{table.name}`" if table.name else "the table"


def entry(table: Value, index: Value) -> Value:
    if not isinstance(table, Table):
        raise wrong("a table", table)
    if (found := table.get(index)) is not None:
        return found
    if isinstance(table, Array) or (table.indices.size and kind(index) not in table.indices.kinds):
        raise outside(index, table.indices, f"the index type of {table_name(table)}")
    hint = None if "." in (table.name or "") else f"test for it first, as in `i in {table.name or 't'}`"
    raise Fault(f"{table_name(table)} has no entry for `{brief(index)}`", hint)


def no_part(field: str, found: str, culprit: Value | None = None) -> Misuse:
    return Misuse(f"{found} has no field `{field}`", None, culprit)


def part(field: str, position: int, value: Value) -> Value:
    if not isinstance(value, tuple) or position >= len(value):
        raise no_part(field, called(value), value)
    return value[position]


def inverse(table: Table) -> Table:
    """For each value in a table, the first index that holds it."""

    def make() -> Table:
        first: dict[Hashable, tuple[Value, Value]] = {}
        for index in listable(table.indices):
            value = entry(table, index)
            first.setdefault(key(value), (value, index))
        return make_table(first.values())

    return derive(table, "inverse", make)


def where(table: Value, value: Value) -> Value:
    if not isinstance(table, Table):
        raise wrong("a table", table)
    if isinstance(table, Array):
        found = next((table.keys[code] for code, each in enumerate(table.entries) if same(each, value)), None)
    else:
        found = inverse(table).get(value)
    if found is None:
        raise Fault(f"`where` finds no `{brief(value)}` in {table_name(table)}")
    return found


def flattened(items: Sequence[T], indices: Domain, owner: str, inner: Callable[[T], Sequence[T] | None]) -> list[T]:
    """The items of a list, flat or nested by dimension, in type order. `inner` opens an item that is a list."""

    def flatten(items: Sequence[T], dimensions: list[Domain], what: str) -> list[T]:
        rows = [row for item in items if (row := inner(item)) is not None]
        size = math.prod(dimension.size for dimension in dimensions)
        if not rows:
            if len(items) != size:
                raise Misuse(f"{what} has {plural(len(items), 'value')}, but {owner} needs {size:,}")
            return list(items)
        if len(rows) < len(items):
            raise Misuse("this list mixes rows and single values")
        while isinstance(dimensions[0], Product) and (len(dimensions) == 1 or dimensions[0].size != len(rows)):
            dimensions = [*dimensions[0].factors, *dimensions[1:]]
        if len(dimensions) == 1:
            raise Misuse(f"this list is nested more deeply than {owner} has dimensions")
        if len(rows) != dimensions[0].size:
            raise Misuse(f"{what} has {plural(len(rows), 'row')}, but {owner} needs {dimensions[0].size:,}")
        return [item for n, row in enumerate(rows, 1) for item in flatten(row, dimensions[1:], f"row {n} of {what}")]

    return flatten(items, [indices], "this list")


def fitted(value: Value, indices: Domain, owner: str) -> Table:
    """An array value as a table over some or all of `indices`, in their order."""
    if isinstance(value, list):
        items = flattened(value, indices, owner, lambda item: item if isinstance(item, list) else None)
        return Table(indices, list(map(single, items)))
    if isinstance(value, Domain):
        if value == indices:
            return Table(EMPTY, [], True, indices)
        value = Table(listable(value), [True] * value.size, False)
    if not isinstance(value, Table):
        return Table(EMPTY, [], value, indices)
    if value.indices == indices and not value.is_open:
        return Table(value.keys, value.entries, value.default, indices, value.selective)
    role = f"the index type of {owner}"
    by_code = {code_of(index, indices, role): index for index in listable(value.indices)}
    keys = [by_code[code] for code in sorted(by_code)]
    entries = [entry(value, index) for index in keys]
    if len(keys) == indices.size:
        return Table(indices, entries)
    if value.is_open:
        return Table(Listed(keys), entries, value.default, indices)
    return Table(Listed(keys), entries, selective=value.selective)


def set_misuse(owner: str) -> Misuse:
    return Misuse(f"a set can only stand for an array of `bool`, which {owner} is not", "write `{index: value, ...}`")


def no_value(owner: str, index: Value) -> Fault:
    return Fault(
        f"this gives {owner} no value at `{brief(index)}`", "add that entry, or `else: value` for all the rest"
    )


def cell_values(value: Value, indices: Domain, values: Domain, owner: str) -> Sequence[Value | None]:
    """What an array value gives to each cell of a state array: None where a selective table leaves it out."""
    if isinstance(value, Domain) and "bool" not in values.kinds and indices.size:
        raise set_misuse(owner)
    table = fitted(value, indices, owner)
    if table.keys == indices:
        return table.entries
    cells = [table.default] * indices.size
    for index, each in zip(table.keys, table.entries, strict=True):
        cells[cast(int, indices.code(index))] = each
    if table.default is None and not table.selective and table.keys.size < indices.size:
        raise no_value(owner, indices[cells.index(None)])
    return cells


def cell_codes(value: Value, indices: Domain, values: Domain, owner: str) -> dict[int, int]:
    """`cell_values` as codes, by position."""
    role, cells = f"the type of {owner}", cell_values(value, indices, values, owner)
    if cells and cells[0] is not None and all(map(operator.is_, cells, repeat(cells[0]))):
        return dict.fromkeys(range(len(cells)), code_of(cells[0], values, role))
    return {position: code_of(each, values, role) for position, each in enumerate(cells) if each is not None}


COMPARISONS: dict[str, Callable[[Value, Value], bool]] = {
    "==": equal,
    "!=": lambda a, b: not equal(a, b),
    "<": lambda a, b: order(a, b) < 0,
    "<=": lambda a, b: order(a, b) <= 0,
    ">": lambda a, b: order(a, b) > 0,
    ">=": lambda a, b: order(a, b) >= 0,
    "in": contains,
    "not in": lambda a, b: not contains(a, b),
}

# The operators and functions that evaluate all their operands. Minus with one operand is "negative".
STRICT: dict[str, Callable[..., Value]] = {
    **{name: partial(arithmetic, name) for name in [*_ARITHMETIC, "**"]},
    "negative": negative,
    "..": lambda low, high: Range(integer(low), integer(high)),
    "|": union,
    "()": make_tuple,
    "[]": lambda *items: list(items),
    "{}": lambda *values: make_set(values),
    "abs": lambda value: abs(number(value)),
    "sqrt": sqrt,
    "min": lambda *values: extreme("min", values),
    "max": lambda *values: extreme("max", values),
    "distance": distance,
    "where": where,
    "index": entry,
    "product": make_product,
    "mapping": lambda *flat: make_table(zip(flat[::2], flat[1::2], strict=False), flat[-1] if len(flat) % 2 else None),
}
