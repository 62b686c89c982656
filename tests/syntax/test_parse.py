import ast
import random
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lark import Lark
from lark.parsers.lalr_analysis import LALR_Analyzer

from prodsys import files
from prodsys.errors import InputError, Source
from prodsys.language import syntax as s
from prodsys.language.parsing.builders import NESTING_LIMIT
from prodsys.language.parsing.parse import ERROR_LIMIT, parse_expression, parse_file
from prodsys.language.parsing.table import GRAMMAR, NAME, table
from prodsys.language.text import FILE_LIMIT, decode, read_file
from prodsys.views.diagnostics import render
from tests.syntax.shapes import shape

BUNDLED = {name: path.read_text(encoding="utf-8") for name, path in files.bundled_rule_sets().items()}
RESERVED = {*"and or not in if else for true false let when then rule def const goal".split()}  # noqa: SIM905
FREE = [word for word in table().fixed if word.isalpha() and word not in RESERVED]


def parse(text):
    return parse_file(decode("test.rules", text.encode()))


def expression(text):
    return parse_expression(Source("test", text))


def refusal(text):
    with pytest.raises(InputError) as caught:
        parse(text)
    return caught.value.diagnostics


@pytest.fixture(scope="module")
def lark():
    return Lark(GRAMMAR.read_text(encoding="utf-8"), parser="lalr", start=["file", "expr"])


def test_the_grammar_has_no_conflicts(lark):
    LALR_Analyzer(lark.parser.parser_conf, strict=True).compute_lalr()


def test_no_place_takes_both_a_name_and_a_free_keyword():
    assert FREE
    assert not [row for row in table().actions if NAME in row and set(FREE) & set(row)]


def test_lark_itself_reads_the_bundled_files_alike(lark):
    for text in BUNDLED.values():
        tree, ours = lark.parse(text, start="file"), parse(text)
        assert (len(tree.children[0].children), len(tree.children) - 1) == tuple(map(len, ours))


def test_a_cached_table_needs_no_lark(tmp_path, monkeypatch):
    monkeypatch.setenv("PRODSYS_CACHE", str(tmp_path))
    code = "import sys, prodsys.language.layers as l; l.merge(l.read_source('blocks')); print('lark' in sys.modules)"
    assert [subprocess.check_output([sys.executable, "-c", code]).strip() for _ in range(2)] == [b"True", b"False"]


@pytest.mark.parametrize("word", FREE)
def test_a_free_keyword_is_a_name_anywhere(word):
    text = "state W: W  const W[W] = W  rule W(W: W) let W = W when W then W := W.W cost W[W] start W = W goal W(W)"
    declarations = parse(text.replace("W", word)).declarations
    assert repr(shape(declarations[:3])).count(f"('Name', '{word}')") == 16
    assert len(declarations) == 5


@pytest.mark.parametrize("word", sorted(RESERVED))
def test_a_reserved_word_is_no_name_but_may_begin_one(word):
    assert "reserved" in refusal(f"state {word}: bool")[0].message
    assert parse(f"state {word}x: bool").declarations[0].name.name == f"{word}x"


@pytest.mark.parametrize("text", ["goal a orb", "goal 1or b", "stateful: bool", "rule R whenever then x := 1"])
def test_keywords_match_whole_words(text):
    assert refusal(text)


def python_shape(node):
    signs = {"Add": "+", "Sub": "-", "Mult": "*", "Div": "/", "FloorDiv": "//", "Mod": "%", "Pow": "**", "USub": "-"}
    signs |= {"Not": "not", "And": "and", "Or": "or", "Eq": "==", "LtE": "<=", "In": "in", "NotIn": "not in"}
    match node:
        case ast.Name(id=name):
            return "Name", name
        case ast.Compare():
            operands = tuple(map(python_shape, [node.left, *node.comparators]))
            return "Comparison", tuple(signs[type(each).__name__] for each in node.ops), operands
        case ast.IfExp():
            return "Operation", "if", tuple(map(python_shape, (node.test, node.body, node.orelse)))
    operands = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
    return "Operation", signs[type(node.op).__name__], tuple(map(python_shape, operands))


