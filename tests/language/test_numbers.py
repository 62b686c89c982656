"""Numbers are exact, and ties do not depend on the order in which costs are added."""

from fractions import Fraction
from math import comb
from random import Random

import pytest

import prodsys
from prodsys.ir import build
from prodsys.language.lowering import comparisons, numbers
from tests.language.meaning import Meaning

STEPS = "state a: 1..N  state b: 1..N  rule A when a < N then a := a + 1  rule B when b < N then b := b + 1"
OCTILE = """
    state x: 0..9  state y: 0..5  start x = 0, y = 0  goal x == 9 and y == 5
    rule E when x < 9 then x := x + 1
    rule NE when x < 9 and y < 5 then x := x + 1, y := y + 1 cost sqrt(2)
    heuristic octile = max(9 - x, 5 - y) + (sqrt(2) - 1) * min(9 - x, 5 - y)
"""


def solved(text, **options):
    return prodsys.solve(prodsys.loads(text), **{"engine": "python", "strategy": "ucs"} | options)


@pytest.mark.parametrize(
    ("size", "goal", "cost"),
    [
        *((size, "1 / a + 1 / b == 3 / 10", 13) for size in (10, 17, 20, 50, 10**9)),
        (100, "a / (b + 99) * 100 == 29", 28),
        (1000, "sum(1 / (a + i * b) for i in 0..2) == 1 / 3 + 1 / 5 + 1 / 7", 3),
        (1000, "max(i / (a + i * b) for i in 1..3) == 3 / 10 and b == 2", 4),
        (100, "100 * 1.05 ** a == 115.7625", 2),
        (100, "100 * 1.05 ** a // 1 == 207", 14),
        (100, "sqrt(a) * 0.1 == 0.3", 8),
        (30, f"sum([{', '.join(['sqrt(a)'] * 70)}]) == 140", 3),
        (30, "sum(sqrt(a / 100) + 0 * i for i in 1..70) == 14", 3),
        (30, "min(sqrt(a * i) for i in 1..9) * 0.1 * 3 == 0.6", 3),
        (30, "max(sqrt(a * i) for i in 1..3 if i != b) * 0.1 == 0.3", 2),
        (100, "(sqrt(2) if a == 5 else a / 10) + b / 10 == 0.3 and a == 1", 1),
        (100, "[sqrt(i) if i == 7 else i / 10 for i in 1..100][a] + b / 10 == 0.3 and a == 1", 1),
        (30, "sum(1 / (a + i) for i in 1..70) < 3", 3),
        (30, "sum(1 / (a + i) / (a + i + 1) for i in 1..70) == 1 / 5 - 1 / 75", 3),
        (30, "product(1 - 1 / (a + i) for i in 1..30) == 1 / 7", 4),
        *((size, "(a + 990) ** (1 / 3) == 10", 9) for size in (20, 10**6)),
        *((size, "(a / 1000) ** (2 / 3) * 3 == 0.12", 7) for size in (20, 10**4)),
        (10**5, "a * 1.05 ** (b % 40) == 2.205", 2),
        (10**5, "7.9 < 1 + a / 0.5 ** min(b, 70) * 1.01 ** (b % 30)", 2),
        (10**17, "a / (b + 1000) == 2 / (a + 999)", 1),
    ],
)
def test_a_goal_with_fractions(size, goal, cost):
    assert solved(f"const N = {size} {STEPS} start a = 1, b = 1 goal {goal}").cost == cost


def test_a_whole_quotient_may_be_stored_and_any_other_is_a_mistake():
    text = "state x: 0..1000  rule HALVE then x := x / 2  start x = 48  goal x == "
    assert solved(text + "3").cost == 4
    with pytest.raises(prodsys.InputError, match=r"`1\.5` is outside"):
        solved(text + "1")


def test_any_two_fractions_of_64_bits_are_compared_exactly():
    random, top = Random(0), build.LARGEST
    p, r = (build.local("numerator", -top, top) for _ in range(2))
    q, s = (build.local("denominator", 1, top) for _ in range(2))
    tests = {name: comparisons.compare(name, numbers.Num(p, q), numbers.Num(r, s)) for name in ("<", "==", ">")}
    for _ in range(200):
        above, below = random.randint(-(2**31), 2**31), random.randint(1, 2**31)
        j, k = (random.randint(1, 2**31) for _ in range(2))
        values = {p: above * j, q: below * j, r: above * k + random.choice([-1, 0, 1]), s: below * k}
        left, right = Fraction(values[p], values[q]), Fraction(values[r], values[s])
        for name, term in tests.items():
            assert Meaning(None, ()).value(term, values) == build.COMPARISONS[name](left, right)


