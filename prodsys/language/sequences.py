"""What the list operations do to values. A string takes the same forms, as the list of its characters."""

from typing import TypeAlias

from prodsys.errors import plural
from prodsys.ir.notation import brief
from prodsys.ir.values import Characters, Domain, Lists, Range, Table, Value, is_character, key
from prodsys.language import limits, tables
from prodsys.language.faults import Excess, Fault, Misuse, called, wrong

Sequence: TypeAlias = str | list[Value]


def sequence(value: Value) -> Sequence:
    if not isinstance(value, str | list):
        raise wrong("a list", value)
    return value


def members(value: Value) -> Domain | Sequence:
    """What a `for` goes through."""
    return value if isinstance(value, str | list) else tables.members(value)


def length(value: Value) -> int:
    if isinstance(value, Domain | Table):
        return (value if isinstance(value, Domain) else value.indices).size
    return len(value if isinstance(value, tuple) else sequence(value))


def indexed(base: Value, index: Value) -> Value:
    """`base[index]`, which is an entry of a table, a member of a list or tuple, or a part of a list."""
    if not isinstance(base, str | list | tuple):
        return tables.entry(base, index)
    if isinstance(index, Range) and not isinstance(base, tuple):
        return _like(base, base[max(index.low - 1, 0) : max(index.high, 0)])
    return base[offset(base, index)]


def _like(whole: Value, part: Sequence) -> Sequence:
    """What is made of a list that is shown as a string is shown as one too."""
    return Characters(part) if isinstance(whole, Characters) else part


def offset(base: Sequence | tuple[Value, ...], position: Value) -> int:
    """A position, counted from 0."""
    if (found := Range(1, len(base)).code(position)) is not None:
        return found
    if type(position) is not int:
        raise wrong("a position", position)
    size = plural(len(base), "character" if isinstance(base, str) else "member")
    hint = "positions count from 1, and `last(s)` is the last member" if position < 1 else None
    raise Fault(f"there is no position {brief(position)} in {called(base)}, which has {size}", hint, position)


def join_misuse(left: str, right: str, culprit: Value | None = None) -> Misuse:
    return Misuse(f"`+` cannot join {left} and {right}", "to add one member to a list, write `s + [x]`", culprit)


def joined(left: Value, right: Value) -> Sequence:
    if not (isinstance(left, str | list) and isinstance(right, str | list)):
        raise join_misuse(called(left), called(right), left if isinstance(left, str) else right)
    if isinstance(left, str) and isinstance(right, str):
        if len(left) + len(right) > limits.JOINED_TEXT:
            raise Excess(f"this string would have more than {limits.JOINED_TEXT:,} characters, which is the limit")
        return left + right
    both = tables.make_list([*left, *right])
    return Characters(both) if Characters in (type(left), type(right)) and all(map(is_character, both)) else both


def reverse(value: Value) -> Sequence:
    return _like(value, sequence(value)[::-1])


def last(value: Value) -> Value:
    if not (items := sequence(value)):
        raise Fault(f"{called(value)} has no last member", "test for it first, as in `len(s) > 0`")
    return items[-1]


def where(within: Value, value: Value) -> Value:
    if not isinstance(within, str | list):
        return tables.where(within, value)
    if isinstance(within, str):
        position = within.find(str(key(value))) + 1 if tables.contains(value, within) else None
    else:
        position = tables.position_in(within, value)
    if position is None:
        raise Fault(f"`where` finds no `{brief(value)}` in {called(within)}")
    return position


def unpack_misuse(count: int, found: str, culprit: Value | None = None) -> Misuse:
    return Misuse(f"{found} cannot be taken apart into {plural(count, 'name')}", None, culprit)


def unpacked(value: Value, count: int) -> Sequence | tuple[Value, ...]:
    """The parts of a tuple, or the members of a list, for `count` names."""
    if isinstance(value, str | list) and len(value) != count:
        raise Fault(f"{called(value)} has {plural(len(value), 'member')}, and there are {count} names for them")
    if not isinstance(value, str | list | tuple) or len(value) != count:
        raise unpack_misuse(count, called(value), value)
    return value


def list_type(items: Value, most: Value) -> Lists:
    if type(most) is not int or most < 0:
        hint = "write the type of the members and then the greatest length, as in `list(0..9, 20)`"
        raise Misuse(f"expected a greatest length, found {called(most)}", hint)
    domain = tables.members(items)
    if most > limits.CELLS or most * domain.size.bit_length() > 64 * limits.CELLS:
        raise Excess(f"this list would take more than {limits.CELLS:,} cells, which is the limit")
    return Lists(domain, most)
