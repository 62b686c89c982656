"""Searches that are given up after so much work, and begun again with another heuristic."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve

from prodsys.errors import Mistake
from prodsys.results.answers import Result
from prodsys.solving.formulation import Formulation

_COUNTERS = ("expanded", "generated", "reopened", "visited", "backtracks", "seconds")


def expansions_for(states: float, posed: Formulation, earlier: Sequence[Result]) -> int:
    """How many generate about so many states, if nodes branch as in the latest search, or else as a start does."""
    branching: float = 1
    if earlier and earlier[-1].expanded:
        branching = earlier[-1].generated / earlier[-1].expanded
    elif posed.space.starts:
        with suppress(Mistake):  # the search will report it
            branching = len(list(posed.space.successors.python()(posed.space.starts[0])))
    return max(int(states / max(branching, 1)), 1)


def in_total(rounds: Sequence[Result]) -> Result:
    """The last, with the counters of all."""
    counted = (name for name in _COUNTERS if getattr(rounds[-1], name) is not None)
    totals: dict[str, Any] = {name: round(sum(getattr(each, name) or 0 for each in rounds), 6) for name in counted}
    return evolve(rounds[-1], **totals)
