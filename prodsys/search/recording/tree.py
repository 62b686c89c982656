"""The search tree, recorded. A trace also numbers dead ends and the other side's nodes, so its numbers differ."""

from collections.abc import Sequence

from prodsys.search.events import Estimated, Expanded, Generated, Repeated, Selected, Solved
from prodsys.search.outcomes import Outcome
from prodsys.search.python import tree
from prodsys.search.recording.recorder import RecordingContext
from prodsys.search.space import Arc, State


class Nodes(tree.Nodes):
    def __init__(self, context: RecordingContext) -> None:
        super().__init__(context)
        self._context, self._note = context, context.recorder.note
        self._numbers: dict[State, int] = {}
        self._costs: dict[int, float] = {}  # of the path to each node of the trace
        self._estimated: set[int] = set()

    def number(self, node: int) -> int:
        """In the trace."""
        return self._numbers[self._states[node]]

    def starts(self) -> range:
        nodes = super().starts()
        for state in self._meter.starts:
            if state not in self._numbers:
                self._generate(state, None, None, 0)
        return nodes

    def h(self, node: int) -> float:
        h = super().h(node)
        if self._context.space.heuristic and node not in self._estimated:
            self._estimated.add(node)
            self._note(Estimated(self.number(node), self._context.cost(h)))
        return h

    def solution(self, node: int) -> Outcome:
        number, step = self.number(node), self._context.recorder.steps[-1]
        if not any(isinstance(event, Generated | Repeated) and event.node == number for event in step):
            self._select(number)
        self._note(Solved(number))
        return super().solution(node)

    def _select(self, number: int) -> None:
        """A node that came from a list of the strategy's own has no step yet."""
        if self._context.current != number:
            self._context.recorder.step()
            self._note(Selected(number, None))
            self._context.current = number

    def _expand(self, node: int) -> Sequence[Arc]:
        context, number = self._context, self.number(node)
        arcs = self._meter.expand(self._states[node])
        self._select(number)
        self._note(Expanded(number, tuple(context.terms.move(arc[0]) for arc in arcs)))
        return arcs

    def _note_successors(self, node: int, arcs: Sequence[Arc]) -> None:
        """Once those that are not dead ends have nodes."""
        context, parent = self._context, self.number(node)
        for move, state, cost in arcs:
            g = self._costs[parent] + cost
            if state in self._numbers:
                self._note(Repeated(self._numbers[state], parent, context.terms.move(move), context.cost(g)))
            else:
                self._generate(state, parent, move, g)

    def _generate(self, state: State, parent: int | None, move: object, g: float) -> None:
        number = self._numbers[state] = self._context.generate(state, parent, move, g, state not in self._nodes)
        self._costs[number] = g


class Tree(Nodes, tree.Tree):
    def expand(self, node: int) -> range:
        first, arcs = len(self._states), self._expand(node)
        for _, state, _ in arcs:
            if state not in self._nodes:
                self._add(state, node)
        self._note_successors(node, arcs)
        return range(first, len(self._states))
