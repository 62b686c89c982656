"""The heuristic `auto`: pattern databases that grow for as long as the search is not done.

A search runs in rounds. Each may generate about so many states; then it begins again with larger tables. Every budget
is counted in work, so the rounds are the same on any machine, on either tier, and whatever the cache holds.
"""

import gc
from collections.abc import Callable
from functools import cache
from math import inf
from typing import Any, TypeVar

from attrs import evolve

from prodsys.cases.case import TooManyCases
from prodsys.cases.flatten import MOST_STEPS
from prodsys.heuristics.patterns import describe, lookup
from prodsys.heuristics.patterns.database import BUDGETS, Database, databases
from prodsys.heuristics.patterns.source import Source, source_of
from prodsys.ir.model import Cells
from prodsys.results.answers import Result
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.options import UNBOUNDED
from prodsys.search.space import Function
from prodsys.solving.conclusion import is_unfinished
from prodsys.solving.formulation import Formulation
from prodsys.solving.heuristics import ZERO, Heuristic

T = TypeVar("T")

GENERATED = (1 << 17, 1 << 23, 1 << 25)  # states that each round may generate; the last round has no limit
_FIRST_BRANCHING = 4  # a guess at the branching factor, which later rounds take from the round before
_FEW_STEPS = MOST_STEPS // 8  # of flattening, in the first round and where `auto` was not asked for
# A* takes longer over a state than blind search does, so tables that nobody asked for must see this many moves ahead.
_LEAST_MOVES = 2
_COUNTERS = ("expanded", "generated", "reopened", "visited", "backtracks", "seconds")


class Auto:
    """Work that meets a limit of the monitor gives zero, and then any search stops before it begins."""

    def __init__(self, rules: RuleSet, monitor: Monitor) -> None:
        self._rules, self._monitor = rules, monitor
        self._databases = cache(lambda start: databases(self._source_for(start), monitor))
        self.source: Source | None = None
        self.used: list[Database] = []  # by the latest heuristic
        self.notes: list[str] = []

    def heuristic(self, level: int, steps: int = MOST_STEPS, forward: bool = True) -> Heuristic:
        """Tables for a search backward are built when they are asked for, and then add to `used` and `notes`."""
        self.used, self.notes = [], []
        try:
            self.source = self.source or self._guarded(lambda: source_of(self._rules.model, steps, self._monitor.check))
        except TooManyCases as refusal:
            verdict = "gives no estimate" if self._rules.model.has_gains else "counts as 0"
            self.notes.append(f"`auto` {verdict}: {refusal.diagnostics[0].message}.")
        if self.source is None:
            return ZERO
        function = self._function(level, None) if forward else self._nothing()
        return Heuristic("auto", function, admissible=True, from_start=lambda start: self._function(level, start))

    def _source_for(self, start: Cells | None) -> Source:
        assert self.source is not None
        return self.source if start is None else self.source.from_start(start)

    def _function(self, level: int, start: Cells | None) -> Function[float]:
        if (database := self._guarded(lambda: self._databases(start)(level))) is None:
            return self._nothing()
        model, source = self._rules.model, self._source_for(start)
        function = lookup.heuristic(database, source, self._rules.program.layout)
        self.used.append(database)
        self.notes.append(describe.summary(database, source, model))
        if start is None and model.starts and all(function.python()(each) == inf for each in model.starts):
            self.notes.append("A table has no way from the start to the goal, so the start is a dead end.")
        return function

    def _nothing(self) -> Function[float]:
        return lookup.heuristic(Database([], 1, 1, True), self._source_for(None), self._rules.program.layout)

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
    """`attempt` takes the most expansions. After a `blind` search that proved slow, tables must be worth their cost."""
    auto, rounds = Auto(rules, monitor), [blind] if blind else []
    for level in range(len(rounds), len(BUDGETS)):
        gc.collect()  # the last round's containers
        steps = _FEW_STEPS if blind or level == 0 else MOST_STEPS
        notes, posed = auto.notes, pose(auto.heuristic(level, steps, forward=direction != "backward"))
        if rounds and monitor.reason:
            return evolve(_together(rounds, notes), reason=monitor.reason)
        is_last = all(each.is_final for each in auto.used) if auto.source else level > 0
        if blind and auto.used and all(each.moves < _LEAST_MOVES for each in auto.used):
            posed, is_last, auto.notes = pose(ZERO), True, ["`auto` was not used: its tables say too little."]
        if is_last or level == len(GENERATED):
            rounds.append(attempt(posed, UNBOUNDED))
        else:
            branching = max(rounds[-1].generated / rounds[-1].expanded, 1) if rounds else _FIRST_BRANCHING
            rounds.append(attempt(posed, max(int(GENERATED[level] / branching), 1)))
        if not is_unfinished(rounds[-1]):
            break
    return _together(rounds, auto.notes)


def _together(rounds: list[Result], notes: list[str]) -> Result:
    *earlier, last = rounds
    if earlier:
        each_round = (f"{each.expanded:,} {'with smaller tables' if each.heuristic else 'blind'}" for each in earlier)
        notes = [*notes, f"The counters include the rounds that were given up: {', then '.join(each_round)}."]
    counted = (name for name in _COUNTERS if getattr(last, name) is not None)
    totals: dict[str, Any] = {name: round(sum(getattr(r, name) or 0 for r in rounds), 6) for name in counted}
    return evolve(last, notes=(*notes, *last.notes), **totals)
