"""The table of one pattern: the true distances of the task without its other features."""

from collections.abc import Sequence
from typing import NamedTuple

from prodsys.heuristics.patterns.projection import Distances, Pattern, Projection, project
from prodsys.heuristics.patterns.task import Task
from prodsys.search.monitor import Monitor
from prodsys.search.tiers import can_go_native


class PatternTable(NamedTuple):
    features: tuple[int, ...]
    entries: bytes  # in units of cost; the first feature varies fastest
    width: int  # of an entry: one byte, unless some distance is too great for that
    mean: float  # over the states that may reach the goal

    @property
    def size(self) -> int:
        """How many entries it has."""
        return len(self.entries) // self.width

    @property
    def says_nothing(self) -> bool:
        """Whether it has neither a distance above 0 nor a dead end."""
        return not self.mean and self.entries.count(0) == len(self.entries)


def is_worth_building(task: Task, pattern: Pattern, costs: Sequence[int]) -> bool:
    """Whether it pays for some move. If no move changes it at all, it may still show that the goal is out of reach."""
    payers, labels = pattern.payers, [label for feature in pattern.features for label in task.changers[feature]]
    return not labels or any(costs[each] and (payers is None or task.subjects[each] in payers) for each in labels)


def build(task: Task, pattern: Pattern, monitor: Monitor) -> PatternTable:
    found = _distances(project(task, pattern, task.costs), False, monitor)
    return PatternTable(pattern.features, found.entries, found.width, found.mean)


def build_saturated(task: Task, patterns: Sequence[Pattern], monitor: Monitor) -> list[PatternTable]:
    """Tables that may be added, by saturated cost partitioning (Seipp, Keller and Helmert, 2020).

    Each is offered what is left of every label's cost, but for the labels that a later pattern pays for. It takes only
    as much as its distances need.
    """
    tables, left, subjects = [], list(task.costs), frozenset(task.subjects)
    for number, (features, _) in enumerate(patterns, 1):
        payers = subjects.difference(*(later.payers or () for later in patterns[number:]))
        if not is_worth_building(task, pattern := Pattern(features, payers), left):
            continue
        projection = project(task, pattern, left)
        found = _distances(projection, number < len(patterns), monitor)
        tables.append(PatternTable(features, found.entries, found.width, found.mean))
        needs = dict.fromkeys(projection.rows.values(), 0)
        for row, needed in zip(projection.origins, found.needed, strict=False):
            needs[row] = max(needs[row], needed)
        for label, row in projection.rows.items():
            left[label] -= needs[row]
    return tables


def _distances(projection: Projection, saturates: bool, monitor: Monitor) -> Distances:
    monitor.check()
    if can_go_native(monitor):
        from prodsys.heuristics.patterns.native_table import distances
    else:
        from prodsys.heuristics.patterns.python_table import distances
    return distances(projection, saturates, monitor)
