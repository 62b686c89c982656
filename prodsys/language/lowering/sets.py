"""Sets that depend on the state or on a parameter. Each can be walked and tested for a member, and none is stored."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import cast

from prodsys.ir.build import FAIL, FALSE, apply, connect, const
from prodsys.ir.model import Bind
from prodsys.ir.terms import Term
from prodsys.ir.values import Domain, Kind, Listed, Lists, Range, Value
from prodsys.language import set_operations, tables
from prodsys.language.lowering import walks
from prodsys.language.lowering.codes import column, opened, selector, tabulated
from prodsys.language.lowering.items import as_items, is_sequence, with_items
from prodsys.language.lowering.locating import locate
from prodsys.language.lowering.numbers import Num
from prodsys.language.lowering.scalars import as_condition, as_integer, equal
from prodsys.language.lowering.shapes import (
    FAILED,
    Entries,
    Items,
    Known,
    Member,
    Members,
    Parts,
    Shape,
    Truth,
    Whole,
    bound,
    described,
    evaluation,
    holding,
    is_decimal,
    kinds,
    member,
    named,
    parts_of,
    requiring,
    through_both,
    tuple_of,
    unfit,
    walk_through,
)
from prodsys.language.lowering.walks import Place, Walk
from prodsys.language.tables import derive, listable


def _is_collection(kind: Kind) -> bool:
    return kind in ("set", "table") or isinstance(kind, int)


def _has_members(kind: Kind) -> bool:
    return _is_collection(kind) or is_sequence(kind)


def single(shape: Shape) -> Shape:
    if "array" in kinds(shape):
        raise unfit("a single value", shape)
    return shape


def walk(shape: Shape, distinct: bool = True, name: str = "i", with_lists: bool = False) -> Walk[Shape]:
    """The members of a set, the indices of a table or, if wanted, the members of a list. The leaves cannot fail."""

    def of_leaf(leaf: Shape) -> Walk[Shape]:
        if with_lists and any(map(is_sequence, kinds(leaf))):
            return _walk_list(leaf, name)
        if isinstance(leaf, Known):
            return _walk_domain(tables.members(leaf.value), name)
        if leaf is FAILED:
            return walks.given(FAIL, walks.of(FAILED))
        return _as_members(leaf, name).walk(distinct)

    return walk_through(opened(shape, _has_members if with_lists else _is_collection), of_leaf, naming=True)


def _walk_list(shape: Shape, name: str) -> Walk[Shape]:
    binds: list[Bind] = []
    members = as_items(shape, binds).walk(name)
    return walks.after(binds, members)


def without_repeats(shape: Shape) -> Shape:
    """A list as the set of its members. Anything else stays as it is."""
    if not any(map(is_sequence, kinds(shape))):
        return shape
    if isinstance(shape, Known):
        return Known(tables.searched(shape.value))
    return holding([shape], lambda whole: gathered(lambda: walk(whole, with_lists=True)))


def _walk_domain(domain: Domain, name: str) -> Walk[Shape]:
    if not domain.size:
        return walks.given(FALSE, walks.of(FAILED))
    if domain.size == 1:
        return walks.of(Known(domain[0]))
    if isinstance(domain, Range):
        return walks.over(const(domain.low), const(domain.high), lambda counter: walks.of(Num(counter)), name)
    return walks.upto(domain.size, lambda counter: walks.of(member(domain, counter)), name)


def _as_members(shape: Shape, name: str = "i") -> Members:
    match shape:
        case Members():
            return shape
        case Entries(keys=Members() as keys):
            return keys
        case Entries(pairs):
            return gathered(lambda: walks.expanded(pairs(), lambda pair: walks.of(pair.parts[0])))
        case Member(domain) if domain.kinds in [("set",), ("table",)]:
            return _stored(shape, tables.members, name)
        case Parts(parts) if all(any(map(_is_collection, kinds(part))) for part in parts):
            return _product(parts)
    raise unfit("a set", shape)


def contains(item: Shape, within: Shape) -> Term:
    def test(item: Shape, within: Shape) -> Shape:
        if isinstance(within, Whole):
            raise unfit("a set", within)
        if isinstance(within, Known):
            domain = tables.searched(within.value)
            if isinstance(domain, Lists) and all(map(is_sequence, kinds(item))):
                return with_items(item, lambda items, binds: Truth(_fits(items, domain)))
            if isinstance(item, Members) or is_decimal(item):
                return holding([item], lambda each: Truth(_meets(_walk_domain(domain, "i"), each)))
            return Truth(locate(domain, item).inside)
        if isinstance(within, Member) and within.domain.kinds == ("string",):
            members = partial(_stored, view=tables.searched, name="i")
        elif any(map(is_sequence, kinds(within))):
            return holding([item], lambda each: Truth(_meets(_walk_list(within, "i"), each)))
        else:
            members = partial(_as_members)
        return holding([item, within], lambda each, rest: Truth(members(rest).has(each)))

    within = opened(within, _has_members)
    return as_condition(through_both(single(item), within, test))


def _fits(items: Items, lists: Lists) -> Term:
    are_members = walks.folded("and", items.walk(), lambda each: contains(each, Known(lists.items)))
    return apply("and", apply("<=", items.length, const(lists.most)), are_members)


def _meets(members: Walk[Shape], item: Shape) -> Term:
    return walks.folded("or", members, lambda each: same(each, item))


def same(left: Shape, right: Shape) -> Term:
    """Equality of anything but arrays."""

    def test(a: Shape, b: Shape) -> Shape:
        if (ours := parts_of(a)) and (theirs := parts_of(b)) and len(ours) == len(theirs):
            return Truth(connect("and", map(same, ours, theirs)))
        if not (isinstance(a, Members) or isinstance(b, Members)) or kinds(a) != kinds(b):
            return Truth(equal(a, b))
        return holding([a, b], lambda x, y: Truth(apply("and", _is_subset(x, y), _is_subset(y, x))))

    return as_condition(through_both(left, right, test))


def _is_subset(left: Shape, right: Shape) -> Term:
    return walks.folded("and", walk(left, distinct=False), lambda each: contains(each, right))


def span(low: Shape, high: Shape) -> Shape:
    binds: list[Bind] = []
    first, last = named("first", as_integer(low), binds), named("last", as_integer(high), binds)

    def has(item: Shape) -> Term:
        if "number" not in kinds(item):
            return FALSE
        if is_decimal(item):
            return _meets(members(True), item)
        possible = Range(int(first.low), int(last.high))
        place = locate(possible, item)
        if isinstance(item, Num):
            return apply("and", apply(">=", item.term, first), apply("<=", item.term, last))
        value = apply("+", place.loose, const(possible.low))
        return apply("and", place.inside, apply(">=", value, first), apply("<=", value, last))

    def members(distinct: bool) -> Walk[Shape]:
        return walks.over(first, last, lambda counter: walks.of(Num(counter)))

    return bound(binds, Members(members, has, (first, last)))


def is_repeat(items: Callable[[], Walk[Shape]], item: Shape, place: Place) -> Term:
    """Whether a walk meets a leaf that equals `item` before it comes to `place`."""

    def repeats(other: Shape, before: Place) -> Walk[Term]:
        is_earlier = walks.earlier(before, place)
        return [] if is_earlier == FALSE else walks.of(apply("and", is_earlier, same(other, item)))

    return walks.folded("or", walks.placed(items(), repeats), lambda term: term)


def gathered(items: Callable[[], Walk[Shape]], is_distinct: bool = False) -> Members:
    """The set of the leaves of a walk. Each call of `items` gives a copy with counters of its own."""

    def first_time(item: Shape, place: Place) -> Walk[Shape]:
        return walks.given(apply("not", is_repeat(items, item, place)), walks.of(item))

    def members(distinct: bool) -> Walk[Shape]:
        return walks.placed(items(), first_time) if distinct and not is_distinct else items()

    return Members(members, lambda item: _meets(items(), item))


def evaluated(items: Walk[Shape], shape: Shape) -> Shape:
    """`shape`, once the whole of a walk has been evaluated: a set is a mistake if any member is."""
    return requiring(walks.folded("or", items, evaluation), shape)


def enumerated(*items: Shape) -> Shape:
    return holding(map(single, items), lambda *members: gathered(lambda: walks.of(*members)), "member")


def union(*sets: Shape) -> Shape:
    def make(*parts: Shape) -> Shape:
        def members(distinct: bool) -> Walk[Shape]:
            def fresh(number: int, item: Shape) -> Walk[Shape]:
                is_repeat = connect("or", (contains(item, part) for part in parts[: number if distinct else 0]))
                return walks.given(apply("not", is_repeat), walks.of(item))

            each = (walks.expanded(_walk_part(part, distinct), partial(fresh, n)) for n, part in enumerate(parts))
            return [node for nodes in each for node in nodes]

        return evaluated(
            members(False), Members(members, lambda item: connect("or", map(partial(contains, item), parts)))
        )

    return holding(sets, make)


def intersection(*sets: Shape) -> Shape:
    return _narrowed("&", sets, lambda is_member: is_member)


def difference(left: Shape, right: Shape) -> Shape:
    return _narrowed("-", [left, right], partial(apply, "not"))


def _narrowed(operator: str, sets: Sequence[Shape], keeps: Callable[[Term], Term]) -> Shape:
    """The members of the first set that each of the others lets through."""

    def make(first: Shape, *others: Shape) -> Shape:
        def is_kept(item: Shape) -> Term:
            return connect("and", (keeps(contains(item, other)) for other in others))

        def members(distinct: bool) -> Walk[Shape]:
            return walks.expanded(walk(first, distinct), lambda item: walks.given(is_kept(item), walks.of(item)))

        result: Shape = Members(members, lambda item: apply("and", contains(item, first), is_kept(item)))
        for each in first, *others:
            if kinds(each) in [("number",), ("bool",)]:
                raise set_operations.operand_misuse(operator, described(each))
            walk(each, False)  # refuses what cannot be a set
            if kinds(each) != ("set",):
                result = evaluated(walk(each, False), result)
        return result

    return holding(sets, make)


def _walk_part(part: Shape, distinct: bool) -> Walk[Shape]:
    """The few symbols that join a set of another kind are met one by one, so that a test can tell each apart."""
    if isinstance(part, Known) and isinstance(domain := part.value, Listed) and 0 < domain.size <= 4:
        return walks.of(*map(Known, domain))
    return walk(part, distinct)


def product(*factors: Shape) -> Shape:
    return holding(factors, lambda *parts: evaluated(_product(parts).walk(False), _product(parts)))


def _product(factors: Sequence[Shape]) -> Members:
    def members(distinct: bool, chosen: tuple[Shape, ...] = ()) -> Walk[Shape]:
        if len(chosen) == len(factors):
            return walks.of(tuple_of(chosen))
        return walks.expanded(walk(factors[len(chosen)], distinct), lambda item: members(distinct, (*chosen, item)))

    def has(item: Shape) -> Term:
        if (parts := parts_of(item)) is None:
            return _meets(members(False), item)
        return connect("and", map(contains, parts, factors)) if len(parts) == len(factors) else FALSE

    return Members(members, has)


def _stored(shape: Member, view: Callable[[Value], Domain], name: str) -> Members:
    """One of many constant sets, such as `neighbours[at]`. Their members are laid end to end."""
    owner, label = shape.domain, shape.domain.name or "sets"
    sets = derive(owner, "sets", lambda: [view(each) for each in listable(owner)])
    if view is tables.members and (whole := stored_span(shape, label)):
        return Members(lambda distinct: walk(whole, distinct), lambda item: contains(item, whole))

    def laid_out() -> tuple[Callable[[Term], Term], Callable[[Term], Shape]]:
        starts = list(accumulate((each.size for each in sets), initial=0))
        listable(Range(1, starts[-1]))
        return column(f"{label}_start", starts), selector(label, [item for each in sets for item in each])

    def pairs() -> Domain:
        listable(Range(1, sum(each.size for each in sets)))
        domain = Listed([(code, item) for code, each in enumerate(sets) for item in each])
        domain.name = label
        return domain

    def members(distinct: bool) -> Walk[Shape]:
        start, item = derive(owner, "laid out", laid_out)
        binds: list[Bind] = []
        code = named("set", shape.code, binds)
        last = apply("-", start(apply("+", code, const(1))), const(1))
        return walks.after(binds, walks.over(start(code), last, lambda position: walks.of(item(position)), name))

    def has(item: Shape) -> Term:
        if isinstance(item, Members) or is_decimal(item):
            return _meets(members(False), item)
        return locate(derive(owner, "pairs", pairs), Parts((Num(shape.code), item))).inside

    return Members(members, has)


def stored_span(shape: Member, label: str) -> Shape | None:
    """One of many constant sets, as a range, if they are all ranges."""
    owner = shape.domain
    if not derive(owner, "ranges", lambda: all(isinstance(tables.members(each), Range) for each in listable(owner))):
        return None
    lows = tabulated(shape, "low", lambda each: cast(Range, tables.members(each)).low, f"{label}_first")
    highs = tabulated(shape, "high", lambda each: cast(Range, tables.members(each)).high, f"{label}_last")
    return span(lows, highs)
