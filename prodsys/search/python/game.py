"""The line of play under examination, and the transposition table."""

from collections.abc import Iterator, Sequence
from math import inf

from prodsys.search.context import Context
from prodsys.search.games import ESTIMATE, TABLE, GameSpace, Source
from prodsys.search.options import UNBOUNDED
from prodsys.search.python.basics import Meter
from prodsys.search.space import Arc, Move, Solution, State


class Entry:
    """What the transposition table knows of a position: its value is between `lower` and `upper`."""

    __slots__ = ("choice", "lower", "on_line", "state", "upper")

    def __init__(self, state: State, lower: float, upper: float) -> None:
        self.state, self.lower, self.upper, self.on_line = state, lower, upper, False
        self.choice: Entry | None = None  # the child that the best move so far leads to


class Call:
    __slots__ = ("alpha", "arcs", "beta", "choice", "entry", "maximizes", "move", "state", "untried", "value")

    def __init__(self, move: Move, state: State, entry: Entry, alpha: float, beta: float) -> None:
        self.move, self.state, self.entry, self.alpha, self.beta = move, state, entry, alpha, beta
        self.maximizes, self.value = False, 0.0
        self.arcs: Sequence[Arc] = ()
        self.untried: Iterator[Arc] = iter(())
        self.choice: Entry | None = None


class GameTree:
    """Every question is about the position at the end of the line."""

    def __init__(self, context: Context) -> None:
        space = context.space
        assert isinstance(space, GameSpace)
        self.worst, self.best = space.worst, space.best
        self._per_move = space.payoff_per_move
        self.estimated = False  # whether the horizon was reached
        self._meter: Meter = context["meter"]
        self._maximizes, self._payoff = space.maximizes.python(), space.payoff.python()
        self._representative = space.representative.python() if space.representative else None
        self._by_depth = context.options.bound < UNBOUNDED
        self._table: dict[object, Entry] = {}
        self._calls: list[Call] = []
        self._call: Call
        self._left: Entry | None = None  # the position that the last retreat left

    def begin(self, alpha: float, beta: float) -> None:
        self._enter(None, self._meter.starts[0], alpha, beta)

    def advance(self, alpha: float, beta: float) -> bool:
        """Make the next untried move, if there is one, and look at its position through this window."""
        arc = next(self._call.untried, None)
        if arc is not None:
            self._enter(arc[0], arc[1], alpha - self._per_move, beta - self._per_move)
        return arc is not None

    def expand(self) -> int:
        """Find the moves, and give their number. The value starts as the worst for the player to move."""
        call = self._call
        arcs = call.arcs = self._meter.expand(call.state)
        if arcs:
            call.untried, call.entry.on_line = iter(arcs), True
            call.maximizes = bool(self._maximizes(call.state))
            call.value = -inf if call.maximizes else inf
        return len(arcs)

    def choose(self, move: int) -> None:
        """Once expanded: let `advance` go on with this move, counted from 0, whether or not it was tried before."""
        if not 0 <= move < len(self._call.arcs):
            raise IndexError(f"there is no move {move} among the {len(self._call.arcs)} that `expand` has found")
        self._call.untried = iter(self._call.arcs[move:])

    def evaluate(self, value: float, source: Source) -> None:
        """Give the position a value without trying its moves."""
        call = self._call
        call.value = value
        self.estimated |= source == ESTIMATE
        if source != TABLE:
            call.entry.lower = call.entry.upper = value

    def retreat(self) -> float:
        """Take back the last move, and give the value that it led to."""
        left = self._calls.pop()
        left.entry.on_line = False
        self._call, self._left = self._calls[-1], left.entry
        self._call.choice = self._call.choice or left.entry
        return left.value + self._per_move

    def prefer(self, value: float) -> None:
        """The move just taken back is the best so far."""
        self._call.value, self._call.choice = value, self._left

    def cut_off(self) -> None:
        """Leave the other moves untried."""
        self._call.untried = iter(())

    def remember(self, lower: float, upper: float) -> None:
        """Tighten the table's bounds."""
        call, entry = self._call, self._call.entry
        has_improved = lower > entry.lower if call.maximizes else upper < entry.upper
        if call.choice and (has_improved or not entry.choice):
            entry.choice = call.choice
        entry.lower, entry.upper = max(entry.lower, lower), min(entry.upper, upper)

    def lower(self) -> float:
        return self._call.entry.lower

    def upper(self) -> float:
        return self._call.entry.upper

    def alpha(self) -> float:
        return self._call.alpha

    def beta(self) -> float:
        return self._call.beta

    def value(self) -> float:
        """The best that the player to move has found so far."""
        return self._call.value

    def maximizes(self) -> bool:
        """Once expanded: whether MAX is to move."""
        return self._call.maximizes

    def depth(self) -> int:
        return len(self._calls) - 1

    def repeats(self) -> bool:
        """Whether the position just reached stands earlier on the line."""
        return self._call.entry.on_line

    def is_over(self) -> bool:
        meter, state = self._meter, self._call.state
        return bool((meter.is_deadend and meter.is_deadend(state)) or meter.is_goal(state))

    def has_moves(self) -> bool:
        return bool(self._meter.arcs(self._call.state))

    def payoff(self) -> float:
        return self._payoff(self._call.state)

    def h(self) -> float:
        return self._meter.h(self._call.state)

    def choices(self) -> list[State]:
        states, entry = [], self._calls[0].entry
        while entry.choice:
            entry = entry.choice
            states.append(entry.state)
        return states

    def trail(self) -> Solution:
        """The line as it stands."""
        return Solution(tuple(call.state for call in self._calls), tuple(call.move for call in self._calls[1:]))

    def _enter(self, move: Move, state: State, alpha: float, beta: float) -> None:
        stored = self._representative(state) if self._representative else state
        key = (stored, len(self._calls)) if self._by_depth else stored
        entry = self._table.get(key)
        if entry is None:
            entry = self._table[key] = Entry(stored, self.worst, self.best)
            self._meter.stored += 1
        self._meter.visited += 1
        self._call = Call(move, state, entry, alpha, beta)
        self._calls.append(self._call)
