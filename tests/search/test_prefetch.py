"""Expanding the nodes of a large tree ahead of their turn, on several cores, changes nothing."""

import random

import pytest

import prodsys
from prodsys.search.native import scout
from tests.search.graphs import Digraph, run


@pytest.fixture(scope="module")
def wide():
    """Its second layer has so many new children that the parts of a batch run out of room."""
    chance, size = random.Random(0), 200_000
    arcs = [(0, node, 1) for node in range(1, 12_000)]
    arcs += [(node, chance.randrange(size - 1), 1) for node in range(7_000, 12_000) for _ in range(60)]
    graph = Digraph(size, [*arcs, (arcs[-1][1], size - 1, 1)], [0], {size - 1}, {5, 100_000}, [0] * size)
    return graph, run("bfs", graph)


@pytest.mark.parametrize(("threads", "bits"), [(1, 40), (3, 18), (3, 40), (2, 100)])
def test_the_tree_is_that_of_the_python_tier(wide, threads, bits, monkeypatch):
    monkeypatch.setenv("PRODSYS_THREADS", str(threads))
    graph, expected = wide
    found = run("bfs", graph, "native", bits)
    assert expected.solutions
    assert (found.run.counters, found.solutions) == (expected.run.counters, expected.solutions)


@pytest.mark.parametrize("options", [{}, {"weight": 1.2, "ties": "earliest"}])
def test_a_large_a_star_that_foresees_its_next_steps_does_the_same_work(options):
    rules, options = prodsys.load("fifteen", problem="korf2"), options | {"max_expansions": 90_000}
    python, native = (prodsys.solve(rules, engine=tier, **options) for tier in ("python", "native"))
    assert (native.generated, native.stored) == (python.generated, python.stored)
    assert native.stored > 1.1 * scout._LARGE


FAN = """
state x: 0..99999
rule FAN(to: 1..9000) when x == 0 then x := to
rule ON when 0 < x <= 9000 then x := 9000 + x + 0 // (x - 8000)
start x = 0
"""


def test_a_mistake_counts_only_once_its_turn_comes(monkeypatch):
    monkeypatch.setenv("PRODSYS_THREADS", "3")
    assert prodsys.solve(prodsys.loads(FAN + "goal x == 16999"), engine="native", strategy="bfs").expanded == 8000
    with pytest.raises(prodsys.InputError, match="x = 8000"):
        prodsys.solve(prodsys.loads(FAN + "goal x == 17001"), engine="native", strategy="bfs")


@pytest.mark.parametrize(("name", "bits", "ties"), [("astar", 40, 0), ("ucs", 100, 1), ("modified-a", 18, 2)])
def test_a_large_graph_is_that_of_the_python_tier_although_its_rows_widen(name, bits, ties):
    """The costs are whole and small until well after the scout has begun. Then one is not whole."""
    chance, size = random.Random(1), 100_000
    arcs = [(node, chance.randrange(size - 1), chance.randint(1, 2)) for node in range(size - 1) for _ in range(3)]
    whole = Digraph(size, arcs, [0], {size - 1}, set(), [0] * size)
    late = run("ucs", whole, "native", bits).run.context["graph"].state(80_000)
    graph = Digraph(size, [*arcs, (late, size - 1, 2.5)], [0], {size - 1}, set(), [0] * size)
    python, native = (run(name, graph, tier, bits, ties=ties) for tier in ("python", "native"))
    assert python.solutions
    assert native.run.counters.stored > 1.1 * scout._LARGE
    assert not native.run.context["graph"].is_short
    assert (native.run.counters, native.solutions) == (python.run.counters, python.solutions)


@pytest.mark.parametrize(("cost", "h"), [(2**17 - 2, 0), (2**17 - 1, 0), (1, 2**16 - 3), (1, 2**16 - 2), (1, 2**16)])
def test_a_row_holds_numbers_on_both_sides_of_its_limits(cost, h):
    graph = Digraph(3, [(0, 1, cost), (1, 2, 2**16)], [0], {2}, set(), [0, h, 0])
    container = run("astar", graph, "native").run.context["graph"]
    assert [container.g(node) for node in range(3)] == [0, cost, cost + 2**16]
    assert [container.known_h(node) for node in range(3)] == [0, h, 0]
