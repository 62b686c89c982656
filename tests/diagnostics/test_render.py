import re

import pytest
from pygments.lexers import get_lexer_by_name
from pygments.token import Error, Keyword

from prodsys import files
from prodsys.errors import Diagnostic, Source, Span
from prodsys.views.diagnostics import render
from prodsys.views.lexer import RulesLexer
from prodsys.views.text import columns, visible


def at(text, part, **rest):
    start = text.index(part)
    return Diagnostic("wrong", Span(Source("a.rules", text), start, start + len(part)), **rest)


def test_without_a_place():
    assert render(Diagnostic("odd", None, "try", ("a\nb",)), "warning") == "warning: odd\n  = a\n    b\n  = hint: try"


def test_the_underline_follows_tabs_and_wide_characters():
    assert render(at("\t左 q\u0301 右边 x", "右边")).split("\n")[-2:] == [
        "1 |     左 q\u0301 右边 x",
        "  |          ^^^^",
    ]


def test_a_long_span_shows_its_ends():
    text = "\n" * 7 + "x = [\n" + "  1,\n" * 9 + "] y"
    assert render(at(text, text[11:-2])).split("\n")[3:] == [
        " 8 | x = [",
        "   |     ^",
        " 9 |   1,",
        "   |   ^^",
        "   | ...",
        "18 | ] y",
        "   | ^",
    ]


@pytest.mark.parametrize("filler", ["a", "中", "\x1b"])
def test_a_long_line_is_cut_around_the_place(filler):
    *_, line, underline = render(at(filler * 100_000 + "HERE" + filler * 100_000, "HERE")).split("\n")
    line = line.replace("中", "aa")
    assert len(line) < 130
    assert line.index("HERE") == underline.index("^^^^")


def test_the_end_of_a_file_can_be_shown():
    assert render(Diagnostic("wrong", Span(Source("a", "x\n"), 2, 2))).endswith("2 |\n  | ^")


def test_control_characters_are_never_sent_to_the_terminal():
    evil = "\x1b[2J\r\x9b\u202e"
    output = render(Diagnostic(evil, Span(Source(evil, evil), 0, 1), evil, (evil,)))
    assert output.replace("\n", "").isprintable()


def test_colour_adds_nothing_else():
    diagnostic = at('  when x == "a" and 左 # why', "x", hint="try", notes=("note",))
    coloured = render(diagnostic, color=True)
    assert coloured != render(diagnostic) == re.sub(r"\x1b\[[0-9;]*m", "", coloured)


def test_the_lexer_reads_every_bundled_file():
    assert isinstance(get_lexer_by_name("prodsys"), RulesLexer)
    for path in files.bundled_rule_sets().values():
        text = path.read_text(encoding="utf-8")
        kinds, words = zip(*RulesLexer(stripnl=False).get_tokens(text), strict=True)
        assert "".join(words) == text
        assert Error not in kinds


def test_the_lexer_tells_free_keywords_from_names():
    text = "state start: T\nrule R when start in cost then start := 1 cost 2\n  cost cost[a]\n  rank -x"
    keywords = [word for kind, word in RulesLexer().get_tokens(text) if kind is Keyword]
    assert keywords == ["state", "rule", "when", "in", "then", "cost", "cost", "rank"]


@pytest.mark.parametrize("piece", ["♟️", "👨‍👩‍👧", "🇫🇷", "王"])
def test_an_emoji_stays_whole_and_takes_two_columns(piece):
    assert (visible(piece), columns(piece)) == (piece, 2)
    assert visible(f"{piece}\u202ea\u200d") == f"{piece}<U+202E>a<U+200D>"
