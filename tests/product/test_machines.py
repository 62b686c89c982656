"""What differs from one machine to another: shells, code pages, quotas and missing libraries."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import proclimits

import prodsys
from prodsys import cli
from prodsys.experiments import executors
from prodsys.native import resources

COUNTER = "state x: 0..9 rule UP when x < 9 then x := x + 1 start x = 0 goal x == 2"


def test_compare_expands_wildcards_and_its_csv_suits_excel(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "zähler"):
        Path(f"{name}.rules").write_text(COUNTER)
    assert cli.run(["compare", "*.rules", "--csv", "runs.csv", "--strategy", "bfs", "--json"]) == 0
    assert [row["cost"] for row in json.loads(capsys.readouterr().out)["rows"]] == [2, 2]
    assert (text := Path("runs.csv").read_text("utf-8")).startswith("\ufeffrun,")
    assert "zähler" in text


def test_a_table_and_a_tree_keep_their_shape_in_a_legacy_code_page():
    command = [sys.executable, "-m", "prodsys", "solve", "textbook/andor", "--trace"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode("cp1252")
    assert "\\u" not in printed
    assert len({len(line) for line in printed.splitlines() if line.startswith("|")}) == 1
    assert prodsys.verify("textbook/andor", printed).status == "ok"


def test_a_container_has_less_than_its_machine(monkeypatch):
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: 0.5)
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: SimpleNamespace(available=1000))
    assert (resources.usable_cores.__wrapped__(), resources.free_memory()) == (1, 1000)


def test_a_run_that_outgrows_its_share_of_memory_is_done_again_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "free_memory", lambda: 300 << 20)
    log = str(tmp_path / "attempts")

    def large(state):
        import time

        if state.x == 0:
            with open(log, "a") as file:
                file.write("x")
            held = b"x" * (200 << 20)
            time.sleep(0.5)
            return held.count(b"y", 0, 1)
        return 0

    found = prodsys.compare(prodsys.loads(COUNTER), strategy="astar", heuristic=[large, "zero"], jobs=2)
    assert [row.cost for row in found.rows] == [2, 2]
    assert Path(log).read_text() == "xx"
