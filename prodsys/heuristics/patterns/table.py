"""The table of one pattern: the true distances of the task without its other features."""

import ctypes
from collections import defaultdict
from itertools import accumulate, chain, islice, product, repeat
from typing import NamedTuple

from prodsys.compiler.cases.case import every, members, set_of
from prodsys.heuristics.patterns.dijkstra import BATCH, BUCKET, INDEX_BITS, Job, fill
from prodsys.heuristics.patterns.task import Task
from prodsys.native.machine import Bytes, Ints, Ints32, call_int
from prodsys.native.memory import Memory
from prodsys.native.toolchain import Compilation
from prodsys.search.monitor import Monitor
from prodsys.search.outcomes import Stopped

NO_WAY = {1: 2**8 - 1, 4: 2**31 - 1}  # by the bytes of an entry
_MOST_OPERATORS = 1 << 17
_WORK_PER_ENTRY, _LEAST_WORK = 48, 1 << 22  # a unit is about one move
_GROUP_VALUES = 256
_entry_points: dict[type, int] = {}


class Pattern(NamedTuple):
    features: tuple[int, ...]
    payers: frozenset[int] | None = None  # only the labels with these subjects cost anything; with None, all do


class Table(NamedTuple):
    features: tuple[int, ...]
    entries: bytes  # in units of cost; the first feature varies fastest
    width: int
    mean: float  # over the states that can reach the goal
    has_dead_ends: bool


def build(task: Task, pattern: Pattern, monitor: Monitor) -> Table:
    """If that takes too much work, the states that are left get the distance that the search had come to."""
    monitor.check()
    size = task.size(pattern.features)
    for kind in (Bytes, Ints32):
        job = _job(task, pattern, max(size * _WORK_PER_ENTRY, _LEAST_WORK), monitor)
        job.ceiling = NO_WAY[kind.width] - 1
        table = job.memory.zeroed(kind(), size)
        if _run(job, table, size, monitor):
            break
    unsettled = (size - job.reached) * (job.horizon >= 0)
    mean = (job.total + unsettled * job.horizon) / max(job.reached + unsettled, 1)
    entries = ctypes.string_at(table.address, size * kind.width)
    return Table(pattern.features, entries, kind.width, mean, job.reached + unsettled < size)


def _run(job: Job, table: Bytes | Ints32, size: int, monitor: Monitor) -> bool:
    """False if a distance is too great for an entry."""
    if type(table) not in _entry_points:
        _entry_points[type(table)] = monitor.wait(Compilation(fill, [Job, type(table), int]).address, abandon=True)
    entry = _entry_points[type(table)]
    try:
        if job.work <= _LEAST_WORK:  # too brief to be worth a thread
            outcome = call_int(entry, job, table, size)
        else:
            outcome = monitor.wait(lambda: call_int(entry, job, table, size), abandon=True)
    except Stopped:
        job.stopped = True
        raise
    if job.memory.exhausted:
        raise MemoryError
    return outcome == 0


def _job(task: Task, pattern: Pattern, work: int, monitor: Monitor) -> Job:
    fields = _fields([task.features[each].digits for each in pattern.features])
    each_way = (product([cost], *map(task.functions, row)) for row, cost in _projected(task, pattern).items())
    operators = list(islice(chain.from_iterable(each_way), _MOST_OPERATORS))
    if len(operators) == _MOST_OPERATORS:
        operators, work = [], -1
    words, ring = -(-len(operators) // 64), every(max(operators, default=[0])[0].bit_length())

    differences: list[int] = []
    changes: list[list[int]] = [[] for _ in operators]
    allowed = []  # by field and digit, a set of operators
    for position, field in enumerate(fields, 1):
        users = defaultdict(list)
        for number, operator in enumerate(operators):
            users[operator[position]].append(number)
        allowed.append([0] * (field.mask + 1))
        for function, numbers in users.items():
            nexts, bits = task.function_table[function] or range(field.digits), set_of(numbers)
            for digit, following in enumerate(nexts):
                allowed[-1][digit] |= bits * (following >= 0)
            if any(0 <= following != digit for digit, following in enumerate(nexts)):
                for number in numbers:
                    changes[number] += field.shift, field.mask, len(differences)
                differences += [(max(following, 0) - digit) * field.weight for digit, following in enumerate(nexts)]
    steps = [[operator[0], len(own) // 3, *own] for operator, own in zip(operators, changes, strict=True)]

    groups, sets = [], []
    for shift, by_value in _grouped(fields, allowed):
        groups += shift, len(by_value) - 1, len(sets) * words
        sets += [bits.to_bytes(8 * words, "little") for bits in by_value]

    goals = []
    regions = {tuple(region.get(each) for each in pattern.features): None for region in task.goals}
    for region in regions:
        for field, digits in zip(fields, region, strict=True):
            chosen = range(field.digits) if digits is None else members(digits)
            goals += len(chosen), *(digit * field.weight for digit in chosen)

    return Job(
        work=work,
        memory=Memory(monitor.allows),
        features=len(fields),
        goals=Ints.of(goals),
        goal_count=len(regions),
        groups=Ints.of(groups),
        group_count=len(groups) // 3,
        sets=Ints.of(b"".join(sets)),
        words=words,
        applicable=Ints.zeros(len(groups)),
        operators=Ints.of(accumulate(map(len, steps), initial=0)),
        steps=Ints.of(chain.from_iterable(steps)),
        differences=Ints.of(differences),
        children=Ints.zeros(2 * (BATCH + len(operators))),
        buckets=Ints.zeros((ring + 1) * BUCKET),
        ring=ring,
    )


class _Field(NamedTuple):
    digits: int
    shift: int
    mask: int
    weight: int  # what a digit of 1 adds to a state


def _fields(sizes: list[int]) -> list[_Field]:
    fields, stride, shift = [], 1, INDEX_BITS
    for size in sizes:
        width = (size - 1).bit_length()
        fields.append(_Field(size, shift, every(width), stride + (1 << shift)))
        stride, shift = stride * size, shift + width
    return fields


def _grouped(fields: list[_Field], allowed: list[list[int]]) -> list[tuple[int, list[int]]]:
    """Small fields are joined: for each group its shift, and by value the operators that all its fields allow."""
    groups: list[tuple[int, list[int]]] = []
    for field, sets in zip(fields, allowed, strict=True):
        if groups and len(groups[-1][1]) * len(sets) <= _GROUP_VALUES and len(fields) > 3:
            shift, earlier = groups.pop()
            groups.append((shift, [high & low for high in sets for low in earlier]))
        else:
            groups.append((field.shift, sets))
    return groups


def _projected(task: Task, pattern: Pattern) -> dict[tuple[int, ...], int]:
    """The least cost of each distinct way in which a label changes the pattern."""
    labels = sorted(set().union(*(task.changers[each] for each in pattern.features)))
    rows = zip(*(map(task.columns[each].get, labels, repeat(0)) for each in pattern.features), strict=True)
    payers, costs, subjects = pattern.payers, task.costs, task.subjects
    paid = [costs[label] if payers is None or subjects[label] in payers else 0 for label in labels]
    return {row: cost for cost, row in sorted(set(zip(paid, rows, strict=True)), reverse=True)}
