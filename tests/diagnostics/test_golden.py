"""Each NAME.rules here is wrong, and NAME.txt holds all that its author is told.

Each NAME.session holds commands, after `$`, and what they print. They run among copies of the files in `inputs`.
Run with UPDATE_GOLDEN=1 to write the expected text again, then read the difference as prose.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from prodsys.errors import InputError
from prodsys.language.rulefile import load_source
from prodsys.language.text import decode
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
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(output, encoding="utf-8")
    assert output == golden.read_text(encoding="utf-8")


@pytest.mark.parametrize("path", sorted(HERE.glob("*.rules")), ids=lambda path: path.stem)
def test_message(path, monkeypatch):
    monkeypatch.chdir(HERE)
    compare("\n\n".join(map(render, mistakes(path))) + "\n", path.with_suffix(".txt"))


@pytest.mark.parametrize("path", sorted(HERE.glob("*.session")), ids=lambda path: path.stem)
def test_session(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(HERE / "inputs", tmp_path / "inputs"))
    commands = re.findall(r"^\$ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    output = "\n".join(f"$ {line}\n{run_command(line, capsys, monkeypatch)}" for line in commands)
    compare(re.sub(r"(?m)^# .* tier\.\n", "", output), path)
