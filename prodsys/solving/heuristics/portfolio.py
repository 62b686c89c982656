"""The default for PDDL: A* with `lmcut` and with `auto` by turns, until one of them has shown that it gets further.

Neither is the better on every task. `lmcut` often expands next to nothing, but a state costs it as much time as
hundreds cost the tables. How far a search has come is the least f in its OPEN, since no plan is cheaper than that.
The turns are counted in work, so they are the same on any machine.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from attrs import evolve

from prodsys.results.answers import Result
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.options import UNBOUNDED
from prodsys.solving.conclusion import is_unfinished
from prodsys.solving.formulation import Formulation
from prodsys.solving.heuristics import Heuristic, resolve
from prodsys.solving.heuristics.rounds import expansions_for, in_total

if TYPE_CHECKING:
    from prodsys.pddl.task import Task

Pose = Callable[[RuleSet, Heuristic], Formulation]
Search = Callable[[Formulation, int], Result]  # for at most so many expansions

# The work of `lmcut` is its states times the task's cases, each of which it looks at for every state.
_SHORT_TURN, _LONG_TURN = 1 << 22, 1 << 25
_TABLES_TURN = 1 << 23  # states generated, which takes about as long as a long turn
_CLEAR_LEAD = 1.2  # the ratio of two f at which the search that is behind is not expected to catch up


class Portfolio:
    def __init__(self, task: "Task", pose: Pose, search: Search, monitor: Monitor) -> None:
        self._task, self._pose, self._search, self._monitor = task, pose, search, monitor
        self._lmcut = pose(task, resolve(task, "lmcut", monitor))
        self._turns: list[Result] = []
        self._lmcut_work, self._lmcut_f = 0, 0.0  # of its latest turn
        self._is_decided = False

    def solve(self) -> Result:
        result = self._lmcut_turn(_SHORT_TURN)
        if is_unfinished(result) and self._prune():
            result = self._lmcut_turn(_SHORT_TURN)
        if is_unfinished(result):
            from prodsys.solving.heuristics.auto import in_rounds

            result = in_rounds(self._task, partial(self._pose, self._task), self._tables_turn, "forward", self._monitor)
        return self._in_all(result)

    def _prune(self) -> bool:
        """Gives whether anything could be left out, so that `lmcut` should try again."""
        whole, self._monitor.phase = self._task, "pruning actions"
        with self._monitor.stoppable():
            self._task = whole.pruned(self._monitor.check)
            if self._task is not whole:
                self._lmcut = self._pose(self._task, resolve(self._task, "lmcut", self._monitor))
        return self._task is not whole

    def _tables_turn(self, posed: Formulation, expansions: int) -> Result:
        """A round of `auto`. If it does not finish, `lmcut` may have a turn and give the result in its place."""
        if self._is_decided:
            return self._turn(posed, expansions)
        full_turn = expansions_for(_TABLES_TURN, posed, self._turns)
        result = self._turn(posed, min(expansions, full_turn))
        if not is_unfinished(result):
            return result
        self._is_decided = 6 * expansions > full_turn  # an earlier round is too short to go by
        has_promise = self._lmcut_f > result._least_f * (1 / _CLEAR_LEAD if self._is_decided else _CLEAR_LEAD)
        if has_promise and self._lmcut_work < _LONG_TURN and not is_unfinished(own := self._lmcut_turn(_LONG_TURN)):
            return own
        if self._is_decided and self._lmcut_f > result._least_f:
            return self._turn(self._lmcut, UNBOUNDED)
        return self._turn(posed, expansions) if expansions == UNBOUNDED else result

    def _lmcut_turn(self, work: int) -> Result:
        states = work / max(len(self._task.model.ground.cases), 1)
        result = self._turn(self._lmcut, expansions_for(states, self._lmcut, self._turns))
        self._lmcut_work, self._lmcut_f = work, result._least_f
        return result

    def _turn(self, posed: Formulation, expansions: int) -> Result:
        self._turns.append(self._search(posed, expansions))
        return self._turns[-1]

    def _in_all(self, result: Result) -> Result:
        """The last turn, with the counters of all."""
        *earlier, last = self._turns
        if not earlier:
            return result
        notes = [note for note in result.notes if "given up" not in note] if last.heuristic == "auto" else last.notes
        given_up = ", then ".join(f"{each.expanded:,} with `{each.heuristic or 'zero'}`" for each in earlier)
        note = f"The counters include the searches that were given up: {given_up}."
        return evolve(in_total(self._turns), reason=result.reason, notes=(*notes, note))
