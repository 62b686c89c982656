"""The ways in which a list or string can be known: written out, constant, coded, joined, sliced or reversed.

None of them copies a member. Each says how to read one from those that it is made of.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate

from prodsys.ir import build
from prodsys.ir.build import apply, const
from prodsys.ir.model import Bind
from prodsys.ir.terms import Term
from prodsys.ir.values import Domain, Kind, Lists, Range, Value
from prodsys.language import sequences
from prodsys.language.lowering import walks
from prodsys.language.lowering.codes import column, opened, selector
from prodsys.language.lowering.shapes import (
    Items,
    Known,
    Member,
    Numbered,
    Shape,
    bound,
    choice,
    clamped,
    held,
    member,
    named,
    through,
    unfit,
)
from prodsys.language.lowering.walks import Walk
from prodsys.language.tables import derive, listable

_MOST_WRITTEN_OUT = 8  # members of a constant that are compared or stored one by one, and not in a loop


class Row(Items):
    """`[a, b, c]`, whose members have been held."""

    def __init__(self, members: Sequence[Shape]) -> None:
        super().__init__(const(len(members)))
        self.members = members

    def _at(self, offset: Term) -> Shape:
        def among(low: int, high: int) -> Shape:
            if low == high:
                return self.members[low]
            middle = (low + high) // 2
            return choice(apply("<=", offset, const(middle)), among(low, middle), among(middle + 1, high))

        return among(int(offset.low), int(offset.high))

    def numbered(self, name: str = "i") -> Walk[Numbered]:
        if not self.members:
            return super().numbered(name)
        return walks.of(*(Numbered(const(offset), each) for offset, each in enumerate(self.members)))


class Constant(Items):
    def __init__(self, values: sequences.Sequence) -> None:
        super().__init__(const(len(values)), isinstance(values, str))
        self.values = values

    @cached_property
    def _read(self) -> Callable[[Term], Shape]:
        return selector("members", list[Value](self.values))

    def _at(self, offset: Term) -> Shape:
        return Known(self.values[int(offset.low)]) if offset.low == offset.high else self._read(offset)

    def walk(self, name: str = "i") -> Walk[Shape]:
        return walks.expanded(super().numbered(name), lambda each: walks.of(each.member))

    def numbered(self, name: str = "i") -> Walk[Numbered]:
        if len(self.values) > _MOST_WRITTEN_OUT:
            return super().numbered(name)
        return Row(list(map(Known, self.values))).numbered()


class Tabulated(Items):
    """One of many constants, such as `words[i]`. Their members are laid end to end."""

    def __init__(self, domain: Domain, code: Term) -> None:
        def laid_out() -> tuple[Callable[[Term], Term], Callable[[Term], Term], Callable[[Term], Shape], int]:
            label, every = domain.name or "lists", list(map(sequences.sequence, listable(domain)))
            *starts, size = accumulate(map(len, every), initial=0)
            listable(Range(1, size))
            flat = selector(label, [item for each in every for item in each])
            return column(f"{label}_length", list(map(len, every))), column(f"{label}_start", starts), flat, size

        length, start, self._read, self._size = derive(domain, "end to end", laid_out)
        super().__init__(length(code), domain.kinds == ("string",))
        self._start = start(code)

    def _at(self, offset: Term) -> Shape:
        return self._read(clamped(apply("+", self._start, offset), 0, self._size - 1))


class Digits(Items):
    """A member of `list(T, N)` that is held as one code, as a rule's parameter is. Its members are the digits."""

    def __init__(self, domain: Lists, code: Term, binds: list[Bind]) -> None:
        self._items, base = domain.items, domain.items.size
        if base <= 1:
            super().__init__(code)
            return
        firsts = build.table("first_list", map(domain.first_code, range(domain.most + 1)))
        reached = walks.of(*(apply(">=", code, const(first)) for first in firsts.entries[1:]))
        super().__init__(named("length", walks.folded("+", reached, lambda term: term), binds))
        self._number = apply("-", code, build.lookup(firsts, self.length))

    def _at(self, offset: Term) -> Shape:
        if (base := self._items.size) == 1:
            return Known(self._items[0])
        powers = build.table("powers", (base**exponent for exponent in range(self.most)))
        place = clamped(apply("-", apply("-", self.length, offset), const(1)), 0, self.most - 1)
        return member(self._items, apply("%", apply("//", self._number, build.lookup(powers, place)), const(base)))


class Joined(Items):
    def __init__(self, left: Items, right: Items, binds: list[Bind]) -> None:
        super().__init__(named("length", apply("+", left.length, right.length), binds), left.is_text and right.is_text)
        self.left, self.right = left, right

    def _at(self, offset: Term) -> Shape:
        middle = self.left.length
        return choice(apply("<", offset, middle), self.left.at(offset), self.right.at(apply("-", offset, middle)))

    def walk(self, name: str = "i") -> Walk[Shape]:
        return [*self.left.walk(name), *self.right.walk(name)]

    def numbered(self, name: str = "i") -> Walk[Numbered]:
        def shifted(each: Numbered) -> Walk[Numbered]:
            return walks.of(Numbered(apply("+", self.left.length, each.offset), each.member))

        return [*self.left.numbered(name), *walks.expanded(self.right.numbered(name), shifted)]


class Sliced(Items):
    """The members from the position `first` to the position `last`, as far as there are any."""

    def __init__(self, whole: Items, first: Term, last: Term, binds: list[Bind]) -> None:
        self.whole = whole
        self.start = named("start", apply("-", clamped(first, 1, whole.most + 1), const(1)), binds)
        end = whole.length if last.low >= whole.most else apply("min", clamped(last, 0, whole.most), whole.length)
        length = apply("max", apply("-", end, self.start), const(0))
        super().__init__(named("length", length, binds), whole.is_text)

    def _at(self, offset: Term) -> Shape:
        return self.whole.at(self.in_whole(offset))

    def in_whole(self, offset: Term) -> Term:
        return apply("+", self.start, offset)


class Reversed(Items):
    def __init__(self, whole: Items) -> None:
        super().__init__(whole.length, whole.is_text)
        self.whole = whole

    def _at(self, offset: Term) -> Shape:
        return self.whole.at(self.in_whole(offset))

    def in_whole(self, offset: Term) -> Term:
        return apply("-", apply("-", self.length, offset), const(1))


def is_sequence(kind: Kind) -> bool:
    return kind in ("list", "string")


def as_items(shape: Shape, binds: list[Bind]) -> Items:
    """A list or string that has no alternatives, once what is added to `binds` has been evaluated."""
    match shape := held("list", shape, binds):
        case Items():
            return shape
        case Known(str() | list() as values):
            return Constant(values)
        case Member(Lists() as domain, code):
            return Digits(domain, code, binds)
        case Member(domain, code) if all(map(is_sequence, domain.kinds)):
            return Tabulated(domain, code)
    raise unfit("a list", shape)


def with_items(shape: Shape, operation: Callable[[Items, list[Bind]], Shape]) -> Shape:
    """Apply an operation to each alternative of a list. It may add to the binds that it is given."""

    def each(leaf: Shape) -> Shape:
        binds: list[Bind] = []
        result = operation(as_items(leaf, binds), binds)
        return bound(binds, result)

    return through(opened(shape, is_sequence), each)
