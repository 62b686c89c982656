"""The typed model means what the interpreter does: the same moves, states and costs, and the same mistakes."""

from contextlib import nullcontext
from math import prod
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prodsys.compiler.program import Program
from prodsys.errors import Diagnostic, InputError, Mistake
from prodsys.files import bundled_rule_sets
from prodsys.language.layers import read_source
from prodsys.language.rulefile import load_source
from tests.compiler.tiers import MISTAKE, Tier, outcome
from tests.language import expressions
from tests.language.meaning import Meaning, load
from tests.libraries import LIBRARIES
from tests.thresholds import some_tiny


def agreed_successors(rules, state, moves):
    successors = []
    for move in moves:
        try:
            expected = rules.apply(state, move)
        except InputError:
            with pytest.raises(Mistake):
                Meaning(rules.model, state).transition(move)
            continue
        found = Meaning(rules.model, state).transition(move)
        if isinstance(expected, Diagnostic):
            assert found is None
        else:
            assert found == (expected.states, pytest.approx(expected.cost))
            successors += expected.states
    return successors


def random_state(model, random):
    return tuple(
        random.choice([0, 1, 2, 3, variable.codes - 1]) if variable.codes > 100 else random.randrange(variable.codes)
        for variable in model.variables
        for _ in range(variable.size)
    )


def replayed(rules, state, moves):
    try:
        results = [(move, rules.apply(state, move)) for move in moves]
    except InputError:
        return MISTAKE
    return [(move, each.states[0], each.cost) for move, each in results if not isinstance(each, Diagnostic)]


def assert_generated_code_agrees(rules, tiers, state, moves):
    """On the children, in whatever order the ranks put them."""
    for found in (outcome(tier.successors, state) for tier in tiers):
        expected = replayed(rules, state, moves)
        if MISTAKE in (found, expected):
            assert found == expected
        else:
            assert sorted(each[:2] for each in found) == [each[:2] for each in expected]


def check_random_rule(seed):
    """Whether the rule was accepted."""
    random = Random(seed)
    print(text := expressions.rule(random))
    try:
        rules = load(expressions.PRELUDE + text)
    except InputError:
        return False
    tiers = [Tier(Program(rules.model), name) for name in ("python", "simulated")]
    for _ in range(4):
        state = random_state(rules.model, random)
        agreed_successors(rules, state, range(4))
        if rules.model.rules[0].kind == "then":
            assert_generated_code_agrees(rules, tiers, state, range(4))
    return True


@settings(max_examples=12)
@given(st.integers(0, 2**32))
def test_random_rules(seed):
    with some_tiny(Random(seed)) if seed % 2 else nullcontext():
        assert sum(check_random_rule(seed + n) for n in range(12)) >= 4


@pytest.mark.parametrize("keyword", ["split", "outcome"])
def test_branches_that_all_change_nothing_are_no_move(keyword):
    rules = load(f"""
        state x: 0..1  start x = 0  goal x == 1
        rule R(n: 0..2) {keyword} for i in 1..n: x := i - 1
    """)
    solves, idles, moves = (rules.apply((0,), move) for move in range(3))
    assert idles.message == "`R(1)` changes nothing"
    assert (solves.states, moves.states) == ((), ((0,), (1,)))
    assert [move for move, *_ in Program(rules.model).connectors().python()((0,))] == [0, 2]


@pytest.mark.parametrize("name", [name for name in bundled_rule_sets() if name not in LIBRARIES and "/" not in name])
def test_bundled_rule_sets_along_a_walk(name):
    rules, random = load_source(read_source(name)), Random(0)
    model, state = rules.model, rules.model.starts[0]
    last = model.rules[-1]
    moves = range(last.first_move + prod(parameter.codes for parameter in last.parameters))
    for _ in range(6):
        meaning = Meaning(model, state)
        assert all(meaning.value(each.term, {}) for each in model.goal) == (rules.unmet_goal(state) is None)
        assert any(meaning.value(each.term, {}) for each in model.deadends) == (rules.deadend(state) is not None)
        assert load_source(read_source(name), None, [f"start {rules.describe(state)}"]).model.starts == (state,)
        state = random.choice(agreed_successors(rules, state, moves[:200]) or [state])
