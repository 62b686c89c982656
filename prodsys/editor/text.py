"""Positions as editors count them, and offsets as the language does.

An editor counts the units of an encoding along the line as it was typed. The language counts the characters of a text
in which accents have been composed and line ends made alike.
"""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

from prodsys.errors import Source, Span
from prodsys.language.text import make_source

_UNIT_BYTES = {"utf-8": 1, "utf-16": 2, "utf-32": 4}


class Position(NamedTuple):
    """Both count from 0."""

    line: int
    character: int


class Range(NamedTuple):
    start: Position
    end: Position


class Text:
    def __init__(self, path: str, typed: str, encoding: str = "utf-16") -> None:
        self.typed, self._encoding = typed, encoding
        self._lines = re.split(r"\r\n|\r|\n", typed)
        plain_lines = list(map(_plain, self._lines))
        self.source = Source(path, "\n".join(plain_lines))
        self._respelled = {number for number, line in enumerate(plain_lines) if line != self._lines[number]}
        self._starts = list(accumulate((len(line) + 1 for line in plain_lines[:-1]), initial=0))

    def offset(self, position: Position) -> int:
        """A position past the end of its line, or of the text, means that end."""
        if position.line >= len(self._lines):
            return len(self.source.text)
        line = self._lines[position.line]
        column = bisect_left(range(len(line)), position.character, key=lambda end: self._units(line[:end]))
        return self._starts[position.line] + len(_plain(line[:column]))

    def position(self, offset: int) -> Position:
        number = bisect_right(self._starts, offset) - 1
        line, wanted = self._lines[number], offset - self._starts[number]
        if number not in self._respelled:
            column = min(wanted, len(line))
            return Position(number, column if line.isascii() else self._units(line[:column]))
        column = bisect_right(range(len(line) + 1), wanted, key=lambda end: len(_plain(line[:end]))) - 1
        return Position(number, self._units(line[:column]))

    def range(self, span: Span) -> Range:
        return Range(self.position(span.start), self.position(span.end))

    def _units(self, typed: str) -> int:
        codec = "utf-8" if self._encoding == "utf-8" else f"{self._encoding}-le"
        return len(typed.encode(codec, "surrogatepass")) // _UNIT_BYTES[self._encoding]


def _plain(line: str) -> str:
    return line if line.isascii() else make_source("", line).text
