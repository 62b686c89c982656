"""Reading the sets of a box."""

from collections.abc import Sequence

from prodsys.compiler.cases.case import Box, every


def only(codes: int) -> int:
    """The code in a set of one."""
    return codes.bit_length() - 1


def allowed(box: Box, cell: int, sizes: Sequence[int]) -> int:
    """The set that a box gives a cell: every code, if it leaves the cell out."""
    return box[cell] if cell in box else every(sizes[cell])
