"""Tables of plain text, for the terminal and for Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from prodsys.views.text import columns, flush_left, visible, wrapped

_NARROWEST = 16  # a column is not wrapped to less
# A move's arguments stay together, and so does a short set.
_WORD = re.compile(r"(?:\((?:[^()]|\([^()]*+\))*+\)|\{[^{}]{,16}\}|[^ ])++")


class TextTable(NamedTuple):
    """A cell may have several lines. A column that is empty throughout is left out."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def terminal_table(table: TextTable, width: int) -> Iterator[str]:
    """Every line starts with `|`, which a plan file takes for a drawing."""
    cells = cells_of(table)
    widths = _widths(cells)
    amounts = [1 + sum(len(line) for cell in column for line in cell) for column in zip(*cells, strict=True)]
    while sum(widths) + 3 * len(widths) + 1 > width and max(widths) > _NARROWEST:
        # The table is shortest when each column's width is proportional to the square root of its amount of text.
        wide = (n for n in range(len(widths)) if widths[n] > _NARROWEST)
        roomiest = max(wide, key=lambda n: widths[n] ** 2 / amounts[n])
        widths[roomiest] -= max(1, (widths[roomiest] - width) // 2)
    rows = [[_wrapped(cell, most) for cell, most in zip(row, widths, strict=True)] for row in cells]
    widths = _widths(rows)
    rule = f"|{'|'.join('-' * (each + 2) for each in widths)}|"
    has_row_rules = any(len(cell) > 1 for row in cells for cell in row)
    for number, row in enumerate(rows):
        if number == 1 or (number and has_row_rules):
            yield rule
        yield from (f"| {line} |" for line in _beside(row, widths, " | "))


def markdown_table(table: TextTable) -> Iterator[str]:
    for number, row in enumerate(cells_of(table)):
        yield f"| {' | '.join('<br>'.join(map(escaped, cell)) for cell in row)} |"
        if number == 0:
            yield "|" + "---|" * len(row)


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<|&~$@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", text)


def fenced(lines: Sequence[str], language: str = "text") -> list[str]:
    fence = "`" * max((len(run) + 1 for line in lines for run in re.findall("``+", line)), default=3)
    return [f"{fence}{language}", *lines, fence]


def gallery(pictures: Iterable[str], width: int) -> Iterator[str]:
    """Side by side, as many as fit."""
    blocks = [list(map(visible, picture.split("\n"))) for picture in pictures]
    widest = max((columns(line) for block in blocks for line in block), default=0)
    per_row = max(1, (width + 4) // (widest + 4))
    for first in range(0, len(blocks), per_row):
        row = blocks[first : first + per_row]
        if first and max(map(len, blocks[first - per_row : first])) > 1:
            yield ""
        yield from (line.rstrip() for line in _beside(row, [widest] * len(row), "    "))


def cells_of(table: TextTable) -> list[list[list[str]]]:
    kept = [n for n in range(len(table.header)) if n == 0 or any(row[n] for row in table.rows)]
    return [[list(map(visible, row[n].split("\n"))) for n in kept] for row in (table.header, *table.rows)]


def _widths(rows: list[list[list[str]]]) -> list[int]:
    return [max(columns(line) for cell in column for line in cell) for column in zip(*rows, strict=True)]


def _wrapped(cell: list[str], width: int) -> list[str]:
    by_line = ([line] if columns(line) <= width else _WORD.findall(line) or [""] for line in cell)
    return [line for words in by_line for line in wrapped(words, width, "  ")]


def _beside(blocks: Sequence[Sequence[str]], widths: Sequence[int], gap: str) -> Iterator[str]:
    for height in range(max(map(len, blocks))):
        lines = (block[height] if height < len(block) else "" for block in blocks)
        yield gap.join(flush_left(line, width) for line, width in zip(lines, widths, strict=True))
