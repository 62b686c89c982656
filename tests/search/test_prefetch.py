"""Expanding the nodes of a large tree ahead of their turn, on several cores, changes nothing."""

import random

import pytest

import prodsys
from prodsys.search.native import graph as graph_container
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


def test_a_large_a_star_that_foresees_its_next_steps_does_the_same_work():
    rules = prodsys.load("fifteen", problem="korf2")
    python, native = (prodsys.solve(rules, engine=tier, max_expansions=90_000) for tier in ("python", "native"))
    assert (native.generated, native.stored) == (python.generated, python.stored)
    assert native.stored > 1.1 * graph_container._LARGE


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
