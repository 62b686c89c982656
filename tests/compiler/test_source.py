"""What generated code looks like, and that nothing of a rule file can get into it but numbers and harmless names."""

import ast
from pathlib import Path

import pytest
from hypothesis import given, strategies

import prodsys
from prodsys.compiler.passes.native import NativeOptimiser
from prodsys.compiler.passes.optimiser import Optimiser
from prodsys.compiler.writer import identifier
from tests.compiler.test_agreement import assert_file_agrees

ATTACK = "'); import os; os.abort() # \\\\ ''' {os.abort()}"


@pytest.mark.parametrize("tier", ["python", "native"])
def test_snapshot(tier):
    expected = Path(__file__).with_name(f"blocks_{tier}.txt").read_text("utf-8")
    assert prodsys.load("blocks").code(native=tier == "native") == expected


@pytest.mark.parametrize(
    "name",
    [
        "__import__",
        "exec",
        "lambda",
        "state",
        "child",
        "out",
        "word",
        "range",
        "Mistake",
        "None",
        "ｐａｓｓ",
        "ﬂ",
        "数",
        "_",
    ],
)
def test_names_and_strings_stay_data(name):
    text = f"""
        type Text = {{"{ATTACK}", "b", "c"}}
        const {name}t[Text] = {{"{ATTACK}": 2, "b": 0, "c": 7}}
        state {name}v[Text]: Text
        rule {name}({name}: Text, fi: Text)
          let successors = {name}v[{name}]
          when sum({name}t[{name}v[data]] for data in Text if data != fi) > {name}t[successors]
          then {name}v[{name}] := fi
        start {name}v = "{ATTACK}"
        goal {name}v["b"] == "c"
        heuristic {name} = {name}t[{name}v["b"]]
    """
    assert_file_agrees(text, ["python", "simulated"])
    for native in (False, True):
        source = prodsys.loads(text).code(native)
        assert "abort" not in source
        nodes = list(ast.walk(ast.parse(source)))
        assert not [node for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
        assert not [node for node in nodes if isinstance(node, ast.Name) and node.id.startswith("__")]


def test_native_source_comes_from_the_cache_until_a_rule_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("PRODSYS_CACHE", str(tmp_path))
    text = "const t[0..2] = [2, 0, 1] state x: 0..2 rule R when x != 1 then x := t[x] start x = 0 goal x == 1"
    written = prodsys.loads(text).program.successors(native=True)
    monkeypatch.delattr(NativeOptimiser, "rearranged")
    monkeypatch.delattr(Optimiser, "rearranged")
    kept = prodsys.loads(f"# A comment.\n{text}").program.successors(native=True)
    assert (kept.source, kept.data, kept.capacity) == (written.source, written.data, written.capacity)
    for edit in (("!= 1", "!= 2"), ("[2, 0, 1]", "[1, 0, 2]"), ("state x", "state y: bool state x")):
        edited = text.replace(*edit).replace("start", "start y = true," if "y:" in edit[1] else "start")
        with pytest.raises(AttributeError, match="rearranged"):
            prodsys.loads(edited).program.successors(native=True)


@given(strategies.text())
def test_any_text_becomes_one_name(text):
    name = identifier(text)
    assert name.isidentifier()
    assert ast.parse(f"{name}_").body[0].value.id == f"{name}_"


@pytest.mark.parametrize("name", ["spend", "entry", "row"])
def test_a_table_may_have_any_name_in_a_sum_that_is_split_by_cell(name):
    text = f"""
        const {name}[0..5] = [5, 3, 1, 2, 4, 0]
        state taken[0..5]: 0..2
        rule TAKE(i: 0..5) when taken[i] == 0 then taken[i] := 1
        start taken = 0
        goal sum(taken[{name}[i]] * i for i in 0..5) == 9
    """
    assert_file_agrees(text, ["simulated"])
