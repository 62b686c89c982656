"""The tables of one budget. They are one entry of the cache, named by all that they depend on."""

import json
import pickle
import sys
from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

from prodsys.files import cache_entry, read_cached, write_cached
from prodsys.heuristics.patterns.choice import LEAST_USEFUL_MEAN, Chooser, SizeLimits, Sums, greatest_mean
from prodsys.heuristics.patterns.source import Source
from prodsys.heuristics.patterns.table import PatternTable
from prodsys.heuristics.patterns.task import Task
from prodsys.search.monitor import Monitor
from prodsys.search.tiers import can_go_native

BUDGETS = (
    SizeLimits(entries=1 << 16, total=6 << 16, sums=2),
    SizeLimits(entries=1 << 20, total=4 << 20, sums=3),
    SizeLimits(entries=1 << 24, total=4 << 24, sums=2),
    SizeLimits(entries=1 << 27, total=2 << 27, sums=1),
)
SUBGOAL_BUDGET = SizeLimits(entries=1 << 13, total=6 << 13, sums=1)  # small, since a subgoal looks at many entries
_PYTHON_DIVISOR = 32  # how many times smaller the tables are where no machine code can fill them
_MOST_USES = 20_000  # of a feature by a label, times the alternatives that get tables of their own


class Database(NamedTuple):
    """The estimate is `unit` times the least, over the alternatives, of the greatest of their sums."""

    alternatives: list[Sums]  # mostly there is just one, for the whole goal
    unit: float = 1
    usual_cost: int = 1  # of a move, in units
    is_final: bool = True  # no later budget allows larger tables

    @property
    def tables(self) -> list[PatternTable]:
        return [table for sums in self.alternatives for tables in sums for table in tables]

    @property
    def moves(self) -> float:
        """How many moves ahead it sees, on average."""
        return min(map(greatest_mean, self.alternatives)) / self.usual_cost


def databases(source: Source, monitor: Monitor) -> Callable[[SizeLimits, SizeLimits], Database]:
    """For a budget, and the last that may follow it, its tables: from the cache, or newly built."""
    code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    chooser = cache(lambda: Chooser(Task(source, monitor.check), monitor))
    divisor = 1 if can_go_native(monitor) else _PYTHON_DIVISOR

    def database(*given: SizeLimits) -> Database:
        budgets = [each.divided(divisor) for each in given]
        entry = cache_entry("tables", *code, sys.byteorder, repr(budgets), pickle.dumps(source))
        if content := read_cached(entry):
            return _from_bytes(content)
        built = _built([chooser()], budgets)
        if built.moves < LEAST_USEFUL_MEAN and not source.backward and _has_few_alternatives(task := chooser().task):
            separate = _built([Chooser(each, monitor) for each in task.alternatives()], budgets)
            built = separate if separate.moves > built.moves else built
        write_cached(entry, _to_bytes(built))
        return built

    return database


def _built(choosers: Sequence[Chooser], budgets: Sequence[SizeLimits]) -> Database:
    """The choosers share the budget."""
    found = [chooser.tables(*(each.divided(len(choosers)) for each in budgets)) for chooser in choosers]
    task = choosers[0].task
    return Database([sums for sums, _ in found], task.unit, task.usual_cost, all(is_final for _, is_final in found))


def _has_few_alternatives(task: Task) -> bool:
    """A pattern without a feature of each alternative has only goal states. Apart, each needs just its own."""
    return len(task.goal[0]) > 1 and len(task.goal[0]) * sum(map(len, task.columns)) <= _MOST_USES


def _to_bytes(database: Database) -> bytes:
    """A line of JSON, in which each table's length stands for its entries; then those."""
    head = json.dumps(database, default=len)
    return b"".join([head.encode(), b"\n", *(table.entries for table in database.tables)])


def _from_bytes(content: bytes) -> Database:
    stream = BytesIO(content)
    heads, *rest = json.loads(stream.readline())

    def table(features: list[int], length: int, *others: Any) -> PatternTable:
        return PatternTable(tuple(features), stream.read(length), *others)

    return Database([[list(starmap(table, tables)) for tables in sums] for sums in heads], *rest)
