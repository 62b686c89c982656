"""A depth bound for strategies that have none of their own.

The cheapest path to a state may be too long to go on from, while a dearer one is not. So each state is paired with
its depth, and the strategy sees the pairs as distinct states.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from prodsys.errors import Mistake
from prodsys.native.machine import Ints, Record, Routine
from prodsys.search.native.basics import CHILD, routine
from prodsys.search.space import Arc, Function, Packing, Space, State

T = TypeVar("T")


class AtDepth(NamedTuple):
    state: State
    depth: int


class Bound(Record):
    moves: int
    reached: bool  # whether some state went unexpanded
    words: int
    successors: Routine


def bounded(space: Space, bound: Bound) -> Space:
    def python() -> Callable[[AtDepth], Sequence[Arc]]:
        unbounded, most = space.successors.python(), bound.moves

        def successors(pair: AtDepth) -> Sequence[Arc]:
            if pair.depth < most:
                return [(move, AtDepth(child, pair.depth + 1), cost) for move, child, cost in unbounded(pair.state)]
            bound.reached = True
            return ()

        return successors

    def native() -> Routine:
        bound.words, bound.successors = packing().words - 1, routine(space.successors)
        return Routine(_successors, bound)

    @cache
    def packing() -> Packing:
        assert space.packing is not None
        inner = space.packing()
        return Packing(
            inner.words + 1,
            64,
            inner.capacity,
            lambda pair: (*inner.pack(pair.state), pair.depth),
            lambda words: AtDepth(inner.unpack(words[:-1]), words[-1]),
        )

    return Space(
        [AtDepth(start, 0) for start in space.starts],
        Function(python, native if space.successors.native else None),
        _of_pairs(space.is_goal),
        _of_pairs(space.is_deadend) if space.is_deadend else None,
        _of_pairs(space.heuristic) if space.heuristic else None,
        packing if space.packing else None,
        has_gains=space.has_gains,
    )


def _of_pairs(function: Function[T]) -> Function[T]:
    """Natively the depth is the last word, which the function never reads."""
    return Function(lambda: lambda pair: function.python()(pair.state), function.native)


def _successors(bound: Bound, state: Ints, out: Ints) -> int:
    depth, size = state[bound.words], CHILD + bound.words
    if depth >= bound.moves:
        bound.reached = True
        return 0
    count = bound.successors.fill(state, out)
    if count < 0:
        raise Mistake
    for position in range(count - 1, -1, -1):  # spread the records out, from the back
        for word in range(size - 1, -1, -1):
            out[position * (size + 1) + word] = out[position * size + word]
        out[position * (size + 1) + size] = depth + 1
    return count
