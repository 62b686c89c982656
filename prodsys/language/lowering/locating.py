"""From values to codes: whether a shape is a member of a domain, and which.

Tables are made once and kept with the domain that they describe, and none is larger than a few times its data.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple, cast

from prodsys.ir import build
from prodsys.ir.build import FAIL, FALSE, TRUE, apply, checked, choose, connect, const, under
from prodsys.ir.model import Bind
from prodsys.ir.tabulation import mixed_radix
from prodsys.ir.terms import Const, Term
from prodsys.ir.values import (
    BOOL,
    Domain,
    Listed,
    Lists,
    Product,
    Range,
    Symbol,
    Union,
    Value,
    key,
    listed,
    may_be_equal,
)
from prodsys.language.faults import Misuse, outside, titled
from prodsys.language.lowering import numbers
from prodsys.language.lowering.codes import between, column, opened_member, shifted
from prodsys.language.lowering.numbers import Num, scaled
from prodsys.language.lowering.shapes import (
    Bound,
    Choice,
    Failed,
    Items,
    Known,
    Member,
    Parts,
    Shape,
    Truth,
    clamped,
    described,
    evaluation,
    has_collections,
    held,
    kinds,
    member,
    named,
    tuple_of,
)
from prodsys.language.tables import derive, listable

_DENSE = 4096  # a table of up to this many places may be mostly empty
_PLACES_PER_ENTRY = 8  # in a larger one
_TABULATED = 100_000  # between two unlisted domains, the smaller is listed if it has no more members
_NO_MEMBER = Listed([Symbol("elsewhere", -1)])


class Located(NamedTuple):
    """A value's place in a domain. Each term also fails if the value does."""

    inside: Term
    code: Term  # fails outside
    loose: Term  # outside, some number that is no code


def code_in(domain: Domain, shape: Shape, role: str) -> Term:
    """The code of a value that must be a member. `role` says what the domain is, for errors."""
    if isinstance(shape, Known):
        if (code := domain.code(shape.value)) is None:
            raise outside(shape.value, domain, role)
        return const(code)
    if domain.size and kinds(shape) and not may_be_equal(kinds(shape), domain.kinds):
        raise Misuse(f"expected a member of {titled(domain)}, {role}, but found {described(shape)}")
    located = locate(domain, shape)
    if domain.size and isinstance(shape, Member) and shape.domain.name and located.inside == FALSE:
        raise Misuse(f"{described(shape)} is never a member of {titled(domain)}, {role}")
    return located.code


def locate(domain: Domain, shape: Shape) -> Located:
    match shape:
        case Known(value):
            code = domain.code(value)
            return Located(FALSE, FAIL, const(-1)) if code is None else Located(TRUE, const(code), const(code))
        case Failed():
            return Located(FAIL, FAIL, FAIL)
        case Bound(binds, inner):
            return _under(binds, locate(domain, inner))
        case Choice(condition, yes, no):
            return Located(*map(partial(choose, condition), locate(domain, yes), locate(domain, no)))
        case _ if not may_be_equal(kinds(shape), domain.kinds):
            return _nowhere(shape)
        case Truth(term):
            return _locate_member(domain, Member(BOOL, term))
        case Member():
            return _locate_member(domain, shape)
        case Num() if not shape.is_integer:
            return _locate_decimal(domain, shape)
        case Num() | Parts():
            return _locate_plain(domain, shape)
        case Items():
            return _locate_in_union(domain, shape) if isinstance(domain, Union) else _locate_list(domain, shape)
    raise Misuse(f"{described(shape)} that depends on the state or a parameter cannot be a member or an index")


def is_dense(entries: int, places: int) -> bool:
    """Whether a table may have a place for every index, and so need no search."""
    return places <= max(_DENSE, _PLACES_PER_ENTRY * entries)


def _nowhere(shape: Shape) -> Located:
    return Located(evaluation(shape, FALSE), FAIL, evaluation(shape, const(-1)))


def _under(binds: Sequence[Bind], located: Located) -> Located:
    return Located(*(under(binds, term) for term in located))


def _in_run(term: Term, low: int, size: int, first: int = 0, is_all: bool = True) -> Located:
    """The place of `term` where the numbers from `low` on have the codes from `first` on."""
    if term.high < low or term.low >= low + size:
        return _nowhere(Num(term))
    start, end = max(low, int(term.low)), min(low + size - 1, int(term.high))
    inside, loose = between(term, start, end), shifted(term, first - low)
    code = shifted(checked(term, start, end), first - low)
    return Located(inside, code, loose if is_all or code == loose else choose(inside, loose, const(-1)))


