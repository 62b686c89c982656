"""Several generated functions as one `successors`. Each is compiled by itself, so an edit recompiles only one."""

from collections.abc import Sequence

from prodsys.compiler.code import Code
from prodsys.native.machine import Ints, Record, Routine, call_int


class Chain(Record):
    routines: Ints  # the address of each, where its entry and its data lie
    count: int
    stride: int


def _successors(chain: Chain, state: Ints, out: Ints) -> int:
    records = 0
    for number in range(chain.count):
        routine = out.moved(chain.routines[number])
        written = call_int(routine[0], routine[1], state, out.at(records * chain.stride))
        if written < 0:
            return written
        records += written
    return records


def chained(pieces: Sequence[Code], words: int) -> Routine:
    routines = [piece.routine() for piece in pieces]
    if len(routines) == 1:
        return routines[0]
    held = {f"piece {number}": routine for number, routine in enumerate(routines)}  # so that they are linked too
    addresses = Ints.of(routine.address for routine in routines)
    chain = Chain(routines=addresses, count=len(routines), stride=words + 2, **held)
    return Routine(_successors, chain, pure=all(routine.pure for routine in routines))
