"""Arithmetic and comparison on shapes."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from operator import attrgetter
from typing import cast

from prodsys.ir.build import COMPARISONS, FAIL, TRUE, TooLarge, apply, checked, choose, connect, const, under
from prodsys.ir.model import Bind
from prodsys.ir.terms import Term, range_size
from prodsys.ir.values import (
    Domain,
    Kind,
    Product,
    Symbol,
    listed,
    may_be_equal,
)
from prodsys.language import operations
from prodsys.language.faults import Fault, Misuse
from prodsys.language.lowering import comparisons, numbers, walks
from prodsys.language.lowering.aggregates import combined
from prodsys.language.lowering.codes import is_of_kind, opened, tabulated
from prodsys.language.lowering.hulls import hull, is_ascending
from prodsys.language.lowering.items import as_items, is_sequence
from prodsys.language.lowering.locating import locate
from prodsys.language.lowering.numbers import Num
from prodsys.language.lowering.shapes import (
    FAILED,
    Items,
    Known,
    Member,
    Parts,
    Shape,
    Truth,
    bound,
    choice,
    culprit,
    described,
    evaluation,
    has_collections,
    held,
    holding,
    is_decimal,
    kinds,
    member,
    named,
    parts_of,
    plain_number,
    plain_truth,
    term_through,
    through,
    through_both,
    tuple_of,
    unfit,
)
from prodsys.language.lowering.walks import Walk
from prodsys.language.tables import derive, listable


def as_condition(shape: Shape) -> Term:
    def condition(leaf: Shape) -> Term:
        if (term := plain_truth(leaf)) is None:
            raise unfit("a condition", leaf)
        return term

    return plain_truth(shape) or term_through(opened(shape, lambda kind: kind == "bool"), condition)


def as_number(shape: Shape) -> Num:
    def number(leaf: Shape) -> Shape:
        if (plain := plain_number(leaf)) is None:
            raise unfit("a number", leaf)
        return plain

    result = plain_number(shape) or through(opened(shape, lambda kind: kind == "number"), number)
    return result if isinstance(result, Num) else Num(FAIL)


def as_integer(shape: Shape) -> Term:
    number = as_number(shape)
    return number.term if number.is_integer else choose(*numbers.whole_part(number), FAIL)


def _is_numeric(kind: Kind) -> bool:
    return kind == "number" or isinstance(kind, int)


def _has_tuples(*shapes: Shape) -> bool:
    return any(isinstance(kind, int) for shape in shapes for kind in kinds(shape))


def arithmetic(name: str, left: Shape, right: Shape) -> Shape:
    if isinstance(left, Known) and isinstance(right, Known):
        return Known(operations.arithmetic(name, left.value, right.value))
    if _has_tuples(left, right):
        return through_both(opened(left, _is_numeric), opened(right, _is_numeric), partial(_by_component, name))
    a, b = as_number(left), as_number(right)
    if a.term is FAIL or b.term is FAIL:
        return FAILED
    if name in ("/", "//", "%") and b.term == const(0):
        raise Fault("division by zero")
    return numbers.arithmetic(name, a, b)


def _by_component(name: str, left: Shape, right: Shape) -> Shape:
    ours, theirs = parts_of(left), parts_of(right)
    if ours is None and theirs is None:
        return arithmetic(name, left, right)
    if name in ("+", "-") and ours and theirs and len(ours) == len(theirs):
        return tuple_of(map(partial(arithmetic, name), ours, theirs))
    factor = plain_number(right if ours else left)
    if name == "*" and factor:
        whole, parts = Num(as_integer(factor)), ours or theirs or ()
        return holding([whole], lambda each: tuple_of(arithmetic("*", part, each) for part in parts), "factor")
    raise operations.tuple_misuse(name, described(left), described(right), culprit(left, right))


def negative(shape: Shape) -> Shape:
    return arithmetic("*", shape, Known(-1)) if _has_tuples(shape) else arithmetic("-", Known(0), shape)


def absolute(shape: Shape) -> Shape:
    return numbers.absolute(as_number(shape))


def rounded(shape: Shape) -> Shape:
    """The nearest integer, with halves going upward."""
    if (number := as_number(shape)).is_integer:
        return number
    raised = numbers.arithmetic("+", number, numbers.constant(Fraction(1, 2)))
    return numbers.arithmetic("//", raised, numbers.constant(1))


def sqrt(shape: Shape) -> Shape:
    return numbers.sqrt(as_number(shape))


def distance(left: Shape, right: Shape) -> Shape:
    def length(difference: Shape) -> Shape:
        return reduce(partial(arithmetic, "+"), map(absolute, parts_of(difference) or [difference]))

    return through(arithmetic("-", left, right), length)


def part(field: str, position: int, shape: Shape) -> Shape:
    def pick(leaf: Shape) -> Shape:
        if position >= len(parts := parts_of(leaf) or ()):
            raise operations.no_part(field, described(leaf), culprit(leaf))
        return parts[position]

    return through(opened(shape, lambda kind: isinstance(kind, int) and kind > position), pick)


def equal(left: Shape, right: Shape) -> Term:
    return as_condition(through_both(left, right, lambda a, b: Truth(_equal(a, b))))


def _equal(left: Shape, right: Shape) -> Term:
    if isinstance(left, Known) and isinstance(right, Known):
        return const(operations.equal(left.value, right.value))
    if {kinds(left), kinds(right)} == {("list",), ("table",)}:
        raise Misuse("a table can only be compared with a list if both are constant", "compare their members")
    if not may_be_equal(kinds(left), kinds(right)):
        return evaluation(left, evaluation(right))
    if isinstance(left, Items) or isinstance(right, Items):
        return _equal_lists(left, right)
    if (a := plain_number(left)) and (b := plain_number(right)):
        return comparisons.compare("==", a, b)
    if (p := plain_truth(left)) and (q := plain_truth(right)):
        return apply("==", p, q)
    if (ours := parts_of(left)) and (theirs := parts_of(right)):
        return connect("and", map(equal, ours, theirs))
    if not isinstance(left, Member):
        left, right = right, left
    if not isinstance(left, Member):
        raise Misuse(f"cannot compare {described(right)} with {described(left)} here", "compare their members")
    return _equal_member(left, right)


def _equal_lists(left: Shape, right: Shape) -> Term:
    if isinstance(left, Member) and len(left.domain.kinds) > 1:
        return _equal_member(left, right)
    if isinstance(right, Member) and len(right.domain.kinds) > 1:
        return _equal_member(right, left)
    binds: list[Bind] = []
    ours, theirs = sorted([as_items(left, binds), as_items(right, binds)], key=lambda each: range_size(each.length))
    members = ours.numbered() if ours.most and theirs.most else []
    pairs = walks.folded("and", members, lambda each: equal(each.member, theirs.at(each.offset)))
    return under(binds, apply("and", apply("==", ours.length, theirs.length), pairs))


def _compare_lists(name: str, left: Shape, right: Shape) -> Term:
    """The first members that differ decide, or else the lengths."""
    binds: list[Bind] = []
    ours, theirs = as_items(left, binds), as_items(right, binds)
    shared = named("shared", apply("min", ours.length, theirs.length), binds)

    def if_different(offset: Term) -> Walk[Term]:
        return walks.given(apply("not", equal(ours.at(offset), theirs.at(offset))), walks.of(offset))

    differences = walks.over(const(0), apply("-", shared, const(1)), if_different)
    first = named("first", walks.folded("min", differences, lambda offset: offset, const(shared.high)), binds)
    by_member = compare(name, ours.at(first), theirs.at(first)) if shared.high else FAIL
    return under(binds, choose(apply("<", first, shared), by_member, apply(name, ours.length, theirs.length)))


def _equal_member(left: Member, right: Shape) -> Term:
    domain, code = left
    if has_collections(domain.kinds):  # such a domain may hold one value twice
        domain = derive(left.domain, "distinct", lambda: listed(listable(left.domain)))
        code = locate(domain, left).code
    if isinstance(right, Parts) and isinstance(domain, Product):
        return equal(opened(left, _is_numeric), right)
    if is_decimal(right):
        binds: list[Bind] = []
        ours = held("member", left, binds)
        return under(binds, choose(is_of_kind(ours, "number"), equal(as_number(ours), right), evaluation(right)))
    place = locate(domain, right)
    if isinstance(right, Member) and place.inside != TRUE and not has_collections(right.domain.kinds):
        back = locate(right.domain, left)
        if back.inside == TRUE:
            return apply("==", back.loose, right.code)
    return apply("==", code, place.loose)


def compare(name: str, left: Shape, right: Shape) -> Term:
    """`<`, `<=`, `>` or `>=`."""
    match left, right:
        case Member(domain, ours), Member(other, theirs) if domain == other and is_ascending(domain):
            return apply(name, ours, theirs)

    def shared(kind: Kind) -> bool:
        return may_be_equal([kind], kinds(left)) and may_be_equal([kind], kinds(right))

    result = through_both(opened(left, shared), opened(right, shared), lambda a, b: Truth(_compare(name, a, b)))
    return as_condition(result)


def _compare(name: str, left: Shape, right: Shape) -> Term:
    if isinstance(left, Known) and isinstance(right, Known):
        return const(COMPARISONS[name](operations.order(left.value, right.value), 0))
    if (a := plain_number(left)) and (b := plain_number(right)):
        return comparisons.compare(name, a, b)
    if (p := plain_truth(left)) and (q := plain_truth(right)):
        return apply(name, p, q)
    if (ours := parts_of(left)) and (theirs := parts_of(right)) and len(ours) == len(theirs):
        result: Term = const(name.endswith("="))
        for x, y in reversed(list(zip(ours, theirs, strict=True))):
            result = choose(equal(x, y), result, compare(name, x, y))
        return result
    if kinds(left) == kinds(right) == ("symbol",):
        return apply(name, _declared(left), _declared(right))
    has_items = isinstance(left, Items) or isinstance(right, Items) or "list" in kinds(left) + kinds(right)
    if has_items and all(map(is_sequence, kinds(left) + kinds(right))):
        return _compare_lists(name, left, right)
    if kinds(left) == kinds(right) == ("string",):
        strings = hull([left, right], ascending=True)
        return apply(name, locate(strings, left).code, locate(strings, right).code)
    raise operations.unordered(described(left), described(right), culprit(left, right))


def _declared(symbol: Shape) -> Term:
    if isinstance(symbol, Member):
        return as_number(tabulated(symbol, "order", attrgetter("order"), "declared")).term
    return const(cast(Symbol, cast(Known, symbol).value).order)


def extreme(name: str, values: Callable[[], Walk[Shape]]) -> Shape:
    """`min` or `max`, which is a mistake of nothing. Each call of `values` gives a walk with counters of its own."""
    walk = values()
    found = list(dict.fromkeys(kind for leaf in walks.leaves(walk) for kind in kinds(leaf)))
    if not found:
        return FAILED
    if found == ["number"]:
        return combined(name, walks.expanded(walk, lambda leaf: walks.of(as_number(leaf))))
    if len(found) > 1 and not all(map(is_sequence, found)):  # a string has its place among the lists
        return _extreme_of_mixed(name, values, found)
    if isinstance(size := found[0], int):
        with suppress(Fault, TooLarge):  # one pass is enough where the tuples can be numbered in order
            if is_ascending(domain := hull(walks.leaves(walk))):
                return picked(name, walk, domain)
        return _extreme_by_parts(name, values, size)
    domain = hull(walks.leaves(walk), ascending=True)
    operations.order(domain[0], domain[0])  # raises if values of this kind have no order
    return picked(name, walk, domain)


def _extreme_by_parts(name: str, values: Callable[[], Walk[Shape]], size: int) -> Shape:
    """The extreme of the first parts of some tuples, then of the second parts of those that have it, and so on."""

    def next_part(leaf: Shape) -> Walk[Shape]:
        own: list[Bind] = []
        whole = held("tuple", leaf, own)
        is_tied = connect("and", (equal(part("", position, whole), each) for position, each in enumerate(best)))
        return walks.after(own, walks.given(is_tied, walks.of(part("", len(best), whole))))

    binds: list[Bind] = []
    best: list[Shape] = []
    for _ in range(size):
        best.append(held("best", extreme(name, lambda: walks.expanded(values(), next_part)), binds))
    return bound(binds, tuple_of(best))


def _extreme_of_mixed(name: str, values: Callable[[], Walk[Shape]], found: list[Kind]) -> Shape:
    """Values of different kinds have no order, so all that are met must be of one."""

    def of_kind(wanted: Kind) -> Walk[Shape]:
        return walks.expanded(values(), partial(_only, wanted))

    result: Shape = FAILED
    for wanted in found:
        narrowed = extreme(name, partial(of_kind, wanted))
        is_met = walks.folded("or", values(), partial(is_of_kind, wanted=wanted))
        result = narrowed if result is FAILED else choice(is_met, narrowed, result)
    return result


def _only(wanted: Kind, shape: Shape) -> Walk[Shape]:
    narrowed = opened(shape, lambda kind: kind == wanted)
    return walks.of(through(narrowed, lambda leaf: leaf if kinds(leaf) == (wanted,) else FAILED))


def picked(name: str, walk: Walk[Shape], domain: Domain) -> Shape:
    """The leaf with the least or greatest code."""
    code = combined(name, walks.expanded(walk, lambda leaf: walks.of(Num(locate(domain, leaf).code))))
    return member(domain, checked(code.term, 0, domain.size - 1))
