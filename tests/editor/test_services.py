"""The editor's services. In a text here, `¦` marks the cursor."""

import os
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import prodsys
from prodsys.editor.colouring import coloured
from prodsys.editor.completion import completion
from prodsys.editor.diagnostics import diagnostics, errors_near
from prodsys.editor.hover import hover
from prodsys.editor.index import Index, definition
from prodsys.editor.outline import outline
from prodsys.editor.rename import rename
from prodsys.editor.text import Position, Text
from prodsys.editor.workspace import Workspace
from prodsys.files import bundled_rule_sets

COUNTER = """\
const N = 3     # the size
type Colour = {Red, Green}
type Cell = (x: 1..N, y: 1..N)
state at: Cell
state paint[Cell]: Colour
def is_red(c: Cell) = paint[c] == Red
rule GO(to: Cell)
  let far = distance(at, to)
  when far == 1 and all(is_red(c) for c in Cell if c.x == to.x)
  then at := to, paint[to] := Green
start at = (1, 1), paint = Red
goal at == (N, N)
heuristic far = distance(at, goal.at)
problem big
  const N = 2 + 2
  goal at == (1, N)
"""


@pytest.fixture
def cursor(tmp_path):
    def cursor(text, name="main.rules"):
        before, workspace = text[: text.index("¦")].split("\n"), Workspace()
        document = workspace.open(str(tmp_path / name), text.replace("¦", ""))
        return workspace, document, Position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)

    return cursor


def at(words, text=COUNTER):
    assert words.replace("¦", "") in text
    return text.replace(words.replace("¦", ""), words, 1)


def covered(document, found):
    return document.source.text[document.text.offset(found.start) : document.text.offset(found.end)]


def renamed(workspace, document, position, name, others=()):
    """The new text of each file that changes."""
    texts = {}
    for path, (start, end) in reversed(rename(workspace, document, position, name, others)):
        own = workspace.document(path)
        text = texts.get(os.path.basename(path), own.source.text)
        texts[os.path.basename(path)] = text[: own.text.offset(start)] + name + text[own.text.offset(end) :]
    return texts


@given(st.lists(st.sampled_from(["a", " ", "塔", "😀", "e\u0301", "\n", "\r\n", "\u2028"])), st.data())
@pytest.mark.parametrize(("encoding", "codec", "size"), [("utf-8", "utf-8", 1), ("utf-16", "utf-16-le", 2)])
def test_positions_count_what_was_typed(encoding, codec, size, pieces, data):
    before = "".join(pieces[: data.draw(st.integers(0, len(pieces)))])
    text, lines = Text("a", "".join(pieces), encoding), before.replace("\r\n", "\n").split("\n")
    position = Position(len(lines) - 1, len(lines[-1].encode(codec)) // size)
    offset = len(unicodedata.normalize("NFC", "\n".join(lines)))
    assert (text.offset(position), text.position(offset)) == (offset, position)


def test_an_error_has_its_place_and_hint(cursor):
    workspace, document, _ = cursor("¦" + COUNTER.replace("== Red", "== Rde"))
    (mark,) = diagnostics(workspace, document)
    assert (covered(document, mark.range), mark.severity, mark.hint) == ("Rde", "error", "did you mean `Red`?")


def test_errors_of_problems_are_found_and_the_one_at_the_cursor_first(cursor):
    text = COUNTER.replace("(1, N)", "(1, M)")
    workspace, document, top = cursor("¦" + text)
    assert errors_near(workspace, document, top) == []
    (mark,) = diagnostics(workspace, document)
    assert mark.notes == ("in the problem `big`",)
    assert errors_near(*cursor(text + "¦")) == [mark]


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        ("", []),
        ("type Dir = {Left, Right}", []),
        ("state x: bool rule R then x := true goal x", ["there is no `start`"]),
        ("state x: bool rule R then x := true goal x problem p start x = false", []),
        (COUNTER + "const spare = 1", []),
        ("const spare = 1\n" + COUNTER, ["the `const` `spare` is never used"]),
    ],
)
def test_only_a_whole_puzzle_needs_a_start(cursor, text, messages):
    workspace, document, _ = cursor("¦" + text)
    assert [mark.message for mark in diagnostics(workspace, document)] == messages


def test_a_used_file_is_read_as_it_is_on_the_screen(cursor, tmp_path):
    (tmp_path / "base.rules").write_text(COUNTER)
    workspace, document, _ = cursor('¦use "base.rules"')
    assert diagnostics(workspace, document) == []
    workspace.open(str(tmp_path / "base.rules"), COUNTER.replace("= 3", "= M"))
    (mark,) = diagnostics(workspace, document)
    assert (covered(document, mark.range), mark.message) == ('"base.rules"', "base.rules, line 1: unknown name `M`")


