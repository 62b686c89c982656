"""Backtracking on several cores gives what one gives."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prodsys.errors import Mistake
from prodsys.search.monitor import Limits
from prodsys.search.native import parallel
from prodsys.search.options import COUNT, FIRST, UNBOUNDED
from tests.search.graphs import Digraph, run


def layered(seed, depth, back_arcs, flawed):
    """Many paths through few nodes, so that there is something to share."""
    chance, width = random.Random(seed), 6
    size = depth * width
    arcs = [
        (node, (node // width + 1) * width + chance.randrange(width), chance.choice([1, 1, 2, 0.5]))
        for node in range(size - width)
        for _ in range(chance.randrange(1, 5))
    ]
    arcs += [(node, chance.randrange(node), 1) for node in chance.sample(range(size // 2, size), back_arcs)]
    goals, deadends = (set(chance.sample(range(size // 3, size), chance.randrange(3))) for _ in range(2))
    h = [chance.choice([0, 0, 0.5]) for _ in range(size)]
    if flawed:
        h[chance.randrange(size // 2, size)] = math.nan
    return Digraph(size, arcs, [0, 1], goals, deadends, h)


def ending(name, graph, threads, patch, **options):
    patch.setenv("PRODSYS_THREADS", str(threads))
    try:
        found = run(name, graph, "native", **options)
    except Mistake as mistake:
        return mistake.args
    return found.run.outcome, found.run.counters, found.solutions, found.total, found.trail


@pytest.mark.parametrize("name", ["backtrack", "backtrack1", "iddfs", "idastar"])
@settings(max_examples=40)
@given(
    graph=st.builds(layered, st.integers(), st.integers(3, 12), st.integers(0, 1), st.booleans()),
    wanted=st.sampled_from([FIRST, COUNT]),
    bound=st.sampled_from([UNBOUNDED, 3, 8]),
    threads=st.integers(2, 4),
    wide=st.sampled_from([1, 4, 30, 500]),
    worthwhile=st.sampled_from([0, 50]),
)
def test_a_team_ends_as_one_worker_does(name, graph, wanted, bound, threads, wide, worthwhile):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parallel, "_WIDE", wide)
        patch.setattr(parallel, "_WORTHWHILE", worthwhile)
        patch.setattr(parallel, "_BRIEF", 0)
        alone = ending(name, graph, 1, patch, wanted=wanted, bound=bound)
        assert ending(name, graph, threads, patch, wanted=wanted, bound=bound) == alone


@pytest.mark.parametrize("name", ["backtrack1", "iddfs"])
def test_a_time_limit_stops_every_worker(name, monkeypatch):
    monkeypatch.setenv("PRODSYS_THREADS", "3")
    endless = Digraph(30, [(tail, head, 1) for tail in range(30) for head in range(30)], [0], set(), set(), [0] * 30)
    run(name, endless, "native", limits=Limits(expansions=1))  # compiles it
    for seconds in (0.3, 3, 30):  # on a busy machine, a short limit may pass before the workers have begun
        found = run(name, endless, "native", limits=Limits(seconds=seconds))
        assert (found.run.outcome, found.run.context.monitor.reason) == (None, "time")
        if found.run.counters.expanded:
            break
    assert found.run.counters.expanded > 0
