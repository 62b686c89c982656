"""Lowering a function of constants, by working it out for every value that its arguments can have."""

from collections.abc import Callable
from functools import partial
from itertools import product
from math import prod

from prodsys.checkpoints import checkpoint
from prodsys.ir.build import FAIL, apply, choose, const
from prodsys.ir.terms import Term, Variable
from prodsys.ir.values import Domain, Lists, Product, Table, Value, is_character
from prodsys.language import limits
from prodsys.language.data import texts
from prodsys.language.faults import Excess, Fault, Misuse
from prodsys.language.lowering import arrays, hulls, scalars, walks
from prodsys.language.lowering.codes import selector
from prodsys.language.lowering.comprehensions import has_items
from prodsys.language.lowering.locating import locate
from prodsys.language.lowering.numbers import Num, formula_of
from prodsys.language.lowering.shapes import (
    Bound,
    Choice,
    Entries,
    Items,
    Known,
    Member,
    Members,
    Parts,
    Shape,
    Whole,
    choice,
    described,
    holding,
    kinds,
    through,
    tuple_of,
)


def tabulated_call(name: str, function: Callable[..., Value], *arguments: Shape) -> Shape:
    """Arguments for which the function fails are mistakes if they are reached, unless it fails for all."""

    def look_up(*shapes: Shape) -> Shape:
        varying = [shape for shape in shapes if not isinstance(shape, Known)]
        domains = [_possible_values(name, shape) for shape in varying]
        if prod(domain.size for domain in domains) > limits.LISTED:
            raise _too_many_values(name)
        results: list[Value | None] = []
        first_fault = None
        for values in map(iter, product(*domains)):
            checkpoint()
            try:
                results.append(function(*[each.value if isinstance(each, Known) else next(values) for each in shapes]))
            except Excess:
                raise
            except Fault as fault:
                results.append(None)
                first_fault = first_fault or fault
        if first_fault and all(each is None for each in results):
            raise first_fault
        place = locate(domains[0], varying[0]) if len(varying) == 1 else locate(Product(domains), Parts(tuple(varying)))
        return selector(name, results)(place.code)

    match arguments:
        case [Bound() | Choice() as first, *rest]:
            return through(first, lambda each: tabulated_call(name, function, each, *rest))
        case [Whole(Variable(indices=Domain() as indices) as variable) as array, *rest]:
            if variable.size > limits.LISTED.bit_length():
                raise _too_many_values(name)
            cells = tuple_of(arrays.entry(array, Known(index)) for index in indices)
            return tabulated_call(name, lambda each, *more: function(Table(indices, each), *more), cells, *rest)
        case [Num() as number] if not number.is_integer and (formula := formula_of(number)).function:
            value = formula.of_distinct_inputs()
            return tabulated_call(name, lambda *inputs: function(value(*inputs)), *map(Num, formula.distinct_inputs))
    return holding(arguments, look_up)


def _too_many_values(name: str) -> Excess:
    message = f"the arguments of `{name}` can have more than {limits.LISTED:,} values, which is the limit"
    return Excess(message, "it is worked out for each of them in advance: narrow the types involved")


def _possible_values(name: str, shape: Shape) -> Domain:
    match shape:
        case Items():
            return Lists(hulls.hull(walks.leaves(shape.walk())), shape.most)
        case Whole() | Members() | Entries():
            raise Misuse(f"`{name}` cannot take {described(shape)}, since its possible values cannot be listed")
        case Num() if not shape.is_integer:
            raise Misuse(f"`{name}` cannot take this fraction, since its possible values cannot be listed")
    return hulls.hull([shape])


class _Changed(Items):
    """A text with another character in the place of each."""

    def __init__(self, text: Items, change: Callable[[Shape], Shape]) -> None:
        super().__init__(text.length, is_text=True)
        self._text, self._change = text, change

    def _at(self, offset: Term) -> Shape:
        return self._change(self._text.at(offset))


def _characters(shape: Shape) -> str | None:
    """All that a list can hold, if that is only characters."""
    leaves = list(walks.leaves(shape.walk())) if isinstance(shape, Items) else []
    if not leaves or any(kinds(each) != ("string",) or has_items(each) for each in leaves):
        return None
    members = hulls.hull(leaves)
    return "".join(map(str, members)) if all(map(is_character, members)) else None


def may_be_text(shape: Shape) -> bool:
    """Whether any of its alternatives is a string, or a list that can hold only characters."""
    match shape:
        case Bound(_, inner):
            return may_be_text(inner)
        case Choice(_, yes, no):
            return may_be_text(yes) or may_be_text(no)
        case Member(Lists() as domain):
            return domain.is_text
    return "string" in kinds(shape) or bool(_characters(shape))


def in_case(name: str, function: Callable[..., Value], shape: Shape) -> Shape:
    """`upper` or `lower`. A list of any length is changed letter by letter, unless it may hold one such as `ß`."""
    change = partial(tabulated_call, name, function)

    def of_leaf(leaf: Shape) -> Shape:
        letters = _characters(leaf)
        if (
            isinstance(leaf, Items)
            and letters
            and "Σ" not in letters
            and all(map(is_character, map(function, letters)))
        ):
            return _Changed(leaf, change)
        return change(leaf)

    return through(shape, of_leaf)


def _spelled_number(shape: Shape) -> Shape:
    """A list of digits is added up, so that it may be long."""
    read = partial(tabulated_call, "int", texts.whole_number)
    if not (isinstance(shape, Items) and (_characters(shape) or "").isdecimal()):
        return read(shape)
    total: Term = const(0)
    for offset in map(const, range(shape.most)):
        digit, is_there = scalars.as_integer(read(shape.at(offset))), apply("<", offset, shape.length)
        total = apply("+", apply("*", total, choose(is_there, const(10), const(1))), choose(is_there, digit, const(0)))
    return Num(choose(apply(">", shape.length, const(0)), total, FAIL))


def whole_number(shape: Shape) -> Shape:
    """`int` of a number needs no table, however large its type."""
    if not isinstance(shape, Num):
        return through(shape, _spelled_number)

    def toward_zero(number: Shape) -> Shape:
        down = scalars.arithmetic("//", number, Known(1))
        up = scalars.negative(scalars.arithmetic("//", scalars.negative(number), Known(1)))
        return choice(scalars.compare(">=", number, Known(0)), down, up)

    return shape if shape.is_integer else holding([shape], toward_zero)
