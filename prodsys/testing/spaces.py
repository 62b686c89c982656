"""Explicit graphs as spaces on both tiers. All share one compiled form, so a new graph compiles nothing."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, chain
from typing import Any

from attrs import asdict, evolve

from prodsys.native.machine import Floats, Ints, Record, Routine, float_bits
from prodsys.search.games import GameSpace
from prodsys.search.space import Arc, Function, Opposite, Packing, Space
from prodsys.testing.graphs import Digraph


class GraphArrays(Record):
    words: int
    first: Ints
    moves: Ints
    heads: Ints
    costs: Floats
    marks: Floats


def _successors(arrays: GraphArrays, state: Ints, out: Ints) -> int:
    node = state[arrays.words - 1]
    for position in range(arrays.first[node], arrays.first[node + 1]):
        record = out.at((position - arrays.first[node]) * (2 + arrays.words))
        record[0], record[1] = arrays.moves[position], float_bits(arrays.costs[position])
        record[2] = -1
        record[1 + arrays.words] = arrays.heads[position]
    return arrays.first[node + 1] - arrays.first[node]


def _marked(arrays: GraphArrays, state: Ints) -> int:
    return int(arrays.marks[state[arrays.words - 1]])


def _mark(arrays: GraphArrays, state: Ints) -> float:
    return arrays.marks[state[arrays.words - 1]]


def _marks(words: int, function: Callable[[GraphArrays, Ints], float], values: Sequence[float]) -> Function[Any]:
    data = GraphArrays(words=words, marks=Floats.of(values))
    return Function(lambda: values.__getitem__, lambda: Routine(function, data, pure=True))


def from_both_ends(graph: Digraph, informed: bool) -> Space:
    """Backward there is no estimate, as for the graph's rule file."""
    arcs = [(head, tail, cost) for tail, head, cost in graph.arcs]
    backward = graph._replace(arcs=arcs, starts=sorted(graph.goals), goals=set(graph.starts))
    return evolve(space_of(graph, informed), opposite=Opposite(space_of(backward, informed=False)))


def game_space_of(graph: Digraph, maximizes: Sequence[bool], payoffs: Sequence[float]) -> GameSpace:
    fields = asdict(space_of(graph), recurse=False)
    return GameSpace(**fields, maximizes=_marks(1, _marked, maximizes), payoff=_marks(1, _mark, payoffs))


def space_of(graph: Digraph, informed: bool = True, bits: int = 20) -> Space:
    """More than 64 `bits` puts each node in the second of two words."""
    words = 2 if bits > 64 else 1
    leaving: list[list[Arc]] = [[] for _ in range(graph.size)]
    for move, (tail, head, cost) in enumerate(graph.arcs):
        leaving[tail].append((move, head, cost))
    flat: list[Any] = list(chain.from_iterable(leaving))
    first = list(accumulate(map(len, leaving), initial=0))
    moves, heads, costs = ([arc[field] for arc in flat] for field in range(3))
    arrays = GraphArrays(
        words=words, first=Ints.of(first), moves=Ints.of(moves), heads=Ints.of(heads), costs=Floats.of(costs)
    )

    marks, capacity = partial(_marks, words), max(map(len, leaving))
    return Space(
        graph.starts,
        Function(lambda: leaving.__getitem__, lambda: Routine(_successors, arrays, pure=True)),
        marks(_marked, [node in graph.goals for node in range(graph.size)]),
        marks(_marked, [node in graph.deadends for node in range(graph.size)]) if graph.deadends else None,
        marks(_mark, graph.h) if informed else None,
        lambda: Packing(words, min(bits, 64), capacity, lambda node: (-1, node)[-words:], lambda packed: packed[-1]),
    )
