"""The layout of a working memory: integers by address, which the cycle shares with generated code.

A *column* has a number for each cell, or for each key of an index. In a dense memory all is one array that begins with
the cells. In a sparse one the columns have negative addresses, which lie in a hash table and take no room while they
hold 0. So a cell holds its code XOR the background of its variable.
"""

from array import array
from collections.abc import Sequence
from functools import cached_property

from prodsys.chaining.joins import Index
from prodsys.ir.model import Cells, Model
from prodsys.ir.sparse import SparseCells, sparse

# The registers. Generated code that examines an instance leaves its findings in the first four.
NEWEST, RANK, WRITES, EXAMINED, STOP, FUNCTION, ARGUMENT, OLD, SLOTS, SLOT_COUNT, REGISTERS = range(11)

# What it returns.
UNMATCHED, IDLE, ACTIVE = range(3)  # a condition is false; all hold, but nothing would change; in the conflict set

# What the test for an ending returns.
GOING_ON, AT_GOAL, AT_DEADEND = range(3)


class MemoryLayout:
    def __init__(self, model: Model, most_writes: int = 0) -> None:
        start = model.starts[0]
        self.cell_count, self.most_writes, self._variables = len(start), most_writes, model.variables
        self.sparse_start = large = sparse(start)
        self.backgrounds = {each: 0 if large is None else large.background(each.first) for each in model.variables}
        self.size = self._lowest = 0
        self.cells = self.column(self.cell_count)
        self.registers = self.reserve(REGISTERS)
        self.writes = self.reserve(3 * most_writes)  # of the instance last examined: a variable, a cell and a code each
        self.runs: list[tuple[int, Sequence[int]]] = [] if large else [(0, start)]  # what it first holds, by address
        self.singles = array("q")  # and besides those, an address and a number each
        self.indexes: dict[Index, tuple[int, int, int]] = {}
        for cell, code in large.held.items() if large else ():
            self.singles.extend((self.cells + cell, code ^ large.background(cell)))  # type: ignore[union-attr]

    def reserve(self, count: int) -> int:
        """The address of so many zeros."""
        self.size += count
        return self.size - count

    def column(self, count: int) -> int:
        if self.sparse_start is None:
            return self.reserve(count)
        self._lowest -= count
        return self._lowest

    def keep(self, numbers: Sequence[int]) -> int:
        address, run = self.runs[-1] if self.runs else (0, ())
        if isinstance(run, array) and address + len(run) == self.size:
            run.extend(numbers)
        else:
            self.runs.append((self.size, array("q", numbers)))
        return self.reserve(len(numbers))

    @cached_property
    def ages(self) -> int:
        """For each cell, the number of the firing that last changed it."""
        return self.column(self.cell_count)

    @cached_property
    def marks(self) -> tuple[int, int]:
        """A hash table of the writes of one examination, and its size. A slot has the examination, cell and code."""
        size = 2 * self.most_writes + 1
        return self.reserve(3 * size), size

    def index(self, index: Index, may_lose: bool) -> tuple[int, int, int]:
        """Three columns: the head of each list, and for each cell the next in its list and the previous.

        All hold positions in the variable plus one, so that 0 ends a list. Lists that only grow have 0 for the third.
        """
        if index not in self.indexes:
            size = index.variable.size
            self.indexes[index] = self.column(index.lists), self.column(size), self.column(size) if may_lose else 0
        return self.indexes[index]

    def state(self, column: dict[int, int]) -> Cells:
        """From what the column of the cells holds other than 0."""
        state = SparseCells(self._variables, list(self.backgrounds.values()), {})
        state.held.update((cell, number ^ state.background(cell)) for cell, number in column.items())
        return state.as_state()
