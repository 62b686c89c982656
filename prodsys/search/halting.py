"""A space whose goals have no moves: the positions of a game."""

from collections.abc import Callable, Sequence

from attrs import evolve

from prodsys.native.machine import Ints, Record, Routine
from prodsys.search.native.basics import routine
from prodsys.search.space import Arc, Function, Space, State


class Halting(Record):
    goal: Routine
    successors: Routine


def halting(space: Space) -> Space:
    def python() -> Callable[[State], Sequence[Arc]]:
        is_goal, successors = space.is_goal.python(), space.successors.python()
        return lambda state: () if is_goal(state) else successors(state)

    def native() -> Routine:
        return Routine(_successors, Halting(goal=routine(space.is_goal), successors=routine(space.successors)))

    return evolve(space, successors=Function(python, native if space.successors.native else None))


def _successors(space: Halting, state: Ints, out: Ints) -> int:
    over = space.goal.test(state)
    return space.successors.fill(state, out) if over == 0 else min(over, 0)
