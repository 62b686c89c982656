"""Backtracking control: only the current path is kept.

Each turn of `while path.advance()` is one call of the recursive procedure, and `path.backtrack` is its FAIL.
"""

from math import inf

from prodsys.search.options import Options
from prodsys.search.outcomes import (
    BOUND,
    CUTOFF,
    DEAD_END,
    FAIL,
    LOOKING_FOR_MORE,
    LOOP,
    ON_PATH,
    SOLVED,
    TOO_DEAR,
    Outcome,
)
from prodsys.search.python.lists import Stack
from prodsys.search.python.path import Path
from prodsys.search.python.tree import Tree


def backtrack(path: Path, options: Options) -> Outcome:
    """BACKTRACK. It has no test for loops, so where a state recurs it would never return: that ends it here.

    Complete if no state can recur. Not optimal: rules are tried in the order of the conflict set.

    >>> from prodsys import solve
    >>> solve("textbook/queens", strategy="backtrack").backtracks
    4
    """
    failure = FAIL
    while path.advance():
        if path.is_goal():
            if path.solution():
                break
            path.backtrack(LOOKING_FOR_MORE)
        elif path.is_deadend():
            path.backtrack(DEAD_END)
        elif path.loops():
            return LOOP
        elif path.depth() >= options.bound:
            failure = CUTOFF
            path.backtrack(BOUND)
        else:
            path.expand()
    return SOLVED if path.found else failure


def backtrack1(path: Path, options: Options) -> Outcome:
    """BACKTRACK1: BACKTRACK that fails at a state already on the path, and beyond the bound.

    Complete on a finite space, and finds a plan if one lies within the bound. Not optimal.

    >>> from prodsys import solve
    >>> [solve("textbook/eight", strategy="backtrack1", bound=moves).status for moves in (4, 5)]
    ['incomplete', 'solved']
    """
    return _backtrack1(path, options.bound)


def _backtrack1(path: Path, bound: int) -> Outcome:
    failure = FAIL
    while path.advance():
        if path.loops():
            path.backtrack(ON_PATH)
        elif path.is_goal():
            if path.solution():
                break
            path.backtrack(LOOKING_FOR_MORE)
        elif path.is_deadend():
            path.backtrack(DEAD_END)
        elif path.depth() >= bound:
            failure = CUTOFF
            path.backtrack(BOUND)
        else:
            path.expand()
    return SOLVED if path.found else failure


def iddfs(path: Path, options: Options) -> Outcome:
    """Iterative deepening: BACKTRACK1 with the bounds 0, 1, 2, … until nothing is cut off.

    Complete. Its plan has the fewest moves, and so is cheapest if all moves cost the same.

    >>> from prodsys import solve
    >>> solve("textbook/eight", strategy="iddfs").cost
    5
    """
    for bound in range(options.bound + 1):
        path.restart(bound)
        outcome = _backtrack1(path, bound)
        if outcome != CUTOFF:
            return outcome
    return CUTOFF


def idastar(path: Path, options: Options) -> Outcome:
    """IDA*: backtrack where f = g + h passes a threshold, which then rises to the least f that was cut off.

    Complete on a finite space. Optimal if h is admissible. Of the cheapest plans it gives the first in rule order.

    >>> from prodsys import solve
    >>> solve("textbook/reexpansion", strategy="idastar").cost
    11
    """
    threshold, failure = path.least_h_of_starts(), FAIL
    while threshold < inf:
        path.restart(threshold)
        least_cut_off = inf
        rounding = min(threshold * 1e-9, 0.5)  # by which f may differ between plans of one irrational cost
        while path.advance():
            if path.loops() or path.is_deadend():
                path.backtrack(DEAD_END if path.is_deadend() else ON_PATH)
                continue
            f = path.g() + path.h()
            if f > threshold + rounding:
                least_cut_off = min(least_cut_off, f)
                path.backtrack(TOO_DEAR)
            elif path.is_goal():
                if path.solution():
                    break
                path.backtrack(LOOKING_FOR_MORE)
            elif path.depth() >= options.bound:
                failure = CUTOFF
                path.backtrack(BOUND)
            else:
                path.expand()
        if path.found:
            return SOLVED
        threshold = least_cut_off
    return failure


def branch_and_bound(path: Path, options: Options) -> Outcome:
    """BACKTRACK1 that goes on after a solution, and fails wherever g + h is no less than the best cost so far.

    Complete on a finite space. Optimal if h is admissible. Of equally cheap plans it keeps the first.

    >>> from prodsys import solve
    >>> solve("textbook/salesman", strategy="branch-and-bound").cost
    375
    """
    best, failure = inf, FAIL
    while path.advance():
        if path.loops():
            path.backtrack(ON_PATH)
        elif path.is_deadend():
            path.backtrack(DEAD_END)
        elif path.g() + path.h() >= best:
            path.backtrack(TOO_DEAR)
        elif path.is_goal():
            best = path.g()
            path.solution()
            path.backtrack(LOOKING_FOR_MORE)
        elif path.depth() >= options.bound:
            failure = CUTOFF
            path.backtrack(BOUND)
        else:
            path.expand()
    return SOLVED if path.found else failure


def backtrack_lists(tree: Tree, ps: Stack, nps: Stack, nss: Stack) -> Outcome:
    """PS is the current path, NPS the states still to try, and NSS those with no solution. None is tried twice.

    Complete on a finite space. Not optimal.

    >>> from prodsys import solve
    >>> solve("textbook/lists", strategy="backtrack-lists").plan
    ('GO(C)', 'GO(G)')
    """
    nps.prepend(tree.starts())
    while nps:
        current = nps.head()
        ps.push(current)
        if tree.is_goal(current):
            return tree.solution(current)
        nps.prepend(tree.expand(current))
        while ps and ps.head() == nps.head():
            nss.push(ps.pop())
            nps.pop()
    return FAIL