@pytest.mark.parametrize(
    ("strategy", "engine"), [("ucs", "python"), ("astar", "python"), ("idastar", "python"), ("astar", "native")]
)
def test_every_order_of_irrational_costs_is_a_tie(strategy, engine):
    assert solved(OCTILE, strategy=strategy, engine=engine, count=True).solutions == comb(9, 5)


def test_an_exact_irrational_estimate_passes_the_check():
    assert not prodsys.check(prodsys.loads(OCTILE)).to_json()["warnings"]


def test_one_fine_cost_does_not_blur_the_others():
    arcs = [(0, 1, 0.1), (1, 2, 0.2), (0, 2, 0.3), (0, 2, 5.1234567890123)]
    rules = "".join(f" rule M{n} when at == {a} then at := {b} cost {c}" for n, (a, b, c) in enumerate(arcs))
    assert solved(f"state at: 0..2 {rules} start at = 0 goal at == 2", count=True).solutions == 2


def test_a_backward_estimate_from_a_start_at_zero():
    text = """
        state x: 0..5  state y: 0..6  start x = 0, y = 1  goal x == 5 and y == 6
        rule BOTH when x < 5 and y < 6 then x := x + 1, y := y + 1
        rule X when x < 5 then x := x + 1 cost 5
        rule FERRY when x == 0 and y == 1 then x := 5, y := 6 cost 12
        heuristic h = 5 * abs((goal.x - x) - (goal.y - y))
    """
    assert solved(text, strategy="astar", direction="backward").cost == 5


def test_a_comparison_that_cannot_be_exact_is_refused_among_alternatives_too():
    text = "state x: 1..10 ** 9  state y: 1..3 | {None}  rule R then y := 1  start x = 1, y = 2"
    with pytest.raises(prodsys.InputError, match="too large to work out exactly"):
        prodsys.loads(text + " goal (1.05 ** x if y == 1 else None) == 2")


def test_tiny_costs_are_not_rounded_away():
    text = "state x: 0..1  rule R(n: 1..50) then x := 1 cost 0.5 ** n * sqrt(2)  start x = 0  goal x == 1"
    assert solved(text).plan == ("R(50)",)


@pytest.mark.parametrize(
    ("strategy", "said"),
    [("ucs", "1 cheapest plan."), ("backtrack", "3 loop-free plans."), ("iddfs", "2 shortest plans.")],
)
def test_a_count_says_what_it_counted(strategy, said):
    text = "state x: 0..3  rule ADD(n: 1..2) when x + n <= 3 then x := x + n cost n * n  start x = 0  goal x == 3"
    result = solved(text, strategy=strategy, count=True)
    assert said in str(result)
    assert result.to_json()["counted"].rstrip("s") in said


def test_a_claim_about_rounded_costs_says_how_they_were_rounded():
    text = "state x: 0..1  start x = 0  goal x == 1  rule A then x := 1 cost 1{0}2  rule B then x := 1 cost 1{0}1"
    exact, rounded = solved(text.format(".00000000")), solved(text.format(".000000000000"))
    assert (exact.plan, exact.rounding) == (("B",), None)
    assert "This plan is proved cheapest." in str(exact)
    assert rounded.cost - 1.0000000000001 <= rounded.to_json()["rounding"] < 1e-11
    assert "This plan is proved cheapest for costs taken to 11 decimal places." in str(rounded)


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize(("worth", "heuristic"), [("cost", None), ("gain", "zero"), ("gain", "auto")])
@pytest.mark.parametrize("square", [2, 3, 7])
def test_plans_tie_although_their_costs_are_rounded(square, worth, heuristic, direction, engine):
    """Along a straight line, every way of cutting 9 steps into moves is equally long."""
    rules = prodsys.loads(
        f"state x: 0..9  start x = 0  goal x == 9  rule GO(n: 1..9) when x + n <= 9 then x := x + n "
        f"{worth} sqrt({square} * n * n)"
    )
    result = prodsys.solve(rules, count=True, heuristic=heuristic, direction=direction, engine=engine)
    assert result.solutions == 2**8


def test_free_moves_in_a_circle_add_no_plans_where_costs_are_rounded():
    rules = prodsys.loads(
        """state x: 0..4  state lane: 0..2  start x = 0, lane = 0  goal x == 4 and lane == 0
        rule GO(n: 1..4) when x + n <= 4 and n % 3 == lane then x := x + n cost sqrt(3 * n * n)
        rule SHIFT(to: 0..2) then lane := to cost 0"""
    )
    counted = prodsys.solve(rules, count=True).solutions
    assert counted == len(prodsys.solve(rules, all=True).plans)
    assert counted == prodsys.solve(rules, strategy="backtrack1", bound=20, count=True).solutions
