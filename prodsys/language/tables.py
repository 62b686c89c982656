"""Constant sets and tables: making them, looking into them, and fitting an array value to an index type."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import TypeGuard, TypeVar, cast

from prodsys.errors import plural
from prodsys.ir.values import (
    BOOL,
    EMPTY,
    Array,
    Domain,
    Listed,
    Product,
    Range,
    Table,
    Union,
    Value,
    brief,
    key,
    kind,
    listed,
    may_be_equal,
    same,
)
from prodsys.language import limits
from prodsys.language.faults import Excess, Fault, Misuse, called, outside, wrong

_LONGEST_SCANNED = 32

T = TypeVar("T")
Listable = TypeVar("Listable", bound=Domain | Sequence[Value])


def derive(owner: Domain | Table, purpose: Hashable, make: Callable[[], T]) -> T:
    """`make()`, worked out once for each owner and purpose."""
    if owner is BOOL or owner is EMPTY:  # these outlive the file
        return make()
    if purpose not in owner.derived:
        owner.derived[purpose] = make()
    return cast(T, owner.derived[purpose])


def single(value: Value) -> Value:
    """Something that may be a member of a set, a part of a tuple or an entry of a table."""
    if isinstance(value, Array):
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


def listable(domain: Listable) -> Listable:
    if isinstance(domain, Domain) and domain.size > limits.LISTED:
        raise too_many()
    return domain


def _limited(items: Iterable[T]) -> Iterator[T]:
    for count, item in enumerate(items):
        if count == limits.LISTED:
            raise too_many()
        yield item


def make_set(values: Iterable[Value]) -> Domain:
    return listed(map(single, _limited(values)))


def make_list(values: Iterable[Value]) -> list[Value]:
    members = list(map(single, _limited(values)))
    if _nested_size(members) > limits.NESTED_MEMBERS:
        raise Excess(f"this list and those in it have more than {limits.NESTED_MEMBERS:,} members, which is the limit")
    return members


def _nested_size(members: Sequence[Value]) -> int:
    """With the members of the lists inside, each as often as it occurs: comparing two lists goes through them all."""
    if {list, tuple}.isdisjoint(map(type, members)):
        return len(members)
    inner = (_size_of(_Same(each)) if type(each) is list else _nested_size(each) for each in members if _nests(each))
    return len(members) + sum(inner)


def _nests(value: Value) -> TypeGuard[Sequence[Value]]:
    return type(value) in (list, tuple)


@lru_cache(maxsize=256)
def _size_of(wrapped: "_Same") -> int:
    return _nested_size(wrapped.members)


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
    if isinstance(value, tuple) and value and all(isinstance(part, Domain | Table | tuple) for part in value):
        return make_product(*value)
    raise wrong("a set", value)


def searched(value: Value) -> Domain:
    """What `in` looks through."""
    return listed(value) if isinstance(value, str | list) else members(value)


def position_in(members: list[Value], value: Value) -> int | None:
    """The first position of a value in a list. A long list is indexed, since a loop may ask about it many times."""
    if len(members) > _LONGEST_SCANNED:
        return _positions(_Same(members)).get(key(value))
    wanted = key(value)
    return next((position for position, each in enumerate(members, 1) if key(each) == wanted), None)


class _Same:
    """Makes a list the key of a cache. No list is ever changed."""

    def __init__(self, members: list[Value]) -> None:
        self.members = members

    def __hash__(self) -> int:
        return id(self.members)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.members is self.members


@lru_cache(maxsize=8)
def _positions(wrapped: _Same) -> dict[Hashable, int]:
    return {key(each): position for position, each in reversed(list(enumerate(wrapped.members, 1)))}


def contains(value: Value, within: Value) -> bool:
    single(value)
    if isinstance(within, str):
        return isinstance(character := key(value), str) and len(character) == 1 and character in within
    if isinstance(within, list):
        return position_in(within, value) is not None
    return members(within).code(value) is not None


def union(*sets: Value) -> Domain:
    parts: list[Domain] = []
    for domain in map(members, sets):
        for part in domain.parts if isinstance(domain, Union) else [domain]:
            fresh = [part]
            for earlier in parts:
                fresh = [rest for piece in fresh for rest in _without(piece, earlier)]
            for piece in fresh:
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


_MOST_PARTS = 32  # finding a code takes time for each part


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
    if isinstance(table, Array) or (table.indices.size and not may_be_equal([kind(index)], table.indices.kinds)):
        raise outside(index, table.indices, f"the index type of {table_name(table)}")
    hint = None if "." in (table.name or "") else f"test for it first, as in `i in {table.name or 't'}`"
    raise Fault(f"{table_name(table)} has no entry for `{brief(index)}`", hint)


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


def flattened(
    items: Sequence[T], indices: Domain, owner: str, inner: Callable[[T], Sequence[T] | None], holds_lists: bool
) -> list[T]:
    """The items of a list, flat or nested by dimension, in type order. `inner` opens an item that is a list.

    If the cells may hold lists, those are what is left once each dimension has had its level of nesting.
    """

    def flatten(items: Sequence[T], dimensions: list[Domain], what: str) -> list[T]:
        is_innermost = holds_lists and len(dimensions) == 1 and not isinstance(dimensions[0], Product)
        rows = [] if is_innermost else [row for item in items if (row := inner(item)) is not None]
        size = math.prod(dimension.size for dimension in dimensions)
        if not rows:
            if len(items) != size:
                hint = "write `{else: []}` for an empty list in every cell" if holds_lists and not items else None
                raise Misuse(f"{what} has {plural(len(items), 'value')}, but {owner} needs {size:,}", hint)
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


def holds_lists(values: Domain) -> bool:
    return "list" in values.kinds


def fitted(value: Value, indices: Domain, owner: str, may_hold_lists: bool = True) -> Table:
    """An array value as a table over some or all of `indices`, in their order."""
    if isinstance(value, list):
        items = flattened(value, indices, owner, lambda item: item if isinstance(item, list) else None, may_hold_lists)
        return Table(indices, items)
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
    table = fitted(value, indices, owner, holds_lists(values))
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
    distinct = dict(zip(map(id, cells), cells, strict=True))  # a large array has few, such as `true` and `false`
    codes = {identity: code_of(each, values, role) for identity, each in distinct.items() if each is not None}
    if len(codes) == len(distinct) == 1:
        return dict.fromkeys(range(len(cells)), *codes.values())
    if len(codes) == len(distinct):
        return dict(enumerate(map(codes.__getitem__, map(id, cells))))
    return {position: codes[id(each)] for position, each in enumerate(cells) if each is not None}
