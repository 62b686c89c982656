"""Keeping backward search to the states whose lists are well formed: members up to the length, and nothing after it.

No move leads from such a state to another kind. But an inverse rule, left to itself, would put anything in a cell that
the rule had overwritten, and so would multiply the states that cannot exist.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from prodsys.cases.case import Box, Case, every
from prodsys.ir import build
from prodsys.ir.build import apply, const
from prodsys.ir.terms import Term, Variable
from prodsys.language.cells import member_cells


class _List(NamedTuple):
    length: int  # a cell
    members: range  # cells
    nothing: int  # the code past the end


class WellFormed:
    def __init__(self, variables: Sequence[Variable]) -> None:
        self._variables = [each for each in variables if each.members]
        self._lists = [
            _List(each.first + position, member_cells(each, position), each.members.codes - 1)
            for each in variables
            if each.members
            for position in range(each.size)
        ]
        self.lengths = [each.length for each in self._lists]  # cells
        self._by_cell = {cell: each for each in self._lists for cell in (each.length, *each.members)}

    def boxes(self, boxes: Iterable[Box]) -> list[Box]:
        """The boxes, with all that follows for their lists."""
        return [narrow for box in boxes if (narrow := self._narrowed(box, self._by_cell)) is not None]

    def cases(self, cases: Iterable[Case]) -> list[Case]:
        """The cases, with what follows for the cells that they use."""
        if not self._lists:
            return list(cases)
        kept = []
        for case in cases:
            used = {cell for effect in case.effects for cell in (effect.cell, effect.source) if cell is not None}
            if (box := self._narrowed(case.box, used | case.box.keys())) is not None:
                kept.append(case._replace(box=box))
        return kept

    def _narrowed(self, box: Box, cells: Collection[int]) -> Box | None:
        """A box with the same well-formed states, or None if there are none. It narrows `cells` and the lengths."""
        narrow = dict(box)
        for each in {self._by_cell[cell] for cell in box if cell in self._by_cell}:
            lengths, nothing = box.get(each.length, every(len(each.members) + 1)), 1 << each.nothing
            for offset, cell in enumerate(each.members):
                if box.get(cell) == nothing:
                    lengths &= every(offset + 1)
                elif not box.get(cell, nothing) & nothing:
                    lengths &= ~every(offset + 1)
            if not lengths:
                return None
            narrow[each.length] = lengths
            for offset, cell in enumerate(each.members):
                may_be = (nothing if lengths & every(offset + 1) else 0) | (nothing - 1 if lengths >> offset + 1 else 0)
                if cell in cells and may_be != every(each.nothing + 1):
                    narrow[cell] = box.get(cell, may_be) & may_be
        return narrow

    def covers(self) -> Iterator[list[Box]]:
        """For each cell of a list, the two ways in which it can agree with the length."""
        for each in self._lists:
            nothing, lengths = 1 << each.nothing, every(len(each.members) + 1)
            for offset, cell in enumerate(each.members):
                shorter = every(offset + 1)
                yield [{each.length: shorter, cell: nothing}, {each.length: lengths ^ shorter, cell: nothing - 1}]

    def breaches(self) -> Iterator[Term]:
        """For each variable, the condition that one of its lists is not well formed."""
        for variable in self._variables:
            if (members := variable.members) and members.size:
                cell, most = build.local("cell", 0, members.size - 1), const(variable.codes - 1)
                is_inside = apply("<", apply("%", cell, most), build.read(variable, apply("//", cell, most)))
                is_empty = apply("==", build.read(members, cell), const(members.codes - 1))
                yield build.fold(
                    "or", cell, const(0), const(members.size - 1), apply("==", is_inside, is_empty), build.FALSE
                )
