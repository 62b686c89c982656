"""An instance reads the cells that its conditions look at, even where their types make a condition certain."""

import pytest

from prodsys import loads, solve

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
