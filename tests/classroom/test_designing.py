"""`--unique`, `explore --distances`, `sample` and whole packs, each against plain searches."""

import csv
import json

import pytest

import prodsys
from prodsys import InputError, cli

COINS = """
const total = 10
state took[{3, 4, 6, 10}]: bool
rule TAKE(c: {3, 4, 6, 10}) when not took[c] then took[c] := true
start took = false
goal sum(c for c in {3, 4, 6, 10} if took[c]) == total
"""


@pytest.mark.parametrize("strategy", [None, "dfs", "backtrack", "backjump", "ucs"])
def test_unique_agrees_with_the_number_of_goal_states(strategy):
    for total in (0, 2, 7, 10, 13, 14, 23):
        rules = prodsys.loads(COINS, set={"total": total})
        goals, result = prodsys.explore(rules).goals, prodsys.solve(rules, unique=True, strategy=strategy)
        assert result.unique == (goals == 1)
        assert len({plan.states[-1] for plan in result.plans}) == min(goals, 2)


def test_unique_on_the_native_tier_and_past_a_goal():
    rules = prodsys.loads("state x: 0..5 rule UP when x < 5 then x := x + 1 start x = 0 goal x >= 4")
    result = prodsys.solve(rules, unique=True, engine="native")
    assert (result.unique, [plan.cost for plan in result.plans]) == (False, [4, 5])
    stopped = prodsys.solve(rules, unique=True, bound=4)
    assert (stopped.status, stopped.reason, stopped.unique, stopped.cost) == ("incomplete", "bound", None, 4)


def test_distances_are_the_costs_of_cheapest_plans(tmp_path):
    result = prodsys.explore("graph", set="goal at == C", distances=True, csv=tmp_path / "d.csv")
    rows = list(csv.DictReader((tmp_path / "d.csv").read_text().splitlines()))
    for row in rows:
        cost = prodsys.solve("graph", set=["goal at == C", f"start {row['state']}"], strategy="ucs").cost
        assert row["distance"] == ("" if cost is None else str(cost))
    assert (len(rows), result.doomed, result.farthest, result.to_json()["hardest"]) == (5, 1, 2.5, ["at = B"])
    with pytest.raises(InputError, match="exists already"):
        prodsys.explore("graph", csv=tmp_path / "d.csv")
    sokoban = prodsys.explore("sokoban", distances=True)
    assert (sokoban.states, sokoban.doomed, sokoban.farthest) == (422, 192, 17)


@pytest.mark.parametrize(("options", "moves"), [({"depth": 9}, 9), ({"depth": "max"}, 17), ({"walk": 6}, None)])
def test_samples_are_distinct_and_solvable(options, moves):
    rules = prodsys.load("sokoban")
    starts = prodsys.sample(rules, instances=5, **options).starts
    assert len(set(starts)) == 5
    assert starts == prodsys.sample(rules, instances=5, **options).starts
    assert starts != prodsys.sample(rules, instances=5, seed=1, **options).starts
    for start in starts:
        plan = prodsys.solve(rules, start=start).plan
        assert plan
        assert moves in (None, len(plan))


def test_printed_variants_keep_their_overrides_and_their_difficulty(tmp_path, capsys):
    words = ["jugs", "--problem", "five_three", "--set", "wanted=1", "--strategy", "ucs", "--expanded", "4..9"]
    assert cli.run(["sample", *words, "--instances", "99"]) == 0
    (pack := tmp_path / "pack.rules").write_text(printed := capsys.readouterr().out)
    assert "of the 99 starts could be found" in printed
    problems = prodsys.load(pack).problems
    assert problems
    for problem in problems:
        result = prodsys.solve(pack, problem=problem, strategy="ucs")
        assert 4 <= result.expanded <= 9
        assert result.state.water["Big"] == 1


def test_a_pack_is_solved_in_one_command(tmp_path, capsys):
    words = ["sokoban", "--problem", "input", "--set", "number=1..len(levels)", "--strategy", "bfs", "--json"]
    for plans in ([], ["--plans"]):  # rows without a plan are not resumed
        assert cli.run(["compare", *words, "--results", str(tmp_path / "r.jsonl"), *plans]) == 0
        rows = json.loads(capsys.readouterr().out)["rows"]
    assert [row["parameters"] for row in rows] == [{"number": 1}, {"number": 2}]
    for row in rows:
        assert prodsys.verify("sokoban", row["plan"], problem="input", set=row["parameters"])
