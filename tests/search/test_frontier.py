"""The native OPEN gives its nodes in the order of the Python tier's, whatever is done to it."""

import random

import pytest

from prodsys.native.machine import Ints
from prodsys.search.options import EARLIEST, LATEST, LOWER_H
from tests.search.graphs import Digraph, run


@pytest.mark.parametrize("ties", [LOWER_H, EARLIEST, LATEST])
@pytest.mark.parametrize("nodes", [3, 300])
def test_random_operations_on_open_and_nest(ties, nodes):
    graph, chance = Digraph(1, [], [0], set(), set(), [0]), random.Random(nodes)
    contexts = [run("modified-a", graph, tier, ties=ties).run.context for tier in ("python", "native")]
    for _ in range(1500):
        part, node, lot = chance.choice(["frontier"] * 5 + ["nest"]), chance.randrange(nodes), chance.random()
        python, native = (context[part] for context in contexts)
        if lot < 0.65:
            priority, h = chance.randrange(3), chance.randrange(2)
            python.push(node, priority, h)
            native.push(node, priority, h)
        elif lot < 0.652:
            python.clear()
            native.clear()
        elif lot < 0.66:
            entries, out = native.entries, Ints.zeros(20)
            foreseen = [
                entries.words[each] for each in out.read(native.forecast(out, 20)) if not entries.is_stale(each)
            ]
            if ties != EARLIEST:  # there, buckets interleave
                assert foreseen == [python.pop() for _ in foreseen] == [native.pop() for _ in foreseen]
        elif python:
            assert (native.least(), native.pop()) == (python.least(), python.pop())
        assert (bool(native), node in native) == (bool(python), node in python)
        assert native.is_closed(node) == python.is_closed(node)
    assert contexts[1]["meter"].reopened == contexts[0]["meter"].reopened > 0
