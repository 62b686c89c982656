"""The table of one pattern: the true distances of the task without its other features."""

from typing import NamedTuple

from prodsys.heuristics.patterns.projection import Pattern, project
from prodsys.heuristics.patterns.task import Task
from prodsys.search.monitor import Monitor
from prodsys.search.tiers import can_go_native


class PatternTable(NamedTuple):
    features: tuple[int, ...]
    entries: bytes  # in units of cost; the first feature varies fastest
    width: int  # of an entry: one byte, unless some distance is too great for that
    mean: float  # over the states that may reach the goal


def build(task: Task, pattern: Pattern, monitor: Monitor) -> PatternTable:
    monitor.check()
    if can_go_native(monitor):
        from prodsys.heuristics.patterns.native_table import distances
    else:
        from prodsys.heuristics.patterns.python_table import distances
    return PatternTable(pattern.features, *distances(project(task, pattern), task.size(pattern.features), monitor))
