"""A strategy's own numbers: those that it keeps, and those that it shows in a trace."""

from prodsys.search.context import Context


class Numbers:
    """A decimal number for each node, depth or other index from 0. All are 0 at first."""

    def __init__(self, context: Context) -> None:
        self._numbers: dict[int, float] = {}

    def __getitem__(self, index: int) -> float:
        return self._numbers.get(_checked(index), 0.0)

    def __setitem__(self, index: int, number: float) -> None:
        self._numbers[_checked(index)] = float(number)


class Note:
    def __init__(self, context: Context) -> None:
        pass

    def __call__(self, node: int | None = None, /, **numbers: float) -> None:
        """Show numbers in the trace, if there is one. Without a node, they are about the current state."""


def _checked(index: int) -> int:
    if not isinstance(index, int) or index < 0:
        raise IndexError(f"an index must be a whole number of at least 0, not {index!r}")
    return index
