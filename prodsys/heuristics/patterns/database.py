"""The tables of one budget. They are one entry of the cache, named by all that they depend on."""

import json
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from prodsys.files import cache_entry, read_cached, write_cached
from prodsys.heuristics.patterns.choice import Chooser, SizeLimits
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


class Database(NamedTuple):
    """The estimate is `unit` times the greatest of the sums."""

    sums: list[list[PatternTable]]
    unit: float
    usual_cost: int  # of a move, in units
    is_final: bool  # no later budget allows larger tables

    @property
    def tables(self) -> list[PatternTable]:
        return [table for tables in self.sums for table in tables]

    @property
    def moves(self) -> float:
        """How many moves ahead it sees, on average."""
        return max((sum(table.mean for table in tables) for tables in self.sums), default=0) / self.usual_cost


def databases(source: Source, monitor: Monitor) -> Callable[[SizeLimits, SizeLimits], Database]:
    """For a budget, and the last that may follow it, its tables: from the cache, or newly built."""
    code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    chooser = cache(lambda: Chooser(Task(source, monitor.check), monitor))
    divisor = 1 if can_go_native(monitor) else _PYTHON_DIVISOR

    def database(*given: SizeLimits) -> Database:
        budgets = [SizeLimits(entries // divisor, total // divisor, sums) for entries, total, sums in given]
        entry = cache_entry("tables", *code, sys.byteorder, repr(budgets), pickle.dumps(source))
        if content := read_cached(entry):
            return _from_bytes(content)
        sums, is_final = chooser().tables(*budgets)
        built = Database(sums, chooser().task.unit, chooser().task.usual_cost, is_final)
        write_cached(entry, _to_bytes(built))
        return built

    return database


def _to_bytes(database: Database) -> bytes:
    """A line of JSON, in which each table's length stands for its entries; then those."""
    head = json.dumps(database, default=len)
    return b"".join([head.encode(), b"\n", *(table.entries for table in database.tables)])


def _from_bytes(content: bytes) -> Database:
    end = content.index(b"\n") + 1
    heads, *rest = json.loads(content[:end])
    sums: list[list[PatternTable]] = [[] for _ in heads]
    for tables, own_heads in zip(sums, heads, strict=True):
        for features, length, *others in own_heads:
            tables.append(PatternTable(tuple(features), content[end : end + length], *others))
            end += length
    return Database(sums, *rest)
