"""The language's values as Python code sees them."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache, partial
from typing import Any, cast

from prodsys.ir.model import Cells
from prodsys.ir.terms import Variable
from prodsys.ir.values import Characters, Domain, Product, Range, Symbol, Table, as_shown
from prodsys.language import limits
from prodsys.language.cells import value_at
from prodsys.language.tables import derive


def reader(variable: Variable) -> Callable[[Cells], Any]:
    """A function from a state to the variable's plain value. Cells that hold None, as a goal's may, are left out."""
    if "list" in variable.type.kinds:
        return _list_reader(variable)
    first, end, values = variable.first, variable.first + variable.size, variable.values
    value_of = cache(lambda code: None if code is None else plain(values[code]))
    if variable.indices is None:
        return lambda cells: value_of(cells[first])
    if variable.size > limits.CELLS:
        return partial(_LargeArray, variable)
    indices = list(map(plain, variable.indices))

    def read(cells: Cells) -> dict[Any, Any]:
        array = dict(zip(indices, map(value_of, codes := cells[first:end]), strict=False))
        return {index: value for index, value in array.items() if value is not None} if None in codes else array

    return read


class _LargeArray(Mapping[Any, Any]):
    """It has too many cells for a dictionary, so each is looked up when it is asked for."""

    def __init__(self, variable: Variable, cells: Cells) -> None:
        self._variable, self._indices, self._cells = variable, cast(Domain, variable.indices), cells

    def __getitem__(self, index: Any) -> Any:
        if (position := _position(self._indices, index)) is None:
            raise KeyError(index)
        return plain(value_at(self._variable, position, self._cells))

    def __iter__(self) -> Iterator[Any]:
        return map(plain, self._indices)

    def __len__(self) -> int:
        return self._indices.size


def _position(domain: Domain, index: Any) -> int | None:
    """Of a plain value, in which a symbol is a string."""
    if not (isinstance(domain, Product) and type(index) is tuple and len(index) == len(domain.factors)):
        code = domain.code(index)
        if code is None and domain.size <= limits.LISTED:
            return derive(domain, "plain", lambda: {plain(each): n for n, each in enumerate(domain)}).get(index)
        return code
    position = 0
    for factor, part in zip(domain.factors, index, strict=True):
        if (digit := _position(factor, part)) is None:
            return None
        position = position * factor.size + digit
    return position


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