def _locate_decimal(domain: Domain, shape: Num) -> Located:
    binds: list[Bind] = []
    number = shape if shape.formula else shape._replace(term=named("value", shape.term, binds))
    is_whole, value = numbers.whole_part(number)
    whole = locate(domain, Num(value))
    return _under(binds, Located(*map(partial(choose, is_whole), whole, _nowhere(Known(0)))))


def _locate_plain(domain: Domain, shape: Num | Parts) -> Located:
    if isinstance(domain, Range) and isinstance(shape, Num):
        return _in_run(shape.term, domain.low, domain.size)
    if isinstance(domain, Product) and isinstance(shape, Parts):
        places = list(map(locate, domain.factors, shape.parts))
        inside = connect("and", (place.inside for place in places))
        if inside == FALSE:
            return _nowhere(shape)
        sizes = [factor.size for factor in domain.factors]
        loose = mixed_radix((place.loose for place in places), sizes)
        code = mixed_radix((place.code for place in places), sizes)
        return Located(inside, code, choose(inside, loose, const(-1)))
    if isinstance(domain, Union):
        return _locate_in_union(domain, shape)
    binds: list[Bind] = []
    axis, key = _axis(domain, held("value", shape, binds) if isinstance(shape, Parts) else shape)
    return _under(binds, _converter(axis, domain)(key))


def _locate_in_union(domain: Union, shape: Shape) -> Located:
    parts = [
        pair for pair in zip(domain.parts, domain.offsets, strict=True) if may_be_equal(pair[0].kinds, kinds(shape))
    ]
    binds: list[Bind] = []
    shape = held("value", shape, binds) if len(parts) > 1 else shape
    result = _nowhere(Known(0))
    for part, offset in reversed(parts):
        place = locate(part, shape)
        code, loose = shifted(place.code, offset), shifted(place.loose, offset)
        result = Located(
            apply("or", place.inside, result.inside),
            code if result.code is FAIL else choose(place.inside, code, result.code),
            code if code == loose else choose(place.inside, loose, result.loose),
        )
    return _under(binds, result)


class _Trie:
    """The lists and strings of a domain. A node is the code of the edge `(parent, member)` that leads to it."""

    def __init__(self, domain: Domain) -> None:
        edges: dict[Hashable, tuple[int, Value]] = {}
        ends: dict[int, int] = {}
        self.most = 0
        for code, each in enumerate(listable(domain)):
            if isinstance(each, str | list):
                node, self.most = 0, max(self.most, len(each))
                for item in each:
                    node = edges.setdefault((node, key(item)), (len(edges) + 1, (node, item)))[0]
                ends[node] = code
        self._edges = Listed([edge for _, edge in edges.values()])
        self._codes = build.table("list_code", (ends.get(node, -1) for node in range(-1, len(edges) + 1)))

    def step(self, node: Term, item: Shape) -> Term:
        place = locate(self._edges, tuple_of([Num(node), item]))
        return choose(place.inside, shifted(clamped(place.loose, 0, self._edges.size - 1), 1), const(-1))

    def code(self, node: Term) -> Term:
        return build.lookup(self._codes, shifted(node, 1))


def _next_digit(digits: Domain, code: Term, item: Shape) -> Term:
    """From the code of a list in a `Lists` to that of the list with one more member. Both are -1 if there is none."""
    place = locate(digits, item)
    longer = apply("+", scaled(apply("max", code, FALSE), digits.size), clamped(place.loose, 0, digits.size - 1))
    return choose(apply("and", apply(">=", code, FALSE), place.inside), shifted(longer, 1), const(-1))


def _locate_list(domain: Domain, items: Items) -> Located:
    """Read the members one by one, as an automaton does."""
    step: Callable[[Term, Shape], Term]
    if isinstance(domain, Lists):
        most, step, trie = domain.most, partial(_next_digit, domain.items), None
    else:
        trie = derive(domain, "trie", partial(_Trie, domain))
        most, step = trie.most, trie.step
    binds: list[Bind] = []
    node: Term = const(0)
    for offset in map(const, range(min(most, items.most))):
        node = named("node", choose(apply("<", offset, items.length), step(node, items.at(offset)), node), binds, True)
    loose = choose(apply("<=", items.length, const(most)), under(binds, trie.code(node) if trie else node), const(-1))
    return Located(apply(">=", loose, const(0)), checked(loose, 0, domain.size - 1), loose)


