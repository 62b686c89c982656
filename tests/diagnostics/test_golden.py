"""Each NAME.rules here is wrong, and NAME.txt holds all that its author is told.

Run with UPDATE_GOLDEN=1 to write the .txt files again, then read the difference as prose.
"""

import os
from pathlib import Path

import pytest

from prodsys.errors import InputError
from prodsys.language.rulefile import load_source
from prodsys.language.text import decode
from prodsys.views.diagnostics import render

HERE = Path(__file__).parent


def mistakes(path):
    if not path.name.startswith("run_"):
        with pytest.raises(InputError) as caught:
            load_source(decode(path.name, path.read_bytes()))
        return caught.value.diagnostics
    rule_file = load_source(decode(path.name, path.read_bytes()))
    model = rule_file.model
    return rule_file.explain_mistake(model.starts[0], next(iter(model.heuristics), None)).diagnostics


@pytest.mark.parametrize("path", sorted(HERE.glob("*.rules")), ids=lambda path: path.stem)
def test_message(path, monkeypatch):
    monkeypatch.chdir(HERE)
    output = "\n\n".join(map(render, mistakes(path))) + "\n"
    golden = path.with_suffix(".txt")
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(output, encoding="utf-8")
    assert output == golden.read_text(encoding="utf-8")
