"""Plain lists of nodes."""

from prodsys.native.machine import Ints32, Record, rarely
from prodsys.native.memory import Memory
from prodsys.search.context import Context
from prodsys.search.native.states import MOST_NODES


class List(Record):
    memory: Memory
    nodes: Ints32
    count: int
    room: int

    def __init__(self, context: Context) -> None:
        self.memory = context["meter"].memory

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return self.count > 0

    def require_node(self) -> None:
        if self.count == 0:
            raise IndexError

    @rarely
    def grow(self) -> None:
        if self.room > MOST_NODES:
            self.memory.give_up()
        self.room = max(2 * self.room, 256)
        self.nodes = self.memory.resized(self.nodes, self.room)


class Stack(List):
    def push(self, node: int) -> None:
        if self.count == self.room:
            self.grow()
        self.nodes[self.count] = node
        self.count += 1

    def prepend(self, nodes: range) -> None:
        for node in range(nodes.stop - 1, nodes.start - 1, -1):
            self.push(node)

    def pop(self) -> int:
        node = self.head()
        self.count -= 1
        return node

    def head(self) -> int:
        self.require_node()
        return self.nodes[self.count - 1]

    def listed(self) -> list[int]:
        """Oldest first."""
        return list(self.nodes.read(self.count)) if self.count else []


class Queue(List):
    """A ring, whose room is a power of two."""

    first: int

    def push(self, node: int) -> None:
        if self.count == self.room:
            self.grow()
            for wrapped in range(self.first):
                self.nodes[self.count + wrapped] = self.nodes[wrapped]
        self.nodes[(self.first + self.count) & (self.room - 1)] = node
        self.count += 1

    def pop(self) -> int:
        node = self.head()
        self.first = (self.first + 1) & (self.room - 1)
        self.count -= 1
        return node

    def head(self) -> int:
        self.require_node()
        return self.nodes[self.first]


class Marks(List):
    """The list holds a mark for each node, up to the last that has been given one."""

    def of(self, node: int) -> int:
        return self.nodes[node] if node < self.count else 0

    def put(self, node: int, mark: int) -> None:
        while self.count <= node:
            if self.count == self.room:
                self.grow()
            self.nodes[self.count] = 0
            self.count += 1
        self.nodes[node] = mark
