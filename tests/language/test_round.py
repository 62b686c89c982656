"""`round` gives the nearest integer, with halves going upward, in constants and in generated code alike."""

import pytest

import prodsys
from prodsys.errors import InputError
from tests.compiler.tiers import Tier

CASES = [
    ("n / 2", 5, 3),
    ("n / 2", -5, -2),
    ("n / 3", -5, -2),
    ("n / 3", 4, 1),
    ("n", -7, -7),
    ("n * 0.1 + 0.2", 3, 1),
    ("9 / (n + 10)", -4, 2),
    ("sqrt(abs(n))", 7, 3),
    ("sqrt(abs(n) / 4)", 9, 2),
    ("n / 2 - 0.000000000000000000001", 5, 2),
]


@pytest.mark.parametrize(("expression", "x", "nearest"), CASES)
def test_it_is_the_same_everywhere(expression, x, nearest):
    rules = prodsys.loads(f"""
        state x: -9..9
        state y: -20..20
        def f(n) = round({expression})
        const WANTED = f({x})
        rule ROUND then y := f(x)
        start x = {x}, y = 20
        goal y == WANTED and y == {nearest}
    """)
    assert prodsys.solve(rules).cost == prodsys.solve(rules, direction="backward").cost == 1
    [(_, child, _)] = Tier(rules.program, "simulated").successors(rules.model.starts[0])
    assert child == (x + 9, nearest + 20)


def test_a_rounded_distance_over_many_values_is_a_cost():
    text = "state x: 0..9999\nrule GO when x < 3 then x := x + 1 cost round(sqrt(x * x + 8))\nstart x = 0\ngoal x == 3"
    assert prodsys.solve(prodsys.loads(text)).cost == 3 + 3 + 3


def test_a_def_of_that_name_hides_it():
    text = "def round(n) = n + 1\nstate x: 0..9\nrule UP when x < 9 then x := round(x)\nstart x = 0\ngoal x == 2"
    assert prodsys.solve(prodsys.loads(text)).cost == 2


def test_a_variable_may_be_called_round():
    text = (
        "state round: 0..9\nrule UP when round < 5 then round := round(round + 1.5)\nstart round = 0\ngoal round == 4"
    )
    assert prodsys.solve(prodsys.loads(text)).cost == 2


@pytest.mark.parametrize("argument", ["(1, 2)", "(x, 2)", "x == 1", '"a"'])
def test_only_a_number_is_rounded(argument):
    with pytest.raises(InputError, match=r"2:\d+: .*number"):
        prodsys.loads(f"state x: 0..9\nrule R then x := round({argument})\nstart x = 0\ngoal x == 2")
