"""The language's values as Python code sees them."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import Any

from prodsys.ir.model import Cells
from prodsys.ir.terms import Variable
from prodsys.ir.values import Characters, Domain, Range, Symbol, Table, as_shown
from prodsys.language.cells import value_at


def reader(variable: Variable) -> Callable[[Cells], Any]:
    """A function from a state to the variable's plain value. Cells that hold None, as a goal's may, are left out."""
    if "list" in variable.type.kinds:
        return _list_reader(variable)
    first, end, values = variable.first, variable.first + variable.size, variable.values
    value_of = cache(lambda code: None if code is None else plain(values[code]))
    if variable.indices is None:
        return lambda cells: value_of(cells[first])
    indices = list(map(plain, variable.indices))

    def read(cells: Cells) -> dict[Any, Any]:
        array = dict(zip(indices, map(value_of, codes := cells[first:end]), strict=False))
        return {index: value for index, value in array.items() if value is not None} if None in codes else array

    return read


def _list_reader(variable: Variable) -> Callable[[Cells], Any]:
    """Each list is a new one, since the caller may change it."""

    def value(position: int, cells: Cells) -> Any:
        return None if cells[variable.first + position] is None else _with_lists(value_at(variable, position, cells))

    if variable.indices is None:
        return partial(value, 0)
    indices = list(enumerate(map(plain, variable.indices)))
    return lambda cells: {index: each for position, index in indices if (each := value(position, cells)) is not None}


def _with_lists(value: object) -> Any:
    return list(map(_with_lists, value)) if type(value) is list else plain(value)


def plain(value: object) -> Any:
    """Symbols appear as strings, sets as tuples or ranges, tables as dicts and decimals as floats."""
    match value:
        case Symbol():
            return value.name
        case Characters():
            return as_shown(value)
        case Range():
            return range(value.low, value.high + 1)
        case tuple() | list() | Domain():
            return tuple(map(plain, value))
        case Table():
            return dict(zip(map(plain, value.keys), map(plain, value.entries), strict=True))
    return float(value) if isinstance(value, Fraction) else value
