"""The search graph, recorded. A trace's g is always the cost of a path, though a strategy may link by depth."""

from collections.abc import Iterable, Sequence

from prodsys.search.events import Redirected
from prodsys.search.python import graph
from prodsys.search.recording.recorder import RecordingContext
from prodsys.search.recording.tree import Nodes
from prodsys.search.space import Arc, State


class Graph(Nodes, graph.Graph):
    def __init__(self, context: RecordingContext) -> None:
        super().__init__(context)
        self._pointers: dict[int, int | None] = {}  # as the trace has shown them
        self._leaving: tuple[int | None, Sequence[Arc]] = None, ()  # the node last expanded, and its arcs

    def successors(self, node: int) -> Iterable[tuple[int, float]]:
        arcs = self._expand(node)
        children = self._numbered(arcs)
        self._note_successors(node, arcs)
        self._leaving = node, arcs
        return children

    def arcs(self, node: int) -> Iterable[tuple[int, float]]:
        self._leaving = node, self._meter.arcs(self._states[node])
        return self._numbered(self._leaving[1])

    def link(self, child: int, parent: int, g: float) -> None:
        super().link(child, parent, g)
        if self._leaving[0] != parent:
            self._leaving = parent, self._meter.arcs(self._states[parent])
        arcs = [arc for arc in self._leaving[1] if arc[1] == self._states[child]]
        if not arcs:  # the strategy's fault, which is reported if it ends up in a plan
            return
        move, _, cost = min(arcs, key=lambda arc: (self.g(parent) + arc[2] != g, arc[2]))
        node, pointer = self.number(child), self.number(parent)
        old_pointer, old_g, g = self._pointers[node], self._costs[node], self._costs[pointer] + cost
        if (pointer, g) != (old_pointer, old_g):
            self._pointers[node], self._costs[node] = pointer, g
            shown = self._context.cost
            self._note(Redirected(node, pointer, self._context.terms.move(move), shown(g), old_pointer, shown(old_g)))

    def _generate(self, state: State, parent: int | None, move: object, g: float) -> None:
        super()._generate(state, parent, move, g)
        self._pointers[self._numbers[state]] = parent