def _locate_member(domain: Domain, shape: Member) -> Located:
    source = shape.domain
    if source == domain and not has_collections(source.kinds):
        return _in_run(shape.code, 0, domain.size)
    if isinstance(domain, Union) and source in domain.parts:
        return _in_run(shape.code, 0, source.size, domain.offsets[domain.parts.index(source)])
    if isinstance(source, Union) and domain in source.parts:
        return _in_run(shape.code, source.offsets[source.parts.index(domain)], domain.size)
    is_listed = isinstance(source, Listed) or isinstance(domain, Listed)
    if is_listed or (not isinstance(source, Product) and min(source.size, domain.size) <= _TABULATED):
        return _converter(source, domain)(shape.code)
    if isinstance(domain, Union):
        return _locate_in_union(domain, shape)
    if isinstance(source, Lists):
        return _converter(listable(source), domain)(shape.code)
    if isinstance(source, Product):
        return locate(domain, opened_member(shape, lambda each: True))
    binds: list[Bind] = []
    code, source = named("member", shape.code, binds), cast(Union, source)
    result = _nowhere(Known(0))
    for part, low in zip(source.parts, source.offsets, strict=True):
        high = low + part.size - 1
        place = locate(domain, member(part, shifted(clamped(code, low, high), -low)))
        result = Located(*map(partial(choose, between(code, low, high)), place, result))
    return _under(binds, result)


def _axis(values: Domain, shape: Shape) -> tuple[Domain, Term]:
    """A domain with every one of `values` that `shape` can be, and a code in it that is no value's for the rest."""
    match shape:
        case Member(domain, code) if not has_collections(domain.kinds):
            return domain, code
        case Parts(parts) if len(parts) in values.kinds:
            columns = derive(values, ("columns", len(parts)), partial(_columns, values, len(parts)))
            factors, digits = zip(*map(_axis, columns, parts), strict=True)
            if math.prod(factor.size for factor in factors) > build.LARGEST:
                factors, digits = zip(*map(_numbered_axis, columns, parts), strict=True)
            return Product(factors), mixed_radix(digits, (factor.size for factor in factors))
        case Num(term, 1) if not term.is_float and (hull := derive(values, "integers", partial(_integers, values))):
            beyond = int(max(0, hull.low - term.low, term.high - hull.high))
            margin = 1 << (beyond - 1).bit_length() if 0 < beyond <= hull.size + 8 else min(beyond, 1)
            axis = Range(hull.low - margin, hull.high + margin)
            return axis, shifted(clamped(term, axis.low, axis.high), -axis.low)
        case Num(term, 1) if not term.is_float:
            return _NO_MEMBER, evaluation(shape)
    return _numbered_axis(values, shape)


def _numbered_axis(values: Domain, shape: Shape) -> tuple[Domain, Term]:
    loose = locate(values, shape).loose
    return Union([_NO_MEMBER, values, _NO_MEMBER]), shifted(clamped(loose, -1, values.size), 1)


def _columns(tuples: Domain, length: int) -> list[Listed]:
    rows = [each for each in tuples if isinstance(each, tuple) and len(each) == length]
    return [listed(row[position] for row in rows) for position in range(length)]


def _integers(values: Domain) -> Range | None:
    whole = [int(each) for each in values if type(each) is int or (type(each) is float and each.is_integer())]
    return Range(min(whole), max(whole)) if whole else None


def _converter(source: Domain, target: Domain) -> Callable[[Term], Located]:
    """From the codes of one domain to those of another, by going through the smaller."""

    def make() -> Callable[[Term], Located]:
        if source.size <= target.size or (isinstance(source, Listed) and "set" in source.kinds):
            pairs = {old: new for old, each in enumerate(source) if (new := target.code(each)) is not None}
        else:
            pairs = {old: new for new, each in enumerate(target) if (old := source.code(each)) is not None}
        return _conversion(f"{target.name or 'member'}_code", dict(sorted(pairs.items())), source.size, target.size)

    return derive(source, ("to", target), make) if target is BOOL else derive(target, ("from", source), make)


def _conversion(name: str, pairs: dict[int, int], old_size: int, new_size: int) -> Callable[[Term], Located]:
    if not pairs:
        return lambda key: _nowhere(Num(key))
    low, first = next(iter(pairs.items()))
    if all(old == low + n and new == first + n for n, (old, new) in enumerate(pairs.items())):
        return partial(_in_run, low=low, size=len(pairs), first=first, is_all=len(pairs) == new_size)
    read: Callable[[Term], Term]
    if is_dense(len(pairs), old_size):
        read = partial(build.lookup, build.table(name, (pairs.get(old, -1) for old in range(old_size))))
    else:
        keys = build.table(f"{name}_keys", pairs)
        codes = column(name, [-1, *pairs.values()])

        def read(key: Term) -> Term:
            return codes(shifted(build.find(keys, key), 1))

    def convert(key: Term) -> Located:
        loose = const(pairs.get(int(key.value), -1)) if isinstance(key, Const) else read(key)
        return Located(apply(">=", loose, const(0)), checked(loose, 0, new_size - 1), loose)

    return convert
