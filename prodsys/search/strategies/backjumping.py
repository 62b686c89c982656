"""Backtracking with failure analysis: go back, several moves if need be, to the latest move that is to blame."""

from prodsys.search.options import Options
from prodsys.search.outcomes import (
    BOUND,
    CUTOFF,
    DEAD_END,
    FAIL,
    JUMPED_OVER,
    LOOKING_FOR_MORE,
    NO_RULES,
    ON_PATH,
    SOLVED,
    Outcome,
    Why,
)
from prodsys.search.python.blame import Blame
from prodsys.search.python.path import Path


def backjump(path: Path, blame: Blame, options: Options) -> Outcome:
    """Conflict-directed backjumping. It makes some of BACKTRACK1's calls, in their order, and finds its solutions.

    Complete on a finite space: where no jump is proved safe, it goes back one move. Not optimal.

    >>> from prodsys import solve
    >>> [solve("textbook/queens", set="N=8", strategy=name).visited for name in ("backtrack", "backjump")]
    [114, 108]
    """
    failure = FAIL
    while path.advance():
        if path.loops():
            _jump_back(path, blame, ON_PATH)
        elif path.is_goal():
            if path.solution():
                break
            _jump_back(path, blame, LOOKING_FOR_MORE)
        elif path.is_deadend():
            _jump_back(path, blame, DEAD_END)
        elif path.depth() >= options.bound:
            failure = CUTOFF
            _jump_back(path, blame, BOUND)
        elif path.expand() == 0:
            _jump_back(path, blame, NO_RULES)
    return SOLVED if path.found else failure


def _jump_back(path: Path, blame: Blame, why: Why) -> None:
    """Undo moves until one was to blame and has an alternative."""
    while True:
        to_blame = blame.pass_back(why)
        path.backtrack(why)
        if to_blame and blame.has_untried_rules():
            return
        why = NO_RULES if to_blame else JUMPED_OVER
