"""`check --against`, `--require`, many files at once, and `verify` of an order."""

import csv
import re
from itertools import permutations
from pathlib import Path

import pytest

import prodsys
from prodsys import InputError
from prodsys.files import RULESETS
from prodsys.search.events import Selected

COUNTER = "state x: 0..4 rule UP when x < 4 then x := x + 1 start x = 0 goal x == 3"


@pytest.mark.parametrize(
    ("change", "kind", "moves"),
    [
        ("start x = 1", "start", 0),
        ("start for n in 0..1: x = n", "start", 0),
        ("goal x >= 3", "goal", 4),
        ("deadend x == 2", "deadend", 2),
        ("rule UP when x < 3 then x := x + 1", "missing move", 3),
        ("rule SKIP when x == 1 then x := 3", "extra move", 1),
        ("rule UP when x < 4 then x := x + 1 cost 1.5 if x == 2 else 1", "cost", 2),
        ("rule UP then x := x + 1", "mistake", 4),
        ("state x: -3..9 rule UP then x := x + 1", "extra move", 4),
        ("state x: -3..9 rule UP when x < 2 then x := x + 1 rule ON(n: 3..4) when x == n - 1 then x := n", None, 0),
        ("rule AGAIN when x == 0 then x := 1 rule NEVER when x > 9 then x := 0 cost 0.25", None, 0),
    ],
)
def test_the_nearest_difference(change, kind, moves):
    result = prodsys.check(prodsys.loads(COUNTER, set=change), against=prodsys.loads(COUNTER))
    assert (result.status, result.equivalent) == (("failed", False) if kind else ("ok", True))
    if kind:
        assert (result.difference.kind, result.difference.path.moves) == (kind, ("UP",) * moves)


def test_rules_that_differ_only_in_a_table():
    for change in ("size=[4, 2]", "wanted=1"):
        assert prodsys.check(prodsys.load("jugs", set=change), against="jugs").equivalent is False
    dearer = prodsys.load("graph", set="cost={(S, A): 1, (S, B): 2, (A, C): 1, (B, C): 2.5, (C, G): 6}")
    assert prodsys.check(dearer, against="graph").difference.kind == "cost"


@pytest.mark.parametrize("name", ["puzzles/nim", "hanoi_reduction", "puzzles/water_sort", "puzzles/knapsack"])
def test_the_names_of_rules_make_no_difference(name):
    renamed = re.sub(r"^rule (\w+)", r"rule \1_2", (RULESETS / f"{name}.rules").read_text("utf-8"), flags=re.MULTILINE)
    result = prodsys.check(prodsys.loads(renamed), against=name, max_states=300, audit_states=1, engine="python")
    assert result.difference is None
    assert result.states > 10


def test_games_and_partial_comparisons():
    assert prodsys.check(prodsys.load("puzzles/nim", set="payoff 7"), against="puzzles/nim").difference.kind == "payoff"
    informed = prodsys.load("fifteen", set="heuristic mine = 0")
    assert prodsys.check(informed, against="fifteen", max_states=50, audit_states=50, engine="python").equivalent
    partly = prodsys.check(
        prodsys.load("tiles", set="deadend board[1, 1] == board[1, 2]"), against="tiles", max_states=50
    )
    assert (partly.status, partly.equivalent) == ("incomplete", None)
    with pytest.raises(InputError, match="it has the variables `at`, and the reference `water`"):
        prodsys.check("graph", against="jugs")


def test_requirements():
    assert prodsys.check("graph", require="admissible").status == "ok"
    assert prodsys.check("graph", require=["admissible", "monotone"]).unmet == ("`h` is not monotone",)
    assert prodsys.check("jugs", require="admissible").status == "failed"
    borrowed = prodsys.check(prodsys.loads('use "graph"'), against="graph", require="admissible")
    assert borrowed.unmet == ("it has no heuristic of its own that can be audited",)
    assert prodsys.check("tiles", require="admissible", max_states=9, audit_states=500).status == "incomplete"


