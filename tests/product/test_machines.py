"""What differs from one machine to another: shells, code pages, quotas and missing libraries."""

import json
import os
import pickle
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import pytest

import prodsys
from prodsys import cli
from prodsys.cases.flatten import MOST_STEPS
from prodsys.experiments import executors
from prodsys.heuristics.abstraction.abstraction import exact_abstraction
from prodsys.heuristics.patterns import native_table, python_table
from prodsys.heuristics.patterns.projection import Pattern, project
from prodsys.heuristics.patterns.source import source_of
from prodsys.heuristics.patterns.task import Task
from prodsys.native import resources
from prodsys.search.monitor import Monitor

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


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has cgroups")
def test_a_container_has_less_than_its_machine(monkeypatch):
    monkeypatch.setattr("proclimits.get_cpu_limit", lambda: 0.5)
    monkeypatch.setattr("proclimits.get_memory_budget", lambda: SimpleNamespace(available=1000))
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


WITHOUT_COMPILER = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[1:]))
import prodsys
from prodsys.search import tiers

tiers.LOADING = tiers._COMPILING = 0  # so that any search would go native if it could
results = [prodsys.solve("hanoi", heuristic=name) for name in ("zero", "auto", "lmcut")]
print({(each.cost, each.engine) for each in results}, prodsys.explore("jugs").engine)
print(prodsys.check("jugs", heuristic="auto").heuristics["auto"].overestimates)
try:
    prodsys.solve("jugs", engine="native")
except prodsys.InputError as error:
    print(error.diagnostics[0].message)
"""


@pytest.mark.parametrize(
    ("missing", "environment", "cause"),
    [
        (["numba", "llvmlite"], {}, "llvmlite is not installed"),
        ([], {"NUMBA_DISABLE_JIT": "1"}, "`NUMBA_DISABLE_JIT` is set"),
    ],
)
def test_without_a_compiler_all_runs_on_the_python_tier(missing, environment, cause):
    command = [sys.executable, "-c", WITHOUT_COMPILER, *missing]
    printed = subprocess.check_output(command, env=os.environ | environment, text=True).splitlines()
    cost = prodsys.solve("hanoi").cost
    assert printed == [f"{{({cost}, 'python')}} python", "0", f"there is no native tier here: {cause}"]


WITH_OWN_STRATEGY = """
import prodsys
from prodsys.search import tiers
from tests.lab.own import best_first

tiers.LOADING = tiers._COMPILING = 0
print(prodsys.solve("hanoi", set={"N": 10}, strategy=best_first).engine)
for strategy in (best_first, "bfs"):
    try:
        print(prodsys.solve("jugs", strategy=strategy, engine="native").engine)
    except prodsys.InputError as error:
        print(error.diagnostics[0].message)
"""


@pytest.mark.parametrize("library", ["Numba", "llvmlite"])
def test_a_library_that_cannot_be_imported_leaves_the_python_tier(library, tmp_path):
    (tmp_path / f"{library.lower()}.py").write_text("raise OSError('wrong version\\nand much advice')")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    environment = os.environ | {"PYTHONPATH": path, "PRODSYS_CACHE": str(tmp_path / "cache")}
    printed = subprocess.check_output([sys.executable, "-c", WITH_OWN_STRATEGY], env=environment, text=True)
    cause = f"{library} cannot be imported (OSError: wrong version)"
    if library == "Numba":
        assert printed.splitlines() == ["python", f"there is no native tier here for your own code: {cause}", "native"]
    else:
        assert printed.splitlines() == ["python", *[f"there is no native tier here: {cause}"] * 2]


@pytest.mark.parametrize("name", ["tiles", "bridge", "jugs"])
def test_python_fills_the_same_tables_as_machine_code(name):
    monitor = Monitor()
    model = prodsys.load(name).model
    task = Task(source_of(exact_abstraction(model, MOST_STEPS, monitor.check), model), monitor.check)
    for features in combinations(range(min(len(task.features), 5)), 2):
        for pattern in (Pattern(features), Pattern(features, frozenset(features[:1]))):
            given = project(task, pattern, task.costs), True, monitor
            assert python_table.distances(*given) == native_table.distances(*given)


def test_a_pickled_rule_set_holds_no_path_of_this_system(tmp_path):
    (tmp_path / "base.rules").write_text('use "hanoi" const N = 3')
    (tmp_path / "top.rules").write_text('use "base.rules"')
    pickled = pickle.dumps(prodsys.load(tmp_path / "top.rules"))
    assert b"pathlib" not in pickled
    for path in tmp_path.iterdir():
        path.unlink()
    assert prodsys.solve(pickle.loads(pickled)).cost == 7
