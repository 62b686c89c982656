"""What a release wrote still opens, whole. Each folder holds files that the release of its name made."""

import json
from pathlib import Path

import pytest

import prodsys

FIRST = Path(__file__).parent / "0.1.0"
TASKS = Path(__file__).parent.parent / "pddl" / "tasks"


@pytest.mark.parametrize(
    ("rules", "plan", "cost"),
    [
        ("blocks", "blocks.plan", 3),
        ("jugs", "jugs.plan", 6),
        ("sokoban", "sokoban.plan", 14),
        ("puzzles/rush_hour", "rush_hour.plan", 16),
        ("puzzles/word_ladder", "word_ladder.plan", 5),
        ("tsp", "tsp.txt", 25),
        ("missionaries", "missionaries.json", 11),
    ],
)
def test_a_plan(rules, plan, cost):
    verdict = prodsys.verify(rules, FIRST / plan)
    assert (verdict.status, verdict.cost) == ("ok", cost)


def test_a_plan_for_a_pddl_task():
    verdict = prodsys.verify(TASKS / "ferry.pddl", FIRST / "ferry.plan", problem=TASKS / "ferry-three.pddl")
    assert (verdict.status, verdict.cost) == ("ok", 6)


def test_a_results_file():
    _, *stored = map(json.loads, (FIRST / "results.jsonl").read_text("utf-8").splitlines())
    read = {row.run: row for row in prodsys.Comparison.read(FIRST / "results.jsonl").rows}
    assert len(read) == len(stored) == 5
    for row in stored:
        assert {key: getattr(read[row["run"]], key) for key in row} == row
