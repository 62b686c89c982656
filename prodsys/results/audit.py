"""What an audit of heuristics found."""

from collections.abc import Mapping
from math import inf
from typing import Literal, NamedTuple

from attrs import field, frozen

from prodsys.results.answers import Json, present
from prodsys.ruleset import State


class Counterexample(NamedTuple):
    """A state whose estimate is too high: for its distance or, given a move, for that move's cost and result.

    With gains the estimate is too low, and `distance` is the greatest gain still to come.
    """

    state: State
    h: float
    distance: float  # to the nearest goal: infinite if there is none; in a sample, the cost of a known plan
    move: str | None = None
    cost: float | None = None
    child: State | None = None
    child_h: float | None = None
    gain: float | None = None  # of the move, in place of its cost

    def to_json(self) -> Json:
        return {name: _json(value) for name, value in self._asdict().items() if value is not None}


@frozen(kw_only=True)
class Finding:
    """What is known of one heuristic. None means that a sample showed no fault, which proves nothing."""

    admissible: bool | None
    monotone: bool | None
    overestimates: int  # states
    violations: int  # moves
    violating_states: int  # those that the moves leave
    overestimate: Counterexample | None  # the nearest to a goal
    violation: Counterexample | None  # likewise; or, without a move, a goal whose estimate is not 0
    mean_ratio: float | None  # of h to h*
    dominates: tuple[str, ...] | None  # the heuristics that it is nowhere below and somewhere above

    def to_json(self) -> Json:
        names = ("admissible", "monotone", "overestimates", "violations", "violating_states", "mean_ratio", "dominates")
        examples = {name: each.to_json() for name, each in present(self, "overestimate violation").items()}
        return {name: _json(getattr(self, name)) for name in names} | examples


@frozen(kw_only=True)
class Audit:
    status: Literal["ok", "incomplete"] = "ok"
    reason: str | None = None
    heuristics: Mapping[str, Finding] = field(factory=dict)
    sampled: bool = False
    has_gains: bool = False
    states: int = 0
    moves: int = 0
    hopeless: int = 0  # states from which no goal can be reached, or in a sample none was
    farthest: float | None = None  # the greatest finite distance
    notes: tuple[str, ...] = ()
    engine: str | None = None
    seconds: float = 0.0

    def to_json(self) -> Json:
        scope = present(self, "status reason sampled states moves hopeless farthest notes engine seconds")
        return {"heuristics": {name: each.to_json() for name, each in self.heuristics.items()}, "audit": scope}


def _json(value: object) -> object:
    """JSON has no infinity."""
    return repr(value) if isinstance(value, State) else str(value) if value in (inf, -inf) else value
