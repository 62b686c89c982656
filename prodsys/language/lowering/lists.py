"""Operations on lists, strings and the positions of tuples, where something depends on the state or a parameter."""

from collections.abc import Callable
from functools import partial, reduce

from prodsys.ir import build
from prodsys.ir.build import FAIL, FALSE, apply, const
from prodsys.ir.model import Bind
from prodsys.ir.terms import Term
from prodsys.ir.values import Kind, Range, Table
from prodsys.language import functions, operations, sequences
from prodsys.language.faults import Fault, Misuse
from prodsys.language.lowering import aggregates, arrays, scalars, sets, walks
from prodsys.language.lowering.codes import opened, tabulated
from prodsys.language.lowering.comprehensions import computed, has_items, only_leaf, rounds
from prodsys.language.lowering.items import Joined, Reversed, Row, Sliced, is_sequence, with_items
from prodsys.language.lowering.numbers import Num
from prodsys.language.lowering.shapes import (
    FAILED,
    Entries,
    Items,
    Known,
    Member,
    Members,
    Numbered,
    Parts,
    Shape,
    Truth,
    Whole,
    choice,
    culprit,
    described,
    held,
    holding,
    kinds,
    parts_of,
    require,
    through,
    through_both,
    unfit,
)
from prodsys.language.lowering.walks import Place, Walk


def has_positions(kind: Kind) -> bool:
    return is_sequence(kind) or isinstance(kind, int)


def _is_list(shape: Shape) -> bool:
    return all(map(is_sequence, kinds(shape)))


def written(*members: Shape) -> Shape:
    return holding(map(sets.single, members), lambda *each: Row(each), "member")


def list_type(items: Shape, most: Shape) -> Shape:
    raise Misuse("the arguments of `list` must be constant", "to test a list, use `len(s)` and `all(... for x in s)`")


def length(shape: Shape) -> Shape:
    def of_leaf(leaf: Shape) -> Shape:
        match leaf:
            case Known(value):
                return Known(sequences.length(value))
            case Whole(variable):
                return Known(variable.size)
            case Parts(parts):
                return Known(len(parts))
            case Members(ends=(first, last)):
                return Num(rounds(first, last))
            case Member(domain) if domain.kinds in [("set",), ("table",)]:
                return tabulated(leaf, "length", sequences.length, "size")
            case _ if kinds(leaf) in [("set",), ("table",)]:
                return Num(walks.folded("+", sets.walk(leaf), lambda each: const(1)))
        return with_items(leaf, lambda items, binds: Num(items.length))

    return through(opened(shape, lambda kind: has_positions(kind) or kind in ("set", "table")), of_leaf)


def indexed(base: Shape, index: Shape) -> Shape:
    """`base[index]`, which is an entry of a table, a member of a list or tuple, or a part of a list."""

    def of_leaf(leaf: Shape) -> Shape:
        if isinstance(leaf, Known) and isinstance(index, Known):
            return Known(sequences.indexed(leaf.value, index.value))
        if parts := parts_of(leaf):
            return with_items(Row(parts), partial(_member, index))
        if not _is_list(leaf):
            return arrays.entry(leaf, index)
        return through(opened(index, lambda kind: kind in ("set", "number")), partial(_member_or_part, leaf))

    return through(opened(base, lambda kind: kind == "table" or has_positions(kind)), of_leaf)


def _member_or_part(whole: Shape, index: Shape) -> Shape:
    match index:
        case Known(Range() as span):
            first, last = (const(max(-1, min(end, 2**62))) for end in (span.low, span.high))
        case Members(ends=(first, last)):
            pass
        case Member(domain) if domain.kinds == ("set",) and (stored := sets.stored_span(index, "part")):
            return indexed(whole, stored)
        case _:
            return with_items(whole, partial(_member, index))
    return with_items(whole, lambda items, binds: Sliced(items, first, last, binds))


def offset_of(position: Shape) -> Term:
    """A position, counted from 0."""
    if position is not FAILED and "number" not in kinds(position):
        raise unfit("a position", position)
    return apply("-", scalars.as_integer(position), const(1))


def _member(position: Shape, items: Items, binds: list[Bind]) -> Shape:
    if isinstance(position, Known) and type(position.value) is int and not 1 <= position.value <= items.most:
        hint = "positions count from 1, and `last(s)` is the last member" if position.value < 1 else None
        raise Fault(f"there is never a position {position.value} here", hint)
    return items.entry(offset_of(position))


def last(shape: Shape) -> Shape:
    def final(items: Items, binds: list[Bind]) -> Shape:
        return items.at(build.checked(apply("-", items.length, const(1)), 0, items.most - 1))

    return with_items(shape, final)


def reverse(shape: Shape) -> Shape:
    return with_items(shape, lambda items, binds: Reversed(items))


def plus(left: Shape, right: Shape) -> Shape:
    def of_leaves(a: Shape, b: Shape) -> Shape:
        if isinstance(a, Known) and isinstance(b, Known):
            return Known(operations.plus(a.value, b.value))
        if _is_list(a) and _is_list(b):
            return with_items(a, lambda ours, _: with_items(b, partial(Joined, ours)))
        if operations.is_joining(kinds(a), kinds(b)):
            raise sequences.join_misuse(described(a), described(b), culprit(a, b))
        return scalars.arithmetic("+", a, b)

    def can_be_added(kind: Kind) -> bool:
        return kind == "number" or has_positions(kind)

    return through_both(opened(left, can_be_added), opened(right, can_be_added), of_leaves)


