"""Backjumping makes some of backtracking's calls, and loses none of its solutions."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prodsys import InputError, load, loads, solve
from prodsys.blame import stages
from tests.generate import rule_files
from tests.search.graphs import digraphs
from tests.teaching.reading import GraphProblem

BY_COUNTER, ADVANCE = "when next in V let v = next", ", next := next + 1"

# Ways to choose the cell to fill: the parameters, the steps that select `v`, and a further effect.
IN_ORDER = [
    ("v: V, d: D", "when v == count(x[u] != None for u in V) + 1", ""),
    ("v: V, d: D", "when x[v] == None and all(x[u] != None for u in 1..v - 1)", ""),
    ("d: D", "when any(x[u] == None for u in V) let v = where(x, None)", ""),
    ("d: D", BY_COUNTER, ADVANCE),
    ("d: D", "when any(x[u] == None for u in V) let v = max(u for u in V if x[u] == None)", ""),
    ("d: D", BY_COUNTER, " auto rule ON when next in V and x[next] != None then next := next + 1"),
]
OTHERS = [
    ("d: D", BY_COUNTER, f"{ADVANCE} auto rule SKIP when next == 2 and x[1] == 1 then next := 3"),
    ("d: D", BY_COUNTER, f"{ADVANCE} auto rule COPY when next == 3 then x[3] := x[1], next := 4"),
    ("d: D", BY_COUNTER, f"{ADVANCE} auto rule WIPE when next == 4 then x[2] := 1"),
    ("d: D", BY_COUNTER, f"{ADVANCE} auto rule UNDO when x[3] == x[1] and next == 4 then x[3] := None, next := 3"),
    ("v: V, d: D", "when x[v] == None and v <= count(x[u] != None for u in V) + 2", ""),
    ("d: D", "when any(x[u] == None for u in V) let v = 3 if x[1] == 2 and x[3] == None else where(x, None)", ""),
    ("d: D", BY_COUNTER, f"{ADVANCE} then if v > 2 and d == 1: x[v - 2] := 2"),
    ("d: D", BY_COUNTER, f"{ADVANCE}, total := (total + d) % 3"),
]


def constraints(selection, clashes, place, size, goal=""):
    """Fill x so that no clash (u, a, v, b) has x[u] == a and x[v] == b."""
    parameters, selecting, effect = selection
    table = ", ".join(f"{clash}: true" for clash in clashes)
    allowed = "all(x[u] == None or not (clash[u, x[u], v, d] or clash[v, d, u, x[u]]) for u in V)"
    broken = "any(x[u] != None and x[v] != None and clash[u, x[u], v, x[v]] for u in V for v in V)"
    return loads(f"""
        type V = 1..{size}
        type D = 1..3
        const clash[V, D, V, D] = {{{table}{", " if table else ""}else: false}}
        state x[V]: D | {{None}}
        state next: 1..{size + 1}
        state total: 0..2
        rule FILL({parameters}) {selecting} {f"when {allowed}" if place == "when" else ""} then x[v] := d{effect}
        start x = None, next = 1, total = 0
        goal all(x[u] != None for u in V) {f"and not {broken}" if place == "goal" else ""} {goal}
        {f"deadend {broken}" if place == "deadend" else ""}
    """)


places = st.sampled_from(["when", "deadend", "goal"])


@st.composite
def fillings(draw):
    chance, size = draw(st.randoms(use_true_random=True)), draw(st.integers(3, 5))
    pairs = [sorted(chance.sample(range(1, size + 1), 2)) for _ in range(size)]
    clashes = {(u, a, v, b) for u, v in pairs for a in (1, 2, 3) for b in (1, 2, 3) if chance.random() < 0.5}
    goal = draw(st.sampled_from(["", "and total == 0", "or x[1] == 3 and x[2] == 1"]))
    return constraints(draw(st.sampled_from(IN_ORDER + OTHERS)), sorted(clashes), draw(places), size, goal)


def compare(rules, strategy="backtrack1", **options):
    jumping, stepping = (solve(rules, strategy=name, engine="python", **options) for name in ("backjump", strategy))
    assert (jumping.plans, jumping.solutions) == (stepping.plans, stepping.solutions)
    assert jumping.visited <= stepping.visited
    return jumping, stepping


@settings(max_examples=30)
@given(fillings(), st.booleans())
def test_it_finds_the_solutions_of_backtrack_where_moves_fill_cells(rules, every):
    jumping, stepping = compare(rules, "backtrack", all=every)
    assert jumping.status == stepping.status


@given(rule_files() | rule_files(automatic=True), st.integers(0, 3))
def test_it_finds_the_solutions_of_backtrack1_in_any_rule_file(text, bound):
    rules = loads(text)
    jumping, _ = compare(rules, all=True, bound=bound)
    if jumping.status == "unsolvable":
        assert solve(rules, engine="python").status == "unsolvable"


@given(digraphs())
def test_without_rules_to_read_it_is_backtrack1(graph):
    jumping, stepping = compare(GraphProblem(graph), count=True)
    assert (jumping.visited, jumping.backtracks) == (stepping.visited, stepping.backtracks)


def far_apart(selection, place="when"):
    """The first and last cells clash unless both are 3, and those between them play no part."""
    return constraints(selection, [(1, a, 7, b) for a in (1, 2, 3) for b in (1, 2, 3) if a + b < 6], place, 7)


@pytest.mark.parametrize("place", ["when", "deadend", "goal"])
@pytest.mark.parametrize("selection", IN_ORDER)
def test_it_jumps_however_the_next_cell_is_selected(selection, place):
    jumping, stepping = compare(far_apart(selection, place))
    assert jumping.visited < 30 and stepping.visited > 700


def test_past_its_limit_on_analysis_it_steps_back(monkeypatch):
    monkeypatch.setattr(stages, "WORK_LIMIT", 200)
    jumping, stepping = compare(far_apart(IN_ORDER[0]))
    assert jumping.visited == stepping.visited


def test_moves_that_fill_nothing_are_not_analysed_further():
    model = load("puzzles/word_ladder").model
    stage, depth = stages.Analysis(model, lambda: None).first_stage(model.starts[0]), 0
    while stage and depth < 10:
        stage, depth = stage.next, depth + 1
    assert depth == 2


def test_it_counts_the_eight_queens_in_fewer_calls():
    jumping, stepping = compare(load("textbook/queens", set="N=8"), "backtrack", count=True)
    assert jumping.solutions == 92 and jumping.visited < stepping.visited


def test_the_native_tier_is_refused():
    with pytest.raises(InputError, match="Python tier only"):
        solve("textbook/queens", strategy="backjump", engine="native")
