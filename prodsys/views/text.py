"""Plain text in a terminal, where a character may take no column or two."""

from collections.abc import Iterator
from unicodedata import category, east_asian_width


def visible(text: str) -> str:
    """With its control characters spelt out."""
    if text.isprintable():
        return text
    text = text.replace("\t", "    ")
    return "".join(f"<U+{ord(c):04X}>" if category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp") else c for c in text)


def columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if category(c) in ("Mn", "Me") else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def flush_left(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


def flush_right(text: str, width: int) -> str:
    return " " * (width - columns(text)) + text


def behind(margin: str, text: str) -> Iterator[str]:
    """Each line of the text, behind the margin."""
    return (f"{margin}{line}".rstrip() for line in text.split("\n"))
