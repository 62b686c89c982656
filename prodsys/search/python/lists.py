"""Plain lists of nodes."""

from collections import deque

from prodsys.search.context import Context


class Queue:
    """First in, first out."""

    def __init__(self, context: Context) -> None:
        self._nodes: deque[int] = deque()

    def push(self, node: int) -> None:
        self._nodes.append(node)

    def pop(self) -> int:
        return self._nodes.popleft()

    def head(self) -> int:
        """The node that `pop` would give."""
        return self._nodes[0]

    def __len__(self) -> int:
        return len(self._nodes)


class Stack(Queue):
    """Last in, first out."""

    def push(self, node: int) -> None:
        self._nodes.appendleft(node)

    def prepend(self, nodes: range) -> None:
        """Push them so that the first comes out first."""
        for node in reversed(nodes):
            self.push(node)


class Marks:
    """A small whole number for each node, which is 0 at first."""

    def __init__(self, context: Context) -> None:
        self._marks: dict[int, int] = {}

    def of(self, node: int) -> int:
        return self._marks.get(node, 0)

    def put(self, node: int, mark: int) -> None:
        self._marks[node] = mark
