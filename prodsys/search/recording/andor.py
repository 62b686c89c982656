"""The AND/OR graph, recorded. A step is one round of AO*: an expansion, and the revisions that follow."""

from prodsys.search.events import Connected, Estimated, Expanded, Labelled, Marked, Revised, Selected, Solved
from prodsys.search.python import andor
from prodsys.search.python.andor import Connector, Node
from prodsys.search.recording.recorder import RecordingContext
from prodsys.search.space import Move


class AndOrGraph(andor.AndOrGraph):
    def __init__(self, context: RecordingContext) -> None:
        super().__init__(context)
        self._context, self._note = context, context.recorder.note
        self._numbers: dict[Node, int] = {}
        self._places: dict[tuple[Node, Move], int] = {}  # of each connector among its node's
        context.recorder.notation = "andor"

    def best_start(self) -> Node:
        best = super().best_start()
        for start in self._starts:
            self._number(start, None, None)
        if best.solved:
            self._note(Solved(self._numbers[best]))
        return best

    def expand(self, tip: Node) -> list[Node]:
        self._context.recorder.step()
        return super().expand(tip)

    def revise(self, node: Node, q: float, mark: Connector | None) -> None:
        number, cost = self._numbers[node], self._context.cost
        if q != node.q:
            self._note(Revised(number, cost(q), cost(node.q)))
        if mark is not node.mark:
            self._note(Marked(number, None if mark is None else self._places[node, mark.move]))
        super().revise(node, q, mark)

    def label_solved(self, node: Node) -> None:
        super().label_solved(node)
        self._note(Labelled(self._numbers[node]))

    def _expand(self, node: Node) -> list[Connector]:
        connectors, number, named = super()._expand(node), self._numbers[node], self._context.terms.move
        self._note(Selected(number, None))
        self._note(Expanded(number, tuple(named(each.move) for each in connectors)))
        for place, (move, kind, children, cost) in enumerate(connectors):
            self._places[node, move] = place
            numbers = tuple(self._number(child, number, move) for child in children)
            self._note(Connected(number, named(move), kind, numbers, self._context.cost(cost)))
        return connectors

    def _number(self, node: Node, parent: int | None, move: Move) -> int:
        if node not in self._numbers:
            context, is_deadend = self._context, self._meter.is_deadend
            deadend = bool(is_deadend and is_deadend(node.state))
            number = self._numbers[node] = context.generate(node.state, parent, move, 0, deadend)
            if context.space.heuristic and not (deadend or node.solved or node.depth >= self._bound):
                self._note(Estimated(number, context.cost(node.q)))
            self._note(Revised(number, context.cost(node.q)))
            if node.solved:
                self._note(Labelled(number))
        return self._numbers[node]
