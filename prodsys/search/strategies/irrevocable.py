"""Irrevocable control: a rule, once applied, is never undone. It begins at the first start."""

from prodsys.search.options import AT_RANDOM, Options
from prodsys.search.outcomes import CUTOFF, LOOP, SOLVED, STUCK, Outcome
from prodsys.search.python.path import Path

_MODULUS, _MULTIPLIER = 2**31 - 1, 48271  # Lehmer's generator, which gives the same numbers on both tiers


def recognize_act(path: Path, options: Options) -> Outcome:
    """Match, resolve the conflict, fire. The conflict set comes in order of preference.

    Neither complete nor optimal: it ends STUCK where no rule applies, and with LOOP where a state recurs.

    >>> from prodsys import solve
    >>> solve("textbook/queens", strategy="recognize-act").reason
    'stuck'
    >>> solve("textbook/queens", strategy="recognize-act", problem="diagonal").status
    'solved'
    """
    chance = first_chance(options.seed)
    while path.advance():
        if path.loops():
            return LOOP
        if path.is_goal():
            path.solution()
            return SOLVED
        if path.depth() >= options.bound:
            return CUTOFF
        rules = 0 if path.is_deadend() else path.expand()
        if rules == 0:
            break
        chance = next_chance(chance)
        path.commit(chance % rules if options.resolve == AT_RANDOM else 0)
    return STUCK


def first_chance(seed: int) -> int:
    """Cubing keeps neighbouring seeds from giving related numbers."""
    root = (seed % _MODULUS * _MULTIPLIER + 12345) % _MODULUS
    return root * root % _MODULUS * root % (_MODULUS - 1) + 1


def next_chance(chance: int) -> int:
    return chance * _MULTIPLIER % _MODULUS
