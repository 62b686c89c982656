"""How a search ends, and why a call of BACKTRACK fails."""

from enum import IntEnum


class Outcome(IntEnum):
    """Negative, so that a node or a cost that is returned by mistake is none of them. Natively, -1 is an exception."""

    SOLVED = -2
    FAIL = -3  # a proof that there is no solution
    CUTOFF = -4  # something was left unsearched
    LOOP = -5
    STUCK = -6


class Why(IntEnum):
    NO_RULES = 0
    DEAD_END = 1
    ON_PATH = 2
    BOUND = 3
    TOO_DEAR = 4
    LOOKING_FOR_MORE = 5
    JUMPED_OVER = 6
    GIVEN_UP = 7


SOLVED, FAIL, CUTOFF, LOOP, STUCK = Outcome
NO_RULES, DEAD_END, ON_PATH, BOUND, TOO_DEAR, LOOKING_FOR_MORE, JUMPED_OVER, GIVEN_UP = Why


class Stopped(Exception):
    """Unwinds a search that has reached a limit."""
