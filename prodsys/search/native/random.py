"""Seeded random numbers, from the same code as on the Python tier."""

from prodsys.native.machine import Record
from prodsys.search.context import Context
from prodsys.search.python.random import Generator, first_words


class Random(Record, Generator):
    s0: int
    s1: int
    s2: int
    s3: int

    def __init__(self, context: Context) -> None:
        self.s0, self.s1, self.s2, self.s3 = first_words(context.options.seed)
