"""An invariant prunes only once it is proved."""

from math import inf

import pytest
from hypothesis import given, settings, strategies

import prodsys
from prodsys.backward import by_cases
from prodsys.backward.by_cases import backward
from prodsys.cases.case import TooManyCases
from prodsys.cases.describe import condition
from tests.backward.puzzles import puzzles
from tests.backward.test_agreement import check
from tests.teaching.reading import graph_rules

ways = pytest.mark.parametrize("direction", ["backward", "both"])
goals = pytest.mark.parametrize("goal", ["at == t and not spare", "at == t"], ids=["states", "subgoals"])


def detour(arcs, goal):
    text = graph_rules(arcs, goal=goal, more="state spare: bool invariant at != a")
    return prodsys.loads(text, set="start at = s, spare = false")


def reachable(rules):
    space, found = rules.space, list(rules.model.starts)
    for state in found:
        if not (space.is_deadend and space.is_deadend.python()(state)):
            found += {child for _, child, _ in space.successors.python()(state)}.difference(found)
    return found


def is_proved(rules):
    return len(backward(rules.program, lambda: None).invariants) == len(rules.model.invariants)


@ways
@goals
@pytest.mark.parametrize("arcs", ["s a, a t", "s a, a t, s b, b c, c t"], ids=["the only plan", "the cheapest"])
def test_a_false_invariant_hides_no_plan(direction, goal, arcs):
    result = prodsys.solve(detour(arcs, goal), direction=direction)
    assert (result.plan, result.optimal) == (("GO(a)", "GO(t)"), "yes")
    assert any("could not be proved" in note for note in result.notes)


@goals
def test_a_false_invariant_hides_no_plan_from_a_count(goal):
    assert prodsys.solve(detour("s a, a t, s b, b t", goal), direction="backward", count=True).solutions == 2


@goals
def test_a_true_invariant_prunes(goal):
    result = prodsys.solve(detour("a t, b a, c a, s d, d e, e f, f t", goal), direction="backward", strategy="bfs")
    assert (result.expanded, result.notes) == (4, ())


def test_a_part_does_not_lean_on_a_false_one():
    rules = prodsys.loads("""
        state x: 0..3 state y: bool
        rule UP when x < 2 then x := x + 1
        rule SET when x == 2 then y := true
        start x = 0, y = false goal y
        invariant not y
        invariant x < 2
    """)
    assert prodsys.solve(rules, direction="backward").plan == ("UP", "UP", "SET")


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("blocks_n", "partial"),
        ("pocket_cube", None),
        ("sokoban", None),
        ("puzzles/peg_solitaire", "hard"),
        ("puzzles/word_ladder", None),
    ],
)
def test_the_usual_invariants_are_proved(name, problem):
    assert is_proved(prodsys.load(name, problem=problem))


@settings(max_examples=30)
@given(puzzles)
def test_an_invariant_that_rules_out_any_state_changes_no_answer(puzzle):
    others = [state for state in reachable(puzzle.rules) if state not in puzzle.rules.model.starts]
    for state in puzzle.random.sample(others, min(len(others), 2)):
        false = f"invariant not ({condition([1 << code for code in state], puzzle.variables)})"
        rules = prodsys.loads(puzzle.text, set=[*puzzle.overrides, false])
        assert not is_proved(rules)
        result = prodsys.solve(rules, direction="backward", strategy="ucs", engine="python")
        assert result.status == ("solved" if puzzle.cost < inf else "unsolvable")
        check(puzzle, result)


@settings(max_examples=150)
@given(strategies.randoms(use_true_random=True))
def test_a_condition_on_a_total_is_proved_just_when_it_is_true(random):
    def cell():
        return f"x[{random.randint(1, 4)}]"

    def rule(name):
        a, b = (f"x[{each}]" for each in random.sample(range(1, 5), 2))
        effects = [f"{a} := {b}, {b} := {a}", f"{a} := {b}", f"{a} := 1", f"{a} := ({a} + 1) % 3, {b} := ({b} + 2) % 3"]
        return f"rule {name} when {cell()} {random.choice(['==', '!=', '<='])} 1 then {random.choice(effects)}"

    start = [random.randint(0, 2) for _ in range(4)]
    total, at_start = random.choice(
        [
            ("sum(x[i] for i in 1..4)", sum(start)),
            ("count(x[i] == 1 for i in 1..4)", start.count(1)),
            ("(x[1] + 2 * x[2] + x[1] + 3)", 2 * start[0] + 2 * start[1] + 3),
        ]
    )
    test = random.choice([f"== {at_start}", f"<= {at_start + 1}", f">= {at_start}", f"% 3 == {at_start % 3}"])
    text = f"state x[1..4]: 0..2 {rule('A')} {rule('B')} start x = {start} goal {total} {test}"
    rules = prodsys.loads(text, set=f"invariant {total} {test}")
    assert is_proved(rules) == all(map(rules.space.is_goal.python(), reachable(rules)))


@pytest.mark.parametrize(("invariant", "is_true"), [("x != 3", True), ("x != 2", False)])
def test_cases_are_left_out_only_for_an_invariant_that_is_proved(invariant, is_true, monkeypatch):
    """As if there were too many cases until the states that break the invariant are left out."""
    sound = by_cases._sound

    def too_many_unless_pruned(flattener, is_impossible=None):
        if is_impossible is None:
            raise TooManyCases
        return sound(flattener, is_impossible)

    monkeypatch.setattr(by_cases, "_sound", too_many_unless_pruned)
    rules = prodsys.loads(
        f"""state x: 0..4  state spare: bool  start x = 0, spare = false  goal x == 4  invariant {invariant}
        rule A when x == 0 then x := 2  rule B when x == 2 then x := 4  rule C when x == 3 then x := 4
        rule DEAR when x == 0 then x := 4 cost 9"""
    )
    if is_true:
        assert list(backward(rules.program, lambda: None).invariants) == list(rules.model.invariants)
    else:
        with pytest.raises(TooManyCases):
            backward(rules.program, lambda: None)
    assert prodsys.solve(rules, direction="backward").plan == ("A", "B")
