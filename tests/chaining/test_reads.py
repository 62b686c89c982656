"""An instance reads the cells that its conditions look at, even where their types make a condition certain."""

from random import Random

import pytest

from prodsys import InputError, loads, solve
from prodsys.chaining.memory import NEWEST
from prodsys.chaining.python import PythonMatcher
from prodsys.chaining.running import network_for
from prodsys.errors import Mistake
from prodsys.search.options import BY_RECENCY, Options, combined
from tests.chaining.plain import cells_read
from tests.generate import rule_file

TEXT = """
    state b: 0..1  state a[1..2]: {{Low, High}}  state s: list(0..1, 2)  state n: 0..5  state on: bool
    def is_known(i) = a[i] in {{Low, High}}
    rule NOTE(k: {{2}}) when {} then n := min(n + 1, 5)
    rule CHANGE when n == 1 then b := 1, a[2] := High, s := [1]
    start b = 0, a = Low, s = [], n = 0, on = true
"""


@pytest.mark.parametrize(
    ("condition", "fires_again"),
    [
        ("b >= 0", True),
        ("0 <= b < 9", True),
        ("is_known(k)", True),
        ("is_known(1)", False),
        ("all(is_known(i) for i in 1..2)", True),
        ("len(s) <= 2", True),
        ("not on or b in 0..1", True),
        ("on or b in 0..1", False),
        ("not on or not on or b in 0..1", True),
        ("(b >= 0 and on) or not on", True),
        ("b * 0 + k == 2 and on", True),
        ("(on if b == 0 else on)", True),
        ("any(is_known(i) for i in 1..2)", False),
        ("any(is_known(i) and i == 2 for i in 1..2)", True),
        ("0 > k > b or on", False),
        ("on let unused = b", True),
    ],
)
def test_refraction(condition, fires_again):
    plan = solve(loads(TEXT.format(condition)), resolve="refraction").plan
    assert plan == ("NOTE(2)", "CHANGE", *["NOTE(2)"] * fires_again)


@pytest.mark.parametrize("engine", ["python", "native"])
def test_recency(engine):
    rules = loads("""
        state b: 0..1  state x: bool  state y: bool  start b = 0, x = false, y = false
        rule B then b := 1  rule X when not x then x := true  rule Y when not y and b >= 0 then y := true
    """)
    assert solve(rules, resolve="recency", engine=engine).plan == ("B", "Y", "X")


def test_the_matcher_reads_what_the_interpreter_does():
    compared = 0
    for seed in range(25):
        random = Random(seed)
        try:
            rules = loads(rule_file(random, rule_factor=2))
            start = rules.model.starts[0]
            moves = [move for move, _, _ in rules.space.successors.python()(start)]
        except (InputError, Mistake):
            continue
        options = Options(resolve=combined([BY_RECENCY]))
        network = network_for(rules._rule_base, options.resolve, native=False)
        matcher = PythonMatcher(network, None, options)
        for move in random.sample(moves, min(len(moves), 10)):
            read = {cell for cell in range(len(start)) if is_read(matcher, network.rule_of(move), move, cell)}
            assert as_facts(rules, read) == as_facts(rules, cells_read(rules, start, move)), (seed, move)
            compared += 1
    assert compared > 50


def is_read(matcher, rule, move, cell):
    matcher.memory[matcher.ages + cell] = 1
    matcher.examine(rule, move)
    matcher.memory[matcher.ages + cell] = 0
    return matcher.memory[matcher.registers + NEWEST]


def as_facts(rules, cells):
    """A list is one fact, and a cell with only one value is none."""
    facts = rules._rule_base.facts
    return {facts.name(cell) for cell in cells if facts.variable(cell).codes > 1}
