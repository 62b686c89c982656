"""No output replaces an input or half replaces a file, and no state of the streams gives a traceback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from prodsys import cli
from prodsys.files import PACKAGE

posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
ENVIRONMENT = os.environ | {"PYTHONPATH": str(PACKAGE.parent)}


def shell(line):
    line = line.replace("prodsys", f"'{sys.executable}' -m prodsys")
    return subprocess.run(line, shell=True, capture_output=True, text=True, env=ENVIRONMENT, check=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("def h(state):\n    with open('data.csv') as file:\n        return int(file.read())\n")
    Path("data.csv").write_text("0")


@pytest.mark.parametrize(
    "line",
    [
        "solve jugs --heuristic mine.py:h --plan-file mine.py",
        "solve jugs --heuristic mine.py:h --plan-file data.csv",
        "compare jugs --heuristic mine.py:h --overwrite --csv mine.py",
        "compare jugs --heuristic mine.py:h --overwrite --csv data.csv",
    ],
)
def test_no_output_replaces_an_input(line, capsys):
    target = Path(line.split()[-1])
    before = target.read_text()
    assert cli.run(line.split()) == 2
    assert "so it is not overwritten" in capsys.readouterr().err
    assert target.read_text() == before


@posix
def test_a_failed_write_keeps_the_earlier_file():
    Path("plan.txt").write_text("earlier")
    done = shell("ulimit -f 0; prodsys solve jugs --plan-file plan.txt")
    assert (done.returncode, Path("plan.txt").read_text()) == (2, "earlier")
    assert "cannot write `plan.txt`" in done.stderr
    assert sorted(os.listdir()) == ["data.csv", "mine.py", "plan.txt"]


@posix
def test_a_replaced_file_keeps_its_link_and_its_permissions():
    Path("plan.txt").touch(0o600)
    Path("link").symlink_to("plan.txt")
    assert cli.run(["solve", "jugs", "--plan-file", "link"]) == 0
    assert Path("link").is_symlink() and Path("plan.txt").read_text()
    assert Path("plan.txt").stat().st_mode & 0o777 == 0o600


@posix
@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("solve jugs >&-", 0),
        ("solve jugs 2>&-", 0),
        ("solve nowhere >&- 2>&-", 2),
        ("play jugs <&-", 0),
        ("compare jugs --strategy bfs <&- >&- 2>&-", 0),
    ],
)
def test_closed_streams(line, code):
    done = shell(f"prodsys {line}")
    assert (done.returncode, done.stderr) == (code, "")


@pytest.mark.parametrize("module", ["signal", "click", "prodsys.api.solve"])
def test_ctrl_c_during_start_up(module):
    script = f"""
import _signal, sys
sys.modules.pop("signal", None)
_signal.signal(_signal.SIGINT, _signal.default_int_handler)
sys.addaudithook(lambda event, of: event == "import" and of[0] == {module!r} and _signal.raise_signal(_signal.SIGINT))
from prodsys.cli import main
main()
"""
    command = [sys.executable, "-c", script, "solve", "jugs"]
    done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, check=False)
    assert (done.returncode, done.stderr) == (130, "")
