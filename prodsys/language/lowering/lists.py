"""Operations on lists, strings and the positions of tuples, where something depends on the state or a parameter."""

from collections.abc import Callable, Mapping
from functools import partial, reduce

from prodsys.ir import build
from prodsys.ir.build import FAIL, FALSE, apply, const
from prodsys.ir.model import Bind
from prodsys.ir.rewriting import substitute
from prodsys.ir.terms import Const, Term
from prodsys.ir.values import Kind, Range, Table
from prodsys.language import functions, operations, sequences
from prodsys.language.faults import Fault, Misuse
from prodsys.language.lowering import aggregates, arrays, scalars, sets, walks
from prodsys.language.lowering.codes import opened, tabulated
from prodsys.language.lowering.items import Joined, Reversed, Row, Sliced, is_sequence, with_items
from prodsys.language.lowering.numbers import Num
from prodsys.language.lowering.shapes import (
    FAILED,
    Bound,
    Choice,
    Items,
    Known,
    Member,
    Members,
    Numbered,
    Parts,
    Shape,
    Truth,
    Whole,
    bound,
    choice,
    clamped,
    culprit,
    described,
    held,
    holding,
    kinds,
    named,
    parts_of,
    require,
    through,
    through_both,
    tuple_of,
    unfit,
)
from prodsys.language.lowering.walks import Leaf, Nest, Over, Place, Walk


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
                return Num(_rounds(first, last))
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

    if not any(map(has_positions, kinds(base))):
        return arrays.entry(base, index)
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


def where(within: Shape, value: Shape) -> Shape:
    def first(items: Items, binds: list[Bind]) -> Shape:
        wanted = held("wanted", sets.single(value), binds)

        def match(each: Numbered) -> Walk[Shape]:
            return walks.given(sets.same(each.member, wanted), walks.of(Num(apply("+", each.offset, const(1)))))

        return scalars.extreme("min", walks.expanded(items.numbered(), match))

    def of_leaf(leaf: Shape) -> Shape:
        if isinstance(leaf, Known) and isinstance(members := leaf.value, str | list) and members:
            return arrays.where(Known(Table(Range(1, len(members)), members)), value)
        return with_items(leaf, first) if _is_list(leaf) else arrays.where(leaf, value)

    if not any(map(is_sequence, kinds(within))):
        return arrays.where(within, value)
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
        return holding(shapes, lambda whole: combined(name, lambda: sets.walk(whole, with_lists=True)))
    if name in ("min", "max") and any(map(_has_items, shapes)):
        sign = "<" if name == "min" else ">"
        return holding(shapes, lambda *each: reduce(lambda a, b: choice(scalars.compare(sign, b, a), b, a), each))
    if name == "distinct":
        return holding(map(sets.single, shapes), lambda *each: combined(name, lambda: walks.of(*each)))
    return combined(name, lambda: walks.of(*shapes))


def combined(name: str, values: Callable[[], Walk[Shape]]) -> Shape:
    """An aggregate of the leaves of a walk. Each call of `values` gives a copy with counters of its own."""
    match name:
        case "sum":
            return scalars.total(values())
        case "product":
            return aggregates.multiplied(walks.expanded(values(), lambda leaf: walks.of(scalars.as_number(leaf))))
        case "distinct":

            def repeated(leaf: Shape, place: Place) -> Walk[Term]:
                return walks.of(sets.is_repeat(values, leaf, place))

            has_repeat = walks.folded("or", walks.placed(values(), repeated), lambda term: term)
            return sets.evaluated(values(), Truth(apply("not", has_repeat)))
    return scalars.extreme(name, values())


# Comprehensions


def computed(members: Callable[[], Walk[Shape]]) -> Shape:
    """The list of the leaves of a walk, which have been held."""
    binds: list[Bind] = []
    walk = members()
    items = _Computed(named("length", _count(walk), binds), members)
    return sets.evaluated(walk, bound(binds, items))


class _Computed(Items):
    def __init__(self, length: Term, members: Callable[[], Walk[Shape]]) -> None:
        super().__init__(length)
        self._members = members

    def walk(self, name: str = "i") -> Walk[Shape]:
        return self._members()

    def numbered(self, name: str = "i") -> Walk[Numbered]:
        return _numbered(self._members(), self._members(), const(0), {})

    def _at(self, offset: Term) -> Shape:
        def is_there(each: Numbered) -> Walk[Shape]:
            return walks.given(apply("==", each.offset, offset), walks.of(each.member))

        return _in_round(self._members(), offset) or _picked(lambda: walks.expanded(self.numbered(), is_there))


