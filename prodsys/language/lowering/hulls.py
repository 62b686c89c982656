"""The *hull* of some shapes: a domain that holds every value that they can have."""

from collections.abc import Iterable
from functools import cmp_to_key
from itertools import pairwise

from prodsys.ir.values import (
    BOOL,
    Domain,
    Listed,
    Lists,
    Product,
    Range,
    as_shown,
    listed,
)
from prodsys.language import operations, set_operations
from prodsys.language.faults import Misuse
from prodsys.language.lowering import walks
from prodsys.language.lowering.locating import locate
from prodsys.language.lowering.numbers import Num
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
    has_collections,
    member,
    unfit,
)
from prodsys.language.tables import derive, listable

_MOST_LISTS = 100_000
_MOST_COMPARED = 100_000  # members of an unlisted domain, to find out whether they are in order


def is_ascending(domain: Domain) -> bool:
    def test() -> bool:
        try:
            return all(operations.order(a, b) < 0 for a, b in pairwise(domain))
        except Misuse:
            return False

    if isinstance(domain, Product):
        return all(map(is_ascending, domain.factors))
    if isinstance(domain, Range):
        return True
    return (isinstance(domain, Listed) or domain.size <= _MOST_COMPARED) and derive(domain, "ascending", test)


def hull(shapes: Iterable[Shape], ascending: bool = False) -> Domain:
    """A domain that holds every value of some shapes, which must be of one kind if it is to be `ascending`."""
    domains = list(dict.fromkeys(each for shape in shapes for each in _domains(shape)))
    if len(domains) > 1 and all(isinstance(each, Range) for each in domains):
        ends = [end for each in domains if isinstance(each, Range) for end in (each.low, each.high)]
        return Range(min(ends), max(ends))
    domain = set_operations.union(*domains)
    if isinstance(domain, Listed) and has_collections(domain.kinds):
        domain = listed(domain)
    if not ascending or is_ascending(domain):
        return domain
    return derive(domain, "sorted", lambda: Listed(sorted(listable(domain), key=cmp_to_key(operations.order))))


def _domains(shape: Shape) -> list[Domain]:
    match shape:
        case Known(value):
            return [Range(value, value) if type(value) is int else Listed([value])]
        case Num(term, 1) if not term.is_float:
            return [Range(int(term.low), int(term.high))]
        case Truth():
            return [BOOL]
        case Member(domain):
            return [domain]
        case Parts(parts):
            return [Product(hull([each]) for each in parts)]
        case Items():
            return [_every_list(shape)]
        case Choice(_, yes, no):
            return _domains(yes) + _domains(no)
        case Bound(_, inner):
            return _domains(inner)
        case Failed():
            return []
    raise unfit("a whole number, symbol, string or tuple", shape)


def _every_list(items: Items) -> Domain:
    """All that a list can be, if that is few enough to be listed."""
    lists = Lists(hull(walks.leaves(items.walk())), items.most)
    if lists.size > _MOST_LISTS:
        message = f"this needs a table of all that the list can be, and that is more than {_MOST_LISTS:,} values"
        raise Misuse(message, "work on its members one by one, with `for`")
    return Listed([as_shown(each) for each in lists]) if items.is_text else lists


def coded(shape: Shape) -> Shape:
    """The same value as one code, where alternatives have piled up."""
    try:
        domain = hull([shape])
    except Misuse:
        return shape
    return member(domain, locate(domain, shape).code)
