"""Of the lines of play that have a game's value, the one in which the winner is quickest and the loser slowest.

That is itself a game, on the same positions, so alpha-beta solves it. Each move costs the winner 1. An ending with
just the known value pays 0. An ending that is better for MAX pays infinity, and one that is worse minus infinity, so
neither player gives up any of the value to gain time.
"""

from collections.abc import Callable
from math import inf

from attrs import evolve

from prodsys.native.machine import Ints, Record, Routine
from prodsys.search.games import GameSpace
from prodsys.search.native.basics import routine
from prodsys.search.space import Function, State


class Target(Record):
    value: float
    if_met: float
    function: Routine


def is_outright_win(space: GameSpace, value: float) -> bool:
    """Whether no ending could be better for the winner."""
    return value == (space.best if value > 0 else space.worst)


def length_game(space: GameSpace, value: float) -> GameSpace:
    """`value` is that of `space`, and is not 0. A line that goes on at the bound counts as one move longer."""
    per_move = -1 if value > 0 else 1
    limit = 0 if is_outright_win(space, value) else inf  # then no position is better than one that is won already
    return evolve(
        space,
        payoff=_compared(space.payoff, value, 0),
        heuristic=_compared(space.heuristic, value, per_move),
        payoff_per_move=per_move,
        worst=-inf if value > 0 else -limit,
        best=limit if value > 0 else inf,
    )


def _compared(function: Function[float] | None, value: float, if_met: float) -> Function[float]:
    """A missing function gives 0."""

    def python() -> Callable[[State], float]:
        measure = function.python() if function else lambda state: 0
        return lambda state: _score(measure(state), value, if_met)

    def native() -> Routine:
        return Routine(_native_score, Target(value=value, if_met=if_met, function=routine(function)))

    return Function(python, native if function is None or function.native else None)


def _native_score(target: Target, state: Ints) -> float:
    return _score(target.function.measure(state) if target.function else 0.0, target.value, target.if_met)


def _score(found: float, value: float, if_met: float) -> float:
    return if_met if found == value else (found - value) * inf  # NaN, which signals a mistake, stays NaN
