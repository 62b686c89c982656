"""The language's values as Python code sees them."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

from prodsys.ir.model import Cells
from prodsys.ir.terms import Variable
from prodsys.ir.values import Domain, Range, Symbol, Table


def reader(variable: Variable) -> Callable[[Cells], Any]:
    """A function from a state to the variable's plain value. Cells that hold None, as a goal's may, are left out."""
    first, end, values = variable.first, variable.first + variable.size, variable.values
    value_of = cache(lambda code: None if code is None else plain(values[code]))
    if variable.indices is None:
        return lambda cells: value_of(cells[first])
    indices = list(map(plain, variable.indices))

    def read(cells: Cells) -> dict[Any, Any]:
        array = dict(zip(indices, map(value_of, codes := cells[first:end]), strict=False))
        return {index: value for index, value in array.items() if value is not None} if None in codes else array

    return read


def plain(value: object) -> Any:
    """Symbols appear as strings, sets as tuples or ranges, tables as dicts and decimals as floats."""
    match value:
        case Symbol():
            return value.name
        case Range():
            return range(value.low, value.high + 1)
        case tuple() | list() | Domain():
            return tuple(map(plain, value))
        case Table():
            return dict(zip(map(plain, value.keys), map(plain, value.entries), strict=True))
    return float(value) if isinstance(value, Fraction) else value
