import pytest
from hypothesis import given, settings

import prodsys
from prodsys.testing import digraphs
from tests.lab import estimates


def audit(rules, **options):
    return prodsys.check(rules, max_states=1, **options).audit


def board(state):
    return "/".join("".join(str(state.board[row, col] or "_") for col in (1, 2, 3)) for row in (1, 2, 3))


def test_the_evaluation_functions_of_the_eight_puzzle():
    found = audit("textbook/eight", engine="native")
    assert (found.states, found.moves, found.farthest, found.sampled) == (181_440, 483_840, 30, False)
    counts = {name: (h.overestimates, h.violations, h.violating_states) for name, h in found.heuristics.items()}
    assert counts == {
        **dict.fromkeys(["W", "P", "R"], (0, 0, 0)),
        **dict.fromkeys(["kR", "W3R"], (0, 8_640, 8_318)),
        "P3S": (181_436, 119_040, 63_356),
    }
    drop, over = found.heuristics["W3R"].violation, found.heuristics["P3S"].overestimate
    assert (board(drop.state), board(drop.child)) == ("2_4/153/876", "24_/153/876")
    assert (drop.distance, drop.h, drop.child_h) == (11, 11, 8)
    assert (board(over.state), over.h, over.distance) == ("1_3/824/765", 10, 1)
    assert "W" in found.heuristics["P"].dominates and "P" not in found.heuristics["W"].dominates


@settings(max_examples=40)
@given(graph=digraphs(heuristic="any").filter(lambda graph: any(graph.h)))
def test_the_audit_agrees_with_the_definitions(graph):
    reached = [start for start in graph.starts if start not in graph.deadends]
    for node in reached:
        reached += {b for a, b, _ in graph.arcs if a == node} - graph.deadends - set(reached)
    true, h = {node: each for node, each in graph.distances().items() if node in reached}, graph.h
    over = [node for node in true if h[node] > true[node]]
    broken = [a for a, b, cost in graph.arcs if a in reached and b in reached and h[a] > cost + h[b]]
    ratios = [h[node] / true[node] for node in true if true[node]]

    found = audit(prodsys.loads(graph.rules()), engine="python").heuristics["h"]
    assert (found.overestimates, found.violations, found.violating_states) == (len(over), len(broken), len(set(broken)))
    assert (found.admissible, found.monotone) == (not over, not broken)
    assert (found.overestimate and found.overestimate.distance) == min(map(true.get, over), default=None)
    assert found.mean_ratio == (pytest.approx(sum(ratios) / len(ratios)) if ratios else None)


def test_a_sample_refutes_but_never_proves():
    found = audit("textbook/eight", heuristic=["P", "P3S"], audit_states=1000, engine="python")
    sound, unsound = found.heuristics.values()
    assert found.sampled and (sound.admissible, sound.monotone, sound.dominates) == (None, None, None)
    assert (unsound.admissible, unsound.monotone) == (False, False)


def test_python_and_derived_heuristics_are_audited_too():
    heuristics = [estimates.misplaced, "auto", lambda state: 1]
    found = prodsys.check("tiles", problem="tiny", heuristic=heuristics).heuristics
    assert [each.admissible for each in found.values()] == [True, True, False]
