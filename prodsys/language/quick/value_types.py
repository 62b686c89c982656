"""What is known of a value before it is worked out: its class, or those of its parts or members. None is unknown."""

from collections.abc import Iterable
from functools import reduce
from typing import NoReturn, TypeAlias, cast

from attrs import frozen

from prodsys.ir.values import Domain, Listed, Product, Range, Symbol, Table, Union, Value
from prodsys.language.tables import derive


@frozen
class ListOf:
    member: "Type"


@frozen
class SetOf:
    member: "Type"


Type: TypeAlias = type | tuple["Type", ...] | ListOf | SetOf | None

_NOTHING: Type = cast(type, NoReturn)  # the type of the members of what is empty


def type_of(value: Value) -> Type:
    if isinstance(value, tuple):
        return tuple(map(type_of, value))
    if isinstance(value, list):
        return ListOf(common_type(value))
    if isinstance(value, Domain):
        return SetOf(member_type(value))
    return None if isinstance(value, Table) else type(value)


def member_type(domain: Domain) -> Type:
    match domain:
        case Range():
            return int
        case Product():
            return tuple(map(member_type, domain.factors))
        case Union():
            return reduce(either, map(member_type, domain.parts))
        case Listed():
            return derive(domain, "member type", lambda: common_type(domain))
    return None


def common_type(values: Iterable[Value]) -> Type:
    return reduce(either, {_NOTHING, *map(type_of, values)})


def either(first: Type, second: Type) -> Type:
    """The type of a value that has one of these."""
    if first == second or _NOTHING in (first, second):
        return second if first is _NOTHING else first
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        return tuple(map(either, first, second))
    if isinstance(first, ListOf | SetOf) and type(second) is type(first):
        return type(first)(either(first.member, second.member))
    return None


def is_plain(kind: Type) -> bool:
    """Whether such a value is its own `key`, so that Python compares and hashes it as the language does."""
    return all(map(is_plain, kind)) if isinstance(kind, tuple) else kind in (int, str, Symbol)


def is_vector(kind: Type) -> bool:
    return isinstance(kind, tuple) and len(kind) > 0 and all(part is int for part in kind)
