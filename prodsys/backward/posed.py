"""What is derived from a model in order to search it backward, whichever way that was done."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from prodsys.backward.fallbacks import true_on_mistake
from prodsys.backward.lists import WellFormed
from prodsys.backward.subgoals import Subgoals
from prodsys.cases.regions import Codes, Region
from prodsys.compiler.program import Program
from prodsys.ir import build
from prodsys.ir.model import Cells, Condition
from prodsys.ir.terms import Number
from prodsys.search.space import Function, Opposite, Space, State
from prodsys.spaces import generated


class Asked(NamedTuple):
    """A part of a residual: the moves can be made in turn, and the last has this cost and `gives` these codes."""

    moves: tuple[int, ...]
    cost: Number
    gives: Sequence[Codes]


class Reading(NamedTuple):
    """How to read the subgoals of a space."""

    subgoals: Subgoals
    opposite: Callable[[Space], Opposite]  # for a search from both ends
    holds: Callable[[State, Cells], bool]
    sets: Callable[[State], Sequence[Codes]]  # for each cell
    attainable: Region  # the codes that some start has or some rule gives
    bits: Callable[[State], int] | None = None  # for `subgoals`, unless a subgoal is just that
    residuals: Callable[[State], Iterable[Asked]] = lambda _: ()


class Backward(NamedTuple):
    space: Space
    step: Callable[[Cells, int], Cells | None]  # makes a move forward, if it applies
    starts: Sequence[Cells]  # those that a plan may begin at
    invariants: Sequence[Condition]  # those that it relies on in whole
    reading: Reading | None = None  # None if the space is made of states

    @property
    def is_on_demand(self) -> bool:
        return self.space.successors.native is None


def barring(program: Program, invariants: Sequence[Condition]) -> Function[object] | None:
    """The test for a whole state that no plan passes through."""
    model = program.model
    barred = [each.term for each in model.deadends] + [build.apply("not", each.term) for each in invariants]
    barred += WellFormed(model.variables).breaches()
    is_barred = generated(lambda native: program.condition(build.connect("or", barred), "barred", native))
    return true_on_mistake(is_barred) if barred else None