def test_a_mistake_in_a_data_file_is_shown_at_its_name(cursor, tmp_path):
    (tmp_path / "roads.csv").write_text("from,km\nA,1\nB,\n")
    workspace, document, _ = cursor('¦use "grid"\nconst roads = columns(read("roads.csv"), "from", "km")')
    (mark,) = diagnostics(workspace, document)
    assert '"roads.csv"' in covered(document, mark.range)
    assert "line 3" in " ".join([mark.message, *mark.notes])


@pytest.mark.parametrize(
    ("words", "code", "notes"),
    [
        ("(¦N, N)", "const N = 3", ("A number: `3`", "the size")),
        ("(1, N¦)", "const N = 2 + 2", ("A number: `4`",)),
        ("]: Col¦our", "type Colour = {Red, Green}", ("A set of 2: `{Red, Green}`",)),
        ("then ¦at", "state at: Cell", ("One cell, with 9 values: `(1..3, 1..3)`", "At the start: `(1, 1)`")),
        (":= ¦Green", "Green: Colour", ()),
        (":= ¦to", "to: Cell", ("One of 9 values: `(1..3, 1..3)`",)),
        ("when ¦far", "let far = distance(at, to)", ()),
        ("heuristic ¦far", "heuristic far = distance(at, goal.at)", ("At the start: `4`",)),
        ("rule ¦GO", "rule GO(to: Cell)", ("9 instances.",)),
        ("c.¦x", "x: 1..N", ("One of 3 values: `1..3`",)),
        ("¦distance", "distance(...)", ("A built-in function.",)),
    ],
)
def test_hover(cursor, words, code, notes):
    assert hover(*cursor(at(words)))[1:] == (code, notes)


@pytest.mark.parametrize(
    "mistake", ["rule BAD when at ==", "const bad = 1 / 0", "deadend nothing", "def f(", 'use "no"']
)
def test_a_constant_has_its_value_while_the_rest_is_broken(cursor, mistake):
    assert hover(*cursor(f"const A = 6\n{mistake}\nconst ¦B = A * 7\n")).notes == ("A number: `42`",)


@pytest.mark.parametrize(
    ("words", "line"),
    [("(¦N, N)", 0), ("(1, ¦N)", 14), ("  const ¦N", 0), ("when ¦far", 7), ("is_red(¦c) for", 8), ("goal.¦at", 3)],
)
def test_definition(cursor, words, line):
    assert definition(*cursor(at(words))).range.start.line == line


def test_definition_follows_use_to_the_layer_in_force(cursor, tmp_path):
    (tmp_path / "low.rules").write_text('use "grid.rules"\nconst N = 1')
    (tmp_path / "high.rules").write_text('use "low.rules"\n\nconst N = 2')
    text = 'use "high.rules"\nuse "low.rules"\nconst both = (N, Left)'
    for words, file, line in [("(¦N", "high", 2), ("¦Left", "grid", 1), ('"lo¦w', "low", 0)]:
        path, found = definition(*cursor(at(words, text)))
        assert (os.path.basename(path), found.start.line) == (f"{file}.rules", line)


@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("rule R(p: Cell)\n  let q = p\n  when ¦", "p q at N Red is_red distance all not", "to GO far rule when"),
        ("rule R\n  when any(paint[¦ for k in Cell)", "k at", "c"),
        ("auto rule R(p: Cell)\n  let (u, v) = p\n  when ¦", "p u v len", "c"),
        ("rule R\n  wh¦", "when then cost", "at and"),
        ("rule R when true ¦", "and then", "at"),
        ("rule R then ¦", "at paint if", "N is_red"),
        ("def f = at.¦", "x y row", "at"),
        ("def f = goal.¦", "at paint", "x N"),
        ("st¦", "state start", "at when_"),
        ("const ¦", "", "at N"),
        ("# a ¦", "", "at state"),
        ('const s = "a ¦', "", "at"),
        ('use "gr¦', "grid.rules", "at"),
    ],
)
def test_completion(cursor, typed, offered, withheld):
    labels = {each.label for each in completion(*cursor(COUNTER.replace("problem", f"{typed}\nproblem"))).choices}
    assert set(offered.split()) <= labels
    assert not set(withheld.split()) & labels


def test_rename_keeps_namesakes_apart(cursor):
    assert renamed(*cursor(at("when ¦far")), "gap")["main.rules"] == COUNTER.replace("far", "gap", 2)
    wanted = COUNTER.replace("(c: Cell) = paint[c]", "(k: Cell) = paint[k]")
    assert renamed(*cursor(at("paint[¦c]")), "k")["main.rules"] == wanted


