"""The current path, recorded. Each call is a node, and each advance and each backtrack is a step."""

from prodsys.search.events import Backtracked, Chosen, Entered, Estimated, Event, Expanded, Restarted, Solved
from prodsys.search.outcomes import ON_PATH, Why
from prodsys.search.python import path
from prodsys.search.recording.recorder import RecordingContext


class Path(path.Path):
    def __init__(self, context: RecordingContext) -> None:
        super().__init__(context)
        self._context, self._recorder = context, context.recorder
        self.numbers: list[int] = []  # of the calls, in the trace
        self.upon_backtrack: list[Event] = []  # what belongs to the step of the next backtrack
        self._successors: dict[tuple[int | None, int], int] = {}  # those looked at or chosen, by parent and rule
        self._next_rule: int | None = None  # if the strategy has said which comes next
        self._is_chosen = False  # whether it may come back to that choice
        self._estimated: set[int] = set()
        self._bounds = "moves"
        context.recorder.notation = "path"

    def advance(self) -> bool:
        if not super().advance():
            return False
        self._recorder.step()
        call, parent, rule = self._calls[-1], self._last(), self._next_rule
        node = None if rule is None else self._successors.get((parent, rule))
        if node is None:
            node = self._context.generate(call.state, parent, call.move, call.g, call.is_deadend)
        if rule is not None and self._is_chosen:
            self._successors[parent, rule] = node
            self._recorder.note(Chosen(node))
        self._next_rule = None
        self.numbers.append(node)
        self._recorder.note(Entered(node))
        return True

    def expand(self) -> int:
        is_repeated, rules = self._calls[-1].arcs is not None, super().expand()
        if is_repeated:
            self._recorder.step()
        moves = tuple(self._context.terms.move(arc[0]) for arc in self._calls[-1].arcs or ())
        self._recorder.note(Expanded(self.numbers[-1], moves))
        return rules

    def backtrack(self, why: Why) -> None:
        super().backtrack(why)
        self._recorder.step()
        self._next_rule = None
        words = "loop" if why == ON_PATH else Why(why).name.lower().replace("_", " ")
        self._recorder.note(Backtracked(self.numbers.pop(), words))
        while self.upon_backtrack:
            self._recorder.note(self.upon_backtrack.pop())

    def restart(self, bound: float) -> None:
        super().restart(bound)
        self._successors.clear()
        self._recorder.step()
        self._recorder.note(Restarted(bound if self._bounds == "moves" else self._context.cost(bound), self._bounds))

    def least_h_of_starts(self) -> float:
        self._bounds = "f"
        return super().least_h_of_starts()

    def h(self) -> float:
        return self._estimate(self.numbers[-1], super().h())

    def h_after(self, rule: int) -> float:
        h, call = super().h_after(rule), self._calls[-1]
        (move, state, cost), parent = self._arc(rule), self._last()
        if (parent, rule) not in self._successors:
            deadend = self._is_deadend(state)
            self._successors[parent, rule] = self._context.generate(state, parent, move, call.g + cost, deadend)
        return self._estimate(self._successors[parent, rule], h)

    def choose(self, rule: int) -> None:
        super().choose(rule)
        self._next_rule, self._is_chosen = rule, True

    def commit(self, rule: int) -> None:
        super().commit(rule)
        self._next_rule, self._is_chosen = rule, False

    def solution(self) -> bool:
        self._recorder.note(Solved(self.numbers[-1]))
        return super().solution()

    def _last(self) -> int | None:
        return self.numbers[-1] if self.numbers else None

    def _estimate(self, node: int, h: float) -> float:
        if self._context.space.heuristic and node not in self._estimated:
            self._estimated.add(node)
            self._recorder.note(Estimated(node, self._context.cost(h)))
        return h
