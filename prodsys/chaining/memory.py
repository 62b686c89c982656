"""The layout of a working memory: one array of integers, which the cycle shares with generated code.

The cells come first, so a term reads them as it reads a state. Then come the registers, and whatever is reserved.
"""

from array import array
from collections.abc import Sequence
from functools import cached_property

from prodsys.chaining.joins import Index

# The registers. Generated code that examines an instance leaves its findings in the first four.
NEWEST, RANK, WRITES, EXAMINED, STOP, FUNCTION, ARGUMENT, OLD, REGISTERS = range(9)

# What it returns.
UNMATCHED, IDLE, ACTIVE = range(3)  # a condition is false; all hold, but nothing would change; in the conflict set

# What the test for an ending returns.
GOING_ON, AT_GOAL, AT_DEADEND = range(3)


class MemoryLayout:
    def __init__(self, cells: int, most_writes: int) -> None:
        self.cells = self.registers = cells
        self.most_writes = most_writes
        self.size = cells + REGISTERS
        self.writes = self.reserve(3 * most_writes)  # of the instance last examined: a variable, a cell and a code each
        self.constants: list[tuple[int, array[int]]] = []  # each run of them, with its place
        self.indexes: dict[Index, int] = {}

    def reserve(self, count: int) -> int:
        """The place of so many zeros."""
        self.size += count
        return self.size - count

    def keep(self, numbers: Sequence[int]) -> int:
        if not self.constants or self.constants[-1][0] + len(self.constants[-1][1]) < self.size:
            self.constants.append((self.size, array("q")))
        self.constants[-1][1].extend(numbers)
        return self.reserve(len(numbers))

    @cached_property
    def ages(self) -> int:
        """For each cell, the number of the firing that last changed it."""
        return self.reserve(self.cells)

    @cached_property
    def marks(self) -> int:
        """For each cell, which examination last wrote to it, and the code."""
        return self.reserve(2 * self.cells)

    def index(self, index: Index) -> int:
        """The head of each list; then for each cell the next in its list, and the previous.

        All are positions in the variable plus one, so that 0 ends a list.
        """
        if index not in self.indexes:
            self.indexes[index] = self.reserve(index.lists + 2 * index.variable.size)
        return self.indexes[index]
