"""A state as shapes: boards as grids with a colour for each value, stacks as blocks or discs, the rest as text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from zlib import crc32

from prodsys.results.subgoal import Subgoal
from prodsys.ruleset import State
from prodsys.views.artist import MOST_SQUARES
from prodsys.views.drawing import BLANK, HOLE, Drawing, Grid, Stacks
from prodsys.views.picture.shapes import (
    GREY,
    INK,
    PAPER,
    SMALL,
    Box,
    Pen,
    Shape,
    Sprite,
    Text,
    above,
    beside,
    clipped,
    lines,
    padded,
    text_width,
)
from prodsys.views.text import wrapped

PALETTE = (
    *("#d9d4c7", "#a9d0f5", "#ffc98f", "#b2e2b0", "#f7b3b8", "#cfc0f2"),
    *("#fbe98b", "#9fe0dc", "#f5bfe4", "#d5e594", "#dcbfa3", "#b9c6dc"),
)
_EMPTY, _SOLID, _MARKS = (BLANK, "_"), "#", ("*", "@")  # as pictures in rule files are usually typed
_EDGE, _DARK = Pen("#8b94a3", 0.8), "#4a5363"
_LINE, _LONGEST_WORD, _LONGEST_FACT = 24, 16, 2000  # characters
_FEW_LINES, _MOST_LINES = 10, 24
_CONJUNCTION = re.compile(r" and |(?<=\)) (?=\()")  # in the rule language, and in PDDL
_ITEM = re.compile(r"(?:\([^()]{0,40}\)|: |\S)+")  # a tuple, or an entry of a table, stays on one line


def drawing_of(state: Any) -> Drawing:
    """A subgoal is its conjuncts. A state of a problem written in Python is its `str`: a board, if that is a table."""
    if isinstance(state, State):
        drawing: Drawing = state._drawing_()
        return drawing
    texts = _CONJUNCTION.split(str(state)) if isinstance(state, Subgoal) else str(state).splitlines()
    if len(texts) > 1 and not isinstance(state, Subgoal):
        rows = tuple(map(tuple, map(str.split, texts) if " " in str(state) else texts))
        if len(set(map(len, rows))) == 1 and 1 < len(rows[0]) <= MOST_SQUARES // len(rows):
            return Drawing((Grid("", rows),), ())
    return Drawing((), tuple(("", text) for text in texts))


def size_of(drawing: Drawing | None) -> int:
    """Roughly, in squares."""
    figures = drawing.figures if drawing else ()
    stacks = [pile for each in figures if isinstance(each, Stacks) for base in each.bases for pile in base.piles]
    return sum(map(len, [*stacks, *(row for each in figures if isinstance(each, Grid) for row in each.rows)]))


def portrait(drawing: Drawing) -> Sprite:
    if not drawing.figures:
        text = padded(lines(fact_lines(drawing)), 5)
        return text._replace(shapes=[Box(0, 0, text.width, text.height, PAPER, _EDGE, 2), *text.shapes])
    parts = []
    for figure in drawing.figures:
        body = _grid(figure, drawing.vocabulary) if isinstance(figure, Grid) else _stacks(figure, drawing.vocabulary)
        parts.append(above([lines([clipped(figure.name, _LINE)], SMALL, GREY), body], 1) if figure.name else body)
    return above([*parts, lines(fact_lines(drawing))] if drawing.facts else parts, 5)


def fact_lines(drawing: Drawing) -> list[str]:
    """A few facts have a line each, and many run on."""
    facts = [f"{name} = {value}" if name else value for name, value in drawing.facts]
    texts = [line for fact in facts for line in wrapped(_ITEM.findall(fact[:_LONGEST_FACT]), _LINE, "\u2002")]
    if len(texts) > _FEW_LINES:
        texts = wrapped([text.strip() for text in texts], 2 * _LINE)
    shown = texts if len(texts) <= _MOST_LINES else [*texts[: _MOST_LINES - 1], "…"]
    return [clipped(text, 2 * _LINE) for text in shown]


@lru_cache(4096)
def colour(word: str, vocabulary: tuple[str, ...]) -> str:
    """The same in every state of a file."""
    if word in _EMPTY:
        return PAPER
    if re.fullmatch("[0-9]{1,9}", word):
        return PALETTE[int(word) % len(PALETTE)]
    coloured = [each for each in vocabulary if each not in (*_EMPTY, _SOLID, *_MARKS, HOLE)]
    place = coloured.index(word) if word in coloured else crc32(word.encode(errors="replace"))
    return PALETTE[(place + 1) % len(PALETTE)]


def _room(words: Sequence[str], size: float) -> float:
    return max((text_width(clipped(word, _LONGEST_WORD), size, True) for word in set(words)), default=0) + 5


def _grid(grid: Grid, vocabulary: tuple[str, ...]) -> Sprite:
    columns = max(map(len, grid.rows), default=0)
    height = 24 if max(columns, len(grid.rows)) <= 5 else 18
    width = max(height, round(_room([word for row in grid.rows for word in row], _word_size(height))))
    shapes = [
        shape
        for y, row in enumerate(grid.rows)
        for x, word in enumerate(row)
        for shape in _square(x * width, y * height, width, height, word, colour(word, vocabulary))
    ]
    if any(HOLE in row for row in grid.rows):  # then a dot may mean more than an empty square
        dots = ((x, y) for y, row in enumerate(grid.rows) for x, word in enumerate(row) if word == BLANK)
        shapes += [Box((x + 0.5) * width - 2, (y + 0.5) * height - 2, 4, 4, GREY, radius=2) for x, y in dots]
    return Sprite(columns * width, len(grid.rows) * height, shapes)


@lru_cache(16384)
def _square(x: float, y: float, width: float, height: float, word: str, fill: str) -> tuple[Shape, ...]:
    if word == HOLE:
        return ()
    square = Box(x, y, width, height, _DARK if word == _SOLID else PAPER if word in _MARKS else fill, _EDGE)
    if word in (*_EMPTY, _SOLID):
        return (square,)
    if word in _MARKS:
        radius, (inside, rim) = height * 0.3, (INK, Pen()) if word == "*" else (PALETTE[2], Pen(INK, 2))
        return square, Box(x + width / 2 - radius, y + height / 2 - radius, 2 * radius, 2 * radius, inside, rim, radius)
    return square, Text(x + width / 2, y + height / 2, clipped(word, _LONGEST_WORD), _word_size(height), bold=True)


def _word_size(height: float) -> float:
    return max(height * 0.6, SMALL)


def _stacks(stacks: Stacks, vocabulary: tuple[str, ...]) -> Sprite:
    things = [thing for base in stacks.bases for pile in base.piles for thing in pile]
    sizes = {thing: place for place, thing in enumerate(stacks.sizes)}
    height, size, growth = (14, SMALL, 6 if len(sizes) < 12 else 2) if sizes else (22, 13, 0)
    narrowest = max(_room(things, size), 14 if sizes else height)
    widest = narrowest + growth * max(len(sizes) - 1, 0)
    tallest = max((len(pile) for base in stacks.bases for pile in base.piles), default=0)
    floor = height * (len(things) + 0.4 if sizes else len(things) if len(things) <= 4 else tallest)
    parts = []
    for name, piles in stacks.bases:
        name = clipped(name, _LONGEST_WORD) if len(stacks.bases) > 1 else ""
        spread = len(things) if len(stacks.bases) == 1 and len(things) <= 4 else len(piles)
        width = max(max(spread, 1) * (widest + 4), text_width(name, SMALL))
        shapes: list[Shape] = [Box(0, floor, width, 3, _DARK)]
        shapes += [Box(width / 2 - 1.5, 0, 3, floor, "#a8b0bd")] if sizes else []
        shapes += [Text(width / 2, floor + 11, name, SMALL, GREY)] if name else []
        for place, pile in enumerate(piles):
            x = width / 2 + (place - (len(piles) - 1) / 2) * (widest + 4)
            for level, thing in enumerate(pile, 1):
                own, y = narrowest + growth * sizes.get(thing, 0), floor - level * height
                shapes.append(Box(x - own / 2, y, own, height, colour(thing, vocabulary), _EDGE, 5 if sizes else 2))
                shapes.append(Text(x, y + height / 2, clipped(thing, _LONGEST_WORD), size, bold=True))
        parts.append(Sprite(width, floor + (18 if name else 3), shapes))
    return beside(parts, 3, level=1)
