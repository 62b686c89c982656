import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prodsys.errors import InputError
from prodsys.language.plans import read_moves
from prodsys.language.syntax import Call, Name
from prodsys.language.text import make_source
from tests.syntax.shapes import shape

MOVES = ["MOVE(A, (1, -2))", "CLIMB", 'SAY("#;|")', "step1", "MOVE(A, (1, -2))"]


def read(text):
    return read_moves(make_source("plan", text))


def numbered(form):
    return "\n".join(form.format(n=n, move=move) for n, move in enumerate(MOVES, 1))


@pytest.mark.parametrize(
    "text",
    [
        *map(numbered, ["{n}. {move}", "{n}){move}", "{n}: {move}", "Step {n}: {move}", "({n}) {move}", "{n}\t{move}"]),
        *map(numbered, ["- {move}", "\t{move} ; why\r\n", "{move},", "{n}、{move}", "\xa0{n}．\u3000{move}\u200b"]),
        "\ufeff# Solved\n" + numbered('  {n}. {move}  # cost {n}, "\n     | 1 (" 3\n|') + "\n# 5 moves\n",
        "MOVE （ A，(１,–2) ）\nCLIMB\nSAY(“#;|”)\nstep1\nMOVE(A,(1,-2))",
        ", ".join(MOVES),
        json.dumps({"status": "solved", "plan": MOVES}, indent=2),
        json.dumps(MOVES),
    ],
)
def test_forms_of_one_plan(text):
    moves = read(text)
    assert len(moves) == len(MOVES)
    assert shape(moves) == shape([read(move)[0] for move in MOVES])


def test_an_empty_plan():
    assert read("") == read("# nothing to do\n\n") == read('{"plan": []}') == []


def test_a_repeated_move_has_its_own_place():
    moves = read("1. GO(A)\n\n10. GO(A)\nUP\n  UP")
    assert [(each.span.line, each.span.text) for each in moves] == [(1, "GO(A)"), (3, "GO(A)"), (4, "UP"), (5, "UP")]


@pytest.mark.parametrize(
    "line", ["MOVE A B", "MOVE(A", "MOVE(A B)", "3 + 4", "(MOVE A B)", "GO(1))", "GO[1]", '"GO"', "GO(1) + 2", "GO)"]
)
def test_each_bad_line_is_located(line):
    with pytest.raises(InputError) as caught:
        read(f"UP\n{line}\nUP\n{line}\n")
    assert [each.span.line for each in caught.value.diagnostics] == [2, 4]


@pytest.mark.parametrize(
    "text", ['{"status": "unsolvable"}', '{"plan": null}', '{"plan": [1]}', '{"plan": [', "[" * 9999]
)
def test_json_without_a_plan(text):
    with pytest.raises(InputError, match="JSON"):
        read(text)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*"A1.,()[]{}#;|:- \n\"'“（\u200b≤\\", "GO", "step", "goal", "if", '"""'])).map("".join)
)
def test_any_text_gives_moves_or_diagnostics(text):
    try:
        assert all(isinstance(move, Name | Call) for move in read(text))
    except InputError as error:
        assert all(each.span for each in error.diagnostics)
