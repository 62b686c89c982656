"""Local search: move from the current state to a neighbour, guided by h alone.

Where a walk comes back to a state, the moves in between are dropped, so a plan has no loop.
"""

from math import exp, inf

from prodsys.search.options import Options
from prodsys.search.outcomes import CUTOFF, GIVEN_UP, ON_PATH, SOLVED, STUCK, Outcome
from prodsys.search.python.numbers import Note
from prodsys.search.python.path import Path
from prodsys.search.python.random import Random

_FROZEN = 1000  # annealing ends once the temperature has fallen to this many times less


def hill_climbing(
    path: Path, random: Random, options: Options, *, sideways: int = 0, restarts: int = 0, walk: int = 10
) -> Outcome:
    """Move to the first successor of least h, for as long as that is an improvement.

    On a plateau it may make so many `sideways` moves in a row, chosen at random. Where it is stuck it may begin again,
    `restarts` times, each with a `walk` of random moves from a random start. Neither complete nor optimal.

    >>> from prodsys import solve
    >>> solve("textbook/eight", strategy="hill-climbing", heuristic="W").reason
    'stuck'
    >>> solve("textbook/eight", strategy="hill-climbing", heuristic="W", param={"sideways": 100}).status
    'solved'
    """
    if not path.advance():
        return STUCK
    outcome = _climb(path, random, options.bound, sideways, 0)
    if restarts > 0 and (options.bound == 0 or path.least_h_of_starts() == inf):
        return outcome  # no restart could make a move, and so no limit could stop them
    for _ in range(restarts):
        if outcome == SOLVED:
            break
        while path.depth() >= 0:
            path.backtrack(GIVEN_UP)
        _move(path, random.randrange(path.rules()))
        outcome = _climb(path, random, options.bound, sideways, walk)
    return outcome


def _climb(path: Path, random: Random, bound: int, sideways: int, walk: int) -> Outcome:
    level_moves = 0  # in a row
    while not path.is_deadend():
        if path.is_goal():
            path.solution()
            return SOLVED
        if path.depth() >= bound:
            return CUTOFF
        h, rules = path.h(), path.expand()
        if walk > 0 and rules > 0:
            walk -= 1
            _move(path, random.randrange(rules))
            continue
        best, least, equals = -1, h, 0
        for rule in range(rules):
            h_after = path.h_after(rule)
            if h_after < least:
                best, least = rule, h_after
            elif h_after == least == h and level_moves < sideways:
                equals += 1
                best = rule if random.randrange(equals) == 0 else best  # so each of them is as likely
        if best < 0:
            break
        level_moves = level_moves + 1 if least == h else 0
        _move(path, best)
    return STUCK


def annealing(
    path: Path, random: Random, note: Note, options: Options, *, temperature: float = 1.0, cooling: float = 0.9999
) -> Outcome:
    """Simulated annealing: pick a move at random. If it raises h, make it only with probability exp(-rise / T).

    T begins at `temperature`, and is multiplied by `cooling` at each step. Neither complete nor optimal.

    >>> from prodsys import solve
    >>> solve("textbook/eight", strategy="annealing", heuristic="P").status
    'solved'
    """
    if not path.advance():
        return STUCK
    t = temperature
    while not path.is_goal():
        if path.depth() >= options.bound:
            return CUTOFF
        if t <= temperature / _FROZEN or path.is_deadend():
            return STUCK
        h, rules = path.h(), path.expand()
        if rules == 0:
            return STUCK
        note(T=t)
        rule = random.randrange(rules)
        rise = (path.h_after(rule) - h) / options.scale
        if rise <= 0 or random.random() < exp(-rise / t):
            _move(path, rule)
        t *= cooling
    path.solution()
    return SOLVED


def _move(path: Path, rule: int) -> None:
    path.choose(rule)
    path.advance()
    if path.loops():
        between = path.length_of_loop() - 1
        path.backtrack(ON_PATH)
        for _ in range(between):
            path.backtrack(GIVEN_UP)
