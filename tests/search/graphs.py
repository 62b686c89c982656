"""Explicit graphs as spaces on both tiers. All share one compiled form, so a new graph compiles nothing."""

from typing import NamedTuple

import networkx
from hypothesis import strategies as st

from prodsys.native.machine import Floats, Ints, Record, Routine, float_bits
from prodsys.search.catalog import STRATEGIES
from prodsys.search.monitor import Limits, Monitor
from prodsys.search.options import Options
from prodsys.search.run import search
from prodsys.search.space import Function, Packing, Space


class Digraph(NamedTuple):
    size: int
    arcs: list  # of (tail, head, cost); a move is a position in this list
    starts: list
    goals: set
    deadends: set
    h: list

    def distances(self):
        """From each living node to the nearest goal."""
        graph = networkx.MultiDiGraph()
        graph.add_nodes_from(set(range(self.size)) - self.deadends)
        graph.add_weighted_edges_from((b, a, cost) for a, b, cost in self.arcs if not {a, b} & self.deadends)
        goals = self.goals - self.deadends
        return networkx.multi_source_dijkstra_path_length(graph, goals) if goals else {}

    def cheapest(self):
        distances = self.distances()
        return min((distances[start] for start in self.starts if start in distances), default=None)

    def plans(self):
        """Every loop-free plan that ends at its first goal, as (start, moves)."""

        def onward(nodes):
            if nodes[-1] in self.deadends:
                return
            if nodes[-1] in self.goals:
                yield ()
                return
            for move, (tail, head, _) in enumerate(self.arcs):
                if tail == nodes[-1] and head not in nodes:
                    yield from ((move, *rest) for rest in onward([*nodes, head]))

        return [(start, moves) for start in self.starts for moves in onward([start])]

    def cost(self, moves):
        return sum(self.arcs[move][2] for move in moves)


@st.composite
def digraphs(draw, costs=(0, 1, 2, 3, 2.5, 7), most=7):
    """With an admissible heuristic, which is seldom monotone."""
    size = draw(st.integers(1, most))
    nodes = st.integers(0, size - 1)
    arcs = draw(st.lists(st.tuples(nodes, nodes, st.sampled_from(costs)), min_size=size, max_size=3 * size))
    starts = draw(st.lists(nodes, min_size=1, max_size=2, unique=True))
    goals, deadends = draw(st.sets(nodes, min_size=1, max_size=2)), draw(st.sets(nodes, max_size=1))
    graph = Digraph(size, [arc for arc in arcs if arc[0] != arc[1]], starts, goals, deadends, [])
    distances = graph.distances()
    return graph._replace(h=[distances.get(node, 9) * draw(st.sampled_from([0, 0.5, 1])) for node in range(size)])


class Tables(Record):
    words: int
    first: Ints
    moves: Ints
    heads: Ints
    costs: Floats
    marks: Floats


def _successors(tables: Tables, state: Ints, out: Ints) -> int:
    node = state[tables.words - 1]
    for position in range(tables.first[node], tables.first[node + 1]):
        record = out.at((position - tables.first[node]) * (2 + tables.words))
        record[0], record[1] = tables.moves[position], float_bits(tables.costs[position])
        record[2] = -1
        record[1 + tables.words] = tables.heads[position]
    return tables.first[node + 1] - tables.first[node]


def _marked(tables: Tables, state: Ints) -> int:
    return int(tables.marks[state[tables.words - 1]])


def _mark(tables: Tables, state: Ints) -> float:
    return tables.marks[state[tables.words - 1]]


def space_of(graph, informed=True, bits=20):
    """More than 64 `bits` puts each node in the second of two words."""
    words = 1 + (bits > 64)
    leaving = [[] for _ in range(graph.size)]
    for move, (tail, head, cost) in enumerate(graph.arcs):
        leaving[tail].append((move, head, cost))
    flat, first = [], [0]
    for arcs in leaving:
        flat += arcs
        first.append(len(flat))
    moves, heads, costs = ([arc[field] for arc in flat] for field in range(3))
    tables = Tables(
        words=words, first=Ints.of(first), moves=Ints.of(moves), heads=Ints.of(heads), costs=Floats.of(costs)
    )

    def marks(function, values):
        return Function(
            lambda: values.__getitem__, lambda: Routine(function, Tables(words=words, marks=Floats.of(values)))
        )

    capacity = max(map(len, leaving))
    return Space(
        graph.starts,
        Function(lambda: leaving.__getitem__, lambda: Routine(_successors, tables)),
        marks(_marked, [node in graph.goals for node in range(graph.size)]),
        marks(_marked, [node in graph.deadends for node in range(graph.size)]) if graph.deadends else None,
        marks(_mark, graph.h) if informed else None,
        lambda: Packing(words, min(bits, 64), capacity, lambda node: (-1, node)[-words:], lambda packed: packed[-1]),
    )


def run(name, graph, engine="python", bits=20, limits=None, **options):
    strategy, options = STRATEGIES[name], Options(**options)
    with Monitor(limits or Limits()) as monitor:
        return search(strategy, space_of(graph, strategy.uses_heuristic(options), bits), options, monitor, engine)