FORMS = ["({})", "-{}", "not {}", "{} if {} else {}"]
FORMS += [
    f"{{}} {sign} {{}}" for sign in ("+", "-", "*", "/", "//", "%", "**", "and", "or", "==", "<=", "in", "not in")
]
TEXTS = st.recursive(
    st.sampled_from("abc"),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner, inner),
    max_leaves=15,
)


@settings(max_examples=200)
@given(TEXTS)
def test_precedence_is_pythons(text):
    try:
        expected = python_shape(ast.parse(text, mode="eval").body)
    except SyntaxError:
        with pytest.raises(InputError):
            expression(text)
    else:
        assert shape(expression(text)) == expected


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("x in 0..N - 1 | {A}", "x in ((0..(N - 1)) | {A})"),
        ("a[r, c]", "a[(r, c)]"),
        ("f([1, 2,], {A: 1,}, (1, 2,),)", "f([1, 2], {A: 1}, (1, 2))"),
        ('\'a\' + "\\u0041\\\\\\""', '"a" + \'A\\\\"\''),
    ],
)
def test_same_meaning(text, same):
    assert shape(expression(text)) == shape(expression(same))


def test_spans_cover_what_was_written():
    (rule,) = parse("rule R  when (a + b) * (c) * d > goal.x  then x[1] := 2 for i in T  # done").declarations
    when, then = rule.clauses
    product, field = when.value.operands
    assert [each.span.text for each in (product, product.operands[0], field.base, then.effects[0])] == [
        "(a + b) * (c) * d",
        "(a + b) * (c)",
        "goal",
        "x[1] := 2 for i in T",
    ]
    assert rule.span.text.endswith("in T")


def test_a_picture_is_dedented_and_padded():
    assert expression('"""\n     #\n   # "a" #  \n\n   \\\n  """').rows == ("  #    ", '# "a" #', " " * 7, "\\      ")


def test_long_chains_stay_shallow():
    chance = random.Random(1)
    text = "0" + "".join(chance.choice("+-") + str(chance.randrange(99)) for _ in range(5000))

    def value(node):
        if isinstance(node, s.Literal):
            return node.value
        left, right = map(value, node.operands)
        return left + right if node.operator == "+" else left - right

    assert value(expression(text)) == sum(map(int, re.findall(r"[+-]\d+", text)))
    assert len(expression(" or ".join("a" * 5000)).operands) == 5000


@pytest.mark.parametrize(
    "nested",
    [
        lambda n: "[" * n + "]" * n,
        lambda n: "not " * n + "a",
        lambda n: "a if b else " * n + "c",
        lambda n: "a" + "[1]" * n,
        lambda n: "a" + " * a" * n,
        lambda n: "all(a" + " for a in b" * n + ")",
    ],
)
def test_nesting_limit(nested):
    parse("def d = " + nested(NESTING_LIMIT - 2))
    for depth in (NESTING_LIMIT + 1, 5000):
        assert "nested" in refusal("def d = " + nested(depth))[0].message


def test_size_limits(tmp_path):
    path = tmp_path / "big.rules"
    path.write_bytes(b" " * (FILE_LIMIT + 1))
    with pytest.raises(InputError, match="limit of 8 MiB"):
        read_file(path)
    assert "limit" in refusal('const p = """' + "#" * 3000 + "\n#" * 3000 + '"""')[0].message
    assert "limit" in refusal("const " + "n" * 1001 + " = 1")[0].message
    assert len(refusal("const = 1\n" * 1000)) == ERROR_LIMIT


def test_mutated_files_give_only_diagnostics():
    chance = random.Random(7)
    pieces = [*table().fixed, *"\"'“”\\\t\n#；（\u200b\u0301…²\x1b中x0", '"""', "&&", "1.", "IF"]
    texts = [re.findall(r"\w+|\s+|.", BUNDLED[name]) for name in sorted(BUNDLED)]
    refused = 0
    for _ in range(1000):
        words = chance.choice(texts).copy()
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(words) + 1)
            words[at : at + chance.choice((0, 1, 2, 9, 999))] = chance.choices(pieces, k=chance.randrange(3))
        try:
            parse("".join(words))
        except InputError as error:
            refused += 1
            for each in error.diagnostics:
                assert 0 <= each.span.start <= each.span.end <= len(each.span.source.text)
                assert not re.search("<(NAME|NUMBER|STRING|PICTURE|END|JUNK)>", render(each))
    assert refused > 500
