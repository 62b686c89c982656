"""The search graph of the strategies that look for cheaper paths to states already seen."""

from collections.abc import Iterable, Sequence
from math import inf

from prodsys.search.context import Context
from prodsys.search.python.tree import NO_PARENT, Nodes
from prodsys.search.space import Arc


class Graph(Nodes):
    """Each node has a pointer to its best known parent, and g, the cost of that path: infinite until it is linked."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._g: dict[int, float] = {}
        self._h: dict[int, float] = {}
        self._ties: dict[int, list[int]] = {}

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
