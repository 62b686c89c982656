"""Filling a table where there is no native tier: Dijkstra's algorithm from the goal, in plain Python."""

from array import array
from collections.abc import Iterator
from itertools import product
from typing import cast

from prodsys.cases.case import every, members
from prodsys.heuristics.patterns.projection import INDEX_BITS, NO_WAY, Distances, Projection
from prodsys.language.reachability import Steps, least_costs
from prodsys.search.monitor import Monitor

_INDEX = every(INDEX_BITS)


def distances(projection: Projection, saturates: bool, monitor: Monitor) -> Distances:
    if not projection.is_whole:
        return Distances(bytes(projection.size), 1, 0)

    def steps_from(state: int) -> Steps:
        monitor.check()
        return [(child, projection.steps[operator][0]) for child, operator in _children(projection, state)]

    goals = [sum(parts) for region in projection.goals for parts in product(*region)]
    best = cast(dict[int, int], least_costs(goals, steps_from))
    width = 1 if max(best.values(), default=0) < NO_WAY[1] else 4
    entries = array("B" if width == 1 else "i", [NO_WAY[width]]) * projection.size
    for state, distance in best.items():
        entries[state & _INDEX] = min(distance, NO_WAY[width] - 1)
    needed = _needed(projection, best, monitor) if saturates else []
    return Distances(entries.tobytes(), width, sum(best.values()) / max(len(best), 1), needed)


def _needed(projection: Projection, distances: dict[int, int], monitor: Monitor) -> list[int]:
    needed = [0] * len(projection.steps)
    for state, distance in distances.items():
        monitor.check()
        for child, operator in _children(projection, state):
            needed[operator] = max(needed[operator], distances[child] - distance)
    return needed


def _children(projection: Projection, state: int) -> Iterator[tuple[int, int]]:
    applicable = every(len(projection.steps))
    for shift, by_value in projection.groups:
        applicable &= by_value[state >> shift & len(by_value) - 1]
    for operator in members(applicable):
        step, child = projection.steps[operator], state
        for place in range(2, len(step), 3):
            shift, mask, first = step[place : place + 3]
            child += projection.differences[first + (state >> shift & mask)]
        yield child, operator