def _in_round(walk: Walk[Shape], offset: Term) -> Shape | None:
    """The leaf at an offset, if the walk is one loop that meets one leaf in each round."""
    binds: list[Bind] = []
    loops = 0
    while len(walk) == 1 and isinstance(nest := walk[0], Nest):
        if isinstance(step := nest.step, Over):
            counter = clamped(apply("+", step.first, offset), int(step.local.low), int(step.local.high))
            step, loops = Bind(step.local, counter), loops + 1
        if not isinstance(step, Bind):
            return None
        binds.append(step)
        walk = nest.inner
    return bound(binds, walk[0].value) if loops == len(walk) == 1 and isinstance(walk[0], Leaf) else None


def _rounds(first: Term, last: Term) -> Term:
    return apply("max", apply("+", apply("-", last, first), const(1)), const(0))


def _count(walk: Walk[Shape]) -> Term:
    """How many leaves a walk meets. A loop is only run if its rounds may differ."""
    counts: list[Term] = []
    for each in walk:
        if isinstance(each, Leaf):
            counts.append(const(1))
            continue
        inner, step = _count(each.inner), each.step
        if isinstance(step, Bind):
            counts.append(inner if isinstance(inner, Const) else build.bind(step.local, step.value, inner))
        elif not isinstance(step, Over):
            counts.append(build.choose(step, inner, FALSE))
        elif isinstance(inner, Const):
            counts.append(apply("*", _rounds(step.first, step.last), inner))
        else:
            counts.append(build.fold("+", step.local, step.first, step.last, inner, FALSE))
    return walks.folded("+", walks.of(*counts), lambda term: term)


def _numbered(walk: Walk[Shape], twin: Walk[Shape], start: Term, ours: Mapping[Term, Term]) -> Walk[Numbered]:
    """Each leaf with the number of those before it. They are counted in a copy, whose locals `ours` maps to ours."""
    result: list[Nest[Numbered] | Leaf[Numbered]] = []
    for number, (each, copy) in enumerate(zip(walk, twin, strict=True)):
        offset = apply("+", start, substitute(_count(twin[:number]), ours))
        if isinstance(each, Leaf):
            result.append(Leaf(Numbered(offset, each.value)))
            continue
        assert isinstance(copy, Nest)
        inside, binds = ours, list[Bind]()
        if isinstance(each.step, Over | Bind) and isinstance(copy.step, Over | Bind):
            inside = {**ours, copy.step.local: each.step.local}
        if isinstance(each.step, Over) and isinstance(copy.step, Over):
            earlier = Nest(copy.step._replace(last=apply("-", each.step.local, const(1))), copy.inner)
            offset = named("offset", apply("+", offset, substitute(_count([earlier]), ours)), binds)
        result.append(Nest(each.step, walks.after(binds, _numbered(each.inner, copy.inner, offset, inside))))
    return result


def _has_items(shape: Shape) -> bool:
    match shape:
        case Bound(_, inner):
            return _has_items(inner)
        case Choice(_, yes, no):
            return _has_items(yes) or _has_items(no)
    return isinstance(shape, Items)


def _picked(members: Callable[[], Walk[Shape]]) -> Shape:
    """The one leaf that a walk meets."""

    def mapped(operation: Callable[[Shape], Shape]) -> Shape:
        return _picked(lambda: walks.expanded(members(), lambda leaf: walks.of(operation(leaf))))

    walk = members()
    leaves = list(walks.leaves(walk))
    found = {kind for leaf in leaves for kind in kinds(leaf)}
    if found <= {"number"}:
        return scalars.extreme("max", walk)
    if any(map(_has_items, leaves)):
        return holding([mapped(length)], lambda size: _Picked(scalars.as_integer(size), mapped, found == {"string"}))
    if len(found) == 1 and isinstance(size := found.pop(), int):
        return tuple_of(mapped(partial(scalars.part, "", position)) for position in range(size))
    return scalars.picked("max", walk, scalars.hull(leaves))


class _Picked(Items):
    """The one list that a walk meets. `mapped` gives what an operation makes of it."""

    def __init__(self, length: Term, mapped: Callable[[Callable[[Shape], Shape]], Shape], is_text: bool) -> None:
        super().__init__(length, is_text)
        self._mapped = mapped

    def _at(self, offset: Term) -> Shape:
        return self._mapped(lambda leaf: with_items(leaf, lambda items, binds: items.at(offset)))
