"""Problems written in plain Python."""

from collections.abc import Hashable, Iterable
from math import inf, nan
from numbers import Real
from typing import Any, Protocol, TypeVar, runtime_checkable

from prodsys.errors import InputError
from prodsys.search.space import Arc, Function, Space, State

S = TypeVar("S", bound=Hashable)


@runtime_checkable
class Problem(Protocol[S]):
    """States may be anything hashable, and moves anything at all.

    A problem may also have `is_deadend(state)`, and `heuristic(state)`, where infinity means a dead end.
    """

    def starts(self) -> Iterable[S]: ...

    def successors(self, state: S) -> Iterable[tuple[Any, S, float]]:
        """Each `(move, next state, cost)`, in the order in which to try them."""

    def is_goal(self, state: S) -> bool: ...


def space_of(problem: Problem[Any]) -> Space:
    """The problem as a space that checks all that it is told."""

    def successors(state: State) -> list[Arc]:
        arcs = []
        for arc in problem.successors(state):
            if not isinstance(arc, tuple | list) or len(arc) != 3:
                raise InputError(f"`successors` must give (move, state, cost), but gave {arc!r} for {state!r}")
            move, child, cost = arc
            if not 0 <= (cost := plain_number(cost)) < inf:
                raise InputError(f"the move {move!r} from {state!r} costs {arc[2]!r}, but a cost must be at least 0")
            if _hashable(child) != state:
                arcs.append((move, child, cost))
        return arcs

    is_deadend, heuristic = getattr(problem, "is_deadend", None), getattr(problem, "heuristic", None)
    return Space(
        list(dict.fromkeys(map(_hashable, problem.starts()))),
        Function.plain(successors),
        Function.plain(problem.is_goal),
        Function.plain(is_deadend) if is_deadend else None,
        Function.plain(lambda state: _estimate(heuristic, state)) if heuristic else None,
    )


def _estimate(heuristic: Any, state: object) -> float:
    h = heuristic(state)
    if not plain_number(h) >= 0:
        name = getattr(heuristic, "__name__", "heuristic")
        raise InputError(f"the heuristic `{name}` gives {h!r} for {state!r}, but an estimate must be at least 0")
    return float(h)


def plain_number(given: Any) -> Any:
    """A number as Python's own, since NumPy's overflow and warn. NaN for what is no number."""
    if type(given) in (int, float):
        return given
    number = given.item() if getattr(given, "shape", None) == () else given
    return number if isinstance(number, Real) else nan


def _hashable(state: S) -> S:
    try:
        hash(state)
    except TypeError as error:
        raise InputError(f"a state must be hashable, and {state!r} is not: use tuples and frozensets") from error
    return state
