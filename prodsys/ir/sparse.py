"""A state with too many cells to list, such as the relations of a large rule base. It takes room only for its facts."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise
from operator import ne
from typing import Any, cast

from prodsys.ir.model import Cells
from prodsys.ir.terms import Variable

MOST_DENSE = 1_000_000  # cells of a state that is a tuple. Only those can be searched


class Held(dict[int, Any]):
    """Codes by cell. It gives the background for any other cell, so an inner loop may use it as the state."""

    def __init__(self, codes: dict[int, Any], bounds: list[int], backgrounds: Sequence[Any]) -> None:
        super().__init__(codes)
        self._bounds, self._backgrounds = bounds, backgrounds

    def __missing__(self, cell: int) -> Any:
        return self._backgrounds[bisect_right(self._bounds, cell) - 1]


class SparseCells:
    """Each variable has a *background*: the code of all its cells that are not `held`.

    It stands in for a tuple of codes, or for a list while it is being changed.
    """

    def __init__(self, variables: Sequence[Variable], backgrounds: Sequence[Any], held: dict[int, Any]) -> None:
        self.variables, self.backgrounds = variables, backgrounds
        self._in_order: list[int] = []
        self._bounds = [*(each.first for each in variables), sum(each.size for each in variables)]
        self.held = Held(held, self._bounds, backgrounds)

    def __len__(self) -> int:
        return self._bounds[-1]

    def __getitem__(self, cell: Any) -> Any:
        return list(map(self.held.__getitem__, range(len(self))[cell])) if type(cell) is slice else self.held[cell]

    def __setitem__(self, cell: int, code: int) -> None:
        self.held[cell] = code

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SparseCells) and self.backgrounds == other.backgrounds and not differing(self, other)

    def __hash__(self) -> int:
        return sum(hash(each) for each in self.held.items() if each[1] != self.background(each[0]))

    def background(self, cell: int) -> Any:
        return self.held.__missing__(cell)

    def exceptions(self, variable: Variable) -> list[int]:
        """The positions in a variable that do not hold its background, in order."""
        first, background = variable.first, self.background(variable.first)
        return [cell - first for cell in self.held_among(first, first + variable.size) if self.held[cell] != background]

    def held_among(self, first: int, end: int) -> list[int]:
        if len(self._in_order) != len(self.held):  # a cell that is held stays so
            self._in_order = sorted(self.held)
        return self._in_order[bisect_left(self._in_order, first) : bisect_left(self._in_order, end)]

    def copy(self) -> "SparseCells":
        return SparseCells(self.variables, self.backgrounds, self.held)

    def as_state(self) -> Cells:
        """A tuple, unless that would be too long."""
        if len(self) > MOST_DENSE:
            return cast(Cells, self)
        cells = []
        for background, (first, end) in zip(self.backgrounds, pairwise(self._bounds), strict=True):
            cells += [background] * (end - first)
        for cell, code in self.held.items():
            cells[cell] = code
        return tuple(cells)


def sparse(cells: object) -> SparseCells | None:
    return cells if isinstance(cells, SparseCells) else None


def editable(state: Sequence[int]) -> list[int]:
    """A copy that may be changed."""
    return cast(list[int], large.copy()) if (large := sparse(state)) else list(state)


def as_state(cells: Sequence[int]) -> Cells:
    """A copy that will not be changed."""
    return cast(Cells, large.copy()) if (large := sparse(cells)) else tuple(cells)


def only_code(state: Cells, first: int, end: int) -> int | None:
    """The code of a stretch of one variable's cells, if they all have the same."""
    if not (large := sparse(state)):
        cells = state[first:end]
        return cells[0] if cells.count(cells[0]) == len(cells) else None
    held = large.held_among(first, end)
    code: int = large[first] if len(held) == end - first else large.background(first)
    return code if all(large[cell] == code for cell in held) else None


def differing(before: Any, after: Any) -> list[int]:
    """The cells that differ, in order. Sparse states must have the same backgrounds."""
    if not isinstance(before, SparseCells):
        return list(compress(count(), map(ne, before, after)))
    cells = [cell for cell, code in after.held.items() if before.held[cell] != code]
    return sorted(cells + [cell for cell in before.held.keys() - after.held.keys() if before[cell] != after[cell]])
