"""The functions on texts and sheets, on constants and on the state."""

import csv
import io
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prodsys
from prodsys.errors import Source
from prodsys.language.data import sheets, texts
from tests import reference_texts

REST = "state x: 0..1  rule GO when len(input) >= 0 then x := 1  start x = 0  goal x == 1\n"


def value(expression, text="\n"):
    rules = prodsys.loads(REST, input=text)
    return rules.file.evaluate(Source("test", expression), rules.model.starts[0])


def error(declarations, text="\n"):
    with pytest.raises(prodsys.InputError) as caught:
        prodsys.loads(REST + declarations, input=text)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(
    ("expression", "text", "expected"),
    [
        ("lines(input)", "\n \n  a b  \n\nc\t\n\n", ["  a b", "", "c"]),
        ("blocks(input)", "\n  a\n b\n \n\n\tc \n", ["  a\n b", "\tc"]),
        ("words(input)", "\ufeff a\xa0b\r\n\tc\u200b", ["a", "b", "c"]),
        ('split(input, ",")', "a,,b\n", ["a", "", "b\n"]),
        ("numbers(input)", "x=-3, 2-4 a-5 --6 é-7 −8 1.5\n", [-3, 2, 4, 5, -6, 7, -8, 1, 5]),
        ("lines(picture(input))", "\n   ab\n    c\n", ["ab", " c"]),
        ('picture(["ab", "c"])[2, 2]', "\n", " "),
        ('[int(" -12 "), int(-7 / 2), ord("a"), decimal("1.5e-1")]', "\n", [-12, -3, 97, Fraction(3, 20)]),
        ('[chr(9608), upper("ßa"), lower(["A", "B"])]', "\n", ["█", "SSA", "ab"]),
        ("[cos(0), acos(1), round(1000 * sin(1))]", "\n", [1, 0, 841]),
    ],
)
def test_the_value_of_a_function(expression, text, expected):
    assert value(expression, text) == expected


@settings(max_examples=200, derandomize=True)
@given(st.text("ab1-2 \n", max_size=30))
def test_they_agree_with_the_reference(text):
    for name in ("lines", "blocks", "words", "numbers"):
        assert getattr(texts, name)(text) == reference_texts.FUNCTIONS[name](text)
    picture = texts.picture(text)
    assert dict(zip(picture.keys, picture.entries, strict=True)) == reference_texts.picture(text)


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_function_of_the_state_is_tabulated(engine):
    rules = """
      const map = picture(input)
      state at: (row: 1..1, col: 1..4)
      rule GO when at.col < 4 then at := at + (0, 1)  cost int(map[at]) + ord(upper(chr(96 + at.col))) - 64
      start at = (1, 1)  goal at.col == 4
    """
    assert prodsys.solve(prodsys.loads(rules, input="507#\n"), engine=engine).cost == (5 + 0 + 7) + (1 + 2 + 3)
    with pytest.raises(prodsys.InputError, match='in `GO`: `int` cannot read `"#"`'):
        prodsys.solve(prodsys.loads(rules, input="5#70\n"), engine=engine)


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize("goal", ["int(w) == 231", 'numbers(w + " 4") == [231, 4]', 'upper(reverse(w)) == "132"'])
def test_a_function_of_a_list_in_the_state(engine, goal):
    rules = f"""
      type Digit = {{"1", "2", "3"}}
      state w: list(Digit, 3)
      rule ADD(c: Digit) when len(w) < 3 then w := w + c  cost 2 + round(2 * cos(len(w) / 2))
      start w = "2"  goal {goal}
    """
    result = prodsys.solve(prodsys.loads(rules), engine=engine)
    assert (result.plan, result.cost) == (('ADD("3")', 'ADD("1")'), 4 + 3)


def test_in_does_not_pass_for_a_search_in_a_text():
    for condition in ('"ab" in input', 'any("ab" not in line for line in lines(input))'):
        assert "finds one character" in error(f"const found = {condition}", "ab\n").message
    assert value('"ab" in words(input)', "ab\n") is True


SOUGHT_IN = """
    type Text = list({"M", "I", "U"}, 4)
    const named = {0: "MII", 1: "MU"}
    state s: Text  state a[0..1]: Text  state some: list({"II", "U"}, 2)  state x: 0..1
    start s = "MII", a = {else: "MII"}, some = ["II"], x = 0
    goal x == 1
    rule GO(p: Text) then x := 1 when "II" in
"""


@pytest.mark.parametrize("text", ["named[x]", "s", "a[x]", "p", "s[2..3]", 's + "I"', "(s if x == 0 else reverse(s))"])
def test_nor_does_it_where_the_text_depends_on_the_state(text):
    with pytest.raises(prodsys.InputError, match="finds one character"):
        prodsys.loads(SOUGHT_IN + text)


@pytest.mark.parametrize("strings", ["some", "[named[x][2..3]]", 'split(s, "M")'])
def test_in_finds_a_word_among_strings_that_depend_on_the_state(strings):
    assert len(prodsys.solve(prodsys.loads(SOUGHT_IN + strings)).plan) == 1


@pytest.mark.parametrize("number", ["int(sqrt(2) * 10 ** 300 * 10 ** 300)", "distance((sqrt(2), 10 ** 400), (0, 0))"])
def test_a_number_beyond_the_floats_is_an_error(number):
    with pytest.raises(prodsys.InputError, match="too large for a decimal"):
        value(number)


