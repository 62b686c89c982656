"""Generated code against the reference evaluator: successors, their order and costs, goals, heuristics and mistakes."""

from random import Random

import pytest
from hypothesis import assume, given, settings, strategies

import prodsys
from prodsys.compiler.program import PASSES, Program
from prodsys.errors import InputError
from prodsys.files import bundled_rule_sets
from prodsys.language.layers import read_source
from prodsys.language.text import make_source
from tests.compiler.tiers import Tier, assert_agrees_on_walk
from tests.generate import rule_file
from tests.reference import Reference

seeds = strategies.integers(0, 2**32)


def assert_file_agrees(text, tiers, passes=PASSES, steps=6):
    model, reference = prodsys.loads(text).model, Reference(make_source("<rules>", text))
    for tier in tiers:
        assert_agrees_on_walk(Tier(Program(model, passes), tier), reference, Random(0), steps)


def assert_random_file_agrees(seed, tiers, passes=PASSES):
    random = Random(seed)
    most_states, mistakes = random.choice([600, 10**9, 10**30]), random.random() < 0.5
    switches = {"branches": random.random() < 0.2, "lists": random.random() < 0.3}
    text = rule_file(random, mistakes=mistakes, most_states=most_states, **switches)
    if mistakes:
        try:
            prodsys.loads(text)
        except InputError:  # the checker is sure of one
            assume(False)
    assert_file_agrees(text, tiers, passes)


@given(seeds)
def test_all_passes_together(seed):
    assert_random_file_agrees(seed, ["python", "simulated"])


@pytest.mark.parametrize("name", ["none", *sorted(PASSES)])
@settings(max_examples=8)
@given(seeds)
def test_each_pass_alone(name, seed):
    assert_random_file_agrees(f"{name} {seed}", ["simulated"], PASSES & {name})


@settings(max_examples=3)
@given(seeds)
def test_machine_code(seed):
    assert_random_file_agrees(seed, ["native"])


@pytest.mark.parametrize("name", bundled_rule_sets())
def test_bundled_rule_set(name):
    source = read_source(name)
    try:
        model = prodsys.load(name).model
    except InputError:
        assert "start" not in source.text  # it is only there to be used by others
        return
    for tier in ("python", "simulated"):
        assert_agrees_on_walk(Tier(Program(model), tier), Reference(source), Random(name), 4)


def test_machine_code_on_several_words_and_negative_ranges():
    text = """
        type Place = -20..9
        state level[Place]: -3..3
        state at: Place
        rule SHIFT(to: Place, by: -2..2)
          when abs(to - at) <= 2 and level[to] != by
          then level[to] := level[at] // 2 + by, at := to
          cost (level[to] % -2 + 1) * 0.5
          rank -by * level[at]
        start level = {p: p % 7 - 3 for p in Place}, at = -4
        goal count(level[p] < 0 for p in Place) > 12
        heuristic low = sum(abs(level[p] * p) for p in Place) / 8
    """
    assert prodsys.loads(text).program.layout.words > 1
    assert_file_agrees(text, ["python", "native"], steps=30)


def many_rules(last_limit):
    rules = (f"rule R{n}(i: 1..3) when a[i] + x != {n} then a[i] := (a[i] + x) % 4, x := {n % 3}" for n in range(7))
    last = f"rule LAST when x < {last_limit} then x := x + a[1]"  # a mistake in some states
    return f"state x: 0..3 state a[1..3]: 0..3 {' '.join(rules)} {last} start x = 1, a = 0 goal x == 3"


def test_many_rules_are_compiled_in_pieces_and_an_edit_changes_one(monkeypatch):
    monkeypatch.setattr("prodsys.compiler.program.LONG", 250)
    before, after = ([piece.source for piece in prodsys.loads(many_rules(n)).program.pieces()] for n in (2, 3))
    assert len(before) > 1
    assert sum(old != new for old, new in zip(before, after, strict=True)) == 1
    assert_file_agrees(many_rules(3), ["native"], steps=60)


