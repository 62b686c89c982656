"""Cells as facts: `known[Hair]`, `not known[Milk]` or `on[A] == B`. A whole list is one fact."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import compress, product
from typing import Any, cast

from prodsys.ir.model import Model
from prodsys.ir.notation import show
from prodsys.ir.sparse import sparse
from prodsys.ir.terms import Variable
from prodsys.ir.values import BOOL, Domain, Product
from prodsys.language import limits
from prodsys.language.cells import value_at, value_name
from prodsys.language.plain import plain


class Facts:
    def __init__(self, model: Model) -> None:
        self._declared = [each for each in model.declared if each.size]
        self._firsts = [each.first for each in self._declared]

    def variable(self, cell: int) -> Variable:
        """As it was declared."""
        return self._declared[bisect_right(self._firsts, cell) - 1]

    def place(self, cell: int) -> tuple[Variable, int]:
        """The declared variable, and the position in it, of the value to which a cell belongs."""
        variable = self.variable(cell)
        if variable.members and variable.lists and cell >= variable.members.first:
            return variable, (cell - variable.members.first) // variable.lists.most
        return variable, cell - variable.first

    def first_cell(self, cell: int) -> int:
        """Of the fact to which a cell belongs. That of a list holds its length."""
        variable, position = self.place(cell)
        return variable.first + position

    def name(self, cell: int) -> str:
        return value_name(*self.place(cell))

    def fact(self, cell: int, state: Sequence[int]) -> str:
        variable, position = self.place(cell)
        name, value = value_name(variable, position), value_at(variable, position, state)
        return f"{name} == {show(value)}" if variable.values is not BOOL else name if value else f"not {name}"

    def holding(self, cells: Iterable[int], state: Sequence[int]) -> list[str]:
        """The facts that some cells make, without those that are false."""
        return list(
            dict.fromkeys(self.fact(c, state) for c in cells if state[c] or self.variable(c).values is not BOOL)
        )

    def as_json(self, state: Sequence[int]) -> dict[str, Any]:
        """By variable. An array of `bool` is the list of its true indices, and any other a table by index."""
        return {variable.name: _as_json(variable, state) for variable in self._declared}


def _as_json(variable: Variable, state: Sequence[int]) -> Any:
    if variable.indices is None:
        return plain(value_at(variable, 0, state))
    if (large := sparse(state)) and (variable.size > limits.CELLS or variable.values is BOOL):
        positions, background = large.exceptions(variable), variable.values[large.background(variable.first)]
        if background is False:
            return [plain(variable.indices[position]) for position in positions]
        if variable.size > limits.CELLS:
            return _table(variable, positions, state) | {"else": plain(background)}
    if variable.values is BOOL:
        return list(compress(_plain_members(variable.indices), state[variable.first : variable.first + variable.size]))
    return _table(variable, range(variable.size), state)


def _table(variable: Variable, positions: Sequence[int], state: Sequence[int]) -> dict[str, Any]:
    indices = map(cast(Domain, variable.indices).__getitem__, positions)
    keys = (plain(index) if isinstance(plain(index), str) else show(index) for index in indices)
    return {key: plain(value_at(variable, position, state)) for position, key in zip(positions, keys, strict=True)}


def _plain_members(domain: Domain) -> Iterable[Any]:
    return product(*map(_plain_members, domain.factors)) if isinstance(domain, Product) else map(plain, domain)
