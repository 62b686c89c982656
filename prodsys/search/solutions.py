"""From the pointers of a finished tree or graph to its solutions.

Nodes do not store the moves that led to them. Those are found again, for the few nodes on the way to a goal.
"""

from collections.abc import Iterator
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Protocol

from prodsys.errors import InputError
from prodsys.search.context import Context
from prodsys.search.monitor import Monitor
from prodsys.search.space import Move, Solution, Space, State


class Pointers(Protocol):
    def goals(self) -> list[int]: ...
    def state(self, node: int) -> State: ...
    def parents(self, node: int) -> list[int]: ...


def cheapest_moves(space: Space, state: State, child: State) -> list[Move]:
    arcs = [(move, cost) for move, reached, cost in space.successors.python()(state) if reached == child]
    least = min((cost for _, cost in arcs), default=0)
    return [move for move, cost in arcs if cost == least]


def path_to(node: int, graph: Pointers, space: Space) -> Solution:
    """Follow the pointers back to a start."""
    nodes = {node: None}
    while parents := graph.parents(node):
        node = parents[0]
        if node in nodes:
            raise InputError("the strategy's parent pointers go round in a circle")
        nodes[node] = None
    states = tuple(map(graph.state, reversed(nodes)))
    moves = [cheapest_moves(space, state, child) for state, child in pairwise(states)]
    if not all(moves):
        raise InputError("the strategy linked a node to a parent from which no move leads to it")
    return Solution(states, tuple(each[0] for each in moves))


def through(ends: tuple[int, int], context: Context) -> Solution:
    """The path to a forward node, and on from the backward node that it meets."""
    ahead, behind = (
        path_to(node, side.made.get("graph") or side["tree"], side.space)
        for node, side in zip(ends, (context, context.opposite), strict=True)
    )
    return Solution(ahead.states + behind.states[-2::-1], ahead.moves + behind.moves[::-1])


class CheapestPlans:
    """All loop-free paths to the goals along pointers and ties."""

    def __init__(self, graph: Pointers, goals: list[int], space: Space, monitor: Monitor) -> None:
        self._goals, self._monitor = goals, monitor
        self._state = cache(graph.state)
        self._starts = set(space.starts)

        @cache
        def arcs_into(node: int) -> list[tuple[int, Move]]:
            monitor.check()
            parents, child = dict.fromkeys(graph.parents(node)), self._state(node)
            return [(parent, move) for parent in parents for move in cheapest_moves(space, self._state(parent), child)]

        self._arcs_into = arcs_into

    def count(self) -> int:
        """Without listing them, unless moves that cost nothing form a cycle."""
        parents, pending = {}, list(self._goals)
        while pending:
            if (node := pending.pop()) not in parents:
                parents[node] = [parent for parent, _ in self._arcs_into(node)]
                pending += parents[node]
        paths: dict[int, int] = {}
        try:
            for node in TopologicalSorter(parents).static_order():
                paths[node] = (self._state(node) in self._starts) + sum(paths[parent] for parent in parents[node])
        except CycleError:
            return sum(1 for _ in self)
        return sum(paths[goal] for goal in self._goals)

    def __iter__(self) -> Iterator[Solution]:
        path: dict[int, Move] = {}  # from a goal backward: each node, and the move that leaves it
        untried = [iter([(goal, None) for goal in self._goals])]
        while untried:
            self._monitor.check()
            node, move = next((arc for arc in untried[-1] if arc[0] not in path), (None, None))
            if node is None:
                untried.pop()
                if path:
                    path.popitem()
                continue
            path[node] = move
            untried.append(iter(self._arcs_into(node)))
            if self._state(node) in self._starts:
                yield Solution(tuple(map(self._state, reversed(path))), tuple(reversed(path.values()))[:-1])
