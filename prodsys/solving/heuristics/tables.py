"""The pattern databases of one rule set, as estimates. They stay in memory, to serve other starts of the same rules."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from prodsys.backward.subgoals import Subgoals
from prodsys.heuristics.abstraction.abstraction import Abstraction, Effort
from prodsys.heuristics.abstraction.estimate import for_states, for_subgoals
from prodsys.heuristics.abstraction.makespan import with_makespan
from prodsys.heuristics.abstraction.potentials import since_starts, with_closing, without_gains
from prodsys.heuristics.abstraction.store import stored_abstraction
from prodsys.heuristics.patterns import describe, lookup
from prodsys.heuristics.patterns.choice import SizeLimits
from prodsys.heuristics.patterns.database import BUDGETS, SUBGOAL_BUDGET, Database, databases
from prodsys.heuristics.patterns.source import Source, source_of
from prodsys.heuristics.patterns.tokens import held_once
from prodsys.ir.model import Cells
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.space import Function

Starts = tuple[Cells, ...]


class Estimate(NamedTuple):
    function: Function[float]
    note: str  # names the patterns
    moves: float  # how many it sees ahead, on average
    is_empty: bool
    is_final: bool  # no later budget allows larger tables


class _Kept(NamedTuple):
    """What is known from one effort."""

    abstraction: Abstraction
    tokens: list[tuple[int, ...]]  # those that the starts allow, by variable
    estimates: dict[SizeLimits, Estimate]  # of the way to the goal


_KEPT: WeakKeyDictionary[RuleSet, dict[Effort, _Kept]] = WeakKeyDictionary()


class PatternDatabases:
    """Those that can be made from one abstraction. Raises `Unbounded`, and `Stopped` at a limit of the monitor."""

    def __init__(self, rules: RuleSet, effort: Effort, monitor: Monitor) -> None:
        self._model, self._layout, self._effort = rules.model, rules.program.layout, effort
        by_effort = _KEPT.setdefault(rules._base or rules, {})
        tokens = [held_once(each, rules.model.starts) for each in rules.model.variables]
        if (kept := by_effort.get(effort)) is None:
            abstraction = stored_abstraction(rules.model, effort, monitor.check)
            kept = _Kept(
                without_gains(abstraction, monitor.check) if rules.model.has_gains else abstraction, tokens, {}
            )
        self._kept = by_effort[effort] = kept if kept.tokens == tokens else _Kept(kept.abstraction, tokens, {})
        self._sources: Callable[[Starts | None], Source] = cache(self._source)
        self._databases = cache(lambda starts: databases(self._sources(starts), monitor))

    def would_gain_by(self, effort: Effort) -> bool:
        """Whether it might give a closer abstraction."""
        abstraction = self._kept.abstraction
        flattens_more = abstraction.may_flatten and effort.flattening > self._effort.flattening
        return flattens_more or (abstraction.may_run_on and effort.running > self._effort.running)

    @property
    def cases(self) -> int:
        return len(self._kept.abstraction.cases)

    def to_goal(self, level: int) -> Estimate:
        estimates, budget = self._kept.estimates, BUDGETS[level]
        if budget not in estimates:
            estimates[budget] = self._on_states(None, budget, self._closed)
        return estimates[budget]

    def from_start(self, start: Cells, level: int) -> Estimate:
        return self._on_states((start,), BUDGETS[level], since_starts(self._kept.abstraction, [start]))

    def to_subgoals(self, subgoals: Subgoals) -> Estimate:
        from prodsys.heuristics.patterns.subgoals import heuristic

        starts = self._model.starts
        database = self._databases(starts)(SUBGOAL_BUDGET, SUBGOAL_BUDGET)
        abstraction = since_starts(self._kept.abstraction, starts)
        function = heuristic(database, self._sources(starts), abstraction.intervals.sizes, subgoals)
        return self._described(for_subgoals(function, abstraction, subgoals), database, starts)

    @cached_property
    def _closed(self) -> Abstraction:
        return with_makespan(with_closing(self._kept.abstraction), self._model)

    def _source(self, starts: Starts | None) -> Source:
        """For the distances from these starts or, with None, to the goal."""
        if starts is None:
            return source_of(self._closed, self._model)
        abstraction = self._kept.abstraction
        source = source_of(abstraction, self._model) if self._closed is not abstraction else self._sources(None)
        return source.from_starts(map(abstraction.intervals.of_state, starts))

    def _on_states(self, starts: Starts | None, budget: SizeLimits, abstraction: Abstraction) -> Estimate:
        database = self._databases(starts)(budget, BUDGETS[-1])
        function = lookup.heuristic(database, self._sources(starts), self._layout)
        return self._described(for_states(function, abstraction, self._layout), database, starts)

    def _described(self, function: Function[float], database: Database, starts: Starts | None) -> Estimate:
        note = describe.summary(database, self._sources(starts), self._model)
        if starts is None and self._closed.times:
            note += "\nA distance here is the time at which all is done. The latest time so far is taken off it."
        return Estimate(function, note, database.moves, not database.tables, database.is_final)
