"""Listing whole states, for a search that cannot do with subgoals. Only the user's limits say how many is too many."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product
from math import prod

from prodsys.backward.lists import WellFormed
from prodsys.cases.regions import Codes, listed
from prodsys.ir.model import Cells
from prodsys.native.resources import free_memory

_BATCH = 1024  # states between two checks
_LITTLE = 1 << 28  # bytes, for which the machine is not asked


def states_in(sets: Sequence[Codes], lists: WellFormed, check: Callable[[], None]) -> Iterator[Cells]:
    """Those with well-formed lists. Raises `MemoryError` at once if they cannot all be held."""
    for lengths in product(*(listed(sets[cell]) for cell in lists.lengths)):
        check()
        fixed = {cell: 1 << length for cell, length in zip(lists.lengths, lengths, strict=True)}
        for box in lists.boxes([dict(enumerate(sets)) | fixed]):
            choices = list(map(listed, box.values()))
            if (size := prod(map(len, choices)) * 8 * (8 + len(sets))) > _LITTLE and size > free_memory():
                raise MemoryError
            states = product(*choices)
            while batch := list(islice(states, _BATCH)):
                yield from batch
                check()
