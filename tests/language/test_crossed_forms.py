"""Forms of the language that meet in one expression mean in generated code what they mean to the interpreter."""

from random import Random

import pytest

import prodsys
from prodsys.compiler.program import Program
from prodsys.errors import InputError
from prodsys.language.settler import Settler
from tests.compiler.tiers import Tier, random_state
from tests.language.meaning import load
from tests.language.test_lowering import agreed_successors, assert_generated_code_agrees

DECLARATIONS = """
    type Cell = (1..2, 1..3)
    const road = {1: 5, 2: 1}
    state x: 1..3  state big: 0..10 ** 6  state mixed: 0..2 | {None}  state at: Cell  state a[1..3]: 0..2
    state word: list({chr(n) for n in 97..122}, 12)  state digits: list({"0", "1", "2"}, 15)
    state wall[Cell]: {"#", "."}  state rows: list(list(0..2, 3), 2)  state done: bool
    start x = 1, big = 0, mixed = None, at = (1, 1), a = 0, word = "", digits = "1", wall = ".", done = false,
      rows = []
    goal done
"""


@pytest.mark.parametrize(
    "clauses",
    [
        "cost max((i % 2, mixed if i == 1 else 0) for i in 1..x)[1]",
        "cost max((a[i], mixed if i == 2 else i) for i in 1..3)[1]",
        "then at := min((distance(c, at) / x, c) for c in Cell if c != at)[2]",
        "cost max((big * big * a[i], big, i) for i in 1..3)[3]",
        "cost count(v[1] == v[2] for v in (1..x, road))",
        "cost min((sqrt(a[i] + i), i) for i in 1..3)[2]",
        "cost min((1 / (big + a[i] * i + 1), i) for i in 1..3)[2]",
        "let radius = sqrt(big % 9) when all(a[i] < radius for i in 1..3)",
        "when {i: a[i] for i in 1..2} == {i: a[4 - i] for i in 1..2}",
        "when {i: 4 * a[i] + 1 for i in 1..x} != road",
        "when x in (0..30) - " + " - ".join(f"{{{n}}}" for n in range(2, 30)),
        "then big := round(sqrt(big))",
        "then big := round(1000 / sqrt(big))",
        "then big := round(big ** 0.5)",
        "then big := sqrt(big - big % 7 * x) if big % 2 == 0 else sqrt(big * big)",
        "then big := sqrt(big * big / 100) * 10 // 2",
        "when sqrt(big * big) * 0.1 * 3 == big * 0.3",
        "when sum(abs(sqrt(big * big * i * i)) * 0.1 for i in 1..x) == big * 0.3",
        "cost count(true for i in 1..sqrt(big * big) % 5)",
        'cost len(split(wall, "#"))',
        'then word := lower("A" + upper(word[2..12]))',
        "cost int(digits) % 7",
        "then word := min(word[i..9] + word[1..i - 1] for i in 1..x)",
        "then word := max([word, reverse(word)])",
        "then rows[1][x] := a[1]",
        "then rows[1][1] := rows[1][x], rows[1][x] := rows[1][1]",
        "then for i in 1..len(rows): rows[i][j] := a[j] for j in 1..len(rows[i]) then rows[1][1] := 1",
        "when sin(x * a[1] * acos(-1) / 180) * big > 9000",
        "then rows[i][a[i]] := rows[1][1] for i in 1..len(rows)",
        "cost where({i: a[i] for i in 1..3}, 1)",
    ],
)
def test_lowering_agrees(clauses):
    rules, random = load(f"{DECLARATIONS} rule R {clauses} then done := not done"), Random(0)
    states = [random_state(rules.model, random) for _ in range(25)]
    assert [child for state in states for child in agreed_successors(rules, state, [0])]
    tiers = [Tier(Program(rules.model), name) for name in ("python", "simulated")]
    for state in states:
        assert_generated_code_agrees(rules, tiers, state, [0])


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_root_of_a_large_range_is_stored_and_compared_exactly(engine):
    rules = prodsys.loads("""
        state x: 0..10 ** 6  rule ROOT then x := round(sqrt(x))  start x = 6500  goal sqrt(x) * 0.1 == 0.3
    """)
    assert [state.x for state in prodsys.solve(rules, engine=engine).states] == [6500, 81, 9]


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize("size", [9, 10**6])
@pytest.mark.parametrize(
    ("goal", "first"),
    [
        ("x > 1 and sqrt(x) * sqrt(x) == x", 2),
        ("x > 1 and sqrt(x) ** 2 <= x", 2),
        ("x > 1 and not sqrt(x) ** 2 < x and sqrt(x) ** 2 != 2", 3),
        ("sqrt(2) + sqrt(8) == sqrt(2 * x)", 9),
        ("sqrt(10 ** 14 + 5 - x) == 10 ** 7", 5),
    ],
)
def test_rounding_does_not_part_equal_numbers(goal, first, size, engine):
    rules = prodsys.loads(f"state x: 0..{size}  rule UP when x < 9 then x := x + 1  start x = 0  goal {goal}")
    assert prodsys.solve(rules, engine=engine).cost == first


