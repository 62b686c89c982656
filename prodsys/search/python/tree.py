"""The search tree of the strategies that keep the first path they find to each state."""

from prodsys.search.context import Context
from prodsys.search.outcomes import SOLVED, Outcome
from prodsys.search.python.basics import Meter
from prodsys.search.space import State

NO_PARENT = -1


class Nodes:
    """Numbers states from 0 as they are first seen. Dead ends get no node."""

    def __init__(self, context: Context) -> None:
        self._meter: Meter = context["meter"]
        self._states: list[State] = []
        self._nodes: dict[State, int] = {}
        self._parents: list[int] = []
        self._deadends: set[State] | None = set() if "census" in context.names else None
        self._goals: list[int] = []

    def starts(self) -> range:
        """The nodes of the start states. Call it once, first."""
        for state in self._meter.starts:
            if state not in self._nodes:
                self._add(state, NO_PARENT)
        return range(len(self._states))

    def is_goal(self, node: int) -> bool:
        return bool(self._meter.is_goal(self._states[node]))

    def h(self, node: int) -> float:
        return self._meter.h(self._states[node])

    def solution(self, node: int) -> Outcome:
        """Report the path to a goal node."""
        self._goals.append(node)
        return SOLVED

    def goals(self) -> list[int]:
        return self._goals

    def state(self, node: int) -> State:
        return self._states[node]

    def parents(self, node: int) -> list[int]:
        return [] if self._parents[node] == NO_PARENT else [self._parents[node]]

    def deadends(self) -> int:
        return len(self._deadends or ())

    def _add(self, state: State, parent: int) -> int | None:
        if self._meter.is_deadend and self._meter.is_deadend(state):
            if self._deadends is not None:
                self._deadends.add(state)
            return None
        node = self._nodes[state] = len(self._states)
        self._states.append(state)
        self._parents.append(parent)
        self._meter.stored += 1
        return node


class Tree(Nodes):
    def expand(self, node: int) -> range:
        """Generate the node's successors, and give those never seen before, in order, as its children."""
        first, known = len(self._states), self._nodes
        for _, state, _ in self._meter.expand(self._states[node]):
            if state not in known:
                self._add(state, node)
        return range(first, len(self._states))


class Census:
    """The tally of an enumeration. Naming it makes the tree count its dead ends."""

    def __init__(self, context: Context) -> None:
        self._layers: list[int] = []
        self.goals = 0

    def add_layer(self, size: int) -> None:
        self._layers.append(size)

    def layers(self) -> list[int]:
        return self._layers
