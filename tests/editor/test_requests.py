"""The playground's Python side, without a browser."""

import json

import pytest

from prodsys.editor.playground.catalog import catalog
from prodsys.editor.playground.requests import Requests

WALK = "type Dir = {{{}}} state at: Dir | {{Home}} rule GO(d: Dir) then at := d start at = Home goal false"


@pytest.fixture
def ask(tmp_path):
    requests = Requests(str(tmp_path), print)

    def ask(method, files, **arguments):
        files = files if isinstance(files, dict) else {"a.rules": files}
        request = {"method": method, "files": files, "arguments": {"file": next(iter(files))} | arguments}
        answer = json.loads(requests.answer(json.dumps(request)))
        return answer["value"] if "value" in answer else answer["errors"][0]["message"]

    return ask


def position(ask, files, *moves):
    return ask("position", files, problem=None, start=1, moves=moves)


def test_every_example_opens_as_it_is_pictured(ask):
    examples = catalog()["examples"]
    assert len(examples) > 50
    for example in examples:
        assert position(ask, example["files"])["picture"] == example["picture"], example["name"]


@pytest.mark.parametrize(
    ("directions", "keys"),
    [
        ("West, North", ["ArrowLeft", "ArrowUp"]),
        ("左, 下", ["ArrowLeft", "ArrowDown"]),
        ("L, U, R, D", ["ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"]),
        ("D, E", [None, None]),
        ("Across, Down", [None, None]),
        ("Up_Left, Up_Right, Down", [None, None, "ArrowDown"]),
    ],
)
def test_arrow_keys(ask, directions, keys):
    assert [move["key"] for move in position(ask, WALK.format(directions))["moves"]] == keys


def test_the_moves_that_an_edit_leaves_possible_are_kept(ask):
    assert position(ask, WALK.format("A, B"), "GO(A)", "GO(B)", "GO(A)")["depth"] == 3
    assert position(ask, WALK.format("A, C"), "GO(A)", "GO(B)", "GO(A)")["depth"] == 1


def test_a_review_of_many_problems_comes_in_parts(ask, monkeypatch):
    clock = iter(range(1000))
    monkeypatch.setattr("prodsys.editor.diagnostics.perf_counter", lambda: next(clock) * 0.02)
    text = WALK.format("A") + "\nproblem good goal at == A\nproblem bad goal at == B"
    assert ask("review", text) == ask("review", text) == {"unfinished": True}
    assert [mark["message"] for mark in ask("review", text)["marks"]] == ["unknown name `B`"]


def test_rules_without_a_goal_fire_and_say_how(ask):
    text = "state x: 0..2 rule UP when x < 2 then x := x + 1 start x = 0"
    assert "2 firings" in ask("solve", text, problem=None, options={})["verdict"][0]
    assert position(ask, text, "UP", "UP")["sentence"] == "No rule applies, after 2 moves."
    assert "UP" in ask("try_text", text, text="how x", problem=None, start=1, moves=["UP"])["proof"]


def test_no_file_of_a_project_is_run_or_leaves_its_folder(ask, tmp_path):
    files = {"a.rules": WALK.format("A"), "own.py": "raise SystemExit"}
    for option in "strategy", "heuristic":
        assert "there is no" in ask("solve", files, problem=None, options={option: f"{tmp_path}/own.py:f"})
    assert "cannot be the name" in ask("problems", {"../a.rules": ""})


def test_play_with_gains_says_what_the_command_says(ask):
    rules = "state x: 0..2 rule UP when x < 2 then x := x + 1 gain 3 if x == 0 else -1 start x = 0 goal true"
    assert position(ask, rules, "UP")["sentence"] == "1 move made. Gained so far: 3. This is a goal."
    hint = ask("hint", rules, problem=None, start=1, moves=["UP"])
    assert hint == {"words": ["Stop here: there is nothing more to gain."]}
