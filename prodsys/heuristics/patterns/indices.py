"""Where a state's entries lie in the tables.

The index of a state in a table is a sum of weights: one for the code in each cell that has a say and, beside a token,
another that is multiplied by the code of its companion. The indices of all tables are added up at once, side by side
in one long integer, so each cell is read only once.
"""

from collections.abc import Sequence
from typing import NamedTuple

from prodsys.compiler.layout import WORD
from prodsys.heuristics.patterns.source import Source
from prodsys.heuristics.patterns.table import PatternTable

Weights = dict[int, list[int]]  # by cell, then code
CompanionWeights = dict[tuple[int, int], list[int]]  # by cell and companion, then the cell's code


class Index(NamedTuple):
    """Which bits of the long integer are one table's. They never straddle two words."""

    shift: int
    mask: int
    companions: CompanionWeights
    may_overrun: bool  # past the table's end. That takes a token in two places, which no start leads to


def side_by_side(tables: Sequence[PatternTable], source: Source) -> tuple[Weights, list[Index]]:
    """The weights for the long integer, and each table's place in it."""
    together: Weights = {}
    indices, shift = [], 0
    for table in tables:
        weights, companions = _weights(table, source)
        greatest = sum(map(max, weights.values()))
        bits = greatest.bit_length()
        if shift % WORD + bits >= WORD:
            shift += WORD - shift % WORD
        for cell, own in weights.items():
            earlier = together.get(cell, [0] * len(own))
            together[cell] = [others | weight << shift for others, weight in zip(earlier, own, strict=True)]
        indices.append(Index(shift, (1 << bits) - 1, companions, bool(companions) or greatest >= table.size))
        shift += bits
    return together, indices


def _weights(table: PatternTable, source: Source) -> tuple[Weights, CompanionWeights]:
    arrays = {each.first: each for each in source.tokens}
    weights: Weights = {}
    companions: CompanionWeights = {}
    stride = 1
    for digits, cell, code in (source.features[each] for each in table.features):
        size = source.sizes[cell]
        if code is None:
            earlier = weights.get(cell, [0] * size)
            weights[cell] = [weight + each * stride for each, weight in enumerate(earlier)]
        else:
            tokens = arrays[cell]
            for place in range(tokens.places):
                weights.setdefault(cell + place, [0] * size)[code] += place * tokens.turns * stride
                if tokens.companion is not None:
                    companions.setdefault((cell + place, tokens.companion + place), [0] * size)[code] += stride
        stride *= digits
    return weights, companions
