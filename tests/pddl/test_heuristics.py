"""The relaxation heuristics, against their definitions."""

from itertools import combinations
from math import inf

import pytest
from hypothesis import given, settings, strategies

import prodsys
from prodsys.cases.case import Case, Effect
from prodsys.cases.ground import Ground
from prodsys.compiler.layout import Layout
from prodsys.heuristics.relaxation import estimates
from prodsys.heuristics.relaxation.estimator import estimator
from prodsys.heuristics.relaxation.operators import relax
from prodsys.ir.terms import Variable
from prodsys.native import toolchain
from prodsys.native.machine import Ints
from prodsys.search.monitor import Monitor
from prodsys.solving.heuristics import DERIVED, resolve
from tests.backward.test_cases import loaded
from tests.generate import rule_files

CELLS, CODES = 5, 3
LAYOUT = Layout([Variable("cell", 0, CELLS, CODES, None, None)])


def some_facts(random, least, most):
    return {cell: random.randrange(1, CODES) for cell in random.sample(range(CELLS), random.randint(least, most))}


def fact_costs(actions, state, combine):
    costs = dict.fromkeys(enumerate(state), 0)
    for _ in range(CELLS * CODES):
        for needs, adds, price in actions:
            cost = price + combine([0, *(costs.get(fact, inf) for fact in needs.items())])
            costs |= {fact: min(cost, costs.get(fact, inf)) for fact in adds.items()}
    return costs


def relaxed_optimum(actions, state, goal):
    subsets = (each for size in range(len(actions) + 1) for each in combinations(actions, size))
    for subset in sorted(subsets, key=lambda subset: sum(action[2] for action in subset)):
        reached = set(enumerate(state))
        for needs, adds, _ in subset * len(subset):
            reached |= adds.items() if needs.items() <= reached else set()
        if goal.items() <= reached:
            return sum(action[2] for action in subset)
    return inf


def on_both_tiers(function, ground):
    estimate = estimator(function, relax(ground, lambda: None), LAYOUT, Monitor())
    toolchain.link(routine := estimate.native())

    def h(state):
        value = estimate.python()(state)
        assert routine.measure(Ints.of(LAYOUT.pack(state))) == value
        return value

    return h


@settings(max_examples=150)
@given(strategies.randoms(use_true_random=True), strategies.sampled_from([[1], [0, 1, 2, 5], [1, 900, 3000], [0.5, 2]]))
def test_definitions(random, prices):
    actions = [(some_facts(random, 0, 2), some_facts(random, 1, 3), random.choice(prices)) for _ in range(8)]
    goal = some_facts(random, 1, 4)
    cases = [
        Case(move, {cell: 1 << code for cell, code in needs.items()}, tuple(map(Effect, adds, adds.values())), price)
        for move, (needs, adds, price) in enumerate(actions)
    ]
    ground = Ground.of([CODES] * CELLS, cases, [[{cell: 1 << code}] for cell, code in goal.items()])
    functions = [
        on_both_tiers(each, ground) for each in (estimates.hmax, estimates.lmcut, estimates.ff, estimates.hadd)
    ]
    for state in [(0,) * CELLS, *(tuple(random.choices(range(CODES), k=CELLS)) for _ in range(2))]:
        hmax, lmcut, ff, hadd = (function(state) for function in functions)
        for value, combine in ((hmax, max), (hadd, sum)):
            assert value == combine(fact_costs(actions, state, combine).get(fact, inf) for fact in goal.items())
        assert hmax <= lmcut <= relaxed_optimum(actions, state, goal) <= ff <= hadd


@settings(max_examples=40)
@given(rule_files())
def test_admissible_on_rule_files(text):
    admissible = [name for name, each in DERIVED.items() if each.admissible and name != "auto"]
    audit = prodsys.check(loaded(text), heuristic=admissible, engine="python").heuristics
    assert [audit[name].overestimates for name in admissible] == [0] * len(admissible)


ERRANDS = """
state done[1..4]: bool
state steps: 0..5
rule DO(n: 1..4) then done[n] := true cost n / 10
rule STEP when steps < 5 then steps := steps + 1
start done = false, steps = 0
goal all(done[n] for n in 1..4) and steps >= 3
"""


@pytest.mark.parametrize(
    ("name", "h", "optimal"),
    [("hmax", 3, "yes"), ("lmcut", 4, "yes"), ("ff", 4, "if-admissible"), ("blind", 0.1, "yes")],
)
def test_on_a_rule_file(name, h, optimal):
    rules = prodsys.loads(ERRANDS)
    assert resolve(rules, name, Monitor()).function.python()(rules.model.starts[0]) / rules.model.scale == h
    result = prodsys.solve(rules, heuristic=name, engine="python")
    assert (result.cost, result.optimal) == (4, optimal)


@pytest.mark.parametrize("name", ["hmax", "hadd", "ff", "lmcut"])
def test_rules_that_cannot_be_split_are_relaxed_too(name):
    rules = prodsys.loads("state x: 0..99999999\nrule HALVE then x := x // 2\nstart x = 7777777\ngoal x == 0")
    assert 1 < resolve(rules, name, Monitor()).function.python()(rules.model.starts[0]) <= 23
    assert prodsys.solve(rules, heuristic=name, engine="python").cost == 23


def test_auto_does_without_derived_cells_where_they_do_not_flatten(tmp_path, monkeypatch):
    (tmp_path / "domain.pddl").write_text("""
        (define (domain lamps) (:requirements :adl :derived-predicates) (:predicates (on ?x) (seen ?x) (lit))
          (:derived (lit) (exists (?x) (on ?x)))
          (:action switch :parameters (?x) :effect (on ?x))
          (:action look :parameters (?x) :precondition (lit) :effect (when (on ?x) (seen ?x))))""")
    (tmp_path / "task.pddl").write_text(
        "(define (problem two) (:domain lamps) (:objects a b) (:init) (:goal (and (seen a) (seen b))))"
    )
    monkeypatch.setattr("prodsys.cases.flatten.MOST_CASES", 0)
    rules = prodsys.load(tmp_path / "domain.pddl", problem=tmp_path / "task.pddl")
    assert resolve(rules, "auto", Monitor()).function.python()(rules.model.starts[0]) == 2
    assert prodsys.solve(rules, heuristic="auto", engine="python").cost == 4
