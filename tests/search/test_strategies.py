import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prodsys.search.catalog import STRATEGIES, Cheapest
from prodsys.search.monitor import Limits
from prodsys.search.options import ALL, COUNT, Options
from prodsys.search.outcomes import CUTOFF, FAIL, SOLVED
from tests.search.graphs import Digraph, digraphs, run

PATH_FINDING = [
    name for name, each in STRATEGIES.items() if each.family in ("irrevocable", "backtracking", "graph search")
]
ON_BOTH_TIERS = [name for name in PATH_FINDING if STRATEGIES[name].native]
CHOICES = {
    "ties": st.integers(0, 2),
    "order": st.integers(0, 4),
    "weight": st.sampled_from([1.0, 0.5, 2.0]),
    "width": st.integers(1, 3),
    "resolve": st.sampled_from([0, 2]),
    "seed": st.integers(0, 5),
}
PARAMETERS = {
    "annealing": [(("cooling", 0.9),), (("cooling", 0.8), ("temperature", 5.0))],
    "hill-climbing": [(), (("sideways", 3),), (("restarts", 3), ("sideways", 1), ("walk", 4))],
}


def options_for(name):
    own = {option: CHOICES[option] for option in STRATEGIES[name].takes if option in CHOICES}
    own |= {"param": st.sampled_from(PARAMETERS[name])} if name in PARAMETERS else {}
    return st.fixed_dictionaries(own, optional={"bound": st.integers(0, 4)})


def summary(found):
    return found.run.outcome, found.run.counters, found.solutions, found.total, found.trail


@pytest.mark.parametrize("name", ON_BOTH_TIERS)
@given(graph=digraphs() | digraphs(costs=(1,)), data=st.data())
def test_a_strategy_keeps_its_promises_on_both_tiers(name, graph, data):
    strategy, options = STRATEGIES[name], data.draw(options_for(name))
    found = run(name, graph, **options)
    assert summary(run(name, graph, "native", data.draw(st.sampled_from([3, 40, 64, 100])), **options)) == summary(
        found
    )

    within = [moves for _, moves in graph.plans() if len(moves) <= options.get("bound", graph.size)]
    if found.run.outcome == FAIL:
        assert graph.cheapest() is None
    if strategy.complete == "yes":
        assert (found.run.outcome == SOLVED) == bool(within)
        assert found.run.outcome != CUTOFF or "bound" in options
    if found.run.outcome == SOLVED:
        ((states, moves),) = found.solutions
        assert [graph.arcs[move][:2] for move in moves] == list(pairwise(states))
        assert states[0] in graph.starts and states[-1] in graph.goals and not set(states) & graph.deadends
        assert len(moves) <= options.get("bound", graph.size)
        if strategy.claim(Options(**options), len({cost for *_, cost in graph.arcs}) <= 1, True) == "yes":
            assert graph.cost(moves) == graph.cheapest()


@pytest.mark.parametrize("name", ["backtrack1", "idastar", "astar", "ucs"])
@given(graph=digraphs(), bound=st.none() | st.integers(0, 4))
def test_every_solution_is_listed_and_counted(name, graph, bound):
    options = {} if bound is None else {"bound": bound}
    plans = [plan for plan in graph.plans() if bound is None or len(plan[1]) <= bound]
    if STRATEGIES[name].cheapest is not Cheapest.NO:
        least = min((graph.cost(moves) for _, moves in plans), default=0)
        plans = [plan for plan in plans if graph.cost(plan[1]) == least]
    listed = run(name, graph, wanted=ALL, **options)
    assert sorted((states[0], moves) for states, moves in listed.solutions) == sorted(plans)
    assert run(name, graph, wanted=COUNT, **options).total == listed.total == len(plans)
    assert summary(run(name, graph, "native", wanted=ALL, **options)) == summary(listed)


@pytest.mark.parametrize("name", ["bfs", "dfs", "astar", "modified-a", "greedy", "backtrack-lists"])
@settings(max_examples=4)
@given(seed=st.integers(), bits=st.sampled_from([13, 30, 100]), decimals=st.booleans())
def test_the_tiers_agree_while_the_containers_grow(name, seed, bits, decimals):
    chance, size = random.Random(seed), 5000
    number = chance.random if decimals else lambda: chance.randrange(4)
    arcs = [(chance.randrange(size - 1), chance.randrange(size - 1), number()) for _ in range(3 * size)]
    graph = Digraph(size, arcs, [0, 1, 2], {size - 1}, {7, 8}, [number() for _ in range(size)])
    assert summary(run(name, graph, "native", bits)) == summary(run(name, graph))


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize("name", ["backtrack1", "bfs", "astar"])
def test_a_plan_may_be_very_long(name, engine):
    size = 100_001
    graph = Digraph(size, [(node, node + 1, 1) for node in range(size - 1)], [0], {size - 1}, set(), [0] * size)
    assert run(name, graph, engine).solutions[0].moves == tuple(range(size - 1))


@pytest.mark.parametrize("name", ON_BOTH_TIERS)
def test_both_tiers_stop_at_the_same_expansion(name):
    graph = Digraph(9, [(node, node + 1, 1) for node in range(8)], [0], {8}, set(), list(range(8, -1, -1)))
    python, native = (run(name, graph, engine, limits=Limits(expansions=3)) for engine in ("python", "native"))
    assert summary(python) == summary(native)
    assert (python.run.outcome, python.run.counters.expanded, python.run.context.monitor.reason) == (
        None,
        3,
        "expansions",
    )


@pytest.mark.parametrize("bits", range(1, 65))
def test_short_states_never_share_a_hash(bits):
    """The table takes equal hashes for equal states."""
    size = min(2**bits, 64)
    graph = Digraph(size, [(node, node + 1, 1) for node in range(size - 1)], [0], {size - 1}, set(), [0] * size)
    assert run("astar", graph, "native", bits).run.counters.stored == size
