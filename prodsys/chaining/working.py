"""The cells of a working memory, with the indexes and the digest that follow every change. It runs on both tiers."""

from typing import Protocol

_INDEX = 11  # the length of a row of `network`
_BITS = 2**62 - 1


class Numbers(Protocol):
    """A list, or a pointer to native integers."""

    def __getitem__(self, index: int, /) -> int: ...

    def __setitem__(self, index: int, number: int, /) -> None: ...


class WorkingMemory:
    memory: Numbers  # what lies at the addresses from 0 up
    cells: int  # the address of their column
    backgrounds: Numbers  # by variable
    indexes: Numbers
    variable_indexes: Numbers  # where the indexes of each variable begin
    index_count: int
    listed: Numbers  # the cells of a sparse start that differ from their background
    may_loop: bool
    digest: int  # of the changes since the start, if it may loop

    def load(self, address: int) -> int:
        """From a column."""
        raise NotImplementedError

    def save(self, address: int, number: int) -> None:
        raise NotImplementedError

    def column(self, address: int, count: int) -> dict[int, int]:
        """What it holds other than 0, by position. Only Python calls this method."""
        raise NotImplementedError

    def code(self, variable: int, cell: int) -> int:
        return self.load(self.cells + cell) ^ self.backgrounds[variable]

    def store(self, variable: int, cell: int, code: int) -> int:
        """Gives the old code."""
        background = self.backgrounds[variable]
        old = self.load(self.cells + cell) ^ background
        self.save(self.cells + cell, code ^ background)
        for index in range(self.variable_indexes[variable], self.variable_indexes[variable + 1]):
            absent = self.indexes[_INDEX * index + 4]
            if old != absent:
                self.unlink(_INDEX * index, cell, old)
            if code != absent:
                self.link(_INDEX * index, cell, code)
        if self.may_loop:
            self.digest ^= _scrambled(cell, old) ^ _scrambled(cell, code)
        return old

    def build_indexes(self) -> None:
        indexes = self.indexes
        for row in range(0, _INDEX * self.index_count, _INDEX):
            first, absent, background, listed = indexes[row], indexes[row + 4], indexes[row + 9], indexes[row + 10]
            for place in range(indexes[row + 1]):
                cell = first + place if listed < 0 else self.listed[listed + place]
                code = self.load(self.cells + cell) ^ background
                if code != absent:
                    self.link(row, cell, code)

    def head(self, row: int, position: int, code: int) -> int:
        """The address of the first member of the list to which a cell belongs."""
        indexes = self.indexes
        extent = indexes[row + 3]
        return indexes[row + 6] + code % indexes[row + 5] * extent + position // indexes[row + 2] % extent

    def link(self, row: int, cell: int, code: int) -> None:
        position, preceding = cell - self.indexes[row], self.indexes[row + 8]
        head = self.head(row, position, code)
        first = self.load(head)
        self.save(head, position + 1)
        self.save(self.indexes[row + 7] + position, first)
        if preceding != 0:
            self.save(preceding + position, 0)
            if first != 0:
                self.save(preceding + first - 1, position + 1)

    def unlink(self, row: int, cell: int, code: int) -> None:
        position, following, preceding = cell - self.indexes[row], self.indexes[row + 7], self.indexes[row + 8]
        after, before = self.load(following + position), self.load(preceding + position)
        self.save(self.head(row, position, code) if before == 0 else following + before - 1, after)
        if after != 0:
            self.save(preceding + after - 1, before)


def _scrambled(cell: int, code: int) -> int:
    """62 bits that look random, and are the same on both tiers."""
    bits = ((cell + 1) * 0x2545F4914F6CDD1D + code) & _BITS
    bits = (bits ^ bits >> 31) * 0x1E3779B97F4A7C15 & _BITS
    bits = (bits ^ bits >> 29) * 0x14057B7EF767814F & _BITS
    return bits ^ bits >> 32
