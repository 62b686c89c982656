"""Constant sets and tables: making them, looking into them, and fitting an array value to an index type."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeGuard, TypeVar, cast

from prodsys.errors import plural
from prodsys.ir.notation import brief
from prodsys.ir.values import (
    BOOL,
    EMPTY,
    Array,
    Domain,
    Listed,
    Product,
    Table,
    Value,
    key,
    kind,
    listed,
    may_be_equal,
    same,
)
from prodsys.language import limits
from prodsys.language.faults import Excess, Fault, Misuse, outside, wrong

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