def test_rename_goes_into_patterns_and_lists(cursor):
    text = "const sums = [a + ¦b for (a, (b, c)) in [(1, (2, 3))]] const b = 1"
    assert (
        renamed(*cursor(text), "k")["main.rules"] == "const sums = [a + k for (a, (k, c)) in [(1, (2, 3))]] const b = 1"
    )


def test_rename_reaches_the_files_that_share_the_name(cursor, tmp_path):
    others = {"base": "const N = 1", "sibling": 'use "base"\nconst M = N', "stranger": "const N = 2"}
    for name, text in others.items():
        (tmp_path / f"{name}.rules").write_text(text)
    assert renamed(*cursor('use "base"\nconst K = ¦N'), "Size", tmp_path.iterdir()) == {
        "main.rules": 'use "base"\nconst K = Size',
        "base.rules": "const Size = 1",
        "sibling.rules": 'use "base"\nconst M = Size',
    }


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        (at("state ¦at"), "paint", "already means"),
        (at("state ¦at"), "to", "already means"),
        (at("GO(¦to"), "c", "already means"),
        (at("GO(¦to"), "at", "already means"),
        (at("def ¦is_red"), "distance", "already means"),
        (at("state ¦at"), "when", "cannot be a name"),
        (at("state ¦at"), "a b", "cannot be a name"),
        (at("¦distance"), "gap", "built in"),
        (at("state ¦at") + "deadend at ==", "here", "syntax error"),
        ('use "grid.rules" const d = ¦Left', "West", "bundled file"),
    ],
)
def test_rename_refuses_to_change_a_meaning(cursor, text, name, reason):
    with pytest.raises(prodsys.InputError, match=reason):
        rename(*cursor(text), name)


@pytest.mark.parametrize("name", ["hanoi", "missionaries", "tictactoe", "hanoi_reduction", "tiles"])
def test_renaming_any_name_leaves_the_same_puzzle(tmp_path, name):
    workspace, text = Workspace(), bundled_rule_sets()[name].read_text("utf-8")
    document = workspace.open(str(tmp_path / "main.rules"), text)

    def behaviour(text):
        rules = prodsys.loads(text)
        return rules.model.starts, rules.model.goal_codes, len(prodsys.play(rules).moves)

    wanted = behaviour(text)
    for meaning, declared in Index(workspace, document).declared(0).items():
        if meaning.name not in ("row", "col"):  # which say how a board is drawn
            assert behaviour(renamed(workspace, document, declared.range.start, "新名")["main.rules"]) == wanted


def test_every_name_of_every_bundled_file_is_understood():
    """A new form of the language that introduces names fails here, until the index knows it."""
    for path in bundled_rule_sets().values():
        workspace = Workspace()
        index = Index(workspace, workspace.document(path))
        declared = index.declared(0)
        for each in index.occurrences:
            is_given = each.meaning.namespace == "built-in" or each.meaning.name in ("bool", "row", "col", "input")
            assert each.meaning in declared or is_given, (path, each.span, each.meaning)


def test_the_outline_survives_a_syntax_error(cursor):
    _, document, _ = cursor("¦" + COUNTER.replace("== Red", "=="))
    entries = outline(document)
    assert [each.name for each in entries if each.keyword not in ("start", "goal")] == (
        ["N", "Colour", "Cell", "at", "paint", "GO", "far", "big"]
    )
    assert [each.name for each in entries[-1].children] == ["N", "goal at == (1, N)"]


def test_a_free_keyword_is_coloured_by_its_use(cursor):
    workspace, document, _ = cursor('¦const cost = "#" # why\nrule R cost cost')
    assert [(covered(document, found), kind) for found, kind in coloured(workspace, document)] == [
        *[("const", "keyword"), ("cost", "const"), ('"#"', "string"), ("# why", "comment")],
        *[("rule", "keyword"), ("R", "rule"), ("cost", "keyword"), ("cost", "const")],
    ]


@given(st.integers(0, len(COUNTER)), st.integers(0, 40), st.sampled_from(["", "(", '"', '"""', ".", "😀", "rule "]))
def test_no_service_fails_in_a_half_typed_file(start, length, typed):
    workspace = Workspace()
    document = workspace.open("main.rules", COUNTER[:start] + typed + COUNTER[start + length :])
    position = document.text.position(start + len(typed))
    for service in hover, definition, completion, errors_near:
        service(workspace, document, position)
    assert all(start <= end for (start, end), _ in coloured(workspace, document))
    assert document.is_well_formed or diagnostics(workspace, document)
