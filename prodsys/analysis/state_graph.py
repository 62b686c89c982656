"""A space written out: its states numbered breadth first, every arc, and each state's true distance to a goal.

One procedure serves both tiers. It lists the arcs going forward, then runs Dijkstra's algorithm along them backward
from the goals. Where only a part of the space is listed, a distance is that of the best path within the part, and so
an upper bound on the true one. Dead ends have no node.

With gains, a distance is minus the greatest gain to come, and Bellman and Ford's sweeps take the place of Dijkstra's
algorithm. They would never end at a cycle that gains, so they are limited, and the distances are then upper bounds too.
"""

from array import array
from collections.abc import Iterable, Iterator
from functools import cache, partial
from math import inf, isnan
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prodsys.errors import Mistake
from prodsys.native import toolchain
from prodsys.native.machine import Bytes, Floats, Ints, Ints32, Pointer, Record, Routine, call_int, rarely
from prodsys.native.memory import Memory
from prodsys.search import CUTOFF, SOLVED, Frontier, Graph, Options, Outcome
from prodsys.search.context import Context
from prodsys.search.monitor import Monitor
from prodsys.search.outcomes import Stopped
from prodsys.search.python.basics import Meter
from prodsys.search.run import run
from prodsys.search.space import Function, Space, State
from prodsys.search.tiers import NativePolicy

Numbers = NDArray[np.float64]

MOST_STATES = 100_000_000  # with their arcs, what 32-bit numbers can index
ARCS_PER_STATE = 12  # a limit on states also limits arcs, to this many times as many
_NONE = -1
_MOST_SWEEPS = 200  # with gains: how often a node may be taken, on average
_BATCH = 1 << 12  # the most states between two looks at the limits


class NativeArcs(Record):
    memory: Memory
    count: int
    room: int
    tails: Ints32
    heads: Ints32
    costs: Floats
    before: Ints32  # for each arc, the previous one into the same head
    last: Ints32  # for each node, the last arc into it
    goals: Bytes
    distances: Floats

    def __init__(self, context: Context) -> None:
        self.memory = context["meter"].memory

    def add(self, tail: int, head: int, cost: float) -> None:
        if self.count == self.room:
            self.grow()
        self.tails[self.count], self.heads[self.count], self.costs[self.count] = tail, head, cost
        self.count += 1

    @rarely
    def grow(self) -> None:
        self.room = 2 * self.room + 1024
        self.tails = self.memory.resized(self.tails, self.room)
        self.heads = self.memory.resized(self.heads, self.room)
        self.costs = self.memory.resized(self.costs, self.room)

    @rarely
    def close(self, nodes: int) -> None:
        self.before = self.memory.resized(self.before, self.count + 1)
        self.last = self.memory.resized(self.last, nodes + 1)
        self.goals = self.memory.resized(self.goals, nodes + 1)
        self.distances = self.memory.resized(self.distances, nodes + 1)


class Arcs:
    def __init__(self, context: Context) -> None:
        self.count = 0
        self.tails, self.heads, self.costs = array("i"), array("i"), array("d")

    def add(self, tail: int, head: int, cost: float) -> None:
        self.tails.append(tail)
        self.heads.append(head)
        self.costs.append(cost)
        self.count += 1

    def close(self, nodes: int) -> None:
        self.before, self.last = array("i", [0]) * self.count, array("i", [0]) * nodes
        self.goals, self.distances = array("B", [0]) * nodes, array("d", [0]) * nodes


def _list_and_measure(
    graph: Graph, frontier: Frontier, arcs: Arcs, meter: Meter, *, most: int, partly: bool, in_moves: bool, gains: bool
) -> Outcome:
    graph.starts()
    node = 0
    while node < meter.stored <= most and arcs.count <= ARCS_PER_STATE * most:
        for child, cost in graph.successors(node):
            arcs.add(node, child, 1.0 if in_moves else cost)
        node += 1
    outcome = SOLVED if node == meter.stored else CUTOFF
    if (outcome == SOLVED or partly) and not _measure_backward(graph, frontier, arcs, meter.stored, gains):
        return CUTOFF
    return outcome


def _measure_backward(graph: Graph, frontier: Frontier, arcs: Arcs, nodes: int, has_gains: bool) -> bool:
    """Fills in the distances, and gives False if it gave up. With gains, it sweeps from the last node to the first."""
    arcs.close(nodes)
    for node in range(nodes):
        arcs.last[node], arcs.goals[node] = _NONE, graph.is_goal(node)
        arcs.distances[node] = 0.0 if arcs.goals[node] else inf
        frontier.push(node, arcs.distances[node] - (node if has_gains else 0))
    for arc in range(arcs.count):
        arcs.before[arc], arcs.last[arcs.heads[arc]] = arcs.last[arcs.heads[arc]], arc
    for _ in range(_MOST_SWEEPS * nodes + 1):
        if not frontier:
            return True
        priority = frontier.least()
        node = frontier.pop()
        arc = arcs.last[node]
        while arc != _NONE:
            tail, distance = arcs.tails[arc], arcs.distances[node] + arcs.costs[arc]
            if distance < arcs.distances[tail]:
                arcs.distances[tail] = distance
                turn = priority + node - tail + (0 if tail < node else nodes)  # in this sweep, or in the next
                frontier.push(tail, turn if has_gains else distance)
            arc = arcs.before[arc]
    return False


