"""The current path, recorded. Each call is a node, and each advance and each backtrack is a step."""

from prodsys.search.events import Backtracked, Entered, Estimated, Event, Expanded, Restarted, Solved
from prodsys.search.outcomes import ON_PATH, Why
from prodsys.search.python import path
from prodsys.search.recording.recorder import RecordingContext


class Path(path.Path):
    def __init__(self, context: RecordingContext) -> None:
        super().__init__(context)
        self._context, self._recorder = context, context.recorder
        self.numbers: list[int] = []  # of the calls, in the trace
        self.upon_backtrack: list[Event] = []  # what belongs to the step of the next backtrack
        self._weighed: dict[int, int] = {}  # the successors that `h_after` has looked at, by rule
        self._committed: int | None = None  # the one of them that comes next
        self._estimated: set[int] = set()
        self._bounds = "moves"
        context.recorder.notation = "path"

    def advance(self) -> bool:
        if not super().advance():
            return False
        self._recorder.step()
        call, parent = self._calls[-1], self.numbers[-1] if self.numbers else None
        node, self._committed = self._committed, None
        if node is None:
            node = self._context.generate(call.state, parent, call.move, call.g, call.is_deadend)
        self.numbers.append(node)
        self._weighed = {}
        self._recorder.note(Entered(node))
        return True

    def expand(self) -> int:
        rules = super().expand()
        moves = tuple(self._context.terms.move(arc[0]) for arc in self._calls[-1].arcs or ())
        self._recorder.note(Expanded(self.numbers[-1], moves))
        return rules

    def backtrack(self, why: Why) -> None:
        super().backtrack(why)
        self._recorder.step()
        self._weighed, self._committed = {}, None
        words = "loop" if why == ON_PATH else Why(why).name.lower().replace("_", " ")
        self._recorder.note(Backtracked(self.numbers.pop(), words))
        while self.upon_backtrack:
            self._recorder.note(self.upon_backtrack.pop())

    def restart(self, bound: float) -> None:
        super().restart(bound)
        self._recorder.step()
        self._recorder.note(Restarted(bound if self._bounds == "moves" else self._context.cost(bound), self._bounds))

    def least_h_of_starts(self) -> float:
        self._bounds = "f"
        return super().least_h_of_starts()

    def h(self) -> float:
        return self._estimate(self.numbers[-1], super().h())

    def h_after(self, rule: int) -> float:
        h, call = super().h_after(rule), self._calls[-1]
        move, state, cost = (call.arcs or ())[rule]
        if rule not in self._weighed:
            deadend = self._is_deadend(state)
            self._weighed[rule] = self._context.generate(state, self.numbers[-1], move, call.g + cost, deadend)
        return self._estimate(self._weighed[rule], h)

    def commit(self, rule: int) -> None:
        super().commit(rule)
        self._committed = self._weighed.get(rule)

    def solution(self) -> bool:
        self._recorder.note(Solved(self.numbers[-1]))
        return super().solution()

    def _estimate(self, node: int, h: float) -> float:
        if self._context.space.heuristic and node not in self._estimated:
            self._estimated.add(node)
            self._recorder.note(Estimated(node, self._context.cost(h)))
        return h
