"""From the pointers of a finished tree or graph to its solutions.

Nodes do not store the moves that led to them. Those are found again, for the few nodes on the way to a goal.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Reversible
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from math import inf
from operator import itemgetter
from typing import Protocol, cast

from prodsys.checkpoints import checkpoint
from prodsys.collector import collector_paused
from prodsys.errors import InputError
from prodsys.search.context import Context
from prodsys.search.space import Move, Solution, Space, State

Links = dict[State, tuple[State, Move] | None]  # the parent of each state and the move from it; None for a start

_NO_MOVE = object()  # a move may be any value, even None


class Pointers(Protocol):
    def goals(self) -> list[int]: ...
    def state(self, node: int) -> State: ...
    def parents(self, node: int) -> list[int]: ...


class Costed(Pointers, Protocol):
    def g(self, node: int) -> float: ...
    def parent(self, node: int) -> int: ...


def _cheapest_moves(space: Space, state: State, children: Iterable[State], tolerance: float) -> dict[State, list[Move]]:
    """For each of the children, the cheapest moves from the state to it."""
    moves: dict[State, list[Move]] = {child: [] for child in children}
    arcs = [arc for arc in space.successors.python()(state) if arc[1] in moves]
    least: dict[State, float] = {}
    for move, child, cost in sorted(arcs, key=itemgetter(2)):
        if cost - least.setdefault(child, cost) <= tolerance:
            moves[child].append(move)
    return moves


@collector_paused()
def path_to(node: int, graph: Pointers, space: Space) -> Solution:
    """Follow the pointers back to a start. A free move may tie a start to a parent, and a gain may link it to one."""
    pointers = getattr(graph, "finished", graph)  # a native container has a quicker form for this
    starts, states = set(space.starts), {node: pointers.state(node)}
    may_pass_starts = space.has_gains and hasattr(graph, "g")

    def is_first(node: int) -> bool:
        return states[node] in starts and not (may_pass_starts and cast(Costed, graph).g(node) < 0)

    while not is_first(node) and (parents := pointers.parents(node)):
        checkpoint()
        node = parents[0]
        if node in states:
            raise InputError("the strategy's parent pointers go round in a circle")
        states[node] = pointers.state(node)
    return _with_moves(list(reversed(states)), states, graph, space)


def path_by(links: Links, state: State) -> Solution:
    states, moves = [state], []
    while link := links[states[-1]]:
        states.append(link[0])
        moves.append(link[1])
    return Solution(tuple(reversed(states)), tuple(reversed(moves)))


def circle_behind(node: int, graph: Costed, space: Space) -> Solution | None:
    """The circle in which the pointers from a node end, if they do. Its last state is its first."""
    seen: dict[int, None] = {}
    while node not in seen:
        if node < 0:
            return None
        seen[node], node = None, graph.parent(node)
    nodes = [*list(seen)[list(seen).index(node) :], node][::-1]
    return _with_moves(nodes, {each: graph.state(each) for each in nodes}, graph, space)


def _with_moves(nodes: list[int], states: dict[int, State], graph: Pointers, space: Space) -> Solution:
    def cheapest_in_python(parent: int, child: int) -> Move:
        arcs = [arc for arc in space.successors.python()(states[parent]) if arc[1] == states[child]]
        return min(arcs, key=itemgetter(2))[0] if arcs else _NO_MOVE

    finished = getattr(graph, "finished", None)  # machine code is at hand, and the Python for many rules would be slow
    moves = []
    for parent, child in pairwise(nodes):
        checkpoint()
        moves.append(finished.cheapest_move(parent, child, _NO_MOVE) if finished else cheapest_in_python(parent, child))
        if moves[-1] is _NO_MOVE:
            raise InputError("the strategy linked a node to a parent from which no move leads to it")
    return Solution(tuple(map(states.__getitem__, nodes)), tuple(moves))


def through(nodes_met: tuple[int, int], context: Context) -> Solution:
    """The path to a forward node, and on from the backward node that it meets."""
    forward, backward = (
        path_to(node, side.made.get("graph") or side["tree"], side.space)
        for node, side in zip(nodes_met, (context, context.opposite), strict=True)
    )
    return Solution(forward.states + backward.states[-2::-1], forward.moves + backward.moves[::-1])


class CheapestPlans:
    """All loop-free paths to the goals along pointers and ties. A loop comes back to the same `place` of a state."""

    def __init__(self, graph: Costed, goals: list[int], context: Context, place: Callable[[State], State]) -> None:
        space, monitor, tolerance = context.space, context.monitor, context.options.tolerance
        self._goals, self._monitor, self._has_gains = goals, monitor, space.has_gains
        self._states = states = {goal: graph.state(goal) for goal in goals}
        children = defaultdict(list)
        for node in (nodes := list(goals)):
            monitor.check()
            for parent in graph.parents(node):
                children[parent].append(states[node])
                if parent not in states:
                    states[parent] = graph.state(parent)
                    nodes.append(parent)
        moves = {}
        for parent, reached in children.items():
            monitor.check()
            moves[parent] = _cheapest_moves(space, states[parent], reached, tolerance)
        self._places = {node: place(state) for node, state in states.items()}
        self._g = {node: graph.g(node) for node in states}
        starts = set(space.starts)
        self._starts = {node for node, state in states.items() if state in starts and self._g[node] == 0}
        if tolerance:  # nodes that tie get the same g, so that a loop of free moves is seen as one
            for lower, higher in pairwise(sorted(states, key=graph.g)):
                if self._g[higher] - self._g[lower] <= tolerance:
                    self._g[higher] = self._g[lower]
        self._arcs_into = {
            node: [(parent, move) for parent in dict.fromkeys(graph.parents(node)) for move in moves[parent][state]]
            for node, state in states.items()
        }

    def count(self) -> int:
        """Without listing them."""
        places, order = self._places, TopologicalSorter[State]()
        for node, arcs in self._arcs_into.items():
            order.add(places[node], *(places[parent] for parent, _ in arcs))
        try:
            ranks = {place: rank for rank, place in enumerate(order.static_order())}
        except CycleError:
            return sum(1 for _ in self) if self._has_gains else self._count_with_cycles()
        paths: dict[int, int] = {}
        for node in sorted(places, key=lambda node: ranks[places[node]]):
            paths[node] = (node in self._starts) + sum(paths[each] for each, _ in self._arcs_into[node])
        return sum(paths[goal] for goal in self._goals)

    def _count_with_cycles(self) -> int:
        """A loop on a cheapest path costs nothing, so only the stretches along which g stays the same are listed."""
        paths: dict[int, int] = {}
        for node in sorted(self._g, key=self._g.__getitem__):
            paths[node], g = 0, self._g[node]
            for first, _ in self._back_from([node], g):
                paths[node] += first in self._starts
                paths[node] += sum(paths[parent] for parent, _ in self._arcs_into[first] if self._g[parent] < g)
        return sum(paths[goal] for goal in self._goals)

    def __iter__(self) -> Iterator[Solution]:
        for first, steps in self._back_from(self._goals, -inf):
            if first in self._starts:
                states, moves = zip(*reversed(steps), strict=True)
                yield Solution(states, moves[:-1])

    def _back_from(self, ends: list[int], least_g: float) -> Iterator[tuple[int, Reversible[tuple[State, Move]]]]:
        """Each loop-free path to one of the ends: its first node, and backward each state with the move from it."""
        path: dict[State, tuple[State, Move]] = {}  # by place
        untried = [iter([(end, None) for end in ends])]
        while untried:
            self._monitor.check()
            fitting = (arc for arc in untried[-1] if self._places[arc[0]] not in path and self._g[arc[0]] >= least_g)
            node, move = next(fitting, (None, None))
            if node is None:
                untried.pop()
                if path:
                    path.popitem()
                continue
            path[self._places[node]] = self._states[node], move
            untried.append(iter(self._arcs_into[node]))
            yield node, path.values()
