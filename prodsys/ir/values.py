"""The values that the codes in cells stand for, and their types. `notation` writes them.

Truth values, integers, strings and tuples are Python's. A decimal is a `Fraction`, or a float after a root.
Python holds that `True == 1` and the language does not, so values are compared by `same` and hashed by `key`.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, chain, product
from math import prod
from typing import TypeAlias, cast

MOST_LISTED = 1_000_000  # members of a set, or entries of a table, that must be written out

Kind = str | int  # one of the names in `_KINDS`, "set" or "table"; for a tuple, its length


class Symbol:
    """Equal only to itself. Symbols compare in `order` of first declaration."""

    __slots__ = ("name", "order")

    def __init__(self, name: str, order: int) -> None:
        self.name, self.order = name, order

    def __lt__(self, other: Symbol) -> bool:
        return self.order < other.order

    def __repr__(self) -> str:
        return self.name


class Domain:
    """An ordered finite set. The *code* of a member is its position. Equal domains have equal codes."""

    size: int
    name: str | None = None

    def __getitem__(self, code: int) -> Value:
        raise NotImplementedError

    def __iter__(self) -> Iterator[Value]:
        raise NotImplementedError

    def code(self, value: Value) -> int | None:
        raise NotImplementedError

    def __contains__(self, value: Value) -> bool:
        return self.code(value) is not None

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        """The kinds of the members: `("bool",)`, `("number", "symbol")` or, for pairs, `(2,)`."""
        return tuple(dict.fromkeys(map(kind, self)))

    @cached_property
    def is_grid(self) -> bool:
        """Whether there are members, and all are `(row, col)` pairs of integers."""
        return self.kinds == (2,) and all(isinstance(c, tuple) and type(c[0]) is type(c[1]) is int for c in self)

    @cached_property
    def content(self) -> Hashable:
        """The same for sets with the same members, in whatever order."""
        return frozenset(map(key, self)) if self.size <= 100 else _LargeSet(self)

    @cached_property
    def derived(self) -> dict[Hashable, object]:
        return {}


class _LargeSet:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    def __hash__(self) -> int:
        domain = self.domain
        if domain.size > MOST_LISTED or domain.kinds != ("number",):
            return hash(domain.size)
        return hash((domain.size, domain.low if isinstance(domain, Range) else min(cast(Iterable[int], domain))))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _LargeSet) and same(self.domain, other.domain)


class _Constructed(Domain):
    """A domain that is not written out. It equals any that is made in the same way, from equal `arguments`."""

    arguments: tuple[object, ...]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.arguments == other.arguments

    def __hash__(self) -> int:
        return hash(self.arguments)


class Range(_Constructed):
    def __init__(self, low: int, high: int) -> None:
        self.arguments = self.low, self.high = low, high
        self.size = max(0, high - low + 1)
        self.kinds = ("number",) if self.size else ()

    def __getitem__(self, code: int) -> Value:
        return self.low + code

    def __iter__(self) -> Iterator[Value]:
        return iter(range(self.low, self.high + 1))

    def code(self, value: Value) -> int | None:
        if type(value) is float and value.is_integer():
            value = int(value)
        return value - self.low if type(value) is int and self.low <= value <= self.high else None


class Listed(Domain):
    """Members that are written out. `listed` makes one from values that may repeat."""

    def __init__(self, members: Sequence[Value]) -> None:
        self.members, self.size = members, len(members)

    @cached_property
    def _codes(self) -> dict[Hashable, int]:
        return {key(member): code for code, member in enumerate(self.members)}

    def __getitem__(self, code: int) -> Value:
        return self.members[code]

    def __iter__(self) -> Iterator[Value]:
        return iter(self.members)

    def code(self, value: Value) -> int | None:
        return self._codes.get(key(value))


class Product(_Constructed):
    """Tuples, the last part varying fastest."""

    def __init__(self, factors: Iterable[Domain]) -> None:
        self.arguments = self.factors = tuple(factors)
        self.size = prod(factor.size for factor in self.factors)
        self.kinds = (len(self.factors),) if self.size else ()

    @cached_property
    def is_grid(self) -> bool:
        return [factor.kinds for factor in self.factors] == [("number",), ("number",)]

    def __getitem__(self, code: int) -> Value:
        parts = []
        for factor in reversed(self.factors):
            code, rest = divmod(code, factor.size)
            parts.append(factor[rest])
        return tuple(reversed(parts))

    def __iter__(self) -> Iterator[Value]:
        if self.size and all(factor.size <= 10_000 for factor in self.factors):  # `product` lists its arguments
            return product(*self.factors)
        return map(self.__getitem__, range(self.size))

    def code(self, value: Value) -> int | None:
        if type(value) is not tuple or len(value) != len(self.factors):
            return None
        if len(value) == 2:  # as below, but quicker for the cells of a picture
            row, column = self.factors[0].code(value[0]), self.factors[1].code(value[1])
            return None if row is None or column is None else row * self.factors[1].size + column
        code = 0
        for factor, part in zip(self.factors, value, strict=True):
            if (digit := factor.code(part)) is None:
                return None
            code = code * factor.size + digit
        return code


class Union(_Constructed):
    """The members of each of some disjoint, non-empty parts in turn."""

    def __init__(self, parts: Iterable[Domain]) -> None:
        self.arguments = self.parts = tuple(parts)
        *self.offsets, self.size = accumulate((part.size for part in self.parts), initial=0)
        self.kinds = tuple(dict.fromkeys(each for part in self.parts for each in part.kinds))

    @cached_property
    def is_grid(self) -> bool:
        return all(part.is_grid for part in self.parts)

    def __getitem__(self, code: int) -> Value:
        number = bisect_right(self.offsets, code) - 1
        return self.parts[number][code - self.offsets[number]]

    def __iter__(self) -> Iterator[Value]:
        return chain.from_iterable(self.parts)

    def code(self, value: Value) -> int | None:
        for part, offset in zip(self.parts, self.offsets, strict=True):
            if (code := part.code(value)) is not None:
                return offset + code
        return None


class Characters(list["Value"]):
    """A list whose type has only characters. It is like any other list, but is shown as a string."""


class Lists(_Constructed):
    """The lists of up to `most` members of `items`. Shorter ones come first, and the last member varies fastest."""

    def __init__(self, items: Domain, most: int) -> None:
        self.arguments = self.items, self.most = items, most if items.size else 0
        self.size, self.kinds, self.is_grid = self.first_code(self.most + 1), ("list",), False

    def first_code(self, length: int) -> int:
        """The code of the first list of a length, which is how many are shorter."""
        base = self.items.size
        return length if base <= 1 else int(base**length - 1) // (base - 1)

    def __getitem__(self, code: int) -> Value:
        members = []
        while code:
            code, digit = divmod(code - 1, self.items.size)
            members.append(self.items[digit])
        return self.of(reversed(members))

    def of(self, members: Iterable[Value]) -> list[Value]:
        return Characters(members) if self.is_text else list(members)

    @cached_property
    def is_text(self) -> bool:
        return self.items.kinds == ("string",) and all(map(is_character, self.items))

    def __iter__(self) -> Iterator[Value]:
        return map(self.__getitem__, range(self.size))

    def code(self, value: Value) -> int | None:
        if not isinstance(value, str | list) or len(value) > self.most:
            return None
        code = 0
        for member in value:
            if (digit := self.items.code(member)) is None:
                return None
            code = code * self.items.size + digit + 1
        return code


BOOL = Listed((False, True))
BOOL.name = "bool"
EMPTY = Range(1, 0)


class Table:
    """One entry for each of `keys` and, if there is a `default`, that for the rest of `indices`.

    `{A: 1, else: 0}` has no indices beyond its keys until it is fitted to an index type. A table is `selective`
    if an `if` chose its keys, and may then stand for just some cells of an array.
    """

    name: str | None = None

    def __init__(
        self,
        keys: Domain,
        entries: Sequence[Value],
        default: Value | None = None,
        indices: Domain | None = None,
        selective: bool = False,
    ) -> None:
        self.keys, self.entries, self.default, self.selective = keys, entries, default, selective
        self.indices = indices or keys
        self.is_open = default is not None and indices is None
        self.derived: dict[Hashable, object] = {}

    def get(self, index: Value) -> Value | None:
        if (code := self.keys.code(index)) is not None:
            return self.entries[code]
        return self.default if self.is_open or (self.default is not None and index in self.indices) else None

    @cached_property
    def content(self) -> Hashable:
        if self.indices.size > MOST_LISTED:
            return self
        rest = key(self.default) if self.is_open else None
        pairs = ((key(index), key(self.get(index))) for index in self.indices)
        return Table, rest, frozenset(pair for pair in pairs if pair[1] != rest)


class Array(Table):
    """The cells of a state array."""

    def __init__(self, name: str, indices: Domain, values: Domain, entries: Sequence[Value]) -> None:
        super().__init__(indices, entries)
        self.name, self.values = name, values


Value: TypeAlias = bool | int | Fraction | float | str | Symbol | tuple["Value", ...] | Domain | Table | list["Value"]

_KINDS: dict[type, Kind] = {
    bool: "bool",
    int: "number",
    Fraction: "number",
    float: "number",
    str: "string",
    Symbol: "symbol",
    list: "list",
    Characters: "list",
}


def kind(value: Value) -> Kind:
    if isinstance(value, tuple):
        return len(value)
    return _KINDS.get(type(value)) or ("set" if isinstance(value, Domain) else "table")


def may_be_equal(ours: Iterable[Kind], theirs: Iterable[Kind]) -> bool:
    """Whether a value of one of some kinds can equal a value of one of some others. A string may equal a list."""
    left, right = ({"list" if each == "string" else each for each in kinds} for kinds in (ours, theirs))
    return not left.isdisjoint(right)


def is_character(value: object) -> bool:
    return type(value) is str and len(value) == 1


def key(value: Value | None) -> Hashable:
    """Equal for two values exactly if the language holds them equal."""
    if type(value) is tuple:
        for part in value:
            if type(part) is not int and type(part) is not Symbol:
                return tuple(map(key, value))
        return cast(Hashable, value)
    if type(value) is int or type(value) is str or type(value) is Symbol:
        return value
    if isinstance(value, bool):
        return bool, value
    if isinstance(value, list):
        keys = list(map(key, value))
        return "".join(cast(list[str], keys)) if all(map(is_character, keys)) else (list, *keys)
    return value.content if isinstance(value, Domain | Table) else cast(Hashable, value)


def as_shown(value: Value) -> Value:
    """A state's list of characters as a string, and anything else as it is."""
    return "".join(cast(list[str], value)) if isinstance(value, Characters) else value


def same(left: Value, right: Value) -> bool:
    """Sets with too many members to list are the same only if they are made in the same way."""
    if isinstance(left, Domain) and isinstance(right, Domain):
        if left == right or left.size != right.size:
            return left.size == right.size
        return left.size <= MOST_LISTED and all(member in right for member in left)
    return key(left) == key(right)


def listed(members: Iterable[Value]) -> Listed:
    codes: dict[Hashable, int] = {}
    distinct: list[Value] = []
    for member in members:
        if codes.setdefault(key(member), len(distinct)) == len(distinct):
            distinct.append(member)
    domain = Listed(distinct)
    domain._codes = codes
    return domain
