"""Files as people save and type them."""

import re
from unicodedata import normalize

import pytest

from prodsys import files
from prodsys.errors import InputError
from prodsys.language.parsing.parse import parse_file
from prodsys.language.text import decode
from tests.syntax.shapes import shape


def parse(text):
    return parse_file(decode("test.rules", text.encode()))


def outside_quotes(change):
    pieces = re.compile(r'("""[\s\S]*?"""|"[^"\n]*"|#.*)')
    return lambda text: "".join(part if n % 2 else change(part) for n, part in enumerate(pieces.split(text)))


FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
HABITS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "crlf twice over": lambda text: text.replace("\n", "\r\r\n"),
    "a last comment with no line end": lambda text: text + "# end",
    "trailing spaces": lambda text: text.replace("\n", " \t \n"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "indented with tabs": lambda text: text.replace("\n", "\n\t"),
    "zero-width spaces": lambda text: "\u200b".join(text),
    "full width": outside_quotes(lambda part: part.translate(FULL_WIDTH)),
    "input method": outside_quotes(lambda part: part.translate(str.maketrans("[].,<>", "【】。、《》"))),
    "slide": outside_quotes(lambda part: part.replace("-", "–").replace("<=", "≤").replace("!=", "≠")),
    "curly quotes": lambda text: re.sub(r'"([^"\n]+)"', r"“\1”", text.replace('"""', "“””")),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("name", ["sokoban", "maze", "graph", "counterfeit"])
def test_a_habit_changes_nothing(name, habit):
    text = files.bundled_rule_sets()[name].read_text(encoding="utf-8")
    assert shape(parse(HABITS[habit](text))) == shape(parse(text))


def test_strings_and_pictures_keep_their_characters():
    string, picture = parse('const a ＝ "（，“x”）–"  const b ＝ """\n  墙＃\n  ，\n"""').declarations
    assert string.value.value == "（，“x”）–"
    assert picture.value.rows == ("墙＃", "， ")


@pytest.mark.parametrize("name", ["农夫", "café", "한글", "स्थिति", "_1"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_names_in_any_script(name, form):
    assert parse(normalize(form, f"const {name} = 1")).declarations[0].name.name == name


def test_spans_point_at_what_was_typed():
    (goal,) = parse("goal a\u200b ≤ b ≠ （c）").declarations
    assert [each.span.text for each in goal.value.operands] == ["a", "b", "c"]
    assert goal.value.span.text == "a\u200b ≤ b ≠ （c）"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_gives_the_encoding(encoding):
    assert decode("plan.txt", "\ufeffCROSS(农夫)\r\n".encode(encoding)).text == "CROSS(农夫)\n"


@pytest.mark.parametrize("content", ["const N = 3  # 农夫\n".encode("gbk"), "const".encode("utf-16")[:-1], b"const\0"])
def test_other_encodings_are_named_as_the_cause(content):
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode("test.rules", content)
