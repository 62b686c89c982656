"""Traces of backward and bidirectional search."""

import json

import pytest
from hypothesis import given, settings

import prodsys
from prodsys import Subgoal, solve
from prodsys.cases.case import every, sizes_of
from prodsys.cases.describe import condition
from prodsys.search.events import Entered, Expanded, Generated, Met
from prodsys.views.trace import table
from tests.backward.puzzles import puzzles
from tests.backward.test_agreement import FROM_BOTH_ENDS, PATH_FINDERS, work
from tests.backward.test_cases import all_states


def text(trace):
    return " ".join(cell for row in table(trace).rows for cell in row)


def test_the_animals_are_chained_backward():
    trace = solve("animals", direction="backward", strategy="backtrack", trace=True).trace
    *_, (_, scene) = trace.replay()
    assert [(scene.nodes[node].move, scene.nodes[node].state.condition) for node in scene.path] == [
        (None, "known[Tiger]"),
        ("TIGER", "known[Tawny] and known[Stripes] and known[Carnivore]"),
        ("CARNIVORE", "known[Claws] and known[Fangs] and known[Tawny] and known[Stripes] and known[Mammal]"),
        ("MAMMAL", "known[Hair] and known[Claws] and known[Fangs] and known[Tawny] and known[Stripes]"),
    ]
    assert [trace.names[event.node] for event in trace if isinstance(event, Entered)] == [f"G{n}" for n in range(7)]
    assert "no rule gives known[Spots]: back to G0" in text(trace)


@pytest.mark.parametrize("strategy", PATH_FINDERS)
def test_every_notation_shows_the_subgoals_and_where_they_end(strategy):
    options = {"set": "goal known[Mammal]", "direction": "backward", "strategy": strategy}
    result = solve("animals", trace=True, **options)
    assert work(result) == work(solve("animals", **options))
    assert result.trace.sides == ("backward",)
    assert "known[Mammal]" in text(result.trace)
    assert ("holds at the start" in text(result.trace)) == (result.status == "solved")


def test_json_lines_give_each_subgoal_and_its_side():
    lines = solve("animals", direction="backward", trace=True).trace.format("jsonl").splitlines()
    first = json.loads(lines[0])
    assert (first["state"], first["side"], first["name"]) == ("known[Cheetah]", "backward", "G0")


@settings(max_examples=10)
@given(puzzles)
def test_a_trace_from_both_ends_accounts_for_the_result(puzzle):
    for strategy in FROM_BOTH_ENDS:
        result = puzzle.solve(direction="both", strategy=strategy, trace=True)
        trace, meetings = result.trace, [event for event in result.trace if isinstance(event, Met)]
        assert work(result) == work(puzzle.solve(direction="both", strategy=strategy))
        assert sum(isinstance(event, Expanded) for event in trace) == result.expanded
        assert bool(meetings) == ("the other side" in text(trace)) == (result.status == "solved")
        if meetings and strategy != "bfs":
            *_, (_, scene) = trace.replay()
            assert meetings[-1].cost == pytest.approx(result.cost)
            assert [scene.nodes[node].side for node in scene.solutions] == ["forward", "backward"]


def test_mm_shows_its_own_priorities():
    trace = solve("tiles", direction="both", trace=True).trace
    assert "OPEN (max(f, 2g))" in table(trace).header
    *_, (_, scene) = trace.replay()
    assert all(node.priority == max(node.g + node.h, 2 * node.g) for node in scene.nodes)


def test_a_state_called_like_a_subgoal_is_renamed():
    rules = prodsys.loads("state at: {G0, B, C} rule GO when at == G0 then at := B start at = G0 goal at != G0")
    trace = solve(rules, direction="both", trace=True).trace
    names = {(type(e.state) is Subgoal, trace.names[e.node]) for e in trace if isinstance(e, Generated)}
    assert names == {(True, "G0"), (False, "S0"), (False, "S1")}


@settings(max_examples=10)
@given(puzzles)
def test_a_subgoal_is_written_as_a_condition_that_means_the_same(puzzle):
    sizes = sizes_of(puzzle.variables)
    sets = [puzzle.random.randint(1, every(size)) for size in sizes]
    holds = prodsys.loads(puzzle.text, set=f"goal {condition(sets, puzzle.variables)}").space.is_goal.python()
    for state in all_states(sizes):
        assert bool(holds(state)) == all(codes >> code & 1 for codes, code in zip(sets, state, strict=True))
