"""Cases against the generated code, in every state."""

from itertools import product

import pytest
from hypothesis import assume, given, settings, strategies

import prodsys
from prodsys.backward.case_regression import regression_space
from prodsys.backward.invert import inverted
from prodsys.backward.subgoals import Subgoals
from prodsys.cases import interpreter
from prodsys.cases.case import Case, Effect, contains, intersection
from prodsys.cases.flatten import Flattener
from prodsys.compiler.layout import Layout
from prodsys.errors import InputError, Mistake
from prodsys.native import toolchain
from prodsys.native.machine import Ints, bits_float
from tests.generate import rule_files


def all_states(sizes):
    return product(*map(range, sizes))


def attempt(function, state):
    try:
        return function(state)
    except Mistake:
        return "mistake"


def natively(function, packing):
    routine, stride = function.native(), packing.words + 2
    toolchain.link(routine)
    out = Ints.zeros(packing.capacity * stride)

    def arcs(state):
        count = routine.fill(Ints.of(packing.pack(state)), out)
        if count < 0:
            raise Mistake
        records = [out.at(each * stride).read(stride) for each in range(count)]
        return [(move, packing.unpack(child), bits_float(cost)) for move, cost, *child in records]

    return arcs


def loaded(text):
    try:
        return prodsys.loads(text)
    except InputError:
        assume(False)


@settings(max_examples=80)
@given(rule_files(mistakes=True, wide=False, most_states=200))
def test_the_interpreter_agrees_with_generated_code(text):
    rules = loaded(text)
    flattener, layout = Flattener(rules.model), rules.program.layout
    cases = flattener.cases()
    function = interpreter.successors(cases, flattener.sizes, layout)
    native = natively(function, interpreter.packing(cases, layout))
    for state in all_states(flattener.sizes):
        expected = attempt(rules.space.successors.python(), state)
        assert attempt(function.python(), state) == expected
        assert attempt(native, state) == expected


@pytest.mark.parametrize("overlap", [False, True])
@given(rule_files(mistakes=True, wide=False, most_states=200))
def test_the_boxes_of_the_goal_hold_exactly_its_states(overlap, text):
    rules = loaded(text)
    flattener = Flattener(rules.model, overlap=overlap)
    boxes, mistakes = flattener.goal()
    for state in all_states(flattener.sizes):
        expected, holders = attempt(rules.space.is_goal.python(), state), sum(contains(box, state) for box in boxes)
        assert (bool(holders) if overlap else holders) == (expected != "mistake" and bool(expected))
        mistaken = any(contains(box, state) for box in mistakes)
        assert mistaken >= (expected == "mistake") if overlap else mistaken == (expected == "mistake")


@pytest.mark.parametrize(
    ("name", "overrides", "count"),
    [("fifteen", [], 48), ("blocks_n", ["N=9"], 81), ("lights_out", [], 9), ("hanoi", ["N=12", "P=4"], 2 * 12 * 12)],
)
def test_boxes_are_cut_by_tests_and_not_by_values(name, overrides, count):
    assert sum(not case.mistake for case in Flattener(prodsys.load(name, set=overrides).model).cases()) <= count


def test_a_sum_is_cut_by_the_cell_that_stays_so_that_each_case_has_one_inverse():
    text = "state a: 0..30 state b: 0..30 start a = 1, b = 1 goal a == 7"
    text += " rule AB when a + b <= 30 then a := a + b rule BA when a + b <= 30 then b := a + b"
    flattener = Flattener(prodsys.loads(text).model)
    cases = flattener.cases()
    assert len(inverted(cases, flattener.sizes, 1000)) == len(cases) == 60


@given(strategies.randoms(use_true_random=True))
def test_groups_of_cases_and_facts_give_what_their_members_give_alone(random):
    """Some cells are wider than a word, and some lie across two."""
    sizes = random.choices([2, 3, 30, 62, 63, 150], k=6)
    subgoals, codes = Subgoals(sizes), [random.choices(range(size), k=3) for size in sizes]

    def boxes(count, cells):
        made = [{c: 1 << random.choice(codes[c]) | 1 << random.choice(codes[c]) for c in cells()} for _ in range(count)]
        return sorted(made, key=lambda box: sorted(box.items()))

    def effect(cell):
        source = random.randrange(6)
        table = random.choices(codes[cell], k=sizes[source])
        return random.choice([Effect(cell, table[0]), Effect(cell, source=source, table=table)])

    cases = [Case(n, box, (effect(n // 10),)) for n, box in enumerate(boxes(60, lambda: random.sample(range(6), 3)))]
    fact = boxes(20, lambda: [1, 2, 4, 5])
    space = regression_space(subgoals, [], cases, [], subgoals.facts([fact]))
    alone = [regression_space(subgoals, [], [case], [], []).successors.python() for case in cases]
    successors, is_refuted = natively(space.successors, space.packing()), space.is_deadend.native()
    toolchain.link(is_refuted)
    for box in boxes(30, lambda: random.sample(range(6), random.randint(1, 6))):
        subgoal = subgoals.of_box(box)
        assert successors(subgoal) == space.successors.python()(subgoal) == [a for each in alone for a in each(subgoal)]
        refuted = not any(intersection(box, each) for each in fact)
        assert is_refuted.test(Ints.of(subgoals.pack(subgoal))) == space.is_deadend.python()(subgoal) == refuted


def test_guards_read_the_old_state_and_the_last_effect_wins():
    model = prodsys.loads("state a: 0..2 state b: 0..2 start a = 0, b = 0 goal a == 1").model
    effects = (Effect(0, 1), Effect(1, 2, guard={0: 0b101}), Effect(1, 1, guard={0: 0b100}))
    cases, layout = [Case(7, {}, effects, 3)], Layout(model.variables)
    function = interpreter.successors(cases, [3, 3], layout)
    for arcs in (function.python(), natively(function, interpreter.packing(cases, layout))):
        assert [arcs((a, 0)) for a in range(3)] == [[(7, (1, 2), 3)], [], [(7, (1, 1), 3)]]
