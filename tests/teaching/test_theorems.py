"""The classic results about algorithm A and A*, on random graphs with costs above 0."""

from math import inf

from hypothesis import assume, given
from hypothesis import strategies as st

from prodsys import loads, solve
from prodsys.search.events import Expanded, Reopened, Selected
from tests.search.graphs import Digraph
from tests.teaching.reading import GraphProblem, expansions, graph_rules

ties = st.sampled_from(["lower-h", "earliest", "latest"])


@st.composite
def solvable(draw):
    """From node 0 to the last, with an admissible h that is seldom monotone. A chain makes the plans long."""
    chance, size = draw(st.randoms(use_true_random=True)), draw(st.integers(4, 12))
    arcs = [(node, node + 1, chance.randint(1, 3)) for node in range(size - 1)]
    for _ in range(2 * size):
        tail, head = chance.sample(range(size + 2), 2)
        arcs.append((tail, head, chance.randint(1, 4) * abs(tail - head)))
    chance.shuffle(arcs)
    graph = Digraph(size + 2, arcs, [0], {size - 1}, set(), [])
    distances = graph.distances()
    return graph._replace(h=[distances.get(node, 50) * chance.choice([0, 0.5, 1, 1]) for node in range(size + 2)])


def monotone(graph):
    """Lower h until every arc allows it."""
    h = list(graph.h)
    for _ in range(graph.size):
        for tail, head, cost in graph.arcs:
            h[tail] = min(h[tail], cost + h[head])
    return graph._replace(h=h)


def from_start(graph):
    return graph._replace(arcs=[(b, a, cost) for a, b, cost in graph.arcs], goals={0}).distances()


def a_star(graph, ties, strategy="astar"):
    return solve(GraphProblem(graph), strategy=strategy, ties=ties, trace=True)


def at_expansion(trace):
    return [(n.state, n.g, n.g + n.h) for e, s in trace.follow() if isinstance(e, Expanded) for n in [s.nodes[e.node]]]


class Doubling:
    """An infinite graph."""

    def __init__(self, goal):
        self.goal = goal

    def starts(self):
        return [1]

    def successors(self, n):
        return [("+1", n + 1, 1), ("*2", 2 * n, 1)]

    def is_goal(self, n):
        return n == self.goal


@given(solvable(), ties, st.data())
def test_algorithm_a_succeeds_on_a_finite_graph_whatever_h(graph, ties, data):
    h = data.draw(st.lists(st.integers(0, 99), min_size=graph.size, max_size=graph.size))
    assert a_star(graph._replace(h=h), ties).status == "solved"


def test_the_least_f_grows_without_bound_if_a_star_never_stops():
    trace = solve(Doubling(0), strategy="astar", max_expansions=400, trace=True).trace
    least = [scene.f_m for _, scene in trace.replay()]
    # No more than 2 ** f nodes have a given f, so each value is soon used up.
    assert least == sorted(least) and all(2 ** (f + 1) > step for step, f in enumerate(least))


@given(solvable(), ties)
def test_open_always_holds_a_node_of_an_optimal_path(graph, ties):
    best, there, onward = graph.cheapest(), from_start(graph), graph.distances()
    for _, scene in a_star(graph, ties).trace.replay():
        nodes = [scene.nodes[node] for node in scene.listed("OPEN")]
        on_a_best_path = [n for n in nodes if n.g == there[n.state] == best - onward.get(n.state, inf)]
        assert scene.solutions or any(node.priority <= best for node in on_a_best_path)


def test_a_star_succeeds_on_an_infinite_graph():
    assert solve(Doubling(37), strategy="astar").cost == 7


@given(solvable(), ties)
def test_every_open_node_below_the_best_cost_is_expanded(graph, ties):
    waiting = set()
    for step, scene in a_star(graph, ties).trace.replay():
        waiting -= {event.node for event in step if isinstance(event, Expanded)}
        waiting |= {node for node in scene.listed("OPEN") if scene.nodes[node].priority < graph.cheapest()}
    assert not waiting


@given(solvable(), ties, st.sampled_from(["astar", "modified-a", "graphsearch"]))
def test_the_plan_is_cheapest_and_no_expanded_node_is_dearer(graph, ties, strategy):
    result = a_star(graph, ties, strategy)
    assert result.cost == graph.cheapest()
    assert all(f <= result.cost for _, _, f in at_expansion(result.trace))


@given(solvable(), ties, ties, st.data())
def test_a_strictly_better_informed_search_expands_no_other_nodes(graph, ties, other_ties, data):
    distances = graph.distances()
    better = [h or distances.get(node, 50) / 2 for node, h in enumerate(graph.h)]
    worse = [h * data.draw(st.sampled_from([0, 0.5, 0.875])) for h in better]
    expanded = [set(expansions(a_star(graph._replace(h=h), t).trace)) for h, t in ((better, ties), (worse, other_ties))]
    assert expanded[0] <= expanded[1]


def test_that_fails_where_the_estimates_may_be_equal():
    def expanded(h):
        result = solve(loads(graph_rules("s a, s b, a t, b t", h)), strategy="astar", trace=True)
        return [state.at for state in expansions(result.trace)]

    assert (expanded("a: 1, b: 0"), expanded("a: 1, b: 1")) == (["s", "b"], ["s", "a"])


@given(solvable().map(monotone), ties)
def test_a_monotone_h_expands_by_best_paths_in_order_of_f(graph, ties):
    trace, there = a_star(graph, ties).trace, from_start(graph)
    assert all(g == there[state] for state, g, _ in at_expansion(trace))
    assert not any(isinstance(event, Reopened) for event in trace)
    fs = [f for _, _, f in at_expansion(trace)]
    assert fs == sorted(fs)


@given(solvable(), ties)
def test_nest_is_the_part_of_open_below_f_m_and_goes_first(graph, ties):
    assume(monotone(graph).h != graph.h)
    expected = None
    for step, scene in a_star(graph, ties, "modified-a").trace.replay():
        assert expected is None or step[0] == expected
        nest = [node for node in scene.listed("OPEN") if scene.nodes[node].priority < scene.f_m]
        assert sorted(nest) == sorted(scene.listed("NEST"))
        if nest:
            expected = Selected(min(nest, key=lambda node: scene.nodes[node].g), "NEST")
        elif not scene.solutions:
            expected = Selected(scene.listed("OPEN")[0], "OPEN")
