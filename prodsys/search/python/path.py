"""The current path of the backtracking strategies: their stack of calls, made explicit so that it has no limit."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from math import inf

from prodsys.search.context import Context
from prodsys.search.options import COUNT, FIRST
from prodsys.search.outcomes import NO_RULES, Why
from prodsys.search.python.basics import Meter
from prodsys.search.space import Arc, Move, Solution, State


class Call:
    __slots__ = ("arcs", "g", "is_deadend", "move", "state", "succeeded", "untried")

    def __init__(self, move: Move, state: State, g: float, is_deadend: bool) -> None:
        self.move, self.state, self.g, self.is_deadend = move, state, g, is_deadend
        self.arcs: Sequence[Arc] | None = None  # the conflict set, once expanded
        self.untried: Iterator[Arc] = iter(())
        self.succeeded = False


class Path:
    """Every question is about the state at the end of the path."""

    def __init__(self, context: Context) -> None:
        self._meter: Meter = context["meter"]
        self._wanted = context.options.wanted
        self._calls = [Call(None, None, 0.0, False)]  # a dummy call, whose moves lead to the starts
        self._expanded: dict[State, int] = {}  # how often each state stands, expanded, on the path
        self._solutions: list[Solution] = []
        self.found = 0
        self._calls[0].arcs = [(None, state, 0) for state in self._meter.starts]
        self._begin()

    def advance(self) -> bool:
        """Apply the next untried rule, backtracking until there is one. The first call takes a start."""
        calls = self._calls
        while (arc := next(calls[-1].untried, None)) is None:
            if len(calls) == 1:
                return False
            self.backtrack(NO_RULES)
        move, state, cost = arc
        self._meter.visited += 1
        calls.append(Call(move, state, calls[-1].g + cost, self._is_deadend(state)))
        return True

    def expand(self) -> int:
        """APPRULES: find the rules that `advance` will try from here, and give their number."""
        call = self._calls[-1]
        arcs = self._meter.expand(call.state)
        if call.arcs is None:
            self._expanded[call.state] = self._expanded.get(call.state, 0) + 1
        call.arcs, call.untried = arcs, iter(arcs)
        return len(arcs)

    def rules(self) -> int:
        """Once expanded: the number of its rules. While the path is empty, the starts stand in for the rules."""
        return len(self._calls[-1].arcs or ())

    def choose(self, rule: int) -> None:
        """Once expanded: let `advance` go on with this rule, counted from 0, whether or not it was tried before."""
        self._calls[-1].untried = chain([self._arc(rule)], islice(self._calls[-1].arcs or (), rule + 1, None))

    def backtrack(self, why: Why) -> None:
        """Undo the last move."""
        call = self._calls.pop()
        if call.arcs is not None and (others := self._expanded.pop(call.state) - 1):
            self._expanded[call.state] = others
        if call.succeeded:
            self._calls[-1].succeeded = True
        else:
            self._meter.backtracks += 1

    def restart(self, bound: float) -> None:
        """Begin a pass, with a new bound, once the last has run out."""
        self._begin()

    def is_goal(self) -> bool:
        call = self._calls[-1]
        return not call.is_deadend and bool(self._meter.is_goal(call.state))

    def is_deadend(self) -> bool:
        return self._calls[-1].is_deadend

    def loops(self) -> bool:
        """Whether the state just reached stands earlier on the path."""
        return self._calls[-1].state in self._expanded

    def cost_of_loop(self) -> float:
        """If the path `loops`: what the moves since the state's earlier place cost."""
        return self.g() - self._calls[-1 - self.length_of_loop()].g

    def length_of_loop(self) -> int:
        """If the path `loops`: the number of moves since the state's earlier place."""
        last = self._calls[-1].state
        return next(moves for moves, call in enumerate(reversed(self._calls)) if moves and call.state == last)

    def depth(self) -> int:
        return len(self._calls) - 2

    def g(self) -> float:
        return self._calls[-1].g

    def h(self) -> float:
        return self._meter.h(self._calls[-1].state)

    def least_h_of_starts(self) -> float:
        starts = (state for state in self._meter.starts if not self._is_deadend(state))
        return min(map(self._meter.h, starts), default=inf)

    def g_after(self, rule: int) -> float:
        """Once expanded: g of the state that a rule leads to."""
        return self.g() + self._arc(rule)[2]

    def h_after(self, rule: int) -> float:
        """Once expanded: h of the state that a rule, counted from 0, leads to. Infinite for a dead end."""
        state = self._arc(rule)[1]
        return inf if self._is_deadend(state) else self._meter.h(state)

    def commit(self, rule: int) -> None:
        """Once expanded: choose a rule for good, so that the others need not be kept."""
        self._calls[-1].untried = iter([self._arc(rule)])

    def solution(self) -> bool:
        """Report the path, in place of an earlier one unless every solution is wanted. True if one is enough."""
        self.found += 1
        self._calls[-1].succeeded = True
        if self._wanted == FIRST:
            self._solutions.clear()
        if self._wanted != COUNT or self.found == 1:
            self._solutions.append(self.trail())
        return self._wanted == FIRST

    def solutions(self) -> list[Solution]:
        return self._solutions

    def trail(self) -> Solution:
        """The path as it stands."""
        return Solution(tuple(call.state for call in self._calls[1:]), tuple(call.move for call in self._calls[2:]))

    def _begin(self) -> None:
        self._calls[0].untried = iter(self._calls[0].arcs or ())

    def _arc(self, rule: int) -> Arc:
        if not 0 <= rule < self.rules():
            raise IndexError(f"there is no rule {rule} among the {self.rules()} that `expand` has found")
        return (self._calls[-1].arcs or ())[rule]

    def _is_deadend(self, state: State) -> bool:
        return self._meter.is_deadend is not None and bool(self._meter.is_deadend(state))
