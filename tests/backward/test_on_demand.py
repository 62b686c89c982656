"""Regression on demand, with residuals and intervals forced on files so small that they would need neither."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest
from hypothesis import given, settings, strategies

import prodsys
from prodsys import InputError, Subgoal, explore, loads, solve
from prodsys.backward import inverse, regression
from prodsys.cases import regions
from prodsys.solving import mistakes
from tests.backward.puzzles import puzzles
from tests.backward.test_agreement import check
from tests.backward.test_cases import loaded
from tests.generate import rule_file

randoms = strategies.randoms(use_true_random=True)
ways = pytest.mark.parametrize("direction", ["backward", "both"])


@contextmanager
def on_demand(random):
    parts = random.choice([0, 1, 48])
    limits = {"MOST_PARTS": parts, "MOST_GOAL_PARTS": parts, "_FEW_STATES": random.choice([4, 16])}
    with (
        patch.object(inverse, "from_cases", return_value=None),
        patch.object(regions, "WIDE", random.choice([2, regions.WIDE])),
        patch.object(mistakes, "_FIRST_EXPANSIONS", random.choice([0, 1])),
        patch.multiple(regression, **limits),
    ):
        yield


@settings(max_examples=12)
@given(puzzles)
def test_the_cheapest_plan_is_found(puzzle):
    with on_demand(puzzle.random):
        for direction in ("backward", "both"):
            result = puzzle.solve(strategy="ucs", direction=direction)
            assert result.status == "unsolvable" or result.optimal == "yes"
            check(puzzle, result)


@settings(max_examples=5)
@given(puzzles)
def test_whole_states_have_the_same_predecessors(puzzle):
    def answers(rules):
        counted = solve(rules.starting_at(rules.model.starts[:1]), direction="backward", count=True, **options)
        return explore(rules, direction="backward", engine="python").layers, counted.solutions

    options = {"strategy": "ucs", "bound": 3, "engine": "python"}
    expected = answers(puzzle.rules)
    with on_demand(puzzle.random):
        assert answers(loads(puzzle.text, set=puzzle.overrides)) == expected


def answer(rules, direction):
    try:
        result = solve(rules, direction=direction, heuristic="zero", engine="python")
    except InputError as error:
        return "cycle" if "no plan is best" in str(error) else "mistake"
    return result.status, pytest.approx(result.gain if rules.model.has_gains else result.cost)


@settings(max_examples=25)
@given(randoms)
def test_the_directions_agree_on_files_with_every_form(random):
    """A search need not meet a mistake or a gaining cycle that lies off its way to a plan."""
    forms = {name: random.random() < 0.4 for name in ("automatic", "gains", "lists", "mistakes")}
    rules = loaded(rule_file(random, wide=False, most_states=200, **forms))
    expected = answer(rules, "forward")
    with on_demand(random):
        for direction in ("backward", "both"):
            found = answer(rules, direction)
            if expected == "mistake":
                assert found[0] != "unsolvable"
            elif expected != "cycle" and not (found == "mistake" and forms["mistakes"] and expected[0] == "solved"):
                assert found == expected


CHECKSUM = """
    state digit[1..12]: 0..9
    rule CLEAR(i: 1..12) when sum(digit[j] * j for j in 1..12) % 11 != 0 then digit[i] := 0
    start digit = 1 goal digit[1] == 0 and digit[2] == 0
