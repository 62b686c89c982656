"""Text as people type it: input methods, slides and word processors replace the characters that the grammar names."""

from array import array
from collections.abc import Sequence

_LOOKALIKES = {
    "“": "”„‟″＂",
    "‘": "’‚‛′＇",
    "-": "‐‑‒–—―−",
    ".": "。｡",
    ",": "、､",
    ":": "∶",
    "[": "【〔",
    "]": "】〕",
    "<": "《〈",
    ">": "》〉",
    "*": "×∗",
    "/": "÷",
    "..": "…‥",
    "<=": "≤≦⩽",
    ">=": "≥≧⩾",
    "!=": "≠",
    ":=": "≔",
}
_PLAIN = {typed: plain for plain, lookalikes in _LOOKALIKES.items() for typed in lookalikes}
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff"))
_NO_BREAK = dict.fromkeys(map(ord, "\xa0\u2007\u202f"), " ")


def respelled(text: str) -> tuple[str, Sequence[int]]:
    """The text in the grammar's characters, and the offset in `text` of each of them and of the end."""
    if text.isascii():
        return text, range(len(text) + 1)
    forms = {character: _plain_form(character) for character in set(text)}
    result = text.translate(str.maketrans(forms))
    if all(len(form) == 1 for form in forms.values()):
        return result, range(len(text) + 1)
    offsets = array("l", (offset for offset, character in enumerate(text) for _ in forms[character]))
    offsets.append(len(text))
    return result, offsets


def _plain_form(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if ord(character) in _INVISIBLE:
        return ""
    if "！" <= character <= "～" and character != "＼":
        return chr(ord(character) - ord("！") + ord("!"))
    # Identifiers and `\w` disagree: accents and vowel signs belong to a name, and `²` or `½` do not.
    if ("_" + character).isidentifier():
        return character if character.isalnum() else "_"
    return "\ufffd" if character.isalnum() else character


def plain_name(typed: str) -> str:
    """One spelling for names that look alike, as in Python."""
    if typed.isascii():
        return typed
    from unicodedata import normalize

    return normalize("NFKC", typed.translate(_INVISIBLE))


def as_seen(typed: str) -> str:
    """The inside of a string or picture, without the differences that its author cannot see."""
    return typed if typed.isascii() else typed.translate(_INVISIBLE | _NO_BREAK)
