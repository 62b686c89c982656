"""Faults that users of other search tools report, where they concern writing a rule file."""

import json

import pytest

import prodsys
from prodsys import cli
from prodsys.errors import InputError

BASE = "state x: 0..3 rule UP when x < 3 then x := x + 1 start x = 0 "


@pytest.mark.parametrize("text", ["goal x == 2 # no line end", "const format = 2 def iffy = x goal iffy == format"])
def test_a_last_comment_and_a_name_that_starts_with_a_keyword(text):
    assert prodsys.solve(prodsys.loads(BASE + text)).cost == 2


@pytest.mark.parametrize(
    ("line", "column", "hint"),
    [
        ("const when = 1", 7, "try `When` or `when_`"),
        ("deadend x = 1", 11, "write `==`"),
        ("rule R then x = 1", 15, "write `:=`"),
        ("RULE R then x := 1", 1, "write `rule`"),
    ],
)
def test_a_slip_is_located_and_says_what_to_write(line, column, hint):
    with pytest.raises(InputError) as caught:
        prodsys.loads(f"{BASE}goal x == 2\n{line}")
    [error] = caught.value.diagnostics
    assert (error.span.line, error.span.column, error.hint) == (2, column, hint)


def test_check_names_the_impossible_conjunct_and_the_precondition_that_never_holds():
    rules = prodsys.loads(BASE + "rule R when x > 1 and x * x == 5 then x := 0 goal x > 0 and x % 4 == x - 4")
    assert prodsys.solve(rules).status == "unsolvable"
    found = [(each.kind, each.diagnostic.span.text) for each in prodsys.check(rules).warnings]
    assert found == [("goal", "x % 4 == x - 4"), ("rule", "x * x == 5")]


def test_the_wrong_parity_is_unsolvable_with_the_number_of_states(capsys):
    assert cli.run(["solve", "tiles", "--problem", "wrong_parity"]) == 1
    assert "ran out after 12 states" in capsys.readouterr().out


def test_two_effects_on_one_cell_must_agree():
    text = "state a[1..2]: 0..2 rule R(i: 1..2, j: 1..2) then a[i] := 1, a[j] := {} start a = 0 goal a[1] == 1"
    assert prodsys.solve(prodsys.loads(text.format(1))).plan == ("R(1, 1)",)
    with pytest.raises(InputError, match=r"in `R\(1, 1\)`: `a\[1\]` gets two values"):
        prodsys.solve(prodsys.loads(text.format(2)))


def test_a_bad_plan_gives_the_step_and_the_precondition(tmp_path, capsys):
    (plan := tmp_path / "bad.plan").write_text("MOVE(C, A)\nMOVE(A, Table)")
    assert cli.run(["verify", "blocks", str(plan), "--json"]) == 1
    answer = json.loads(capsys.readouterr().out)
    assert (answer["step"], answer["notes"][0]) == (2, "`clear(X)` is false, with p = A")
