"""States look like the puzzle, by their types and moves and whatever their names; in a terminal and in Jupyter."""

import re
import sys
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from nbclient import NotebookClient

import prodsys
from prodsys.views.picture.figures import drawing_of, portrait
from prodsys.views.picture.shapes import Box, Text
from prodsys.views.text import columns

TOWERS = """
type T = {甲, 乙乙, c}
state 在[T]: T | {Floor}
rule M(x: T, y: T | {Floor}) when x != y and all(在[b] != x and (在[b] != y or y == Floor) for b in T) then 在[x] := y
start 在 = {甲: 乙乙, else: Floor}
goal false
"""
PEGS = """
state z[1..3]: {L, M, R}
rule M(d: 1..3, p: {L, M, R}) when all(z[e] != z[d] and z[e] != p for e in 1..d - 1) then z[d] := p
start z = [L, M, M]
goal false
"""
COUNTERS = "state peg[1..3]: 1..3 rule M(d: 1..3, p: 1..3) then peg[d] := p start peg = [1, 2, 2] goal false"
BOARD = 'state b[1..2, 1..2]: {"甲", "x", "."} start b = [["甲", "x"], [".", "甲"]] goal false'
MAP = "state at: (row: 1..2, col: 1..3) state fuel: 0..3 start at = (2, 3), fuel = 2 goal false"
SHOWN = 'state n: 0..3 state left: bool start n = 2, left = true goal false show "#" if i <= n else "." for i in 1..3'


def start(text):
    return prodsys.loads(text).starts[0]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (TOWERS, ["  甲", "乙乙    c", "========="]),
        (PEGS, ["     2", " 1   3", "=L= =M= =R="]),
        (COUNTERS, ["peg: 1 2 2"]),
        (BOARD, ["甲  x", " . 甲"]),
        (MAP, [". . .", ". . @", "fuel = 2"]),
        (SHOWN, ["# # .", "left = true"]),
    ],
)
def test_a_state_in_a_terminal(text, lines):
    assert str(start(text)).split("\n") == lines


def test_chinese_rows_are_as_wide_as_others():
    assert len(set(map(columns, str(start(BOARD)).split("\n")))) == 1


def parts(state):
    """Each word of its picture, with the box that is drawn just before it."""
    shapes = portrait(drawing_of(state)).shapes
    shapes = shapes if isinstance(shapes[0], Box) else [shape for group in shapes for shape in group.shapes]
    return {b.text: a for a, b in pairwise(shapes) if isinstance(b, Text)}


def test_blocks_stand_on_each_other_and_discs_grow():
    blocks, discs = parts(start(TOWERS)), parts(start(PEGS))
    assert (blocks["甲"].x, blocks["甲"].y + blocks["甲"].height) == blocks["乙乙"][:2]
    assert blocks["c"].y == blocks["乙乙"].y
    assert discs["1"].width < discs["2"].width < discs["3"].width


def test_a_value_has_a_colour_of_its_own_in_every_state():
    fills = [{word: box.fill for word, box in parts(state).items()} for state in prodsys.solve("textbook/eight").states]
    assert all(each == fills[0] for each in fills)
    assert len(set(fills[0].values())) == 8


def test_a_python_state_that_prints_as_a_table_is_a_board():
    assert drawing_of("1 2\n3 10").figures[0].rows == (("1", "2"), ("3", "10"))
    assert drawing_of((1, "a")).facts == (("", "(1, 'a')"),)


def test_a_result_displays_its_plan_and_a_failure_its_verdict():
    result = prodsys.solve("blocks")
    shown = ElementTree.fromstring(f"<div>{result._repr_html_()}</div>")
    assert [text for text in shown.itertext() if text.startswith("MOVE")] == list(result.plan)
    assert "Unsolvable" in prodsys.solve(prodsys.loads(PEGS))._repr_html_()
    result = prodsys.solve("hanoi_reduction")
    assert re.findall(r">(MOVE.*?)<", result._repr_html_()) == list(result.plan)


def test_without_graphviz_a_trace_displays_its_table(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    shown = prodsys.solve("blocks", trace=True).trace._repr_html_()
    assert "CLOSED" in shown
    assert "pip install" in shown


def test_the_teaching_notebook_runs_and_displays_pictures(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "docs/search.ipynb", as_version=4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    shown = [output.data for output in outputs if "data" in output]
    assert any("image/svg+xml" in each for each in shown)
    for element in ("<svg", "<iframe", "<table"):
        assert any(element in each.get("text/html", "") for each in shown)
