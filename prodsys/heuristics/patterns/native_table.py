"""Filling a table with machine code."""

import ctypes
from functools import partial
from itertools import accumulate, chain
from math import ceil
from threading import Lock

from prodsys.cases.case import every
from prodsys.heuristics.patterns.dijkstra import BATCH, BUCKET, Job, fill
from prodsys.heuristics.patterns.projection import NO_WAY, Distances, Projection
from prodsys.native.machine import Bytes, Ints, Ints32, call_int
from prodsys.native.memory import Memory
from prodsys.native.toolchain import Compilation
from prodsys.search.monitor import Monitor
from prodsys.search.outcomes import Stopped

_WORK_PER_ENTRY, _LEAST_WORK = 48, 1 << 22  # a unit is about one move
_entry_points: dict[type, int] = {}
_compiling = Lock()


def distances(projection: Projection, saturates: bool, monitor: Monitor) -> Distances:
    """If that takes too much work, the states that are left get the distance that the search had come to."""
    size, steps = projection.size, projection.steps
    for kind in (Bytes, Ints32):
        job = _job(projection, max(size * _WORK_PER_ENTRY, _LEAST_WORK) if projection.is_whole else -1)
        job.memory, job.ceiling = Memory(monitor.allows), NO_WAY[kind.width] - 1
        job.to_saturate = len(steps) if saturates else 0
        address = job.memory.zeroed(Bytes(), size * kind.width).address
        if _run(job, kind(address), size, monitor):
            break
    unsettled = size - job.reached if job.horizon >= 0 else 0
    mean = (job.total + unsettled * job.horizon) / max(job.reached + unsettled, 1)
    needed = [step[0] for step in steps] if job.horizon >= 0 else list(job.needed.read(len(steps)))
    return Distances(ctypes.string_at(address, size * kind.width), kind.width, mean, needed if saturates else [])


def _job(projection: Projection, work: int) -> Job:
    steps, words = projection.steps, ceil(len(projection.steps) / 64)
    ring = every(max((step[0] for step in steps), default=0).bit_length())
    groups, sets = list[int](), list[bytes]()
    for shift, by_value in projection.groups:
        groups += shift, len(by_value) - 1, len(sets) * words
        sets += [bits.to_bytes(8 * words, "little") for bits in by_value]
    return Job(
        work=work,
        features=len(projection.fields),
        radixes=Ints.of(chain.from_iterable((each.digits, each.weight) for each in projection.fields)),
        goals=Ints.of(chain.from_iterable([len(each), *each] for region in projection.goals for each in region)),
        goal_count=len(projection.goals),
        groups=Ints.of(groups),
        group_count=len(projection.groups),
        sets=Ints.of(b"".join(sets)),
        words=words,
        applicable=Ints.zeros(len(groups)),
        operators=Ints.of(accumulate(map(len, steps), initial=0)),
        steps=Ints.of(chain.from_iterable(steps)),
        differences=Ints.of(projection.differences),
        children=Ints.zeros(2 * (BATCH + len(steps))),
        buckets=Ints.zeros((ring + 1) * BUCKET),
        ring=ring,
        needed=Ints.zeros(len(steps) + 1),
    )


def _run(job: Job, table: Bytes | Ints32, size: int, monitor: Monitor) -> bool:
    """False if a distance is too great for an entry."""
    with _compiling:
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
