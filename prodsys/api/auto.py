"""The heuristic `auto`: pattern databases that grow for as long as the search is not done.

A search runs in rounds. Each may generate so many states; then it begins again with larger tables. Every budget is
counted in work, so the rounds are the same on any machine, on either tier, and whatever the cache holds.
"""

import gc
from collections.abc import Callable
from functools import cache, cached_property
from math import inf
from typing import TypeVar

from attrs import evolve

from prodsys.api.formulation import Formulation
from prodsys.api.heuristics import ZERO, Heuristic
from prodsys.api.results import Result
from prodsys.api.ruleset import RuleSet
from prodsys.compiler.cases.flatten import MOST_STEPS, TooManyCases
from prodsys.heuristics.patterns import describe, lookup
from prodsys.heuristics.patterns.database import BUDGETS, Database, databases
from prodsys.heuristics.patterns.source import Source, source_of
from prodsys.language.model import Cells
from prodsys.search.monitor import Monitor
from prodsys.search.options import UNBOUNDED
from prodsys.search.outcomes import Stopped
from prodsys.search.space import Function

T = TypeVar("T")

_GENERATED_PER_ENTRY = 2  # in a round, for each entry that a table may have
_FIRST_BRANCHING = 4
_UNASKED_STEPS = MOST_STEPS // 4
_COUNTERS = ("expanded", "generated", "reopened", "visited", "backtracks", "seconds")


class Auto:
    """A limit of the monitor that is met on the way gives zero, and then any search stops before it begins."""

    def __init__(self, rules: RuleSet, monitor: Monitor, steps: int = MOST_STEPS) -> None:
        self._rules, self._monitor, self._steps = rules, monitor, steps
        self._databases = cache(lambda start: databases(self._source_for(start), monitor))
        self.used: list[Database] = []  # by the latest heuristic
        self.notes: list[str] = []

    def heuristic(self, level: int, forward: bool = True) -> Heuristic:
        """Tables for a search backward are built when they are asked for, and then add to `used` and `notes`."""
        self.used, self.notes = [], []
        try:
            if self._guarded(lambda: self._source) is None:
                return ZERO
        except TooManyCases as refusal:
            self.notes.append(f"The search went on without `auto`: {refusal.diagnostics[0].message}.")
            return ZERO
        function = self._function(level, None) if forward else self._nothing()
        return Heuristic("auto", function, admissible=True, from_start=lambda start: self._function(level, start))

    @cached_property
    def _source(self) -> Source:
        return source_of(self._rules.model, self._steps, self._monitor.check)

    def _source_for(self, start: Cells | None) -> Source:
        return self._source if start is None else self._source.from_start(start)

    def _function(self, level: int, start: Cells | None) -> Function[float]:
        if (database := self._guarded(lambda: self._databases(start)(level))) is None:
            return self._nothing()
        model, source = self._rules.model, self._source_for(start)
        function = lookup.heuristic(database, source, self._rules.program.layout)
        self.used.append(database)
        self.notes.append(describe.summary(database, source, model))
        if start is None and model.starts and all(function.python()(each) == inf for each in model.starts):
            self.notes.append("Even so there is no way from the start, which is therefore a dead end.")
        return function

    def _nothing(self) -> Function[float]:
        return lookup.heuristic(Database([], 1, True), self._source, self._rules.program.layout)

    def _guarded(self, work: Callable[[], T]) -> T | None:
        self._monitor.phase = "building tables"
        try:
            return work()
        except KeyboardInterrupt:
            self._monitor.stop("interrupted")
        except MemoryError:
            self._monitor.stop("memory")
        except Stopped:
            pass
        return None


def first_tables(rules: RuleSet, monitor: Monitor) -> Heuristic:
    """For a job that has no rounds."""
    auto = Auto(rules, monitor)
    return auto.heuristic(0)._replace(notes=tuple(auto.notes), name="auto")


def in_rounds(
    rules: RuleSet,
    pose: Callable[[Heuristic], Formulation],
    attempt: Callable[[Formulation, int], Result],
    direction: str,
    monitor: Monitor,
    blind: Result | None = None,
) -> Result:
    """`attempt` takes the most expansions. Given a `blind` search that proved slow, tables must be worth their cost."""
    auto = Auto(rules, monitor, _UNASKED_STEPS if blind else MOST_STEPS)
    rounds = [blind] if blind else []
    for level in range(len(rounds), len(BUDGETS)):
        gc.collect()  # the last round's containers
        posed = pose(auto.heuristic(level, forward=direction != "backward"))
        is_last = all(each.is_final for each in auto.used)
        if blind and auto.used and not any(map(_is_informative, auto.used)):
            auto.notes[:] = ["The search went on without `auto`, whose tables say too little."]
            posed, is_last = pose(ZERO), True
        branching = max(rounds[-1].generated / rounds[-1].expanded, 1) if rounds else _FIRST_BRANCHING
        most = int(BUDGETS[level].entries * _GENERATED_PER_ENTRY / branching) + 1
        rounds.append(attempt(posed, UNBOUNDED if is_last else most))
        if not rounds[-1].is_unfinished:
            break
    return _together(rounds, auto.notes)


def _is_informative(database: Database) -> bool:
    return any(sum(table.mean for table in tables) >= 1 for tables in database.sums)


def _together(rounds: list[Result], notes: list[str]) -> Result:
    *earlier, last = rounds
    if earlier:
        counts = ", ".join(
            f"{each.expanded:,} {'with smaller tables' if each.heuristic else 'blind'}" for each in earlier
        )
        notes = [*notes, f"The counters include searches that were given up, and which expanded {counts}."]
    totals = {
        name: round(sum(getattr(each, name) or 0 for each in rounds), 6)
        for name in _COUNTERS
        if getattr(last, name) is not None
    }
    return evolve(last, notes=(*notes, *last.notes), **totals)
