"""Each NAME.rules here is wrong, and NAME.txt holds all that its author is told.

Each NAME.session holds commands, after `$`, and what they print. They run among copies of the files in `inputs`.
Run with UPDATE_GOLDEN=1 to write the expected text again, then read the difference as prose.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

import prodsys
from prodsys.errors import InputError, Source
from prodsys.language.rulefile import load_source
from prodsys.language.text import decode
from prodsys.solving.replay import proven_plan
from prodsys.views.diagnostics import render
from tests.test_docs import run_command

HERE = Path(__file__).parent


def mistakes(path):
    if not path.name.startswith("run_"):
        with pytest.raises(InputError) as caught:
            load_source(decode(path.name, path.read_bytes()))
        return caught.value.diagnostics
    rule_file = load_source(decode(path.name, path.read_bytes()))
    model = rule_file.model
    return rule_file.explain_mistake(model.starts[0], next(iter(model.heuristics), None)).diagnostics


def compare(output, golden):
    if os.sep != "/":
        output = re.sub(r"\\(?=\w+\.(?:rules|plan))", "/", output)
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(output, encoding="utf-8")
    assert output == golden.read_text(encoding="utf-8")


@pytest.mark.parametrize("path", sorted(HERE.glob("*.rules")), ids=lambda path: path.stem)
def test_message(path, monkeypatch):
    monkeypatch.chdir(HERE)
    compare("\n\n".join(map(render, mistakes(path))) + "\n", path.with_suffix(".txt"))


def write_oversized_files():
    Path("chain").mkdir()
    texts = {f"chain/{n}": f'use "{n + 1}.rules"' for n in range(101)}
    texts["large"] = "#" * (9 << 20)
    rest = "state x: 0..999 start x = 0 goal x == 3\n"
    texts["wide"] = rest + f"def a = {' + '.join('x' * 5000)}\n" + "".join(f"def b{n} = a\n" for n in range(101))
    choices = [" else ".join(f"{{{20 * i + j}, x}} if x == {j}" for j in range(20)) + " else {x}" for i in range(15)]
    texts["choice"] = rest + "".join(f"def s{i} = {each}\n" for i, each in enumerate(choices))
    texts["choice"] += "deadend 1 in (" + " else ".join(f"s{i} if x > {i}" for i in range(15)) + " else {x})"
    for name, text in texts.items():
        Path(f"{name}.rules").write_text(text, encoding="utf-8")


@pytest.mark.parametrize("path", sorted(HERE.glob("*.session")), ids=lambda path: path.stem)
def test_session(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(HERE / "inputs", tmp_path / "inputs"))
    if path.stem == "limits":
        write_oversized_files()
    commands = re.findall(r"^\$ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    output = "\n".join(f"$ {line}\n{run_command(line, capsys, monkeypatch)}" for line in commands)
    compare(re.sub(r"(?m)^[#;] .* tier\.\n", "", output), path)


def test_what_only_python_is_told(monkeypatch):
    monkeypatch.chdir(HERE / "inputs")
    house, game, tasks = (prodsys.load(f"{name}.rules") for name in ("house", "pile", "tasks"))
    monkeypatch.setattr("prodsys.session.session.MOST_MOVES", 2)
    monkeypatch.setattr("prodsys.files.bundled_rule_sets", lambda: dict.fromkeys(["a/twin", "b/twin"]))
    errors = [house.file.explain_mistake(house.model.starts[0])]
    for call in (
        lambda: prodsys.solve(3),
        lambda: prodsys.solve(house, problem="one_way"),
        lambda: prodsys.verify(house, None),
        lambda: prodsys.play(game).finish(),
        lambda: prodsys.play(tasks).finish(),
        lambda: proven_plan(house, house.model.starts[0], house.file.read_plan(Source("plan", "TAKE"))),
        lambda: prodsys.load("twin"),
        lambda: prodsys.solve("state x: bool\nstart x = false"),
    ):
        with pytest.raises(InputError) as caught:
            call()
        errors.append(caught.value)
    compare("\n\n".join(render(error.diagnostics[0]) for error in errors) + "\n", HERE / "python.txt")
