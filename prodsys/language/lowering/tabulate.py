"""Lowering a function of constants, by working it out for every value that its arguments can have."""

from collections.abc import Callable
from itertools import product
from math import prod

from prodsys.checkpoints import checkpoint
from prodsys.ir.values import Domain, Lists, Product, Value
from prodsys.language import limits
from prodsys.language.data import texts
from prodsys.language.faults import Excess, Fault, Misuse
from prodsys.language.lowering import scalars, walks
from prodsys.language.lowering.codes import selector
from prodsys.language.lowering.locating import locate
from prodsys.language.lowering.numbers import Num
from prodsys.language.lowering.shapes import (
    Bound,
    Choice,
    Entries,
    Items,
    Known,
    Members,
    Parts,
    Shape,
    Whole,
    choice,
    described,
    holding,
    through,
)
from prodsys.language.operations import arithmetic


def tabulated_call(name: str, function: Callable[..., Value], *arguments: Shape) -> Shape:
    """Arguments for which the function fails are mistakes if they are reached, unless it fails for all."""

    def look_up(*shapes: Shape) -> Shape:
        varying = [shape for shape in shapes if not isinstance(shape, Known)]
        domains = [_possible_values(name, shape) for shape in varying]
        if prod(domain.size for domain in domains) > limits.LISTED:
            message = f"the arguments of `{name}` can have more than {limits.LISTED:,} values, which is the limit"
            raise Excess(message, "it is worked out for each of them in advance: narrow the types involved")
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
        case [Num(term, int(below))] if below > 1:  # the table is by numerator
            return tabulated_call(name, lambda above: function(arithmetic("/", above, below)), Num(term))
    return holding(arguments, look_up)


def _possible_values(name: str, shape: Shape) -> Domain:
    match shape:
        case Items():
            return Lists(scalars.hull(walks.leaves(shape.walk())), shape.most)
        case Whole() | Members() | Entries():
            raise Misuse(f"`{name}` cannot take {described(shape)}, since its possible values cannot be listed")
        case Num() if not shape.is_integer:
            raise Misuse(f"`{name}` cannot take this fraction, since its possible values cannot be listed")
    return scalars.hull([shape])


def whole_number(shape: Shape) -> Shape:
    """`int` of a number needs no table, however large its type."""
    if not isinstance(shape, Num):
        return tabulated_call("int", texts.whole_number, shape)

    def toward_zero(number: Shape) -> Shape:
        down = scalars.arithmetic("//", number, Known(1))
        up = scalars.negative(scalars.arithmetic("//", scalars.negative(number), Known(1)))
        return choice(scalars.compare(">=", number, Known(0)), down, up)

    return shape if shape.is_integer else holding([shape], toward_zero)
