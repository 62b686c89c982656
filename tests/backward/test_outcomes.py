"""Rules run on partly known states, against the generated code in each of those states."""

from itertools import product
from unittest.mock import patch

import pytest
from attrs import evolve
from hypothesis import given, settings, strategies

import prodsys
from prodsys.cases import regions
from prodsys.cases.lines import Line
from prodsys.cases.open_values import codes_of
from prodsys.cases.outcomes import Runner
from prodsys.cases.partial import Open, Varying, bounds, spread
from prodsys.cases.regions import all_codes, holding, listed, region_of, split
from prodsys.compiler.program import Program
from prodsys.ir import build
from prodsys.ir.model import Condition
from tests.backward.test_cases import attempt, loaded
from tests.generate import rule_file

operators, small = strategies.sampled_from(["+", "-", "*", "//"]), strategies.integers(-5, 5)


def alone(model, move):
    """The successors by one instance, whatever mistakes the others make."""
    rule, codes = model.instance(move)
    tests = [
        Condition(build.apply("==", each.local, build.const(code)), rule.span)
        for each, code in zip(rule.parameters, codes, strict=True)
    ]
    return Program(evolve(model, rules=(evolve(rule, steps=(*tests, *rule.steps)),))).function("successors")


def allows(value, state, number):
    if isinstance(value, Varying):
        return dict(spread(value, value.codes))[state[value.cell]] == pytest.approx(number)
    if isinstance(value, Open) and value.line:
        return value.line.at(state[value.cause.cell]) == number
    if isinstance(value, Open) and value.among is not None:
        return any(each == pytest.approx(number) for each in value.among)
    return bounds(value)[0] - 1e-9 <= number <= bounds(value)[1] + 1e-9


def check(outcome, state, arcs):
    inside = outcome.region is not None and all(state[cell] in listed(each) for cell, each in outcome.region.items())
    if arcs == "mistake":
        assert outcome.mistake
        assert outcome.undecided or not inside
        return
    assert outcome.mistake is not True
    assert inside or not arcs
    if arcs or (inside and not outcome.undecided):
        child = arcs[0][1] if arcs else state
        assert all(allows(outcome.writes.get(cell, state[cell]), state, code) for cell, code in enumerate(child))
        assert not arcs or allows(outcome.cost, state, arcs[0][2])


@settings(max_examples=40)
@given(strategies.randoms(use_true_random=True), strategies.sampled_from([regions.WIDE, 2]))
def test_an_outcome_covers_each_state_of_its_region_and_is_exact_in_one(random, wide):
    with patch.object(regions, "WIDE", wide):
        check_a_file(random)


def check_a_file(random):
    forms = {name: random.random() < 0.4 for name in ("automatic", "gains", "lists")}
    model = loaded(rule_file(random, mistakes=True, wide=False, most_states=200, **forms)).model
    runner, restless = Runner(model), Program(model.settling).function("successors")
    sizes = runner.sizes
    for move in random.sample(list(runner.instances), min(4, len(runner.instances))):
        successors = alone(model, move)
        for _ in range(4):
            known = [cell for cell in range(len(sizes)) if random.random() < 0.5]
            region = {cell: holding(random.choices(range(sizes[cell]), k=2), sizes[cell]) for cell in known}
            outcome = runner.run(move, region)
            for cause in (outcome.undecided, outcome.mistake):
                assert not isinstance(cause, Varying) or len(split(region, cause, sizes)) > 1
            states = list(product(*(listed(region.get(cell, all_codes(size))) for cell, size in enumerate(sizes))))
            for state in random.sample(states, min(12, len(states))):
                if attempt(restless, state) == []:
                    arcs, exact = attempt(successors, state), runner.run(move, region_of(state, sizes))
                    check(outcome, state, arcs)
                    check(exact, state, arcs)
                    assert (exact.undecided, exact.mistake) == (None, arcs == "mistake")


def test_a_robot_may_stop_anywhere_before_a_wall():
    rules = prodsys.loads("""
        state at[1..2]: 1..9
        def blocked(c) = c > 7 or any(at[o] == c for o in 1..2)
        rule SLIDE then at[1] := at[1] + min(k for k in 1..9 if blocked(at[1] + k)) - 1
        start at = [1, 9] goal at[1] == 4
    """)
    outcome = Runner(rules.model).run(0, {0: 1 << 2})
    assert (list(listed(codes_of(outcome.writes[0], 9))), outcome.mistake) == ([2, 3, 4, 5, 6], False)


def test_a_wide_cell_is_cut_where_it_is_compared():
    rules = prodsys.loads("state x: 0..999999999 rule UP when x + 5 <= 7000 then x := x + 5 start x = 0 goal x == 10")
    runner = Runner(rules.model)
    parts = split({}, runner.run(0, {}).undecided, runner.sizes)
    assert parts == [{0: range(6996)}, {0: range(6996, 10**9)}]
    assert codes_of(runner.run(0, parts[0]).writes[0], 10**9) == range(5, 7001)


@given(strategies.lists(strategies.tuples(operators, small, strategies.booleans())))
def test_a_line_follows_its_operators_and_can_be_undone(steps):
    line, values = Line(), list(range(30))
    for name, number, is_left in steps:
        if combined := line.combined(name, number, is_left):
            line = combined
            values = [build.OPERATORS[name](*((each, number) if is_left else (number, each))) for each in values]
    assert list(map(line.at, range(30))) == values
    low, high = sorted(values[11:18:6])
    assert [code in line.giving(low, high) for code in range(30)] == [low <= each <= high for each in values]
