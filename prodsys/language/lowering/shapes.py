"""What is known about an expression before the search starts: a constant, or terms and how to read them.

The interpreter evaluates every part of a tuple, set or table, needed or not, and the terms must fail exactly where
it does. So the parts of such a shape are `held` first: whatever may fail is evaluated by a `Bound` around the shape,
and an operation is then free to repeat a part or to ignore it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple, TypeAlias, TypeVar

from prodsys.ir import build
from prodsys.ir.build import FAIL, apply, const, under
from prodsys.ir.model import Bind
from prodsys.ir.terms import Const, Fold, Let, Local, Term, Variable, Where
from prodsys.ir.values import BOOL, Domain, Kind, Range, Value, kind
from prodsys.ir.walk import subterms
from prodsys.language import limits
from prodsys.language.faults import Excess, Fault, Misuse, Overflow, called, expected, noun, titled, wrong
from prodsys.language.lowering import numbers, walks
from prodsys.language.lowering.numbers import Num
from prodsys.language.lowering.walks import Walk

T = TypeVar("T")
_WORTH_A_NAME = 10  # subterms


class Known(NamedTuple):
    value: Value


class Truth(NamedTuple):
    term: Term


class Member(NamedTuple):
    domain: Domain
    code: Term


class Parts(NamedTuple):
    """A tuple."""

    parts: tuple[Shape, ...]


class Numbered(NamedTuple):
    offset: Term
    member: Shape


class Items:
    """A list or a string. An *offset* is a position counted from 0. `length` is cheap to repeat, and cannot fail."""

    def __init__(self, length: Term, is_text: bool = False) -> None:
        self.length, self.is_text, self.most = length, is_text, int(length.high)

    def _at(self, offset: Term) -> Shape:
        """`at`, for an offset that has been held and whose bounds lie below `most`."""
        raise NotImplementedError

    def at(self, offset: Term) -> Shape:
        """The member at an offset. The result may only be evaluated where the offset is inside the list."""
        if offset is FAIL or offset.high < 0 or offset.low >= self.most or not self.most:
            return FAILED
        binds: list[Bind] = []
        shape = self._at(named("offset", clamped(offset, 0, self.most - 1), binds))
        return bound(binds, shape)

    def entry(self, offset: Term) -> Shape:
        """The member at an offset, which is a mistake outside the list."""
        binds: list[Bind] = []
        offset = named("offset", build.checked(offset, 0, self.most - 1), binds)
        require(build.choose(apply("<", offset, self.length), build.FALSE, FAIL), binds)
        return bound(binds, self.at(offset))

    def numbered(self, name: str = "i") -> Walk[Numbered]:
        """The members in order, held, and each with its offset."""

        def each(offset: Term) -> Walk[Numbered]:
            binds: list[Bind] = []
            shape = held(name, self.at(offset), binds)
            return walks.after(binds, walks.of(Numbered(offset, shape)))

        if not self.most:
            return walks.given(build.FALSE, walks.of(Numbered(const(0), FAILED)))
        return walks.over(const(0), apply("-", self.length, const(1)), each, name)

    def walk(self, name: str = "i") -> Walk[Shape]:
        return walks.expanded(self.numbered(name), lambda each: walks.of(each.member))


class Members(NamedTuple):
    """A set. `walk(distinct)` may meet a member more than once unless `distinct`."""

    walk: Callable[[bool], Walk[Shape]]
    has: Callable[[Shape], Term]
    ends: tuple[Term, Term] | None = None  # of a range


class Entries(NamedTuple):
    """A table. `walk()` meets pairs of a key and its entry, and may meet one more than once."""

    walk: Callable[[], Walk[Parts]]
    default: Shape | None
    selective: bool
    keys: Members | None = None  # these two are given where they are quicker than a walk
    entry: Callable[[Shape], Shape] | None = None


class Whole(NamedTuple):
    """A state array."""

    variable: Variable
    in_goal: bool


class Choice(NamedTuple):
    condition: Term
    yes: Shape
    no: Shape
    size: int


class Bound(NamedTuple):
    binds: tuple[Bind, ...]
    shape: Shape


class Failed:
    """A mistake if it is reached. It also stands in for what has an error, or cannot be known, and fits anywhere."""


Shape: TypeAlias = Known | Num | Truth | Member | Parts | Items | Members | Entries | Whole | Choice | Bound | Failed
FAILED: Shape = Failed()
_KINDS: dict[type, Kind] = {Num: "number", Truth: "bool", Members: "set", Entries: "table", Whole: "array"}


def member(domain: Domain, code: Term) -> Shape:
    if not domain.size or code is FAIL:
        return FAILED
    if isinstance(code, Const):
        return Known(domain[int(code.value)])
    if isinstance(domain, Range):
        return Num(apply("+", code, const(domain.low)))
    return Truth(code) if domain is BOOL else Member(domain, code)


def kinds(shape: Shape) -> tuple[Kind, ...]:
    match shape:
        case Known(value):
            return (kind(value),)
        case Member(domain):
            return domain.kinds
        case Parts(parts):
            return (len(parts),)
        case Choice(_, yes, no):
            return tuple(dict.fromkeys(kinds(yes) + kinds(no)))
        case Bound(_, inner):
            return kinds(inner)
        case Items():
            return ("string" if shape.is_text else "list",)
        case Failed():
            return ()
    return (_KINDS[type(shape)],)


def described(shape: Shape) -> str:
    match shape:
        case Known(value):
            return called(value)
        case Member(domain) if domain.name:
            return f"a member of {titled(domain)}"
        case Whole(variable):
            return f"the state array `{variable.name}`"
    return noun(kinds(shape))


def culprit(*shapes: Shape) -> Value | None:
    """The constant that might be excused as a member of a mixed type."""
    return next((each.value for each in shapes if isinstance(each, Known) and kinds(each)[0] in _NAMES), None)


_NAMES = ("symbol", "string")


def unfit(wanted: str, shape: Shape) -> Misuse:
    return wrong(wanted, shape.value) if isinstance(shape, Known) else expected(wanted, described(shape), kinds(shape))


def parts_of(shape: Shape) -> tuple[Shape, ...] | None:
    if isinstance(shape, Known) and isinstance(shape.value, tuple):
        return tuple(map(Known, shape.value))
    return shape.parts if isinstance(shape, Parts) else None


def plain_number(shape: Shape) -> Num | None:
    match shape:
        case Known(bool()):
            return None
        case Known(int() | float() | Fraction() as value):
            return numbers.constant(value)
    return shape if isinstance(shape, Num) else None


def is_decimal(shape: Shape) -> bool:
    return isinstance(shape, Num) and not shape.is_integer


def has_collections(found: Iterable[Kind]) -> bool:
    return any(each in ("set", "table") for each in found)


def plain_truth(shape: Shape) -> Term | None:
    if isinstance(shape, Known) and isinstance(shape.value, bool):
        return const(shape.value)
    return shape.term if isinstance(shape, Truth) else None


def choice(condition: Term, yes: Shape, no: Shape) -> Shape:
    if isinstance(condition, Const):
        return yes if condition.value else no
    if condition is FAIL or yes is no is FAILED:
        return FAILED
    if kinds(yes) in [(), ("number",)] and kinds(no) in [(), ("number",)]:
        a, b = (Num(FAIL) if each is FAILED else plain_number(each) for each in (yes, no))
        if a and b:
            return numbers.chosen(condition, a, b)
    first, second = (FAIL if each is FAILED else plain_truth(each) for each in (yes, no))
    if first and second:
        return Truth(build.choose(condition, first, second))
    if isinstance(yes, Member) and isinstance(no, Member) and yes.domain == no.domain:
        return Member(yes.domain, build.choose(condition, yes.code, no.code))
    size = alternatives(yes) + alternatives(no)
    if size > limits.ALTERNATIVES:
        hint = "put them in a `const` table, and look one up"
        raise Excess(f"this may be any of more than {limits.ALTERNATIVES} alternatives, which is the limit", hint)
    return Choice(condition, yes, no, size)


def alternatives(shape: Shape) -> int:
    return alternatives(shape.shape) if isinstance(shape, Bound) else shape.size if isinstance(shape, Choice) else 1


def bound(binds: Sequence[Bind], shape: Shape) -> Shape:
    if not binds or shape is FAILED:
        return shape
    match shape:
        case Num():
            return shape.mapped(lambda term: under(binds, term))
        case Truth(term):
            return Truth(under(binds, term))
        case Member(domain, code):
            return Member(domain, under(binds, code))
        case Known() if not any(bind.value.may_fail for bind in binds):
            return shape
        case Known() if plain := plain_number(shape):
            return bound(binds, plain)
        case Known(bool(value)):
            return Truth(under(binds, const(value)))
        case Bound(inner, rest):
            return Bound((*binds, *inner), rest)
    return Bound(tuple(binds), shape)


def through(shape: Shape, operation: Callable[[Shape], Shape]) -> Shape:
    """Apply an operation to each alternative. One that it cannot take is a mistake, unless it can take none."""
    match shape:
        case Failed():
            return shape
        case Bound(binds, inner):
            return bound(binds, through(inner, operation))
        case Choice(condition, yes, no):
            results: list[Shape] = []
            faults: list[Fault] = []
            for branch in yes, no:
                try:
                    results.append(through(branch, operation))
                except (Excess, Overflow):
                    raise
                except Fault as fault:
                    results.append(FAILED)
                    faults.append(fault)
            if len(faults) == 2:
                raise faults[0]
            return choice(condition, *results)
    return operation(shape)


def through_both(left: Shape, right: Shape, operation: Callable[[Shape, Shape], Shape]) -> Shape:
    return through(left, lambda a: through(right, lambda b: operation(a, b)))


def term_through(shape: Shape, operation: Callable[[Shape], Term]) -> Term:
    result = through(shape, lambda each: Num(operation(each)))
    return result.term if isinstance(result, Num) else FAIL


def walk_through(shape: Shape, walk_of: Callable[[Shape], Walk[T]], naming: bool = False) -> Walk[T]:
    """The walk of each alternative. One of the wrong kind is walked as `FAILED`, unless all are.

    With `naming`, each condition is evaluated once, and not for each of its two branches.
    """
    match shape:
        case Bound(outer, inner):
            return walks.after(outer, walk_through(inner, walk_of, naming))
        case Choice(condition, yes, no):
            both: list[Walk[T]] = []
            faults: list[Misuse] = []
            for branch in yes, no:
                try:
                    both.append(walk_through(branch, walk_of, naming))
                except Misuse as fault:
                    both.append(walk_of(FAILED))
                    faults.append(fault)
            if len(faults) == 2:
                raise faults[0]
            binds: list[Bind] = []
            condition = named("chosen", condition, binds) if naming else condition
            either = [*walks.given(condition, both[0]), *walks.given(apply("not", condition), both[1])]
            return walks.after(binds, either)
    return walk_of(shape)


def clamped(term: Term, low: int, high: int) -> Term:
    term = apply("max", term, const(low)) if term.low < low else term
    return apply("min", term, const(high)) if term.high > high else term


def named(name: str, term: Term, binds: list[Bind], always: bool = False) -> Term:
    """A term that cannot fail and is cheap to repeat: `term` itself, or a local that is added to `binds`."""
    if isinstance(term, Const | Local):
        return term
    if not (always or term.may_fail):
        inside = list(islice(subterms(term), _WORTH_A_NAME))
        if len(inside) < _WORTH_A_NAME and not any(isinstance(each, Fold | Let | Where) for each in inside):
            return term
    binds.append(Bind(build.local(name, term.low, term.high), term))
    return binds[-1].local


def held(name: str, shape: Shape, binds: list[Bind], always: bool = False) -> Shape:
    """The same value as a shape that cannot fail, once what is added to `binds` has been evaluated."""
    match shape:
        case Num(term):
            return shape._replace(term=named(name, term, binds, always))
        case Truth(term):
            return Truth(named(name, term, binds, always))
        case Member(domain, code):
            return Member(domain, named(name, code, binds, always))
        case Parts(parts) if always:
            return Parts(tuple(held(name, part, binds, always) for part in parts))
        case Bound(inner, rest):
            binds += inner
            return held(name, rest, binds, always)
        case Choice(condition, yes, no, size):
            condition = named(name, condition, binds, always)
            require(build.choose(condition, evaluation(yes), evaluation(no)), binds)
            return Choice(condition, yes, no, size)
        case Failed():
            require(FAIL, binds)
    return shape


def require(term: Term, binds: list[Bind]) -> None:
    """Have `term` evaluated, if that may be a mistake."""
    if term.may_fail:
        named("checked", term, binds)


def requiring(term: Term, shape: Shape) -> Shape:
    """`shape`, unless evaluating `term` is a mistake."""
    binds: list[Bind] = []
    require(term, binds)
    return bound(binds, shape)


def evaluation(shape: Shape, result: Term = build.FALSE) -> Term:
    """`result`, unless evaluating `shape` is a mistake."""
    binds: list[Bind] = []
    held("checked", shape, binds)
    return under(binds, result) if any(bind.value.may_fail for bind in binds) else result


def holding(shapes: Iterable[Shape], make: Callable[..., Shape], name: str = "part") -> Shape:
    binds: list[Bind] = []
    parts = [held(name, each, binds) for each in shapes]
    return FAILED if any(part is FAILED for part in parts) else bound(binds, make(*parts))


def tuple_of(shapes: Iterable[Shape]) -> Shape:
    def make(*parts: Shape) -> Shape:
        values = [part.value for part in parts if isinstance(part, Known)]
        return Known(tuple(values)) if len(values) == len(parts) else Parts(parts)

    return holding(shapes, make)
