"""A database as a heuristic, on both tiers.

For the native tier the lookups are written out as code without a loop or a branch, so that the processor waits for all
the entries at once. Its data is one block: the weights, and then the tables, each followed by an entry of 0.
"""

import ctypes
import mmap
import sys
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from math import inf
from typing import NamedTuple

from prodsys.compiler.layout import WORD, Field, Layout
from prodsys.heuristics.patterns.database import Database
from prodsys.heuristics.patterns.indices import Index, Weights, side_by_side
from prodsys.heuristics.patterns.projection import NO_WAY
from prodsys.heuristics.patterns.source import Source
from prodsys.ir.model import Cells
from prodsys.native.machine import Generated, Ints, Routine
from prodsys.search.space import Function

_FIELD_BITS = 8  # adjacent cells are read together up to this width
_WORD_BYTES = WORD // 8
_HEAD = "def estimate(data: Ints, state: Ints) -> float:"
_DEAD_END = 1 << 62  # more than any sum


class _Placed(NamedTuple):
    """A table as it lies in the block."""

    start: int  # in words, from the first table
    size: int  # in entries
    width: int  # of an entry, in bytes
    lookup: Index

    @property
    def words(self) -> int:
        return self.size * self.width // _WORD_BYTES + 1


NO_TABLES: Function[float] = Function(
    lambda: lambda _: 0, lambda: Routine(Generated("estimate", f"{_HEAD} return 0.0", {}), Ints.zeros(1), pure=True)
)

_Alternatives = Sequence[Sequence[Sequence[_Placed]]]  # as in a `Database`
_Reader = tuple[memoryview, int, int, int, list[tuple[tuple[int, int], list[int]]]]


def heuristic(database: Database, source: Source, layout: Layout) -> Function[float]:
    """It has its own copy of the tables."""
    weights, indices = side_by_side(database.tables, source)
    placed, words, unit = list[_Placed](), 0, database.unit
    for table, index in zip(database.tables, indices, strict=True):
        placed.append(_Placed(words, table.size, table.width, index))
        words += placed[-1].words
    in_order = iter(placed)
    alternatives = [[[next(in_order) for _ in tables] for tables in sums] for sums in database.alternatives]
    writer = _Writer(layout, weights, alternatives, unit)

    block = _zeros((len(writer.data) + words + 1) * _WORD_BYTES)
    entries = block[len(writer.data) * _WORD_BYTES :]
    block[: len(block) - len(entries)] = writer.data.tobytes()
    for table, place in zip(database.tables, placed, strict=True):
        entries[place.start * _WORD_BYTES :][: len(table.entries)] = table.entries

    def native() -> Routine:
        data = Ints(ctypes.addressof(ctypes.c_char.from_buffer(block)), block)
        return Routine(Generated("estimate", writer.source, {"inf": inf}), data, pure=True)

    return Function(lambda: _in_python(weights, alternatives, entries, unit), native)


def _zeros(size: int) -> memoryview:
    """In huge pages where there are any, since those make reading at random much quicker."""
    if sys.platform == "linux":
        with suppress(OSError):
            pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
            pages.madvise(mmap.MADV_HUGEPAGE)
            return memoryview(pages)
    return memoryview(bytearray(size))


def _in_python(
    weights: Weights, alternatives: _Alternatives, entries: memoryview, unit: float
) -> Callable[[Cells], float]:
    def reader(table: _Placed) -> _Reader:
        own = entries[table.start * _WORD_BYTES :][: table.size * table.width].cast("B" if table.width == 1 else "i")
        shift, mask, companions, _ = table.lookup
        return own, NO_WAY[table.width], shift, mask, list(companions.items())

    by_cell = list(weights.items())
    readers = [[list(map(reader, tables)) for tables in sums] for sums in alternatives]

    def greatest(sums: Sequence[Sequence[_Reader]], indices: int, state: Cells) -> float:
        best = 0
        for tables in sums:
            total = 0
            for own, no_way, shift, mask, companions in tables:
                index = indices >> shift & mask
                for (cell, companion), by_code in companions:
                    index += by_code[state[cell]] * state[companion]
                distance = own[index] if index < len(own) else 0
                if distance == no_way:
                    return inf
                total += distance
            best = max(best, total)
        return best

    def estimate(state: Cells) -> float:
        indices = sum([by_code[state[cell]] for cell, by_code in by_cell])
        return min([greatest(sums, indices, state) for sums in readers]) * unit

    return estimate