class _WithArcs(Context):
    def kind(self, name: str) -> Any:
        if name != "arcs":
            return super().kind(name)
        return NativeArcs if self.tier == "native" else Arcs


class StateGraph:
    """The arrays are views of the search's own memory, and must not outlive this object."""

    def __init__(self, context: Context) -> None:
        arcs, self._context = context["arcs"], context
        self.tier = context.tier
        self.size: int = context["meter"].stored
        self.tails, self.heads, self.costs = (_view(each, arcs.count) for each in (arcs.tails, arcs.heads, arcs.costs))
        self.goals: NDArray[np.bool_] = _view(arcs.goals, self.size).view(bool)
        self.distances: Numbers = _view(arcs.distances, self.size)

    @property
    def doomed(self) -> int:
        """How many states lead to no goal."""
        return int((self.distances == inf).sum())

    @property
    def farthest(self) -> float | None:
        """The greatest finite distance."""
        finite = self.distances[np.isfinite(self.distances)]
        return float(finite.max()) if len(finite) else None

    def states(self, nodes: Iterable[int]) -> Iterator[State]:
        graph = self._context["graph"]
        if self.tier != "native":
            return (graph.state(int(node)) for node in nodes)
        stride, packing = graph.states.stride, graph.meter.packing
        rows = _view(graph.states.rows, self.size * stride).reshape(self.size, stride)[:, : packing.words]
        return (packing.unpack(rows[node].tolist()) for node in nodes)

    def values(self, function: Function[float]) -> Numbers:
        """A heuristic's value in every state. Raises `Mistake(state)` where it does."""
        monitor, values = self._context.monitor, np.empty(self.size)
        batch = cache(partial(self._batch, function, values))
        policy, began = NativePolicy(monitor, lambda: toolchain.hand_written(batch())), perf_counter()
        first = 0
        while first < self.size:
            monitor.phase, end = "auditing", min(first + _BATCH, 2 * first + 1, self.size)
            monitor.check()
            if self.tier == "native" and function.native and policy.is_due(perf_counter() - began):
                if not batch().fill:
                    monitor.phase = "compiling"
                    monitor.wait(lambda: toolchain.link(batch()), abandon=True)
                if (node := call_int(batch().fill.entry, batch(), first, end)) < end:
                    raise Mistake(*self.states([node]))
            else:
                values[first:end] = list(map(function.python(), self.states(range(first, end))))
            first = end
        return values

    def _batch(self, function: Function[float], values: Numbers) -> "_Batch":
        assert function.native is not None
        states, results = self._context["graph"].states, Floats(values.ctypes.data)
        return _Batch(
            fill=Routine(_fill), rows=states.rows, stride=states.stride, heuristic=function.native(), values=results
        )


class _Batch(Record):
    fill: Routine
    rows: Ints
    stride: int
    heuristic: Routine
    values: Floats


def _fill(batch: _Batch, first: int, end: int) -> int:
    """Gives the node at which it stopped: `end`, unless there was a mistake."""
    for node in range(first, end):
        batch.values[node] = batch.heuristic.measure(batch.rows.at(node * batch.stride))
        if isnan(batch.values[node]):
            return node
    return end


def _view(items: "Pointer[Any] | array[Any]", count: int) -> NDArray[Any]:
    if isinstance(items, array) or not count:
        return np.frombuffer(items if count else b"", items.typecode, count)  # type: ignore[arg-type]
    return np.frombuffer((items.element * count).from_address(items.address), items.typecode)


def state_graph(
    space: Space, monitor: Monitor, engine: str, most: int, partly: bool = False, in_moves: bool = False
) -> StateGraph | None:
    """The graph, or None if it has over `most` states and is not wanted `partly`. Raises `Stopped` at a limit.

    `in_moves` counts every arc as 1.
    """
    settings = {"most": most, "partly": partly, "in_moves": in_moves, "gains": space.has_gains and not in_moves}
    options, monitor.job = Options(param=tuple(settings.items())), "measuring distances"
    outcome, context, *_ = run(_list_and_measure, space, options, monitor, engine, make_context=_WithArcs)
    if outcome is None:
        raise Stopped
    return StateGraph(context) if outcome == SOLVED or partly else None