def edited(edits: Callable[[], Walk[Parts]], old: Shape, outer: Shape, position: Shape, value: Shape) -> Shape:
    """The list `old`, which is `s[outer]`, after all the edits of `s`. They must agree with the one that is given."""

    def new_member(position: Shape, otherwise: Shape) -> Shape:
        return arrays.entry(Entries(edits, otherwise, False), Parts((outer, position)))

    def at_offset(each: Numbered) -> Walk[Shape]:
        binds: list[Bind] = []
        member = held("member", new_member(Num(apply("+", each.offset, const(1))), each.member), binds)
        return walks.after(binds, walks.of(member))

    def made(items: Items, binds: list[Bind]) -> Shape:
        held("old", _member(position, items, binds), binds)
        require(build.choose(sets.same(new_member(position, value), value), FALSE, FAIL), binds)
        return computed(lambda: walks.expanded(items.numbered(), at_offset))

    return with_items(old, made)


def where(within: Shape, value: Shape) -> Shape:
    def first(items: Items, binds: list[Bind]) -> Shape:
        wanted = held("wanted", sets.single(value), binds)

        def match(each: Numbered) -> Walk[Shape]:
            return walks.given(sets.same(each.member, wanted), walks.of(Num(apply("+", each.offset, const(1)))))

        return scalars.extreme("min", lambda: walks.expanded(items.numbered(), match))

    def of_leaf(leaf: Shape) -> Shape:
        if isinstance(leaf, Known) and isinstance(members := leaf.value, str | list) and members:
            return arrays.where(Known(Table(Range(1, len(members)), members)), value)
        return with_items(leaf, first) if _is_list(leaf) else arrays.where(leaf, value)

    return through(opened(within, lambda kind: kind == "table" or is_sequence(kind)), of_leaf)


def unpacked(shape: Shape, count: int, binds: list[Bind]) -> list[Shape]:
    """The parts of a tuple, or the members of a list, for `count` names. `shape` must have been held."""
    if isinstance(shape, Known):
        return list(map(Known, sequences.unpacked(shape.value, count)))
    if shape is FAILED:
        return [FAILED] * count
    if count not in kinds(shape) and not any(map(is_sequence, kinds(shape))):
        raise sequences.unpack_misuse(count, described(shape))
    shape = held("whole", opened(shape, has_positions), binds)
    require(build.choose(scalars.equal(length(shape), Known(count)), FALSE, FAIL), binds)
    return [indexed(shape, Known(position)) for position in range(1, count + 1)]


# Aggregates


def aggregate(name: str, *shapes: Shape) -> Shape:
    """`sum`, `product`, `min`, `max` or `distinct` of several values, or of the members of one list or set."""
    if len(shapes) == 1:
        if kinds(shapes[0]) in [("number",), ("bool",)]:
            raise functions.lone_value(name)
        if kinds(shapes[0]) == ("table",):
            raise functions.whole_table(name)
        return holding(shapes, lambda whole: combined(name, lambda: sets.walk(whole, with_lists=True)))
    if name in ("min", "max") and any(map(has_items, shapes)):
        sign = "<" if name == "min" else ">"
        return holding(shapes, lambda *each: reduce(lambda a, b: choice(scalars.compare(sign, b, a), b, a), each))
    if name == "distinct":
        return holding(map(sets.single, shapes), lambda *each: combined(name, lambda: walks.of(*each)))
    return combined(name, lambda: walks.of(*shapes))


def combined(name: str, values: Callable[[], Walk[Shape]]) -> Shape:
    """An aggregate of the leaves of a walk. Each call of `values` gives a copy with counters of its own."""
    match name:
        case "sum" | "product":
            numbers = walks.expanded(values(), lambda leaf: walks.of(scalars.as_number(leaf)))
            return aggregates.combined("+", numbers) if name == "sum" else aggregates.multiplied(numbers)
        case "distinct":

            def repeated(leaf: Shape, place: Place) -> Walk[Term]:
                return walks.of(sets.is_repeat(values, leaf, place))

            has_repeat = walks.folded("or", walks.placed(values(), repeated), lambda term: term)
            return sets.evaluated(values(), Truth(apply("not", has_repeat)))
    return extreme(name, values, values)


def extreme(name: str, values: Callable[[], Walk[Shape]], held_copy: Callable[[], Walk[Shape]]) -> Shape:
    """`min` or `max`. Lists that can have too many values to be numbered are compared, each with all the others."""

    def if_unbeaten(ours: Shape) -> Walk[Shape]:
        is_no_better = partial(scalars.compare, "<=" if name == "min" else ">=", ours)
        return walks.given(walks.folded("and", held_copy(), is_no_better), walks.of(ours))

    try:
        return scalars.extreme(name, values)
    except Misuse:
        if not any(map(has_items, walks.leaves(values()))):
            raise
    return only_leaf(lambda: walks.expanded(held_copy(), if_unbeaten))
