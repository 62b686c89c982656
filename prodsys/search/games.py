"""What the game strategies search, and the principal line of a finished search."""

from enum import IntEnum
from math import inf
from typing import Protocol

from attrs import frozen

from prodsys.search.space import Function, Solution, Space, State


@frozen(kw_only=True)
class GameSpace(Space):
    """Play stops at a goal, at a dead end and where there is no move. The heuristic estimates the payoff."""

    maximizes: Function[object]
    payoff: Function[float]
    payoff_per_move: int = 0  # what each move adds to the payoff
    worst: float = -inf  # no position has a value outside these two
    best: float = inf
    representative: Function[State] | None = None  # one position for all that are worth the same


class Source(IntEnum):
    """Where the value of a position comes from when its moves are not tried."""

    PAYOFF = 0
    ESTIMATE = 1
    TABLE = 2


PAYOFF, ESTIMATE, TABLE = Source


class TranspositionTable(Protocol):
    def choices(self) -> list[State]:
        """The entries that best play passes through after the start."""


def principal_line(space: GameSpace, table: TranspositionTable) -> Solution:
    """The table holds representatives, so each move is found again among those of the real position."""
    representative = space.representative.python() if space.representative else lambda state: state
    states, moves = [space.starts[0]], []
    for chosen in table.choices():
        arc = next((arc for arc in space.successors.python()(states[-1]) if representative(arc[1]) == chosen), None)
        if arc is None:  # only under a false symmetry, which the check of this line then finds
            break
        moves.append(arc[0])
        states.append(arc[1])
    return Solution(tuple(states), tuple(moves))
