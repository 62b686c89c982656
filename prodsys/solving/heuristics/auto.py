"""The heuristic `auto`: pattern databases that grow for as long as the search is not done.

A search runs in rounds. Each may generate about so many states; then it begins again with larger tables. Every budget
is counted in work, so the rounds are the same on any machine, on either tier, and whatever the cache holds.
"""

import gc
from collections.abc import Callable
from math import inf
from typing import TypeVar

from attrs import evolve

from prodsys.cases.flatten import MOST_STEPS
from prodsys.heuristics.abstraction.abstraction import Effort
from prodsys.heuristics.abstraction.potentials import Unbounded
from prodsys.heuristics.patterns import lookup
from prodsys.heuristics.patterns.database import BUDGETS
from prodsys.results.answers import Result
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.options import UNBOUNDED
from prodsys.search.space import Function
from prodsys.solving.conclusion import is_unfinished
from prodsys.solving.formulation import Formulation
from prodsys.solving.heuristics import ZERO, Heuristic
from prodsys.solving.heuristics.heuristic import without_bound
from prodsys.solving.heuristics.rounds import expansions_for, in_total
from prodsys.solving.heuristics.tables import Estimate, PatternDatabases

T = TypeVar("T")

GENERATED = (1 << 17, 1 << 23, 1 << 25)  # states that each round may generate; the last round has no limit
_USUAL_BRANCHING = 4
_STATES_PER_CASE, _MOST_AT_FIRST = 1 << 10, 1 << 20  # tables of many cases are dear, so the first round is then longer
# Tables take about as long as so many states. A blind search that is still far short of that begins again, and goes on.
BLIND_GENERATED, _WORTH_REPEATING = 1 << 22, 4
# The effort for the abstraction in each round: where `auto` was asked for, and where it follows a slow blind search.
_LEAST, USUAL_EFFORT = Effort(MOST_STEPS // 8, MOST_STEPS // 8), Effort(MOST_STEPS // 8, 2 * MOST_STEPS)
_MOST = Effort(MOST_STEPS, 8 * MOST_STEPS)
_ASKED, _UNASKED = (USUAL_EFFORT, _MOST, _MOST, _MOST), (_LEAST, _LEAST, USUAL_EFFORT, USUAL_EFFORT)
# A* takes longer over a state than blind search does, so tables that nobody asked for must see this many moves ahead.
_LEAST_MOVES = 2
_WORTH_COLLECTING = 1 << 20  # states generated


class Auto:
    """Work that meets a limit of the monitor gives zero, and then any search stops before it begins."""

    def __init__(self, rules: RuleSet, monitor: Monitor) -> None:
        self._rules, self._monitor = rules, monitor
        self._tables: PatternDatabases | None = None
        self.used: list[Estimate] = []  # by the latest heuristic
        self.notes: list[str] = []

    @property
    def cases(self) -> int:
        return self._tables.cases if self._tables else 0

    def would_gain_by(self, effort: Effort) -> bool:
        return self._tables is not None and self._tables.would_gain_by(effort)

    def heuristic(self, level: int, effort: Effort = USUAL_EFFORT, direction: str = "forward") -> Heuristic:
        """Tables for a search backward are built when they are asked for, and then add to `used` and `notes`."""
        self.used, self.notes, model = [], [], self._rules.model
        if self._tables is None or self.would_gain_by(effort):
            try:
                self._tables = self._guarded(lambda: PatternDatabases(self._rules, effort, self._monitor))
            except Unbounded as unbounded:
                self.notes += without_bound("auto", self._rules, unbounded.move).notes
        if (tables := self._tables) is None:
            return ZERO
        function = lookup.NO_TABLES if direction == "backward" else self._use(lambda: tables.to_goal(level))
        if model.starts and all(function.python()(each) == inf for each in model.starts):
            self.notes.append("A table has no way from the start to the goal, so the start is a dead end.")
        if direction == "forward" and not model.has_gains and all(each.is_empty for each in self.used):
            return ZERO
        return Heuristic(
            "auto",
            function,
            admissible=True,
            from_start=lambda start: self._use(lambda: tables.from_start(start, level)),
            on_subgoals=lambda subgoals: self._use(lambda: tables.to_subgoals(subgoals)),
        )

    def _use(self, make: Callable[[], Estimate]) -> Function[float]:
        if (estimate := self._guarded(make)) is None:
            return lookup.NO_TABLES
        self.used.append(estimate)
        self.notes.append(estimate.note)
        return estimate.function

    def _guarded(self, work: Callable[[], T]) -> T | None:
        self._monitor.phase = "building tables"
        with self._monitor.stoppable():
            return work()
        return None


def first_tables(rules: RuleSet, monitor: Monitor) -> Heuristic:
    """`auto` with its smallest tables, for a command that does not search in rounds, such as `check`."""
    auto = Auto(rules, monitor)
    return auto.heuristic(0)._replace(name="auto", notes=tuple(auto.notes))


def in_rounds(
    rules: RuleSet,
    pose: Callable[[Heuristic], Formulation],
    attempt: Callable[[Formulation, int], Result],
    direction: str,
    monitor: Monitor,
    blind: Result | None = None,
) -> Result:
    """`attempt` takes the most expansions.

    After a `blind` search that proved slow, tables must be worth their cost. They always are where subgoals are
    regressed on demand, since each of those takes as long as thousands of states.
    """
    is_thrifty = blind is not None and (direction == "forward" or pose(ZERO).space.has_native)
    auto, rounds, efforts = Auto(rules, monitor), [blind] if blind else [], _UNASKED if is_thrifty else _ASKED
    if blind and direction == "forward" and blind.generated * _WORTH_REPEATING <= BLIND_GENERATED:
        rounds.append(attempt(posed := pose(ZERO), expansions_for(BLIND_GENERATED, posed, rounds)))
        if not is_unfinished(rounds[-1]):
            return _together(rounds, [])
    for level in range(1 if is_thrifty else 0, len(BUDGETS)):
        if rounds and rounds[-1].generated > _WORTH_COLLECTING:
            gc.collect()  # the last round's containers
        notes, posed = auto.notes, pose(auto.heuristic(level, efforts[level], direction))
        if rounds and monitor.reason:
            return evolve(_together(rounds, notes), reason=monitor.reason)
        may_grow, generated = not all(each.is_final for each in auto.used), GENERATED[min(level, len(GENERATED) - 1)]
        says_little = auto.used and all(each.moves < _LEAST_MOVES for each in auto.used)
        if is_thrifty and says_little and not rules.model.has_gains:
            posed, auto.notes = pose(ZERO), ["`auto` was not used: its tables say too little."]
            may_grow, generated = False, GENERATED[-1]
        if level == len(GENERATED) or not (may_grow or auto.would_gain_by(efforts[-1])):
            rounds.append(attempt(posed, UNBOUNDED))
        elif rounds:
            rounds.append(attempt(posed, expansions_for(generated, posed, rounds)))
        else:
            rounds.append(attempt(posed, _first_expansions(posed, auto.cases)))
        if not is_unfinished(rounds[-1]):
            break
    return _together(rounds, auto.notes)


def _first_expansions(posed: Formulation, cases: int) -> int:
    least, states = GENERATED[0] // _USUAL_BRANCHING, min(cases * _STATES_PER_CASE, _MOST_AT_FIRST)
    is_dear = states > GENERATED[0] and posed.direction == "forward"
    return max(least, expansions_for(states, posed, ())) if is_dear else least


def _together(rounds: list[Result], notes: list[str]) -> Result:
    *earlier, last = rounds
    if earlier:
        each_round = (f"{each.expanded:,} {'with smaller tables' if each.heuristic else 'blind'}" for each in earlier)
        notes = [*notes, f"The counters include the rounds that were given up: {', then '.join(each_round)}."]
    return evolve(in_total(rounds), notes=(*notes, *last.notes))