def test_too_many_values_to_tabulate_are_refused():
    found = error("state n: 0..10 ** 9  def letter = chr(n)")
    assert "more than 1,000,000 values" in found.message


ITEMS = [("rope, 30 m", Fraction(153, 4)), ("map", 22)]


@pytest.mark.parametrize(
    "text",
    [
        'item,value\n"rope, 30 m",38.25\nmap,22\n',
        "Packing list;;\n;;\nITEM; Value ;note\nrope, 30 m;38,25;\n;;\nmap;22;old\n",
        "value\titem\n38,25\trope, 30 m\n\n2.2E+1\tmap",
        'item,value\n"rope, 30 m",３８．２５\nmap,２２\n',
        'sep=,\n"Item", "value"\n"rope, 30 m" , +38.25\nmap,22,,\n',
    ],
)
def test_a_sheet_as_people_save_it(text):
    assert value('columns(input, "item", "value")', text) == ITEMS


@settings(max_examples=100, derandomize=True)
@given(
    st.lists(st.tuples(st.text('a,;\t"\n ', max_size=6), st.integers(-2000, 2000)), max_size=4), st.sampled_from(",;\t")
)
def test_what_csv_writes_is_read_back(rows, separator):
    rows = [(f"<{name}>", number) for name, number in rows]
    csv.writer(saved := io.StringIO(), delimiter=separator, lineterminator="\n").writerows([("name", "n"), *rows])
    assert sheets.columns(saved.getvalue(), "name", "n") == rows


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("a,b\n1,2\n\n3,\n", 4, "nothing in the column `b`"),
        ("a,b\n1,2\n3\n", 3, "nothing in the column `b`"),
        ("a;b\n1;2,5\n3;1,234\n", 3, "`1,234` is ambiguous"),
        ("a;b\n1;2\n3;1.234\n", 3, "`1.234` is ambiguous"),
        ('a,b\n1,"1,234.5"\n', 2, "ambiguous"),
        ("a,b\n1,2,5\n", 2, "3 fields, but the header has 2"),
        ('a,b,c\n1,2,"x\n3,4,y\n', 2, "not closed"),
        ("title\na,bb\n1,2\n", 2, "no column called `b`"),
        ("n,a,b\nx,1,2\ny,3,4\nTotal,4,6\n", 4, "the total of those above"),
        ("a,b,B\n1,2,3\n", 1, "2 columns are called `b`"),
    ],
)
def test_a_bad_sheet_is_an_error_at_its_line(text, line, message):
    found = error('const t = columns(input, "a", "b")', text)
    assert (found.span.source.name, found.span.line) == ("<input>", line)
    assert message in found.message


@pytest.mark.parametrize(
    ("declarations", "line", "column"),
    [
        ('const p = picture(blocks(input)[2])  assert all(p[c] != "x" for c in p), "no"', 5, 4),
        (
            'const p = picture([r for r in lines(input) if " " in r])'
            'assert all(p[c] != "x" for c in {b for b in p}), "no"',
            5,
            4,
        ),
        ('assert all(c != "x" for b in blocks(input)[2..2] for r in lines(b) for c in r), "no"', 5, 4),
        ('assert all(n < 20 for n in numbers(input)), "no"', 4, 3),
        (
            'def is_fine(r) = all(w != "ax" for w in words(r))assert all(is_fine(r) for r in lines(input)[3..9]), "no"',
            5,
            3,
        ),
        ('assert not any(len(r) > 4 for r in lines(input)), "no"', 4, 1),
    ],
)
def test_an_assertion_points_into_the_input(declarations, line, column):
    found = error(declarations, "7\nax\n\n  21 b\n  ax\n")
    assert (found.message, found.span.source.name, found.span.line, found.span.column) == (
        "no",
        "<input>",
        line,
        column,
    )


def test_the_field_that_keeps_a_column_from_being_numbers_is_named():
    found = error('const total = sum(row[1] for row in columns(input, "n"))', "n\n12\nn/a\n")
    assert found.notes == ("the column `n` holds strings, because `n/a` is not a number (<input>:3:1)",)


def test_an_assertion_points_at_a_row_of_a_sheet_and_into_a_picture():
    assert error('assert all(row[1] > 0 for row in columns(input, "n"))', "n\n1\n\n0\n").span.line == 4
    found = error('const p = """\n\n    ab\n     c\n"""\nassert all(p[c] != "c" for c in p)')
    assert (found.span.line, found.span.column, found.span.text) == (5, 6, "c")


def test_an_assertion_comes_before_errors_that_it_does_not_depend_on():
    declarations = """
      const first = lines(input)[1]
      assert first != "", "second"
      assert len(lines(input)) > 0, "it is empty"
    """
    assert error(declarations).message == "it is empty"
    assert "no position 1" in error(declarations.replace("> 0", ">= 0")).message


@pytest.mark.parametrize(
    "condition",
    [
        "distinct(word for word in words(input))",
        "all(n > 1 for n in lines(input) for n in numbers(n))",
        "all(a == b for (a, b) in [words(line) for line in lines(input)])",
    ],
)
def test_any_false_assertion_gives_its_message(condition):
    assert error(f'assert {condition}, "no"', "1 2\n2 3\n").message == "no"


def test_assertions_add_up_over_layers_and_must_be_constant():
    rules = 'const N = 1  assert N < 5, "too large"' + REST.replace("input", '""')
    with pytest.raises(prodsys.InputError, match="too large"):
        prodsys.loads(rules, set=["assert N > 0", "N = 5"])
    assert "must be constant" in error("assert x == 0").message