"""


def test_a_residual_is_shown_and_is_tested_at_the_start():
    with patch.object(inverse, "from_cases", return_value=None), patch.object(regression, "_FEW_STATES", 1):
        result = solve(loads(CHECKSUM), direction="backward", trace=True)
    assert result.plan == ("CLEAR(2)", "CLEAR(1)")  # CLEAR(1) first would make the sum 77
    shown = {state.condition for state in result.trace.states if isinstance(state, Subgoal)}
    assert "digit[1] == 1 and digit[2] == 0 and (CLEAR(1) gives digit[1] == 0)" in shown
    assert any("(CLEAR(1) gives digit[1] == 0 after CLEAR(2))" in each for each in shown)


@ways
def test_a_cell_of_a_billion_values_has_intervals(direction):
    rules = loads("""
        state x: 0..999999999
        rule UP when x < 999999000 then x := x + 1000
        rule DOUBLE when x < 400000000 then x := 2 * x
        start x = 3 goal 8000 <= x <= 8030
    """)
    result = solve(rules, direction=direction, trace=True)
    assert result.cost == solve(rules).cost
    assert Subgoal("7000 <= x <= 7030") in result.trace.states


GAINING = """
    state at: 0..4
    rule ON when at < 2 then at := at + 1 gain 1
    rule ROUND when at >= 3 then at := 7 - at gain 1
    rule DOWN when at == 3 then at := 2
    start at = 0 goal at == 2
"""


def test_a_gaining_cycle_is_an_error_only_if_a_start_leads_to_it():
    assert solve(loads(GAINING), direction="backward").gain == 2
    with pytest.raises(InputError, match="no plan is best"):
        solve(loads(GAINING, set="start at = 4"), direction="backward")


def test_a_move_that_changes_nothing_gains_nothing():
    rules = loads("state x: 0..3 rule TOP then x := 3 gain 5 start x = 0 goal x >= 2")
    assert solve(rules, direction="backward").gain == 5


def test_only_states_at_rest_are_explored():
    rules = prodsys.loads("""
        state x: 0..6
        rule UP when x < 6 then x := x + 1
        auto rule SKIP when x % 2 == 1 then x := x + 1
        start x = 0 goal x == 6
    """)
    assert explore(rules, direction="backward").layers == (1, 1, 1, 1)


@ways
def test_the_native_tier_may_be_asked_for(direction):
    result = solve(loads(GAINING), direction=direction, strategy="bfs", engine="native")
    assert (result.gain, result.engine) == (2, "python")
    assert any("ran on the Python tier" in note for note in result.notes)
    assert explore(loads(GAINING), direction="backward", engine="native").states == 5


@pytest.mark.parametrize("rest", ["", "auto rule STOP when on and x == 0 then x := 1"])
def test_any_number_of_goal_states_is_listed(rest):
    text = (
        f"state x: 0..120000 state on: bool rule ON when x == 7 then on := true {rest} start x = 7, on = false goal on"
    )
    assert explore(loads(text), direction="backward", engine="python").layers == (120_001 - bool(rest), 1)


def test_goal_states_that_no_memory_could_hold_are_not_begun():
    rules = loads("state bit[1..70]: bool rule SET(i: 1..70) then bit[i] := true start bit = false goal bit[1]")
    assert explore(rules, direction="backward").reason == "memory"


@patch.object(regression, "MOST_PARTS", 0)
def test_a_subgoal_shares_its_residuals_with_its_parent():
    rules = loads(CHECKSUM.replace("digit[i] := 0", "digit[i] := (digit[i] + 1) % 10"))
    back = regression.Regression(rules.model, lambda: None)
    wanted = back.subgoals()[0]
    for _ in range(30):
        parent, wanted = wanted, back.regress(wanted)[0][1]
        (residual,) = wanted.residuals
        assert residual.then == parent.residuals
    assert len(list(residual.demands())) == 30


def test_with_gains_residuals_do_not_outnumber_the_states():
    rules = loads("""
        state x[1..3]: 0..5
        rule DOWN(i: 1..3, by: 1..3) when x[i] >= by and (x[1] * x[2] + x[3]) % 7 != 3
          then x[i] := x[i] - by gain by % 2
        start x = 5 goal x[1] * x[2] == x[3]
    """)
    with patch.multiple(regression, MOST_PARTS=0, MOST_GOAL_PARTS=0):
        result = solve(rules, direction="backward", heuristic="zero", max_expansions=10_000)
    assert result.gain == solve(rules).gain == 15
