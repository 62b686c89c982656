"""A database as a heuristic, on both tiers.

The index of a state is a sum of *terms*, one for each cell that has a say: a weight for the code in the cell, and
beside a token, another weight times the code of its companion.

Natively, the indices of a *group* of tables are added up side by side in one word, and adjacent cells are read as one
*field*: a word of the state, a shift and a mask. All that is one array:

    lookups   how many sums, those
    sum       how many groups, those
    group     how many terms, those; how many tables, those
    term      a field, the place of its weights
    table     its address, entries and width; the bits of its index in the word; how many companions, those
    companion a term, then the companion's field
"""

import ctypes
from collections.abc import Callable, Sequence
from math import inf
from typing import Any, NamedTuple

from prodsys.compiler.layout import Field, Layout
from prodsys.compiler.runtime import read_cell
from prodsys.heuristics.patterns.database import Database
from prodsys.heuristics.patterns.projection import NO_WAY
from prodsys.heuristics.patterns.source import Source
from prodsys.heuristics.patterns.table import PatternTable
from prodsys.ir.model import Cells
from prodsys.native.machine import Bytes, Ints, Ints32, Record, Routine
from prodsys.search.space import Function

_NO_BYTE, _NO_WORD = NO_WAY[1], NO_WAY[4]
_FIELD_BITS = 8  # adjacent cells are read together up to this width


class IndexWeights(NamedTuple):
    weights: dict[int, list[int]]  # by cell, then code
    companions: dict[tuple[int, int], list[int]]  # by cell and companion, then the cell's code

    @property
    def bits(self) -> int:
        """Enough for the sum of the `weights` in any state."""
        return sum(map(max, self.weights.values())).bit_length()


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
    """All the indices are added up side by side in one long integer."""
    packed = list(_side_by_side([terms for tables in sums for _, terms in tables]).items())

    def prepared(table: PatternTable, terms: IndexWeights) -> tuple[Any, ...]:
        entries = memoryview(table.entries).cast("B" if table.width == 1 else "i")
        return entries, NO_WAY[table.width], terms.bits, list(terms.companions.items())

    readers = [[prepared(*each) for each in tables] for tables in sums]

    def estimate(state: Cells) -> float:
        indices, best = sum([weights[state[cell]] for cell, weights in packed]), 0
        for tables in readers:
            total = 0
            for entries, no_way, bits, companions in tables:
                index, indices = indices & (1 << bits) - 1, indices >> bits
                for (cell, companion), weights in companions:
                    index += weights[state[cell]] * state[companion]
                distance = entries[index] if index < len(entries) else 0
                if distance == no_way:
                    return inf
                total += distance
            best = max(best, total)
        return float(unit * best)

    return estimate


class Lookups(Record):
    code: Ints
    weights: Ints
    unit: float
    narrow: Bytes  # these two are null: they give tables their types
    wide: Ints32


def _native(sums: Sequence[Sequence[tuple[PatternTable, IndexWeights]]], unit: float, layout: Layout) -> Routine:
    code, weights = [len(sums)], list[int]()
    for tables in sums:
        groups = _groups(tables)
        code.append(len(groups))
        for group in groups:
            terms = _merged(_side_by_side([each for _, each in group]), layout)
            code.append(len(terms))
            for field, own in terms:
                code += [*field.place, len(weights)]
                weights += own
            code.append(len(group))
            for table, each in group:
                code += [_address(table), len(table.entries) // table.width, table.width, each.bits]
                code.append(len(each.companions))
                for (cell, companion), own in each.companions.items():
                    code += [*layout.fields[cell].place, len(weights), *layout.fields[companion].place]
                    weights += own
    lookups = Lookups(code=Ints.of(code), weights=Ints.of(weights), unit=unit)
    vars(lookups)["tables"] = sums  # keeps them alive
    return Routine(_estimate, lookups, pure=True)


def _groups(tables: Sequence[tuple[PatternTable, IndexWeights]]) -> list[list[tuple[PatternTable, IndexWeights]]]:
    groups: list[list[tuple[PatternTable, IndexWeights]]] = []
    for table, terms in tables:
        if not groups or terms.bits + sum(each.bits for _, each in groups[-1]) > 63:
            groups.append([])
        groups[-1].append((table, terms))
    return groups


def _side_by_side(group: Sequence[IndexWeights]) -> dict[int, list[int]]:
    """For each cell and code, its weights for all the tables in one integer. The first table has the lowest bits."""
    packed: dict[int, list[int]] = {}
    shift = 0
    for terms in group:
        for cell, own in terms.weights.items():
            earlier = packed.get(cell, [0] * len(own))
            packed[cell] = [others | weight << shift for others, weight in zip(earlier, own, strict=True)]
        shift += terms.bits
    return packed


def _merged(weights: dict[int, list[int]], layout: Layout) -> list[tuple[Field, list[int]]]:
    terms: list[tuple[Field, list[int]]] = []
    for field, own in sorted((layout.fields[cell], own) for cell, own in weights.items()):
        low, below = terms[-1] if terms else (field, [])
        is_adjacent = terms and (low.word, low.shift + low.width) == (field.word, field.shift)
        if is_adjacent and low.width + field.width <= _FIELD_BITS:
            below = below + [0] * ((1 << low.width) - len(below))
            terms[-1] = low._replace(width=low.width + field.width), [high + each for high in own for each in below]
        else:
            terms.append((field, own))
    return terms


def _address(table: PatternTable) -> int:
    return ctypes.cast(ctypes.c_char_p(table.entries), ctypes.c_void_p).value or 0


def _estimate(lookups: Lookups, state: Ints) -> float:
    """An index is out of range only where a token is there twice, which is in no state that a start leads to."""
    code, best, is_dead = lookups.code.at(1), 0, False
    for _ in range(lookups.code[0]):
        groups, total = code[0], 0
        code = code.at(1)
        for _ in range(groups):
            terms, indices = code[0], 0
            code = code.at(1)
            for _ in range(terms):
                indices += lookups.weights[code[3] + read_cell(code, state)]
                code = code.at(4)
            tables = code[0]
            code = code.at(1)
            for _ in range(tables):
                table, index = code, indices & (1 << code[3]) - 1
                indices >>= table[3]
                code = code.at(5)
                for _ in range(table[4]):
                    index += lookups.weights[code[3] + read_cell(code, state)] * read_cell(code.at(4), state)
                    code = code.at(7)
                distance = _distance(lookups, table, index)
                is_dead |= distance == (_NO_BYTE if table[2] == 1 else _NO_WORD)
                total += distance
        best = max(best, total)
    return inf if is_dead else best * lookups.unit


def _distance(lookups: Lookups, table: Ints, index: int) -> int:
    if index >= table[1]:
        return 0
    return lookups.narrow.moved(table[0])[index] if table[2] == 1 else lookups.wide.moved(table[0])[index]
