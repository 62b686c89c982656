"""What is derived from a model in order to search it backward, whichever way that was done."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from prodsys.backward.fallbacks import true_on_mistake
from prodsys.backward.lists import WellFormed
from prodsys.backward.residuals import Residual
from prodsys.backward.subgoals import Subgoals
from prodsys.cases.case import TooManyCases
from prodsys.cases.regions import Codes, Region
from prodsys.compiler.program import Program
from prodsys.errors import Diagnostic
from prodsys.ir import build
from prodsys.ir.model import Cells, Condition, Model
from prodsys.language import limits
from prodsys.search.space import Function, Opposite, Space, State
from prodsys.spaces import generated


class Reading(NamedTuple):
    """How to read the subgoals of a space."""

    subgoals: Subgoals
    opposite: Callable[[Space], Opposite]  # for a search from both ends
    holds: Callable[[State, Cells], bool]
    sets: Callable[[State], Sequence[Codes]]  # for each cell
    attainable: Region  # the codes that some start has or some rule gives
    bits: Callable[[State], int] | None = None  # for `subgoals`, unless a subgoal is just that
    residuals: Callable[[State], Iterable[tuple[Residual, Sequence[Codes]]]] = lambda _: ()  # with what each gives


class Backward(NamedTuple):
    space: Space
    step: Callable[[Cells, int], Cells | None]  # makes a move forward, if it applies
    starts: Sequence[Cells]  # those that a plan may begin at
    invariants: Sequence[Condition]  # those that it relies on in whole
    reading: Reading | None = None  # None if the space is made of states


def barring(program: Program, invariants: Sequence[Condition]) -> Function[object] | None:
    """The test for a whole state that no plan passes through."""
    model = program.model
    barred = [each.term for each in model.deadends] + [build.apply("not", each.term) for each in invariants]
    barred += WellFormed(model.variables).breaches()
    is_barred = generated(lambda native: program.condition(build.connect("or", barred), "barred", native))
    return true_on_mistake(is_barred) if barred else None


def goal_states(states: Iterable[Cells], model: Model) -> list[Cells]:
    """The distinct ones, unless there are too many."""
    most = min(limits.STARTS, limits.START_CELLS // max(sum(each.size for each in model.variables), 1))
    if len(listed := list(islice(states, most + 1))) > most:
        message = f"this needs a list of the goal states, and there are more than {most:,}, which is the limit"
        raise TooManyCases(Diagnostic(message, model.goal[0].span, "forward search has no such limit"))
    return list(dict.fromkeys(listed))
