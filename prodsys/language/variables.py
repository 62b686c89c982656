"""Checking the type of a state variable."""

from prodsys.ir.terms import Variable
from prodsys.ir.values import Domain, Lists, Product, Range, Symbol, Union, Value
from prodsys.language import cells, limits, tables
from prodsys.language.faults import Misuse, called
from prodsys.language.syntax import Definition


def declared(node: Definition, indices: Domain | None, values: Domain, earlier: list[Variable]) -> Variable:
    """The variable whose cells follow those of the `earlier` ones."""
    name, size = node.name.name, indices.size if indices else 1
    in_cell = values.items if isinstance(values, Lists) else values
    kinds = [(each.size, each.type) for each in earlier] + [(size, values)]
    in_lists = sum(_counted(*each) for each in kinds if isinstance(each[1], Lists))
    if in_lists > limits.CELLS or sum(_counted(*each) for each in kinds) > limits.SPARSE_CELLS:
        what, most = ("lists have", limits.CELLS) if in_lists > limits.CELLS else ("state has", limits.SPARSE_CELLS)
        message = f"with `{name}`, the {what} more than {most:,} cells, which is the limit"
        lists = ", and a list one for each member that it has room for" if isinstance(values, Lists) else ""
        raise Misuse(message, f"an array has one cell for each member of its index type{lists}").at(node.name.span)
    if size and not values.size:
        raise Misuse(f"the type of `{name}` is empty, so no state could exist")
    if in_cell.size > 2**62:
        what = f"the members of `{name}`" if isinstance(values, Lists) else f"`{name}`"
        hint = "only a variable or an array's cell holds a long list; a list inside another type is one value"
        message = f"the type of {what} has more than 2 ** 62 members, which is the limit"
        raise Misuse(message, hint if tables.holds_lists(in_cell) else None)
    if (odd := _unstorable(values)) is not None:
        hint = "cells hold whole numbers, truth values, symbols, strings, tuples and lists; for a set, use `bool` cells"
        raise Misuse(f"the state cannot hold {called(odd)}", hint)
    last = earlier and (earlier[-1].members or earlier[-1])
    return cells.declare(name, last.first + last.size if last else 0, indices, values)


def _counted(size: int, values: Domain) -> int:
    return size * max(values.most, 1) if isinstance(values, Lists) else size


def _unstorable(domain: Domain) -> Value | None:
    """A member that no cell can hold, if there is one."""
    if isinstance(domain, Product | Union):
        parts = domain.factors if isinstance(domain, Product) else domain.parts
        return next((odd for part in parts if (odd := _unstorable(part)) is not None), None)
    if isinstance(domain, Lists):
        return _unstorable(domain.items)
    if isinstance(domain, Range):
        return None

    def search() -> list[Value]:
        pending = list(domain)
        for value in pending:
            if isinstance(value, tuple | list):
                pending += value
            elif not isinstance(value, int | str | Symbol):
                return [value]
        return []

    return next(iter(tables.derive(domain, "unstorable", search)), None)
