"""The task without all but a pattern's features, laid out for a search."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product, repeat
from typing import NamedTuple

from prodsys.cases.case import every, members, set_of
from prodsys.heuristics.abstraction.goal import multiplied
from prodsys.heuristics.patterns.task import Task

Operator = tuple[int, ...]  # a cost, then for each feature the number of a function
Row = tuple[int, ...]  # what a label does to a pattern: for each feature, the number of a relation

NO_WAY = {1: 2**8 - 1, 4: 2**31 - 1}  # by the bytes of an entry
INDEX_BITS = 27  # fields take at most a third more than the index does, so they fit above it
_MOST_OPERATORS = 1 << 17
_GROUP_VALUES = 256
_FEW_FIELDS = 3  # so few fields are not worth grouping


class Pattern(NamedTuple):
    features: tuple[int, ...]
    payers: frozenset[int] | None = None  # only the labels with these subjects cost anything; with None, all do


class Distances(NamedTuple):
    entries: bytes
    width: int  # the bytes of an entry
    mean: float
    needed: Sequence[int] = ()  # if it was asked for: by operator, the least cost that leaves every distance as it is


class Field(NamedTuple):
    digits: int
    shift: int
    mask: int
    weight: int  # what a digit of 1 adds to a state


class Projection(NamedTuple):
    """An abstract state is one number, as `dijkstra` describes."""

    fields: list[Field]
    size: int
    goals: list[list[list[int]]]  # for each region and feature, what each of its digits there adds to a state
    groups: list[tuple[int, list[int]]]  # for each its shift, and by its value the set of the operators that allow it
    steps: list[list[int]]  # by operator: its cost, how many fields change, and for each (shift, mask, differences)
    differences: list[int]
    is_whole: bool  # with too many operators it has none, and says nothing
    rows: Mapping[int, Row]  # by each label that changes the pattern
    origins: Sequence[Row]  # by operator


def project(task: Task, pattern: Pattern, costs: Sequence[int]) -> Projection:
    """`costs` has one for each label."""
    fields, rows = list(_fields(task, pattern)), _rows(task, pattern)
    payers, subjects = pattern.payers, task.subjects
    paid = {(costs[label] if payers is None or subjects[label] in payers else 0, row) for label, row in rows.items()}
    cheapest = {row: cost for cost, row in sorted(paid, reverse=True)}
    each_way = ((row, way) for row, cost in cheapest.items() for way in product([cost], *map(task.functions, row)))
    ways = list(islice(each_way, _MOST_OPERATORS))
    is_whole = len(ways) < _MOST_OPERATORS
    allowed, steps, differences = _effects(task, fields, [operator for _, operator in ways] if is_whole else [])
    size, goals, origins = task.size(pattern.features), _goals(task, pattern, fields), [row for row, _ in ways]
    return Projection(fields, size, goals, _grouped(fields, allowed), steps, differences, is_whole, rows, origins)


def _fields(task: Task, pattern: Pattern) -> Iterator[Field]:
    stride, shift = 1, INDEX_BITS
    for digits in (task.features[each].digits for each in pattern.features):
        width = (digits - 1).bit_length()
        yield Field(digits, shift, every(width), stride + (1 << shift))
        stride, shift = stride * digits, shift + width


def _rows(task: Task, pattern: Pattern) -> dict[int, Row]:
    labels = sorted(set().union(*(task.changers[each] for each in pattern.features)))
    rows = zip(*(map(task.columns[each].get, labels, repeat(0)) for each in pattern.features), strict=True)
    return dict(zip(labels, rows, strict=True))


def _goals(task: Task, pattern: Pattern, fields: Sequence[Field]) -> list[list[list[int]]]:
    """Covers that were too large to multiply out often become small without the other features."""
    covers = []
    for cover in task.goal:
        rows = dict.fromkeys(tuple(map(region.get, pattern.features)) for region in cover)
        covers.append([{place: digits for place, digits in enumerate(row) if digits} for row in rows])
    regions = multiplied(covers)[0]
    return [[_choices(field, region.get(place)) for place, field in enumerate(fields)] for region in regions]


def _effects(
    task: Task, fields: Sequence[Field], operators: Sequence[Operator]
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


def _grouped(fields: Sequence[Field], allowed: Sequence[list[int]]) -> list[tuple[int, list[int]]]:
    """Small fields are joined: for each group its shift, and by value the operators that all its fields allow."""
    groups: list[tuple[int, list[int]]] = []
    for field, sets in zip(fields, allowed, strict=True):
        if groups and len(groups[-1][1]) * len(sets) <= _GROUP_VALUES and len(fields) > _FEW_FIELDS:
            shift, earlier = groups.pop()
            groups.append((shift, [high & low for high in sets for low in earlier]))
        else:
            groups.append((field.shift, sets))
    return groups


def _choices(field: Field, digits: int | None) -> list[int]:
    chosen = range(field.digits) if digits is None else members(digits)
    return [digit * field.weight for digit in chosen]
