"""The task without all but a pattern's features, laid out for the native search."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice, product, repeat
from math import ceil
from typing import NamedTuple

from prodsys.cases.case import every, members, set_of
from prodsys.heuristics.patterns.dijkstra import BATCH, BUCKET, INDEX_BITS, Job
from prodsys.heuristics.patterns.task import Task
from prodsys.native.machine import Ints

Operator = tuple[int, ...]  # a cost, then for each feature the number of a function

_MOST_OPERATORS = 1 << 17
_GROUP_VALUES = 256
_FEW_FIELDS = 3  # so few fields are not worth grouping


class Pattern(NamedTuple):
    features: tuple[int, ...]
    payers: frozenset[int] | None = None  # only the labels with these subjects cost anything; with None, all do


class _Field(NamedTuple):
    digits: int
    shift: int
    mask: int
    weight: int  # what a digit of 1 adds to a state


def job_for(task: Task, pattern: Pattern, work: int) -> Job:
    """With too many operators, the job is cut short at once."""
    fields = list(_fields(task, pattern))
    each_way = (product([cost], *map(task.functions, row)) for row, cost in _projected(task, pattern).items())
    operators = list(islice(chain.from_iterable(each_way), _MOST_OPERATORS))
    if len(operators) == _MOST_OPERATORS:
        operators, work = [], -1
    words = ceil(len(operators) / 64)
    ring = every(max((operator[0] for operator in operators), default=0).bit_length())
    allowed, steps, differences = _effects(task, fields, operators)
    groups, sets = list[int](), list[bytes]()
    for shift, by_value in _grouped(fields, allowed):
        groups += shift, len(by_value) - 1, len(sets) * words
        sets += [bits.to_bytes(8 * words, "little") for bits in by_value]
    regions = dict.fromkeys(tuple(map(region.get, pattern.features)) for region in task.goals)
    return Job(
        work=work,
        features=len(fields),
        goals=Ints.of(chain.from_iterable(_choices(*each) for r in regions for each in zip(fields, r, strict=True))),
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


def _fields(task: Task, pattern: Pattern) -> Iterator[_Field]:
    stride, shift = 1, INDEX_BITS
    for digits in (task.features[each].digits for each in pattern.features):
        width = (digits - 1).bit_length()
        yield _Field(digits, shift, every(width), stride + (1 << shift))
        stride, shift = stride * digits, shift + width


def _projected(task: Task, pattern: Pattern) -> dict[tuple[int, ...], int]:
    """The least cost of each distinct way in which a label changes the pattern."""
    labels = sorted(set().union(*(task.changers[each] for each in pattern.features)))
    rows = zip(*(map(task.columns[each].get, labels, repeat(0)) for each in pattern.features), strict=True)
    payers, costs, subjects = pattern.payers, task.costs, task.subjects
    paid = [costs[label] if payers is None or subjects[label] in payers else 0 for label in labels]
    return {row: cost for cost, row in sorted(set(zip(paid, rows, strict=True)), reverse=True)}


def _effects(
    task: Task, fields: Sequence[_Field], operators: Sequence[Operator]
) -> tuple[list[list[int]], list[list[int]], list[int]]:
    """By field and digit, the set of the operators that allow it; then the job's `steps` and `differences`."""
    allowed = [[0] * (field.mask + 1) for field in fields]
    steps, differences = [[operator[0], 0] for operator in operators], list[int]()
    for position, (field, sets) in enumerate(zip(fields, allowed, strict=True), 1):
        users = defaultdict(list)
        for number, operator in enumerate(operators):
            users[operator[position]].append(number)
        for function, numbers in users.items():
            digits, changes = task.function_table[function] if function else (range(field.digits), ())
            bits = set_of(numbers)
            for digit in digits:
                sets[digit] |= bits
            if any(changes):
                for number in numbers:
                    steps[number][1] += 1
                    steps[number] += field.shift, field.mask, len(differences)
                differences += map(field.weight.__mul__, changes)
    return allowed, steps, differences


def _grouped(fields: Sequence[_Field], allowed: Sequence[list[int]]) -> list[tuple[int, list[int]]]:
    """Small fields are joined: for each group its shift, and by value the operators that all its fields allow."""
    groups: list[tuple[int, list[int]]] = []
    for field, sets in zip(fields, allowed, strict=True):
        if groups and len(groups[-1][1]) * len(sets) <= _GROUP_VALUES and len(fields) > _FEW_FIELDS:
            shift, earlier = groups.pop()
            groups.append((shift, [high & low for high in sets for low in earlier]))
        else:
            groups.append((field.shift, sets))
    return groups


def _choices(field: _Field, digits: int | None) -> list[int]:
    chosen = range(field.digits) if digits is None else members(digits)
    return [len(chosen), *(digit * field.weight for digit in chosen)]
