"""The line of play, recorded. Each visit to a position is a node; each move and each back-up is a step."""

from prodsys.search import events
from prodsys.search.games import Source
from prodsys.search.python import game
from prodsys.search.recording.recorder import RecordingContext
from prodsys.search.space import Move, State


class GameTree(game.GameTree):
    def __init__(self, context: RecordingContext) -> None:
        super().__init__(context)
        self._context, self._note, self._shown = context, context.recorder.note, context.cost
        self.numbers: list[int] = []  # of the calls, in the trace
        self._last = 0  # of the call that the last retreat left
        self._source = "moves"
        self._valued: dict[tuple[game.Entry, float], int] = {}  # the node that first gave an entry a value
        self._window_is_noted = False
        self._next_move: int | None = None  # if the strategy has said which comes next
        self._chosen: dict[tuple[int | None, int], int] = {}  # nodes, by parent and move
        context.recorder.notation = "game"

    def expand(self) -> int:
        count, call, node = super().expand(), self._call, self.numbers[-1]
        self._note(events.Expanded(node, tuple(self._context.terms.move(arc[0]) for arc in call.arcs)))
        if count:
            self._note(events.Turn(node, "MAX" if call.maximizes else "MIN"))
        return count

    def choose(self, move: int) -> None:
        super().choose(move)
        self._next_move = move

    def evaluate(self, value: float, source: Source) -> None:
        super().evaluate(value, source)
        self._source = source.name.lower()

    def remember(self, lower: float, upper: float) -> None:
        super().remember(lower, upper)
        value = self.value()
        relation = "≤" if self.lower() < value else "≥" if self.upper() > value else "="
        node, key = self.numbers[-1], (self._call.entry, value)
        earlier = self._valued.get(key) if self._source == "table" else None
        self._valued.setdefault(key, node)
        self._note(events.Valued(node, self._shown(value), relation, self._source, earlier))
        self._source = "moves"

    def retreat(self) -> float:
        self._context.recorder.step()
        value, self._last = super().retreat(), self.numbers.pop()
        self._note(events.BackedUp(self._last, self._shown(value)))
        return value

    def prefer(self, value: float) -> None:
        super().prefer(value)
        self._note(events.Preferred(self.numbers[-1], self._last, self._shown(value), "≥" if self.maximizes() else "≤"))

    def cut_off(self) -> None:
        if moves := tuple(self._context.terms.move(arc[0]) for arc in self._call.untried):
            by, limit = ("beta", self.beta()) if self.maximizes() else ("alpha", self.alpha())
            self._note(events.Pruned(self.numbers[-1], moves, by, self._shown(limit)))
        super().cut_off()

    def beta(self) -> float:
        """Only a strategy that asks has a window."""
        if not self._window_is_noted:
            self._window_is_noted = True
            self._note(events.Windowed(self.numbers[-1], self._shown(self.alpha()), self._shown(super().beta())))
        return super().beta()

    def _enter(self, move: Move, state: State, alpha: float, beta: float) -> None:
        self._context.recorder.step()
        super()._enter(move, state, alpha, beta)
        parent = self.numbers[-1] if self.numbers else None
        chosen, self._next_move = self._next_move, None
        node = None if chosen is None else self._chosen.get((parent, chosen))
        if node is None:
            node = self._context.generate(state, parent, move, self.depth())
        if chosen is not None:
            self._chosen[parent, chosen] = node
            self._note(events.Chosen(node))
        self.numbers.append(node)
        self._window_is_noted, self._source = False, "moves"
        self._note(events.Entered(self.numbers[-1]))
