"""The explicit AND/OR graph of AO*.

The marks never form a cycle, and with an admissible heuristic no q exceeds the cost of a cheapest solution. Both hold
on graphs with cycles because `bottom_up` is Knuth's generalisation of Dijkstra's algorithm: among the nodes to be
revised, a connector counts only once all its children have their new q, and the cheapest such connector goes first.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from heapq import heapify, heappop, heappush, heapreplace
from math import inf
from operator import add, attrgetter
from typing import Any, NamedTuple, NoReturn

from prodsys.errors import InputError
from prodsys.search.context import Context
from prodsys.search.options import UNBOUNDED
from prodsys.search.python.basics import Meter
from prodsys.search.reduction import AndOrSpace
from prodsys.search.space import Move, State

FEW = 32  # up to so many connectors of a node are all estimated again; of more, only those that seemed cheapest
REVISIONS_PER_TIP = 16
LARGEST_COST = 1e300  # sums past this might round to infinity, which means unsolvable
_Q: Callable[["Node"], float] = attrgetter("q")


class Node:
    __slots__ = ("depth", "mark", "marked_by", "options", "q", "solved", "state")

    def __init__(self, state: State, depth: int) -> None:
        self.state, self.depth = state, depth
        self.q: float = 0
        self.solved = False
        self.options: list[Option] | None = None  # its connectors as a heap, once it is expanded
        self.mark: Connector | None = None
        self.marked_by: dict[Node, None] = {}


class Connector(NamedTuple):
    move: Move
    kind: str
    children: Sequence[Node]
    cost: float

    def estimate(self) -> float:
        """Not by `sum`, which rounds floats in its own way."""
        if self.kind == "outcome" and self.children:
            return self.cost + max(map(_Q, self.children))
        return self.cost + reduce(add, map(_Q, self.children), 0)


# What a connector was last thought to cost, whether it was unsolved, and its place in the conflict set.
Option = tuple[float, bool, int, Connector]


class AndOrGraph:
    """Under a depth bound, a state has a node for each depth."""

    def __init__(self, context: Context) -> None:
        assert isinstance(context.space, AndOrSpace)
        self.reached_bound = False
        self._meter: Meter = context["meter"]
        self._monitor, self._bound = context.monitor, context.options.bound
        self._connectors = context.space.connectors.python()
        self._layers: defaultdict[int, dict[State, Node]] = defaultdict(dict)
        self._starts: list[Node] = []
        self._revised = 0  # how many nodes the last revision had

    def best_start(self) -> Node:
        self._starts = self._starts or [self._node(state, 0) for state in self._meter.starts]
        return min(self._starts, key=_promise)

    def q(self, node: Node) -> float:
        return node.q

    def is_solved(self, node: Node) -> bool:
        return node.solved

    def mark(self, node: Node) -> Any:
        """The marked connector. It is false if there is none."""
        return node.mark

    def unsolved_child(self, connector: Connector) -> Any:
        """The first. It is false if there is none."""
        for child in connector.children:
            if not child.solved:
                return child
        return None

    def expand(self, tip: Node) -> list[Node]:
        """Expand the tip, and give the nodes that were expanded.

        If the last revision was large, they include some descendants, or a deep graph would take quadratic time.
        """
        tips, room = {tip}, self._revised // REVISIONS_PER_TIP - 1
        for node in (queue := [tip]):
            for connector in self._expand(node):
                for child in connector.children:
                    if room > 0 and child.options is None and not child.solved and child not in tips:
                        tips.add(child)
                        room -= 1
                        queue.append(child)
        return queue

    def with_ancestors_along_marks(self, tips: list[Node]) -> list[Node]:
        """The textbook's set S: the nodes whose q may have changed."""
        nodes, seen = list(tips), set(tips)
        for node in nodes:
            for parent in node.marked_by:
                if parent not in seen:
                    seen.add(parent)
                    nodes.append(parent)
        return nodes

    def bottom_up(self, nodes: list[Node]) -> Iterator[tuple[Node, Connector | None, float]]:
        """Each node, children first, with its cheapest connector and that one's cost. Revise it before the next."""
        self._revised = len(nodes)
        for node in nodes:
            if node.options and len(node.options) <= FEW:  # an estimate may also have fallen
                node.options = sorted((each.cost, False, place, each) for _, _, place, each in node.options)
        unsettled = {node: place for place, node in enumerate(nodes)}
        waiting: defaultdict[Node, list[tuple[Node, Option]]] = defaultdict(list)  # on a child that is unsettled
        queue = [(node.options[0][:2], place, node) for node, place in unsettled.items() if node.options]
        heapify(queue)
        while queue:
            self._monitor.check()
            node = heappop(queue)[2]
            if node not in unsettled or not (options := node.options):
                continue
            limit = queue[0][0] if queue else (inf, True)
            if not _update_cheapest(node, options, limit, unsettled, waiting):
                if options:
                    heappush(queue, (options[0][:2], unsettled[node], node))
                continue
            del unsettled[node]
            q, _, _, cheapest = options[0]
            for parent, option in reversed(waiting.pop(node, [])):
                assert parent.options is not None
                heappush(parent.options, option)
                if parent in unsettled and parent.options[0] is option:
                    heappush(queue, (option[:2], unsettled[parent], parent))
            yield node, cheapest, q
        yield from ((node, None, inf) for node in unsettled)

    def revise(self, node: Node, q: float, mark: Connector | None) -> None:
        if LARGEST_COST < q < inf:
            refuse_large_cost()
        node.q = q
        if mark is not node.mark:
            for child in node.mark.children if node.mark else ():
                child.marked_by.pop(node, None)
            node.mark = mark
            for child in mark.children if mark else ():
                child.marked_by[node] = None

    def label_solved(self, node: Node) -> None:
        node.solved, node.options = True, []

    def solution(self) -> Node:
        """The start that is solved. Its marks lead through the solution graph."""
        return min(self._starts, key=_promise)

    def _expand(self, node: Node) -> list[Connector]:
        if self._meter.expanded >= self._meter.limit:
            self._meter.monitor.at_limit(self._meter)
        depth = node.depth + 1 if self._bound < UNBOUNDED else 0
        known = self._layers[depth]
        connectors = []
        for move, kind, states, cost in self._connectors(node.state):
            self._meter.generated += len(states)
            children = [known.get(state) or self._node(state, depth) for state in states]
            connectors.append(Connector(move, kind, children, cost))
        self._meter.expanded += 1
        node.options = [(each.cost, False, place, each) for place, each in enumerate(connectors)]
        heapify(node.options)
        return connectors

    def _node(self, state: State, depth: int) -> Node:
        meter, node = self._meter, Node(state, depth)
        self._layers[depth][state] = node
        meter.stored += 1
        if meter.is_deadend and meter.is_deadend(state):
            node.q = inf
        elif meter.is_goal(state):
            node.solved = True
        elif depth >= self._bound:
            node.q, self.reached_bound = inf, True
        else:
            node.q = meter.h(state)
        if node.q == inf:
            node.options = []
        return node


def _promise(node: Node) -> tuple[float, bool]:
    return node.q, not node.solved


def refuse_large_cost() -> NoReturn:
    raise InputError("the cost of a solution passes 10 ** 300, which is the limit")


def _update_cheapest(
    node: Node,
    options: list[Option],
    limit: tuple[float, bool],
    unsettled: dict[Node, int],
    waiting: defaultdict[Node, list[tuple[Node, Option]]],
) -> bool:
    """Estimate the node's options until its first is up to date. False if none is left that is within the limit."""
    while options and options[0][:2] <= limit:
        old, was_unsolved, place, connector = options[0]
        is_unsolved = False
        for child in connector.children:
            if child in unsettled:
                waiting[child].append((node, heappop(options)))
                break
            is_unsolved = is_unsolved or not child.solved
        else:
            new = connector.estimate()
            if new == inf:
                heappop(options)
            elif new == old and is_unsolved == was_unsolved:
                return True
            else:
                heapreplace(options, (new, is_unsolved, place, connector))
    return False