class _Writer:
    """The same function as `source`, for packed states. `data` is the part of the block before the tables."""

    def __init__(self, layout: Layout, weights: Weights, alternatives: _Alternatives, unit: float) -> None:
        self._fields, self.data = layout.fields, array("q")
        tables = [table for sums in alternatives for own in sums for table in own]
        lines = [f"word{word} = 0" for word in sorted({each.lookup.shift // WORD for each in tables})]
        for field, by_code in _merged(weights, layout):
            lines += self._added(field, by_code)
        lines += [f"index{table.start} = {self._index(table)}" for table in tables]
        lines.append(f"least = {_DEAD_END}")
        for sums in alternatives:
            lines += ["best = 0", "is_dead = 0"]
            for own in sums:
                lines += ["total = 0", *chain.from_iterable(map(self._entry, own)), "best = max(best, total)"]
            lines.append(f"least = min(least, best | is_dead * {_DEAD_END})")
        lines.append(f"return inf if least == {_DEAD_END} else least * {float(unit)!r}")
        self.source = "\n    ".join([_HEAD, *lines])

    def _added(self, field: Field, by_code: Sequence[int]) -> Iterator[str]:
        """Each code has a row of weights, with one for each word of the long integer that the field has a say in."""
        shifts = range(0, max(by_code).bit_length(), WORD)
        columns = {shift // WORD: [weight >> shift & (1 << WORD) - 1 for weight in by_code] for shift in shifts}
        columns = {word: column for word, column in columns.items() if any(column)}
        yield f"row = data.at({len(self.data)} + {_code_in(field)} * {len(columns)})"
        yield from (f"word{word} += row[{place}]" for place, word in enumerate(columns))
        self.data.extend(weight for row in zip(*columns.values(), strict=True) for weight in row)

    def _index(self, table: _Placed) -> str:
        shift, mask, companions, may_overrun = table.lookup
        parts = [f"(word{shift // WORD} >> {shift % WORD} & {mask})"]
        for (cell, companion), by_code in companions.items():
            weight = f"data[{len(self.data)} + {_code_in(self._fields[cell])}]"
            parts.append(f"{weight} * {_code_in(self._fields[companion])}")
            self.data.extend(by_code)
        return f"min({' + '.join(parts)}, {table.size})" if may_overrun else " + ".join(parts)

    def _entry(self, table: _Placed) -> Iterator[str]:
        index, bits = f"index{table.start}", 8 * table.width
        in_word = WORD // bits
        word = f"data[{len(self.data) + table.start} + ({index} >> {in_word.bit_length() - 1})]"
        yield f"distance = {word} >> ({index} & {in_word - 1}) * {bits} & {(1 << bits) - 1}"
        yield f"is_dead |= distance == {NO_WAY[table.width]}"
        yield "total += distance"


def _code_in(field: Field) -> str:
    return f"(state[{field.word}] >> {field.shift} & {field.mask})"


def _merged(weights: Weights, layout: Layout) -> list[tuple[Field, list[int]]]:
    """The weights by field. Small cells that lie next to one another make one field."""
    merged: list[tuple[Field, list[int]]] = []
    for field, own in sorted((layout.fields[cell], own) for cell, own in weights.items()):
        low, below = merged[-1] if merged else (field, [])
        is_adjacent = merged and (low.word, low.shift + low.width) == (field.word, field.shift)
        if is_adjacent and low.width + field.width <= _FIELD_BITS:
            below = below + [0] * ((1 << low.width) - len(below))
            merged[-1] = low._replace(width=low.width + field.width), [high + each for high in own for each in below]
        else:
            merged.append((field, own))
    return merged
