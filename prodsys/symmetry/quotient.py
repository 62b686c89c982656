"""A space of one state for each class, and the way back from its paths to real ones."""

from collections.abc import Callable, Sequence

from attrs import evolve

from prodsys.errors import Mistake
from prodsys.native.machine import Ints, Record, Routine
from prodsys.search.native.basics import CHILD, routine
from prodsys.search.space import Arc, Function, Solution, Space, State


class Quotient(Record):
    successors: Routine
    representative: Routine  # writes the words of a state, which may be those that it was given
    size: int


def quotient(space: Space, representative: Function[State]) -> Space:
    def python() -> Callable[[State], Sequence[Arc]]:
        successors, least = space.successors.python(), representative.python()
        return lambda state: [(move, least(child), cost) for move, child, cost in successors(state)]

    def native() -> Routine:
        assert space.packing is not None
        routines = {"successors": routine(space.successors), "representative": routine(representative)}
        return Routine(_successors, Quotient(size=CHILD + space.packing().words, **routines))

    starts = tuple(dict.fromkeys(map(representative.python(), space.starts)))
    return evolve(space, starts=starts, successors=Function(python, native if space.successors.native else None))


def lifted(path: Solution, space: Space, representative: Function[State]) -> Solution:
    """A path of the space itself through the same classes, and as cheap."""
    least = representative.python()
    states, moves = [next(start for start in space.starts if least(start) == path.states[0])], []
    for wanted in path.states[1:]:
        arcs = [arc for arc in space.successors.python()(states[-1]) if least(arc[1]) == wanted]
        if not arcs:
            raise Mistake(states[-1])
        move, child, _ = min(arcs, key=lambda arc: arc[2])
        moves.append(move)
        states.append(child)
    return Solution(tuple(states), tuple(moves))


def _successors(space: Quotient, state: Ints, out: Ints) -> int:
    count = space.successors.fill(state, out)
    for position in range(count):
        child = out.at(position * space.size + CHILD)
        if space.representative.fill(child, child) < 0:
            return -1
    return count
