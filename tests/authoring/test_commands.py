"""Plans pass from one command to the next, and output survives where it is sent."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from prodsys import cli
from prodsys.cli.output import colored

CHINESE = (
    'type 岸 = {左, 右} state 船: 岸 rule 划(到: 岸) then 船 := 到 start 船 = 左 goal 船 == 右 show "#;" for i in 1..2'
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("river.txt").write_text(CHINESE, "utf-8")
    return lambda *words: (cli.run(list(words)), capsys.readouterr().out)


@pytest.mark.parametrize(
    "name", ["blocks", "maze", "frogs", "one_stroke", "hanoi_reduction", "counterfeit", "nim", "river.txt"]
)
def test_all_that_solve_writes_verifies(name, run):
    for form in [], ["--no-states"], ["--json"] * (name != "counterfeit"):
        code, text = run("solve", name, "--plan-file", "saved.plan", "--engine", "python", *form)
        Path("printed.plan").write_text(text, "utf-8")
        assert (code, run("verify", name, "printed.plan")[0], run("verify", name, "saved.plan")[0]) == (0, 0, 0)


def test_after_and_the_rest_make_a_whole_plan(run):
    Path("first.plan").write_text("1. MOVE(A, C)\n")
    assert (
        json.loads(run("solve", "blocks", "--after", "first.plan", "--plan-file", "rest.plan", "--json")[1])["cost"]
        == 3
    )
    assert run("verify", "blocks", "rest.plan", "--after", "MOVE(A, C)")[0] == 0
    Path("whole.plan").write_text(Path("first.plan").read_text() + Path("rest.plan").read_text())
    assert run("verify", "blocks", "whole.plan") == (0, "The plan works: 4 moves, cost 4.\n")


@pytest.mark.parametrize("target", ["main.rules", "./river.txt", "link", "broken.rules", "first.plan"])
def test_a_plan_file_never_replaces_an_input(target, run):
    Path("main.rules").write_text('use "river.txt"')
    Path("broken.rules").write_text("rule (")
    Path("first.plan").write_text("# no moves")
    os.link("main.rules", "link")
    before = Path(target).read_bytes()
    assert run("solve", "main", "--after", "first.plan", "--plan-file", target)[0] == 2
    assert Path(target).read_bytes() == before


def test_a_search_without_a_plan_keeps_the_old_file(run):
    Path("old.plan").write_text("FILL(Big)")
    assert run("solve", "jugs", "--problem", "six_three", "--plan-file", "old.plan")[0] == 1
    assert Path("old.plan").read_text() == "FILL(Big)"


@pytest.mark.parametrize("words", [["solve", "hanoi"], ["check", "animals"], ["play", "blocks"]])
def test_a_pipe_that_closes_is_no_error(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "prodsys", *words], input=b"help", stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_terminal_that_is_not_utf8(run):
    command = [sys.executable, "-m", "prodsys", "solve", "river.txt"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"1. \\u5212(\\u53f3)" in done.stdout


def test_redirected_output_is_utf8_in_any_locale(run):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": ""}
    command = [sys.executable, "-m", "prodsys", "solve", "river.txt"]
    Path("out.plan").write_bytes(subprocess.run(command, capture_output=True, env=os.environ | locale).stdout)
    assert run("verify", "river.txt", "out.plan")[0] == 0


def test_no_color(monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert colored(sys.stderr)
    monkeypatch.setenv("NO_COLOR", "1")
    assert not colored(sys.stderr)
