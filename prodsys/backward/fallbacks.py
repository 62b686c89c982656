"""Backward search meets states that no start leads to, and in those a run-time mistake is not the author's fault."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeVar

from prodsys.errors import Mistake
from prodsys.native.machine import Ints, Record, Routine
from prodsys.search.space import Function, State

T = TypeVar("T")


def true_on_mistake(test: Function[object]) -> Function[object]:
    """A mistake counts as true."""
    return _with_fallback(test, True, _test)


def least_estimate(estimates: Sequence[Function[float]]) -> Function[float]:
    """A mistake counts as 0."""
    first, *rest = (_with_fallback(estimate, 0.0, _estimate) for estimate in estimates)
    return reduce(_lesser, rest, first)


class Pair(Record):
    left: Routine
    right: Routine


def _lesser(left: Function[float], right: Function[float]) -> Function[float]:
    def native() -> Routine:
        assert left.native and right.native
        one, other = left.native(), right.native()
        return Routine(_lesser_of, Pair(left=one, right=other), pure=one.pure and other.pure)

    def python(state: State) -> float:
        return min(left.python()(state), right.python()(state))

    return Function(lambda: python, native if left.native and right.native else None)


def _lesser_of(pair: Pair, state: Ints) -> float:
    return min(pair.left.measure(state), pair.right.measure(state))


def _with_fallback(function: Function[T], instead: T, wrapper: Callable[..., T]) -> Function[T]:
    def python() -> Callable[[State], T]:
        strict = function.python()

        def lenient(state: State) -> T:
            try:
                return strict(state)
            except Mistake:
                return instead

        return lenient

    def native() -> Routine:
        assert function.native
        strict = function.native()
        return Routine(wrapper, strict, pure=strict.pure)

    return Function(python, native if function.native else None)


def _test(strict: Routine, state: Ints) -> int:
    return int(strict.test(state) != 0)


def _estimate(strict: Routine, state: Ints) -> float:
    h = strict.measure(state)
    return h if h >= 0 else 0.0
