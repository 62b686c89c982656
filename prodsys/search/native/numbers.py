"""A strategy's own numbers."""

from prodsys.native.machine import Floats, Ignored, Record, rarely
from prodsys.native.memory import Memory
from prodsys.search.context import Context

_MOST = 2**48  # so that a size in bytes cannot overflow


class Numbers(Record):
    memory: Memory
    numbers: Floats
    room: int

    def __init__(self, context: Context) -> None:
        self.memory = context["meter"].memory

    def __getitem__(self, index: int) -> float:
        if index < 0:
            raise IndexError
        return self.numbers[index] if index < self.room else 0.0

    def __setitem__(self, index: int, number: float) -> None:
        if not 0 <= index < self.room:
            self.grow(index)
        self.numbers[index] = number

    @rarely
    def grow(self, index: int) -> None:
        if not 0 <= index < _MOST:
            raise IndexError
        if self.room == 0:
            self.numbers, self.room = self.memory.zeroed(self.numbers, 256), 256
        while self.room <= index:
            self.numbers = self.memory.doubled(self.numbers, self.room)
            self.room *= 2


class Note(Ignored):
    """A trace always comes from the Python tier."""

    def __init__(self, context: Context) -> None:
        pass
