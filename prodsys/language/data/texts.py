"""The built-in functions on texts."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction

from prodsys.ir.notation import brief
from prodsys.ir.values import Table, Value, key
from prodsys.language import limits
from prodsys.language.data import places
from prodsys.language.data.pictures import picture_of_lines, text_of_picture
from prodsys.language.faults import Excess, Fault, Misuse, wrong
from prodsys.language.operations import Numeric, integer, tidy
from prodsys.language.tables import too_many

_INTEGER = re.compile(r"(?:(?<![^\W_])[-−])?\d+")
_BLOCK = re.compile(r"^[^\S\n]*+\S.*+(?:\n[^\S\n]*+\S.*+)*+", re.MULTILINE)
DECIMAL = re.compile(r"[-+−]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d{1,3})?")
_MOST_DIGITS = 1000


def text(value: Value) -> str:
    """A string, a list of characters or a picture, as a string."""
    found = key(value) if isinstance(value, str | list) else text_of_picture(value)
    if not isinstance(found, str):
        raise wrong("a text", value)
    return found


def _cut(whole: str, pieces: Sequence[str], values: list[Value] | None = None) -> list[Value]:
    if len(pieces) > limits.LISTED:
        raise too_many()
    values = list(pieces) if values is None else values
    places.note_cut(whole, pieces, values)
    return values


def lines(value: Value) -> list[Value]:
    whole = text(value)
    found = [line.rstrip() for line in whole.rstrip().split("\n")]
    return _cut(whole, found[next((n for n, line in enumerate(found) if line), len(found)) :])


def blocks(value: Value) -> list[Value]:
    whole = text(value)
    return _cut(whole, [block.rstrip() for block in _BLOCK.findall(whole)])


def words(value: Value) -> list[Value]:
    whole = text(value)
    return _cut(whole, whole.split())


def split(value: Value, separator: Value) -> list[Value]:
    whole = text(value)
    if not text(separator):
        raise Misuse("`split` needs a separator that is not empty", "`[c for c in t]` lists the characters of a text")
    return _cut(whole, whole.split(text(separator)))


def numbers(value: Value) -> list[Value]:
    whole = text(value)
    pieces = _INTEGER.findall(whole)
    return _cut(whole, pieces, [int(_plain_digits(piece)) for piece in pieces[: limits.LISTED]])


def _plain_digits(written: str) -> str:
    if len(written) > _MOST_DIGITS:
        raise Excess(f"a number in this text has more than {_MOST_DIGITS:,} digits, which is the limit")
    return written.replace("−", "-")


def picture(value: Value) -> Table:
    rows = value if isinstance(value, list) else lines(value)
    return picture_of_lines([part for row in map(text, rows) for part in row.split("\n")])


def whole_number(value: Value) -> int:
    """As Python's `int`: it reads a text, and cuts off the fraction of a number."""
    if isinstance(value, float) and not math.isfinite(value):
        raise Fault("this number is too large for a decimal")
    if isinstance(value, int | Fraction | float):
        return int(value)
    written = text(value)
    try:
        return int(_plain_digits(written.strip()))
    except ValueError:
        hint = "`decimal(t)` reads a number with a point" if DECIMAL.fullmatch(written.strip()) else None
        raise _unreadable("int", written, "a whole number", hint) from None


def decimal(value: Value) -> Numeric:
    written = text(value)
    if not DECIMAL.fullmatch(written.strip()):
        raise _unreadable("decimal", written, "a number", "write it as `12`, `-0.5` or `1.5e3`")
    return tidy(Fraction(_plain_digits(written.strip())))


def _unreadable(function: str, written: str, wanted: str, hint: str | None) -> Fault:
    fault = Fault(f"`{function}` cannot read `{brief(written)}` as {wanted}", hint, written)
    fault.span = places.place_of(written)
    return fault


def code_point(value: Value) -> int:
    if len(character := text(value)) != 1:
        raise Fault(f"`ord` needs one character, not `{brief(character)}`", None, character)
    return ord(character)


def character(value: Value) -> str:
    if not 0 <= (code := integer(value)) <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise Fault(f"no character has the code {brief(code)}", None, code)
    return chr(code)


def upper(value: Value) -> str:
    return text(value).upper()


def lower(value: Value) -> str:
    return text(value).lower()
