"""Limits cover the work around a search, hold without threads, and leave the best plan so far."""

import os
import subprocess
import sys
import threading

import pytest

from prodsys import check, cli, explore, loads, solve
from prodsys.search import monitor, run
from prodsys.solving import replay
from prodsys.views.picture import files

FREE_WALK = """
use "grid.rules"
type Cell = (row: 1..7, col: 1..7)
state at: Cell
rule WALK(d: Dir) when at + step[d] in Cell then at := at + step[d] cost 0
start at = (1, 1)
goal at == (7, 7)
"""
LINE = "const N = 1000000000\nstate x: 0..N\nrule A when x < N then x := x + 1\nstart x = 0\ngoal x == N\n"


@pytest.fixture
def no_threads(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)


@pytest.mark.parametrize("wanted", ["count", "all"])
def test_a_count_that_is_stopped_keeps_a_plan(wanted):
    result = solve(loads(FREE_WALK), engine="python", time_limit=0.5, **{wanted: True})
    assert (result.status, result.reason, result.cost, result.solutions) == ("incomplete", "time", 0, None)


@pytest.mark.parametrize(("module", "name"), [(run, "path_to"), (replay, "replay")])
def test_a_limit_stops_the_building_and_the_replay_of_a_plan(module, name, monkeypatch):
    work = getattr(module, name)

    def late(*arguments):
        monitor.CURRENT.get().stop("time")
        return work(*arguments)

    monkeypatch.setattr(module, name, late)
    monkeypatch.setattr(monitor, "_GRACE", 0)
    result = solve(loads(LINE, set="N=50"), engine="python")
    assert (result.status, result.reason, result.plan, result.expanded) == ("incomplete", "time", None, 50)


@pytest.mark.parametrize("strategy", ["bfs", "backtrack1", "recognize-act"])
def test_the_limit_on_expansions_leaves_time_to_trace_and_draw(strategy, tmp_path, monkeypatch):
    monkeypatch.setattr(monitor, "_GRACE", 0)
    rules, picture = loads(LINE, set="start x = 7654320"), tmp_path / "tree.svg"
    result = solve(rules, strategy=strategy, engine="python", max_expansions=5, draw=picture)
    assert (result.reason, result.notes) == ("expansions", ())
    assert "7654324" in result.trace.format("text") and "7654324" in picture.read_text("utf-8")


def test_the_limit_on_expansions_leaves_time_to_replay_the_plans(monkeypatch):
    monkeypatch.setattr(monitor, "_GRACE", 0)
    result = solve(loads(FREE_WALK), strategy="backtrack1", engine="python", all=True, max_expansions=500)
    assert (result.reason, result.cost) == ("expansions", 0)


def test_a_time_limit_still_stops_the_drawing_after_the_limit_on_expansions(tmp_path, monkeypatch):
    write = files.write_search

    def late(*arguments):
        monitor.CURRENT.get().stop("time")
        write(*arguments)

    monkeypatch.setattr(files, "write_search", late)
    monkeypatch.setattr(monitor, "_GRACE", 0)
    rules, picture = loads(LINE, set="start x = 7654320"), tmp_path / "tree.svg"
    result = solve(rules, strategy="bfs", engine="python", max_expansions=5, draw=picture)
    assert result.reason == "expansions" and "7654324" not in picture.read_text("utf-8")


@pytest.mark.parametrize("strategy", ["bfs", "astar", "backtrack1", "aostar"])
def test_limits_and_progress_need_no_thread(no_threads, strategy):
    reports = []
    result = solve(loads(LINE), strategy=strategy, time_limit=0.7, progress=reports.append)
    assert (result.status, result.reason, result.engine) == ("incomplete", "time", "python")
    assert reports[-1].counters.expanded > 0


def test_check_keeps_its_limit_without_a_thread(no_threads):
    assert check(loads(LINE), time_limit=0.2).reason == "time"


def test_an_exception_in_the_progress_callback_ends_the_job():
    with pytest.raises(ZeroDivisionError):
        solve(loads(LINE), engine="python", progress=lambda _: 1 / 0)


@pytest.mark.parametrize("command", [solve, explore, check])
def test_a_limit_stops_the_loading_of_a_file(command, tmp_path, monkeypatch):
    monkeypatch.setattr(monitor, "_GRACE", 0)
    file = tmp_path / "slow.rules"
    file.write_text("const S = sum(i * j % 7 for i in 1..4000 for j in 1..4000)\n" + LINE)
    result = command(file, time_limit=0.05)
    assert (result.status, result.reason, result.seconds) == ("incomplete", "time", 0)


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "jsonl"])
def test_a_trace_is_empty_if_a_limit_stops_the_loading(format, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(monitor, "_GRACE", 0)
    file = tmp_path / "slow.rules"
    file.write_text("const S = sum(i * j % 7 for i in 1..4000 for j in 1..4000)\n" + LINE)
    assert cli.run(["solve", str(file), "--trace-format", format, "--time-limit", "0.05"]) == 3
    assert ('"reason": "time"' if format == "jsonl" else "Incomplete:") in capsys.readouterr().out


def test_numpy_starts_no_threads_in_a_command():
    """Where it cannot start them, it sends the process a Ctrl-C."""
    threads = "__import__('numpy') and __import__('psutil').Process().num_threads() + 40"
    program = f"from prodsys.cli import commands, main; commands.run = lambda _: {threads}; main()"
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    assert subprocess.run([sys.executable, "-c", program], env=environment, check=False).returncode == 41
