"""The table of one pattern: the true distances of the task without its other features."""

import ctypes
from functools import partial
from typing import NamedTuple

from prodsys.heuristics.patterns.dijkstra import Job, fill
from prodsys.heuristics.patterns.projection import Pattern, job_for
from prodsys.heuristics.patterns.task import Task
from prodsys.native.machine import Bytes, Ints32, call_int
from prodsys.native.memory import Memory
from prodsys.native.toolchain import Compilation
from prodsys.search.monitor import Monitor
from prodsys.search.outcomes import Stopped

NO_WAY = {1: 2**8 - 1, 4: 2**31 - 1}  # by the bytes of an entry
_WORK_PER_ENTRY, _LEAST_WORK = 48, 1 << 22  # a unit is about one move
_entry_points: dict[type, int] = {}


class PatternTable(NamedTuple):
    features: tuple[int, ...]
    entries: bytes  # in units of cost; the first feature varies fastest
    width: int  # of an entry: one byte, unless some distance is too great for that
    mean: float  # over the states that may reach the goal


def build(task: Task, pattern: Pattern, monitor: Monitor) -> PatternTable:
    """If that takes too much work, the states that are left get the distance that the search had come to."""
    monitor.check()
    size = task.size(pattern.features)
    for kind in (Bytes, Ints32):
        job = job_for(task, pattern, max(size * _WORK_PER_ENTRY, _LEAST_WORK))
        job.memory, job.ceiling = Memory(monitor.allows), NO_WAY[kind.width] - 1
        address = job.memory.zeroed(Bytes(), size * kind.width).address
        if _run(job, kind(address), size, monitor):
            break
    unsettled = size - job.reached if job.horizon >= 0 else 0
    mean = (job.total + unsettled * job.horizon) / max(job.reached + unsettled, 1)
    return PatternTable(pattern.features, ctypes.string_at(address, size * kind.width), kind.width, mean)


def _run(job: Job, table: Bytes | Ints32, size: int, monitor: Monitor) -> bool:
    """False if a distance is too great for an entry."""
    if type(table) not in _entry_points:
        compilation = Compilation(fill, [Job, type(table), int])
        _entry_points[type(table)] = monitor.wait(compilation.address, abandon=True)
    call = partial(call_int, _entry_points[type(table)], job, table, size)
    try:
        with monitor.deferring_ctrl_c():
            outcome = call() if job.work <= _LEAST_WORK else monitor.wait(call, abandon=True)
    except Stopped:
        job.stopped = True
        raise
    if job.memory.exhausted:
        raise MemoryError
    return outcome == 0
