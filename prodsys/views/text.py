"""Plain text in a terminal, where a character may take no column or two."""

import re
from collections.abc import Iterable, Iterator, Sequence
from unicodedata import category

# Latin and Greek letters, arrows, mathematical signs and box lines. Traces hold these, and need not wait for wcwidth.
_ONE_COLUMN_EACH = re.compile("[\0-\u02ff\u0391-\u03c9\u2190-\u22ff\u2500-\u257f]*")


def visible(text: str) -> str:
    """With its control characters spelt out, except for those that join the parts of an emoji."""
    if text.isprintable():
        return text
    from wcwidth import iter_graphemes

    graphemes = iter_graphemes(text.replace("\t", "    "))
    return "".join(each if category(each[0]) == "So" else "".join(map(_spelt, each)) for each in graphemes)


def _spelt(character: str) -> str:
    return f"<U+{ord(character):04X}>" if category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") else character


def columns(text: str) -> int:
    if text.isascii() or _ONE_COLUMN_EACH.fullmatch(text):
        return len(text)
    from wcwidth import width

    return width(text, control_codes="ignore")


def flush_left(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


def flush_right(text: str, width: int) -> str:
    return " " * (width - columns(text)) + text


def wrapped(words: Sequence[str], width: int, indent: str = "") -> list[str]:
    """The words with spaces between them, on lines of this width. Each line but the first is indented."""
    lines = list(words[:1])
    for word in words[1:]:
        if columns(lines[-1]) + 1 + columns(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(indent + word)
    return lines


def comma_lines(items: Iterable[str], width: int) -> list[str]:
    """The items with commas between them, on lines of about this width."""
    if lines := wrapped([f"{item}," for item in items], width + 3):  # the last two commas and a space do not count
        lines[-1] = lines[-1].removesuffix(",")
    return lines


def behind(margin: str, text: str) -> Iterator[str]:
    """Each line of the text, behind the margin."""
    return (f"{margin}{line}".rstrip() for line in text.split("\n"))
