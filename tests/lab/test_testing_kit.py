import sys

import networkx
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import prodsys
from prodsys.search import strategy
from prodsys.search.catalog import PATH, STRATEGIES
from prodsys.testing import Refuted, check_strategy, digraphs
from tests.lab import faulty, own


@pytest.mark.parametrize("name", [name for name, each in STRATEGIES.items() if PATH in each.solves])
def test_every_built_in_strategy_passes(name):
    check_strategy(name, examples=10 if name == "annealing" else 200)


def test_a_sound_strategy_of_a_user_passes_on_both_tiers():
    check_strategy(own.best_first, examples=40)


@pytest.mark.parametrize(
    ("name", "optimal", "words", "most"),
    [
        ("no_reopening", "if-admissible", "at a cost of", 4),
        ("goal_on_generation", True, "at a cost of", 3),
        ("visited_under_a_bound", False, "missed the plan", 6),
        ("cut_off_as_failure", False, "a cut-off proves nothing", 2),
    ],
)
def test_a_planted_fault_is_shrunk_to_a_rule_file_that_shows_it(name, optimal, words, most):
    function = strategy(complete=True, optimal=optimal)(getattr(faulty, name))
    with pytest.raises(Refuted, match=words) as caught:
        check_strategy(function)
    refuted = caught.value
    assert refuted.graph.size <= most and refuted.rules.strip() in str(refuted)
    rules = prodsys.loads(refuted.rules)
    wrong, right = (prodsys.solve(rules, strategy=each, bound=refuted.bound) for each in (function, "astar"))
    assert (wrong.status, wrong.cost) != (right.status, right.cost)


@pytest.mark.parametrize("function", [faulty.deepening_for_ever, faulty.spinning])
def test_a_strategy_that_never_ends_is_caught(function):
    with pytest.raises(Refuted, match="did not end"):
        check_strategy(function, complete=True)


def test_under_coverage_a_strategy_is_both_stopped_and_seen():
    called, before = set(), sys.gettrace()
    sys.settrace(lambda frame, *_: called.add(frame.f_code.co_name))
    try:
        with pytest.raises(Refuted, match="did not end"):
            check_strategy(faulty.spinning, complete=True)
        check_strategy(faulty.no_reopening, heuristic="monotone", examples=5)
    finally:
        sys.settrace(before)
    assert "no_reopening" in called


def test_ctrl_c_is_not_taken_for_a_fault_of_the_strategy():
    def interrupted(tree):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check_strategy(interrupted, complete=True)


def test_a_promise_may_rest_on_a_monotone_heuristic():
    check_strategy(faulty.no_reopening, complete=True, optimal=True, heuristic="monotone", examples=500)
    with pytest.raises(Refuted):
        check_strategy("greedy", optimal=True)


@given(graph=digraphs(heuristic="monotone"))
def test_distances_are_true_and_a_heuristic_is_monotone_on_request(graph):
    reverse = networkx.MultiDiGraph()
    reverse.add_nodes_from(set(range(graph.size)) - graph.deadends)
    reverse.add_weighted_edges_from((b, a, cost) for a, b, cost in graph.arcs if not {a, b} & graph.deadends)
    goals = graph.goals - graph.deadends
    assert graph.distances() == (networkx.multi_source_dijkstra_path_length(reverse, goals) if goals else {})
    assert all(graph.h[a] <= cost + graph.h[b] for b, a, cost in reverse.edges(data="weight"))
    assert not any(graph.h[goal] for goal in goals)


@settings(max_examples=30)
@given(data=st.data(), solvable=st.booleans())
def test_graphs_are_solvable_or_not_on_request_and_admissible_by_default(data, solvable):
    graph = data.draw(digraphs(solvable=solvable))
    assert (graph.cheapest() is not None) == solvable
    assert all(graph.h[node] <= distance for node, distance in graph.distances().items())
    assert prodsys.solve(prodsys.loads(graph.rules())).cost == graph.cheapest()


def test_graphs_have_dead_ends_and_cycles_that_cost_nothing():
    def is_hard(graph):
        free = networkx.DiGraph([(a, b) for a, b, cost in graph.arcs if not cost])
        return graph.deadends and not networkx.is_directed_acyclic_graph(free)

    assert find(digraphs(), is_hard, settings=settings(max_examples=2000, phases=["generate"])).size >= 2


@strategy(complete=True, optimal="if-admissible")
def weighted(graph, frontier, options):
    return STRATEGIES["astar"].procedure(graph, frontier, options._replace(weight=options.weight))


def test_a_promise_is_tested_under_the_options_that_the_strategy_reads():
    with pytest.raises(Refuted, match=r"(?s)with the weight 3, found .* --weight 3 --trace"):
        check_strategy(weighted)
    check_strategy(weighted, options={"weight": [0.5]}, examples=100)
    claims = [prodsys.solve("jugs", strategy=weighted, weight=weight).optimal for weight in (1, 3)]
    assert claims == ["yes", "unknown"]