def test_a_list_that_doubles_by_nesting_is_refused():
    doubled = " ".join(f"const a{n + 1} = [a{n}, (a{n}, 1)]" for n in range(40))
    with pytest.raises(InputError, match="10,000,000 members, which is the limit"):
        prodsys.loads(f"const a0 = [1] {doubled} state x: bool start x = a40 == a40 goal x")


def test_a_proof_has_each_list_as_one_fact():
    rules = prodsys.loads("""
        state s: list({"a", "b"}, 3)  start s = "baa"
        rule SWAP(i: 1..2) when s[i..i + 1] == "ba" then s[i] := "a", s[i + 1] := "b"
    """)
    assert str(prodsys.solve(rules, how="s").proof).splitlines() == [
        's == "aab", by SWAP(2)',
        '└─ s == "aba", by SWAP(1)',
        '   └─ s == "baa", at the start',
    ]


@pytest.mark.parametrize("answers", [("aba", "2, 1", "3"), ('"aba"', "(2, 1)", "[3]")])
def test_lists_and_tuples_are_asked_for(answers):
    talk = prodsys.consult(
        prodsys.loads("""
            state name: list({"a", "b"}, 20)  state at: (1..3, 1..3)  state dice: list(1..6, 9)  state ok: bool
            ask name  ask at  ask dice
            rule FITS when name == reverse(name) and len(name) == 3 and at == (2, 1) and dice == [3] then ok := true
            start name = "", at = (1, 1), dice = [6, 6], ok = false  goal ok
        """)
    )
    for answer in answers:
        talk.answer(answer)
    assert (talk.result().status, talk.result().asked) == ("solved", ("name", "at", "dice"))
    assert 'name == "aba", as you said' in str(talk.how())


@pytest.mark.parametrize("first", [0, 1])
def test_automatic_rules_without_an_end_are_not_interpreted_to_the_limit(first, monkeypatch):
    interpreted, find_first = [], Settler.first
    monkeypatch.setattr(Settler, "first", lambda *given: interpreted.append(1) or find_first(*given))
    text = f"state t: 0..10 ** 9  rule GO then t := 1  auto rule TICK when t > 0 then t := t + 1  start t = {first}"
    with pytest.raises(InputError, match="more than 1,000,000 times") as error:
        prodsys.solve(prodsys.loads(text + " goal t == 5"), engine="python")
    assert "`TICK` leads to: t = 1000002" in error.value.diagnostics[0].notes
    assert len(interpreted) < 50_000


def test_an_assertion_about_the_numbers_of_a_line_points_to_that_line():
    text = """const input = ""  const rows = [numbers(line) for line in lines(input)]
        assert all(len(row) == 2 for row in rows), "two numbers"  state x: bool  start x = true"""
    with pytest.raises(InputError, match="two numbers") as error:
        prodsys.loads(text, input="5 10\n4 2 1\n6 7\n")
    assert error.value.diagnostics[0].span.text == "4 2 1"