@pytest.mark.parametrize("guard", ["", "a[j] != Unset and"])
@pytest.mark.parametrize("size", [6, 18])
def test_terms_that_are_taken_apart_by_cell(size, guard):
    """Without the guard, whether an unset cell is a mistake depends on the cells before it."""
    text = f"""
        type I = 1..{size}
        const near[I] = {{i: {{j for j in I if 0 < abs(i - j) <= 1 + i % 2}} for i in I}}
        state a[I]: 0..6 | {{Unset}}
        state b[I]: 0..4
        state at: I
        rule SET(v: 0..6)
          when all(not ({guard} a[j] + j - at == v) for i in near[at] for j in near[i])
          then a[at] := v, b[j] := (b[j] + v) % 5 for j in near[at]
          cost sum(b[j] * j for j in near[at])
        rule GO(to: I)
          when any(b[j] > b[at] for j in near[to]) or max(b[j] for j in 1..to) < 2
          then at := to
        start a = 0, b = {{i: i % 5 for i in I}}, at = 1
        goal all({guard} a[j] >= 2 for j in near[at])
    """
    assert_file_agrees(text, ["simulated"], steps=90)


@pytest.mark.parametrize(
    ("test", "is_listed"),
    [
        ("(at, to) in roads", True),
        ("(to, at) in roads", True),
        ("to in beside[at]", True),
        ("(at, to) in tolls", True),
        ("(at, to) in roads or (to, at) in roads", True),
        ("(at, to) in roads and (at + to) % 3 != 0", True),
        ("(at - 1, to + 1) in roads", False),
    ],
)
def test_a_loop_over_a_sparse_relation(test, is_listed):
    text = f"""
        type Town = -5..200
        const beside[Town] = {{a: {{a * k % 206 - 5 for k in {{3, 7, 11}}}} for a in Town}}
        const roads = {{(a, b) for a in Town for b in beside[a]}}
        const tolls = {{road: 1 for road in roads}}
        state at: Town
        rule GO(to: Town) when {test} then at := to
        start at = 1
        goal at == 2
    """
    assert_file_agrees(text, ["python", "simulated"], steps=12)
    if is_listed:
        assert all("for to in" not in prodsys.loads(text).code(native) for native in (False, True))


@pytest.mark.parametrize(
    "test",
    [
        "a[i] == 1 if b[i] > x else b[i] + x != 4",
        "not (a[i] == x or b[i] == 2)",
        "is_near(i, (a[x] * b[x] + a[0] * b[1] + b[a[1]]) % 9)",
        "any(a[j] == i % 3 and b[j] != x for j in 0..x) or b[i] == a[i]",
    ],
)
def test_a_mask_that_is_made_from_the_masks_of_its_parts(test):
    text = f"""
        state a[0..11]: 0..2
        state b[0..11]: 0..4
        state x: 0..5
        def is_near(i: 0..11, n: 0..8) = a[i] == n % 3 or b[i] == n // 2
        rule R(i: 0..11) when {test} then a[i] := (a[i] + 1) % 3, b[x] := i % 5, x := i % 6
        start a = 1, b = 3, x = 0
        goal x == 5
    """
    assert_file_agrees(text, ["simulated"], steps=30)


def nested(depth, body):
    return f"{body} " + " ".join(f"for i{n} in 0..(x + {n}) // {depth}" for n in range(depth))


@pytest.mark.parametrize(
    "rule",
    [
        f"rule R when count({nested(60, 'i59 + i0 == 0')}) > 0 then x := 1 - x",
        f"rule R then a[i59] := x {nested(60, '')}",
        f"rule R then {nested(60, '')}: a[i58] := 1 - a[i59]",
        f"rule R split {nested(30, '')}: a[i29] := 1",
        "rule R then a[i] := 1 for i in 0..1 " + " ".join(f"if a[i] + x != {n + 2}" for n in range(90)),
        "rule R " + " ".join(f"when a[x] + x * {n} != 1" for n in range(2, 150)) + " then x := 1 - x",
        f"rule R({', '.join(f'p{n}: 0..{int(n % 4 == 0)}' for n in range(25))}) when p0 != p24 then x := p8",
        "rule R when " + "(a[x] == 0 or " * 90 + "x == 1" + ")" * 90 + " then x := 1 - x",
    ],
    ids=["quantifier", "effect", "prefix", "split", "ifs", "whens", "parameters", "brackets"],
)
def test_deeper_than_python_nests(rule):
    text = f"state x: 0..1 state a[0..1]: 0..1 {rule} start x = 1, a = 0 goal x == 0"
    assert_file_agrees(text, ["python", "simulated"])
