"""A database as a heuristic, on both tiers.

The index of a state is a sum of *terms*, one for each cell that has a say: a weight for the code in the cell, and
beside a token, another weight times the code of its companion.

Natively, all that is one array. A *field* is a cell's word, shift and mask:

    lookups   how many sums, those
    sum       how many tables, those
    table     its address, entries and width; how many terms, those; how many companions, those
    term      a field, the place of its weights
    companion a term, then the companion's field
"""

import ctypes
from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from prodsys.compiler.layout import Layout
from prodsys.compiler.runtime import read_cell
from prodsys.heuristics.patterns.database import Database
from prodsys.heuristics.patterns.projection import NO_WAY
from prodsys.heuristics.patterns.source import Source
from prodsys.heuristics.patterns.table import PatternTable
from prodsys.ir.model import Cells
from prodsys.native.machine import Bytes, Ints, Ints32, Record, Routine
from prodsys.search.space import Function

_NO_BYTE, _NO_WORD = NO_WAY[1], NO_WAY[4]


class IndexWeights(NamedTuple):
    weights: dict[int, list[int]]  # by cell, then code
    companions: dict[tuple[int, int], list[int]]  # by cell and companion, then the cell's code


def heuristic(database: Database, source: Source, layout: Layout) -> Function[float]:
    sums = [[(table, _index_weights(table, source)) for table in tables] for tables in database.sums]
    return Function(lambda: _python(sums, database.unit), lambda: _native(sums, database.unit, layout))


def _index_weights(table: PatternTable, source: Source) -> IndexWeights:
    features, arrays = source.features, {each.first: each for each in source.tokens}
    terms, stride = IndexWeights({}, {}), 1
    for digits, cell, code in (features[each] for each in table.features):
        size = source.sizes[cell]
        if code is None:
            weights = terms.weights.setdefault(cell, [0] * size)
            weights[:] = [weight + each * stride for each, weight in enumerate(weights)]
        else:
            tokens = arrays[cell]
            for place in range(tokens.places):
                terms.weights.setdefault(cell + place, [0] * size)[code] += place * tokens.turns * stride
                if tokens.companion is not None:
                    terms.companions.setdefault((cell + place, tokens.companion + place), [0] * size)[code] += stride
        stride *= digits
    return terms


def _python(sums: Sequence[Sequence[tuple[PatternTable, IndexWeights]]], unit: float) -> Callable[[Cells], float]:
    def reader(table: PatternTable, terms: IndexWeights) -> Callable[[Cells], float]:
        entries, no_way = memoryview(table.entries).cast("B" if table.width == 1 else "i"), NO_WAY[table.width]

        def read(state: Cells) -> float:
            index = sum([weights[state[cell]] for cell, weights in terms.weights.items()])
            for (cell, companion), weights in terms.companions.items():
                index += weights[state[cell]] * state[companion]
            distance = entries[index] if index < len(entries) else 0
            return inf if distance == no_way else distance

        return read

    readers = [[reader(*each) for each in tables] for tables in sums]
    return lambda state: float(unit * max([sum([read(state) for read in each]) for each in readers], default=0))


class Lookups(Record):
    code: Ints
    weights: Ints
    unit: float
    narrow: Bytes  # these two are null: they give tables their types
    wide: Ints32


def _native(sums: Sequence[Sequence[tuple[PatternTable, IndexWeights]]], unit: float, layout: Layout) -> Routine:
    fields = [field.place for field in layout.fields]
    code, weights = [len(sums)], list[int]()
    for tables in sums:
        code.append(len(tables))
        for table, terms in tables:
            code += [_address(table), len(table.entries) // table.width, table.width, len(terms.weights)]
            for cell, own in terms.weights.items():
                code += [*fields[cell], len(weights)]
                weights += own
            code.append(len(terms.companions))
            for (cell, companion), own in terms.companions.items():
                code += [*fields[cell], len(weights), *fields[companion]]
                weights += own
    lookups = Lookups(code=Ints.of(code), weights=Ints.of(weights), unit=unit)
    vars(lookups)["tables"] = sums  # keeps them alive
    return Routine(_estimate, lookups, pure=True)


def _address(table: PatternTable) -> int:
    return ctypes.cast(ctypes.c_char_p(table.entries), ctypes.c_void_p).value or 0


def _estimate(lookups: Lookups, state: Ints) -> float:
    """An index is out of range only where a token is there twice, which is in no state that a start leads to."""
    code, best, is_dead = lookups.code.at(1), 0, False
    for _ in range(lookups.code[0]):
        tables, total = code[0], 0
        code = code.at(1)
        for _ in range(tables):
            table, index = code, 0
            code = code.at(4)
            for _ in range(table[3]):
                index += lookups.weights[code[3] + read_cell(code, state)]
                code = code.at(4)
            companions = code[0]
            code = code.at(1)
            for _ in range(companions):
                index += lookups.weights[code[3] + read_cell(code, state)] * read_cell(code.at(4), state)
                code = code.at(7)
            if index < table[1]:
                is_narrow = table[2] == 1
                distance = lookups.narrow.moved(table[0])[index] if is_narrow else lookups.wide.moved(table[0])[index]
                is_dead |= distance == (_NO_BYTE if is_narrow else _NO_WORD)
                total += distance
        best = max(best, total)
    return inf if is_dead else best * lookups.unit