def test_a_folder_is_marked_file_by_file_and_none_reads_another(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    right = COUNTER + " heuristic h = 1 if x < 3 else 0 # secret"
    files = {
        "right.rules": (right, "ok"),
        "=formula.rules": (COUNTER + " heuristic h = 9", "failed"),
        "broken.rules": ("state x 1", "error"),
        "copies.rules": ('use "right.rules"', "error"),
        "copies_folder.rules": ('use "pat/part.inc"', "error"),
        "copies_model.rules": ('use "../model.rules" heuristic h = 0', "error"),
        "peeks.rules": (right + '\nconst text = read("right.rules") assert len(text) > 0, "empty"', "error"),
        "pat/main.rules": ('use "part.inc" heuristic own = 0', "ok"),
        "sam/main.rules": ('use "../pat/main.rules"', "error"),
        "order.txt": ("0 1 2 3", "ok"),
        "wrong_order.txt": ("0 2", "failed"),
    }
    for name, text in {**{name: text for name, (text, _) in files.items()}, "pat/part.inc": right}.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(text)
    (tmp_path / "in" / "link.rules").symlink_to("right.rules")
    (tmp_path / "model.rules").write_text(COUNTER)
    monkeypatch.chdir("in")
    marking = prodsys.check(".", against="../model.rules", require="admissible", strategy="ucs", csv="../m.csv")
    expected = {name: status for name, (_, status) in files.items()} | {"link.rules": "error"}
    assert {each.file: each.status for each in marking.files} == expected
    assert all("not read" in each.message for each in marking.files if each.file.startswith(("cop", "peek", "sam")))
    assert "secret" not in str(marking.to_json())
    rows = {row["file"]: row for row in csv.DictReader((tmp_path / "m.csv").read_text().splitlines())}
    assert (rows["'=formula.rules"]["admissible"], rows["wrong_order.txt"]["step"]) == ("no", "2")


@pytest.mark.parametrize(
    ("marked", "name", "is_read"),
    [
        ("ada.rules", "ben.rules", False),
        (["ada.rules", "ben.rules"], "late/cy.plan", False),
        (".", "di.txt", False),
        (".", "handout_2.txt", True),
        ("ada.rules", "handouts/map.txt", True),
        ("ada.rules", "n.txt", True),
    ],
)
def test_a_neighbour_that_is_not_being_marked_is_read_only_if_it_is_a_handout(
    marked, name, is_read, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    texts = {"ada.rules": f'{COUNTER} assert read("{name}") == "0"', "ben.rules": COUNTER, "n.txt": "0", name: "0"}
    for file, text in {**texts, "model.rules": f'{COUNTER} assert read("n.txt") == "0"'}.items():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(text)
    try:
        result = prodsys.check(marked, against="model.rules", jobs=1)
        message = "" if result.status == "ok" else result.files[0].message
    except InputError as error:
        message = error.diagnostics[0].message
    assert message == ("" if is_read else f"`{Path(name)}` may belong to another submission, so it is not read")


def test_an_endless_file_costs_only_its_own_row(tmp_path):
    (tmp_path / "endless.rules").write_text("state x: 0..10 ** 9 rule UP then x := x + 1 start x = 0 goal x < 0")
    (tmp_path / "small.rules").write_text(COUNTER)
    marking = prodsys.check(tmp_path, time_limit=2, max_states=10**9, engine="python", jobs=1)
    assert [(each.status, each.details.get("reason")) for each in marking.files] == [
        ("incomplete", "time"),
        ("ok", None),
    ]


@pytest.mark.parametrize("strategy", ["bfs", "dfs", "ucs", "greedy", "astar", "modified-a", "graphsearch"])
@pytest.mark.parametrize("name", ["textbook/eight", "textbook/reexpansion", "romania", "missionaries"])
def test_the_order_of_a_trace_passes(name, strategy):
    rules, bound = prodsys.load(name), {"bound": 5} if strategy == "dfs" else {}
    for ties in [None] if strategy in ("bfs", "dfs") else ["latest", "lower-h"]:
        trace = prodsys.solve(rules, strategy=strategy, ties=ties, trace=True, symmetry=False, **bound).trace
        nodes = [event.node for event in trace if isinstance(event, Selected)]
        names = [trace.names[node] for node in nodes]
        assert prodsys.verify(rules, names, strategy=strategy, **bound)
        assert prodsys.verify(rules, names, strategy=strategy, ties=ties or "earliest", **bound)
        assert prodsys.verify(rules, names[1:], strategy=strategy, **bound).step == 1
        assert not prodsys.verify(rules, names[:-1], strategy=strategy, **bound)
    if len(nodes) < 15:
        assert prodsys.verify(rules, [repr(trace.states[node]) for node in nodes], strategy=strategy, **bound)


def test_just_the_orders_that_differ_in_ties_pass():
    rules = prodsys.load("graph", set="cost={(S, A): 1, (S, B): 1, (S, C): 2, (B, G): 1}")

    def passing(**options):
        orders = (("S", *rest) for size in range(5) for rest in permutations("ABCG", size))
        return {"".join(order) for order in orders if prodsys.verify(rules, order, strategy="ucs", **options)}

    assert passing() == {"SABG", "SBAG", "SABCG", "SBACG"}
    assert passing(ties="earliest") == {"SABCG"}


def test_homework_under_a_wrong_name_is_reported_as_skipped(tmp_path):
    names = ["ann.rules", "bob.rules.txt", "cy/work.docx", "di/work.rules", "di/data.txt", "handout.txt", ".git/x"]
    for path in (tmp_path / name for name in names):
        path.parent.mkdir(exist_ok=True)
        path.write_text(COUNTER)
    (marks := tmp_path / "marks.csv").touch()
    marking = prodsys.check(tmp_path, against=prodsys.loads(COUNTER), csv=marks, overwrite=True, jobs=1)
    assert [Path(each.file).name for each in marking.files] == ["ann.rules", "work.rules"]
    assert marking.to_json()["skipped"] == [str(tmp_path / "bob.rules.txt"), str(tmp_path / "cy" / "work.docx")]
    assert "Skipped 2 files" in repr(marking)
