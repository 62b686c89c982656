"""A model as a space to search backward: it starts from the goal, and its goal is to meet a start.

Where the rules split cheaply into cases, `by_cases` derives the whole space first, and it runs natively. Any other
model is regressed `on_demand`. Either way a run-time mistake only means that a move does not apply.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakKeyDictionary

from prodsys.backward import by_cases
from prodsys.backward.posed import Backward
from prodsys.cases.case import TooManyCases
from prodsys.compiler.program import Program

PLAN, EVERY_PLAN, EVERY_STATE = "plan", "every plan", "every state"  # what a search backward may be for


def from_cases(program: Program, purpose: str, check: Callable[[], None]) -> Backward | None:
    """None where cases are dear. With gains it would matter that a case does not say where its move changes nothing."""
    if not (program.model.automatic or program.model.has_gains):
        with suppress(TooManyCases):
            if purpose == PLAN:
                return by_cases.backward(program, check)
            return by_cases.by_states(program, check, for_plans=purpose == EVERY_PLAN)
    return None


class _Kept(threading.local):
    """The splits that one search has made serve the next. Each thread has its own, and its own limits to heed."""

    def __init__(self) -> None:
        self.spaces: WeakKeyDictionary[Program, Backward] = WeakKeyDictionary()
        self.check: Callable[[], None] = lambda: None


_kept = _Kept()


def on_demand(program: Program, purpose: str, check: Callable[[], None]) -> Backward:
    """Its space goes on calling `check`. Subgoals overlap, and could give one plan twice, so listing needs states."""
    from prodsys.backward import spaces

    if purpose != PLAN:
        return spaces.of_states(program, check, for_plans=purpose == EVERY_PLAN)
    _kept.check = check
    if program not in _kept.spaces:
        _kept.spaces[program] = spaces.of_subgoals(program.model, lambda: _kept.check())
    return _kept.spaces[program]
