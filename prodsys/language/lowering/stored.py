"""Reading the state, lists included. `language/cells.py` says how a list is laid out."""

from prodsys.ir import build
from prodsys.ir.build import FAIL, apply
from prodsys.ir.model import Bind
from prodsys.ir.terms import Term, Variable
from prodsys.language.lowering.numbers import scaled
from prodsys.language.lowering.shapes import FAILED, Items, Shape, bound, clamped, member, named


class Stored(Items):
    """One of a variable's lists."""

    def __init__(self, variable: Variable, position: Term, in_goal: bool, binds: list[Bind]) -> None:
        assert variable.lists and variable.members
        self.variable, self.position, self.in_goal = variable, position, in_goal
        self.type, self.members = variable.lists, variable.members
        self.held_position = named("list", position, binds)
        super().__init__(build.read(variable, self.held_position, in_goal))

    def cell(self, offset: Term) -> Term:
        """The position in `members` of an offset whose bounds lie below `most`."""
        return apply("+", scaled(self.held_position, self.most), offset)

    def code(self, offset: Term) -> Term:
        return build.read(self.members, self.cell(offset), self.in_goal)

    def _at(self, offset: Term) -> Shape:
        return member(self.type.items, clamped(self.code(offset), 0, self.type.items.size - 1))

    def entry(self, offset: Term) -> Shape:
        """A cell past the end holds no member's code, so the length need not be read."""
        if (offset := build.checked(offset, 0, self.most - 1)) is FAIL:
            return FAILED
        code = build.checked(self.code(offset), 0, self.type.items.size - 1)
        return member(self.type.items, code)


def value_at(variable: Variable, position: Term, in_goal: bool = False) -> Shape:
    if not variable.lists:
        return member(variable.values, build.read(variable, position, in_goal))
    if (position := build.checked(position, 0, variable.size - 1)) is FAIL:
        return FAILED
    binds: list[Bind] = []
    stored = Stored(variable, position, in_goal, binds)
    return bound(binds, stored)
