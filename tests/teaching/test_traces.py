"""A trace tells the truth about its search, changes nothing, and is cut when it is long."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prodsys import InputError, loads, solve
from prodsys.search import events
from prodsys.search.catalog import STRATEGIES
from prodsys.search.recording import recorder
from tests.search.graphs import digraphs
from tests.teaching.reading import GraphProblem, graph_rules, nodes_of, textbook

PATH_FINDING = [
    name for name, each in STRATEGIES.items() if each.family in ("irrevocable", "backtracking", "graph search")
]
CHOICES = {
    "ties": st.sampled_from(["lower-h", "earliest", "latest"]),
    "order": st.sampled_from(["f", "g", "h", "breadth", "depth"]),
    "weight": st.sampled_from([0.5, 2.0]),
    "width": st.integers(1, 2),
    "resolve": st.just("random"),
}
PARAMETERS = {"annealing": [{"cooling": 0.8}], "hill-climbing": [{}, {"restarts": 2, "sideways": 2, "walk": 3}]}


def options_for(name):
    own = {option: CHOICES[option] for option in STRATEGIES[name].takes if option in CHOICES}
    short = {"param": st.sampled_from(PARAMETERS[name])} if name in PARAMETERS else {}
    return st.fixed_dictionaries(
        short, optional=own | {"bound": st.integers(0, 4), "max_expansions": st.integers(0, 6)}
    )


def answer(result):
    return result.to_json() | {"seconds": None, "engine": None}


@pytest.mark.parametrize("name", PATH_FINDING)
@settings(max_examples=20)
@given(graph=digraphs(), data=st.data())
def test_a_trace_accounts_for_the_result_and_does_not_change_it(name, graph, data):
    options, problem = data.draw(options_for(name)), GraphProblem(graph)
    result, cut = (solve(problem, strategy=name, trace_limit=limit, **options) for limit in (10_000, 2))
    assert answer(result) == answer(cut) == answer(solve(problem, strategy=name, **options))
    trace = result.trace
    assert not trace.cut and cut.trace.steps[:2] == trace.steps[:2]

    counts = Counter(map(type, trace))
    assert counts[events.Expanded] == result.expanded
    assert sum(len(event.moves) for event in trace if isinstance(event, events.Expanded)) == result.generated
    if result.visited is None:
        assert sum(not event.deadend for event in trace if isinstance(event, events.Generated)) == result.stored
        assert counts[events.Reopened] == result.reopened
    else:
        assert counts[events.Entered] == result.visited

    for event, scene in trace.follow():
        if isinstance(event, events.Generated | events.Redirected) and event.parent is not None:
            tail, head, cost = graph.arcs[event.move]
            parent = scene.nodes[event.parent]
            assert (parent.state, scene.nodes[event.node].state, event.g) == (tail, head, parent.g + cost)
    if result.status == "solved":
        assert tuple(scene.nodes[node].state for node in scene.path_to(scene.solutions[-1])) == result.states
    assert all(trace.format(each) for each in ("text", "markdown", "jsonl"))


@pytest.mark.parametrize("name", ["bfs", "dfs", "ucs", "greedy", "astar", "graphsearch", "beam"])
@settings(max_examples=15)
@given(graph=digraphs(), data=st.data())
def test_the_node_selected_is_the_first_of_its_list(name, graph, data):
    heads = {}
    for event, scene in solve(
        GraphProblem(graph), strategy=name, trace=True, **data.draw(options_for(name))
    ).trace.follow():
        if isinstance(event, events.Selected):
            assert heads[event.source] == [event.node]
        assert not set(scene.listed("OPEN")) & set(scene.listed("CLOSED"))
        heads = {name: scene.listed(name)[:1] for name in ("OPEN", "LAYER")}


def test_costs_are_shown_as_they_were_written():
    rules = loads(graph_rules("s a 0.1, a t 0.2, s t 0.45", "s: 0.25, a: 0.2"))
    *_, (_, scene) = solve(rules, strategy="astar", trace=True).trace.replay()
    assert [(node.g, node.h, node.priority) for node in scene.nodes] == [
        (0, 0.25, 0.25),
        (0.1, 0.2, 0.3),
        (0.3, 0, 0.3),
    ]
    trace = solve(rules, strategy="idastar", trace=True).trace
    assert [event.bound for event in trace if isinstance(event, events.Restarted)] == [0.25, 0.3]


def test_a_state_met_at_two_depths_under_a_bound_is_two_nodes():
    trace = solve(loads(graph_rules("s a 1, s b 5, a b 1, b t 1")), strategy="ucs", bound=2, trace=True).trace
    assert trace.names == ("s", "a", "b", "b'", "t")


def test_a_heuristic_is_not_asked_about_a_state_that_the_strategy_leaves_alone():
    rules = loads(graph_rules("s a, s t", more="deadend at == a const h = {s: 1, t: 0} heuristic h = h[at]"))
    for name in ("astar", "idastar", "beam", "hill-climbing"):
        assert solve(rules, strategy=name, trace=True).cost == 1


def test_a_long_trace_is_cut_and_the_search_goes_on():
    result = textbook("eight", "astar", problem="far", trace_limit=50)
    assert (result.cost, result.trace.cut, len(nodes_of(result.trace, events.Selected))) == (18, True, 50)
    assert "cut after 50 steps" in str(result.trace)


def test_steps_with_very_many_successors_are_cut_sooner(monkeypatch):
    monkeypatch.setattr(recorder, "_FEWEST_EVENTS", 0)
    rules = loads("state n: 0..400 rule SET(m: 0..400) then n := m start n = 0 goal false")
    result = solve(rules, strategy="bfs", engine="python", trace_limit=30)
    assert (result.status, result.trace.cut, len(result.trace.steps)) == ("unsolvable", True, 4)


@pytest.mark.parametrize("limits", [{}, {"max_expansions": 3}])
def test_the_native_tier_gives_the_result_beside_the_same_trace(limits):
    native, python = (textbook("reexpansion", "astar", engine=engine, **limits) for engine in ("native", "python"))
    assert (native.engine, answer(native), native.trace.steps[0][1:]) == (
        "native",
        answer(python),
        python.trace.steps[0][1:],
    )
    assert str(native.trace) == str(python.trace)


def test_a_limit_of_no_steps_is_refused():
    with pytest.raises(InputError, match="trace-limit"):
        solve("blocks", trace_limit=0)
