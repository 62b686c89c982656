"""Tables of the distances from the starts, as a heuristic for subgoals.

A subgoal allows each feature a set of digits, so a table gives it the least of many entries. That is found by branch
and bound, one feature after another. For this a table becomes a tree, whose nodes hold the least entry below them.
The functions here only index, so they run as they are on both tiers.

    sums     how many, those
    sum      how many tables, those
    table    how many features; the place of its root in `least`; for each feature, the slowest first, a level
    level    the place of the feature in `features`, and that of the next level of the tree in `least`
    feature  its digits; its place in `allowed`; how many codes its cells have if it is a token, or else 0; its token;
             and for each digit, the bit of the subgoal that allows it, or -1
"""

from collections.abc import Callable, Sequence
from math import inf
from types import SimpleNamespace
from typing import Any

from prodsys.backward.subgoals import LIMB, Subgoals
from prodsys.heuristics.patterns.database import Database
from prodsys.heuristics.patterns.projection import NO_WAY
from prodsys.heuristics.patterns.source import Feature, Source
from prodsys.heuristics.patterns.table import PatternTable
from prodsys.native.machine import Ints, Record, Routine
from prodsys.search.space import Function

_NO_WAY = NO_WAY[4]


class Trees(Record):
    unit: float
    sums: Ints
    features: Ints
    features_end: int
    least: Ints
    allowed: Ints  # for each feature, how many digits the subgoal in hand allows, and those
    nodes: Ints  # by level, the node in hand
    tried: Ints  # by level, how many of its children have been tried


def heuristic(database: Database, source: Source, real_sizes: Sequence[int], subgoals: Subgoals) -> Function[float]:
    contents = _contents(database, source, real_sizes, subgoals)

    def python() -> Callable[[int], float]:
        trees: Any = SimpleNamespace(**contents)
        pack: Any = subgoals.pack
        return lambda subgoal: _estimate(trees, pack(subgoal))

    return Function(python, lambda: Routine(_estimate, Trees(**contents)))


def _contents(database: Database, source: Source, real_sizes: Sequence[int], subgoals: Subgoals) -> dict[str, Any]:
    places, features, room = dict[int, int](), list[int](), 0
    for number in sorted({each for table in database.tables for each in table.features}):
        feature, places[number] = source.features[number], len(features)
        codes = 0 if feature.code is None else source.sizes[feature.cell]
        bits = _bits(feature, source, subgoals)
        if not source.sizes[feature.cell] == real_sizes[feature.cell] == subgoals.sizes[feature.cell]:
            codes, bits = 0, [-1] * feature.digits
        features += [feature.digits, room, codes, feature.code or 0, *bits]
        room += 1 + feature.digits
    (from_starts,) = database.alternatives
    sums, least = [len(from_starts)], list[int]()
    for tables in from_starts:
        sums.append(len(tables))
        for table in tables:
            root, *levels = _levels(table, source)
            sums += [len(table.features), len(least)]
            least += root
            for number, level in zip(reversed(table.features), levels, strict=True):
                sums += [places[number], len(least)]
                least += level
    depth = 1 + max((len(table.features) for table in database.tables), default=0)
    scratch = {"allowed": [0] * room, "nodes": [0] * depth, "tried": [0] * depth}
    known = {"sums": sums, "features": features, "features_end": len(features), "least": least}
    return {"unit": float(database.unit), **known, **scratch}


def _bits(feature: Feature, source: Source, subgoals: Subgoals) -> list[int]:
    if feature.code is None:
        return [subgoals.offsets[feature.cell] + digit for digit in range(feature.digits)]
    turns = next(each.turns for each in source.tokens if each.first == feature.cell)
    return [subgoals.offsets[feature.cell + digit // turns] + feature.code for digit in range(feature.digits)]


def _levels(table: PatternTable, source: Source) -> list[list[int]]:
    """From the root of the tree down to the entries."""
    entries = memoryview(table.entries).cast("B" if table.width == 1 else "i")
    levels = [[_NO_WAY if each == NO_WAY[table.width] else each for each in entries]]
    for digits in (source.features[each].digits for each in table.features):
        levels.append([min(levels[-1][first : first + digits]) for first in range(0, len(levels[-1]), digits)])
    return levels[::-1]


def _estimate(trees: Trees, subgoal: Ints) -> float:
    feature = 0
    while feature < trees.features_end:
        _find_allowed(trees, feature, subgoal)
        feature += 4 + trees.features[feature]
    place, best = 1, 0
    for _ in range(trees.sums[0]):
        tables, total = trees.sums[place], 0
        place += 1
        for _ in range(tables):
            distance = _least(trees, place)
            if distance == _NO_WAY:
                return inf
            total += distance
            place += 2 + 2 * trees.sums[place]
        best = max(best, total)
    return best * trees.unit


def _has(subgoal: Ints, bit: int) -> bool:
    return bit < 0 or subgoal[bit // LIMB] >> bit % LIMB & 1 != 0


def _find_allowed(trees: Trees, feature: int, subgoal: Ints) -> None:
    """If some cell may hold nothing but a token, then that is the token's only place."""
    features, allowed = trees.features, trees.allowed
    first, codes, token = features[feature + 1], features[feature + 2], features[feature + 3]
    count, pinned = 0, -1
    for digit in range(features[feature]):
        bit = features[feature + 4 + digit]
        if _has(subgoal, bit) and (pinned < 0 or bit == pinned):
            if codes and pinned < 0 and _is_alone(subgoal, bit - token, codes, token):
                count, pinned = 0, bit
            count += 1
            allowed[first + count] = digit
    allowed[first] = count


def _is_alone(subgoal: Ints, first_bit: int, codes: int, token: int) -> bool:
    code = 0
    while code < codes and (code == token or not _has(subgoal, first_bit + code)):
        code += 1
    return code == codes


def _least(trees: Trees, table: int) -> int:
    """The search ends at the last feature that is not free, since a node there holds the least of all below it."""
    sums, features, allowed, nodes, tried = trees.sums, trees.features, trees.allowed, trees.nodes, trees.tried
    last = sums[table] - 1
    while last >= 0 and allowed[features[sums[table + 2 + 2 * last] + 1]] == features[sums[table + 2 + 2 * last]]:
        last -= 1
    if last < 0:
        return trees.least[sums[table + 1]]
    best, level = _NO_WAY, 0
    nodes[0], tried[0] = 0, 0
    while level >= 0:
        feature, children = sums[table + 2 + 2 * level], sums[table + 3 + 2 * level]
        digits = features[feature + 1]
        if tried[level] == allowed[digits]:
            level -= 1
            continue
        tried[level] += 1
        child = nodes[level] * features[feature] + allowed[digits + tried[level]]
        if level == last:
            best = min(best, trees.least[children + child])
        elif trees.least[children + child] < best:
            level += 1
            nodes[level], tried[level] = child, 0
    return best
