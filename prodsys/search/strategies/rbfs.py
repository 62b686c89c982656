"""Recursive best-first search (Korf, 1993), with its calls kept on the path."""

from math import inf

from prodsys.search.options import Options
from prodsys.search.outcomes import BOUND, CUTOFF, FAIL, NO_RULES, ON_PATH, SOLVED, TOO_DEAR, Outcome
from prodsys.search.python.numbers import Note, Numbers
from prodsys.search.python.path import Path


def rbfs(path: Path, f_of: Numbers, limit_of: Numbers, note: Note, options: Options) -> Outcome:
    """Follow the best child until its F passes that of the best alternative above; then back that F up, and forget it.

    Complete on a finite space. Optimal if h is admissible. Of children with equal F, the first goes first.

    >>> from prodsys import solve
    >>> solve("textbook/reexpansion", strategy="rbfs").cost
    11
    """
    first, failure = 0, FAIL  # `f_of` has the children of each state on the path; those of the last begin at `first`
    limit_of[0] = inf  # by the number of states on the path
    _rate_children(path, f_of, first, 0.0)
    while True:
        rules, limit = path.rules(), limit_of[path.depth() + 1]
        best, f, alternative = _two_least(f_of, first, rules)
        if f > limit or f == inf:
            if path.depth() < 0:
                return failure
            note(F=f / options.scale)
            path.backtrack(TOO_DEAR if f < inf else NO_RULES)
            first -= path.rules()
            f_of[first + _two_least(f_of, first, path.rules())[0]] = f
            continue
        path.choose(best)
        path.advance()
        if path.is_goal():
            path.solution()
            return SOLVED
        if path.loops() or path.depth() >= options.bound:
            f_of[first + best], failure = inf, failure if path.loops() else CUTOFF
            path.backtrack(ON_PATH if path.loops() else BOUND)
            continue
        limit_of[path.depth() + 1] = min(limit, alternative)
        note(F=f / options.scale, limit=min(limit, alternative) / options.scale)
        first += rules
        path.expand()
        _rate_children(path, f_of, first, f)


def _rate_children(path: Path, f_of: Numbers, first: int, f_of_parent: float) -> None:
    for rule in range(path.rules()):
        f_of[first + rule] = max(path.g_after(rule) + path.h_after(rule), f_of_parent)


def _two_least(f_of: Numbers, first: int, rules: int) -> tuple[int, float, float]:
    """The best child, its F, and the least F of the others."""
    best, least, second = 0, inf, inf
    for rule in range(rules):
        f = f_of[first + rule]
        if f < least:
            best, least, second = rule, f, least
        elif f < second:
            second = f
    return best, least, second
