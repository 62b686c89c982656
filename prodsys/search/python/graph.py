"""The search graph of the strategies that look for cheaper paths to states already seen."""

from collections.abc import Iterable, Sequence
from math import inf

from prodsys.search.context import Context
from prodsys.search.python.tree import NO_PARENT, Nodes
from prodsys.search.space import Arc

FREE_STEPS = 4096  # along pointers, in search of a circle


class Graph(Nodes):
    """Each node has a pointer to its best known parent, and g, the cost of that path: infinite until it is linked."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._g: dict[int, float] = {}
        self._h: dict[int, float] = {}
        self._ties: dict[int, list[int]] = {}
        self._steps_owed = 0
        self.improved = NO_PARENT  # the node whose pointers were last followed in search of a circle

    def starts(self) -> range:
        nodes = super().starts()
        self._g.update(dict.fromkeys(nodes, 0.0))
        return nodes

    def successors(self, node: int) -> Iterable[tuple[int, float]]:
        """Expand the node: each successor, old or new, with the cost of the arc to it."""
        return self._numbered(self._meter.expand(self._states[node]))

    def arcs(self, node: int) -> Iterable[tuple[int, float]]:
        """The successors of a node that was expanded before. This counts as no expansion."""
        return self._numbered(self._meter.arcs(self._states[node]))

    def g(self, node: int) -> float:
        return self._g.get(node, inf)

    def h(self, node: int) -> float:
        if node not in self._h:
            self._h[node] = super().h(node)
        return self._h[node]

    def link(self, child: int, parent: int, g: float) -> None:
        """Point `child` at `parent`, by a path that costs `g`."""
        self._parents[child], self._g[child] = parent, g
        self._ties.pop(child, None)

    def improve(self, child: int, parent: int, g: float) -> bool:
        """`link`, where costs may be negative. False if the pointers then go round a circle, which must gain.

        A large search follows only about one pointer for each call, so it may notice a circle some calls later.
        """
        is_new = self.g(child) == inf
        self.link(child, parent, g)
        self._steps_owed -= self._steps_owed > 0
        if is_new or self._steps_owed > FREE_STEPS:
            return True
        node, steps = child, 0
        while node != NO_PARENT and steps <= len(self._states):
            node, steps = self._parents[node], steps + 1
        self._steps_owed, self.improved = self._steps_owed + steps, child
        return node == NO_PARENT

    def parent(self, node: int) -> int:
        return self._parents[node]

    def tie(self, child: int, parent: int) -> None:
        """Note another parent, through which `child` costs the same."""
        self._ties.setdefault(child, []).append(parent)

    def parents(self, node: int) -> list[int]:
        return super().parents(node) + self._ties.get(node, [])

    def _numbered(self, arcs: Sequence[Arc]) -> list[tuple[int, float]]:
        children = []
        for _, state, cost in arcs:
            child = self._nodes.get(state)
            if child is None:
                child = self._add(state, NO_PARENT)
            if child is not None:  # a dead end gets no node
                children.append((child, cost))
        return children
