"""What a state looks like, whatever it is drawn on; and how that is written in a terminal."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from prodsys.views.text import columns, comma_lines, flush_right

BLANK, HOLE = ".", " "  # an empty square, and a place that is no square
_WIDTH = 100
_TALLEST = 12  # with more things than this, a terminal shows stacks lying down


class Grid(NamedTuple):
    name: str  # empty where it goes without saying
    rows: tuple[tuple[str, ...], ...]


class Base(NamedTuple):
    """A table or peg, and the piles on it, each from the bottom up."""

    name: str
    piles: tuple[tuple[str, ...], ...]


class Stacks(NamedTuple):
    name: str
    bases: tuple[Base, ...]
    sizes: tuple[str, ...] = ()  # things on pegs, from the smallest


class Drawing(NamedTuple):
    """Figures, and below them the variables that no figure shows, as names and values."""

    figures: tuple[Grid | Stacks, ...]
    facts: tuple[tuple[str, str], ...]
    vocabulary: tuple[str, ...] = ()  # the same for all states of a file, so that a value keeps its colour

    def __str__(self) -> str:
        lines = []
        for figure in self.figures:
            body = _grid_lines(figure.rows) if isinstance(figure, Grid) else _stack_lines(figure)
            if figure.name and len(body) == 1:
                lines.append(f"{figure.name}: {body[0]}")
            else:
                lines += [f"{figure.name}:", *(f"  {line}" for line in body)] if figure.name else body
        facts = (f"{name} = {value}" if name else value for name, value in self.facts)
        return "\n".join([*(line.rstrip() for line in lines), *comma_lines(facts, _WIDTH)])


def _widest(texts: Sequence[str]) -> int:
    return max(map(columns, texts), default=0)


def _grid_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    width = max(map(_widest, rows)) if len(rows) > 1 else 1
    return [" ".join([flush_right(cell, width) for cell in row]) for row in rows]


def _stack_lines(stacks: Stacks) -> list[str]:
    things = [thing for base in stacks.bases for pile in base.piles for thing in pile]
    if len(things) > _TALLEST:
        return [" ".join([f"{base.name}:", *(f"[{' '.join(pile)}]" for pile in base.piles)]) for base in stacks.bases]
    width, height = _widest(things), max(len(pile) for base in stacks.bases for pile in base.piles)
    blocks = []
    for name, piles in stacks.bases:
        label, span = f"={name}=" if len(stacks.bases) > 1 else "", len(piles) * (width + 1) - 1
        left = max(columns(label) - max(span, 0), 0)
        levels = [
            " ".join([flush_right(thing, width) for thing in level]) for level in zip_longest(*piles, fillvalue="")
        ]
        levels = [" " * (left // 2) + level + " " * (left - left // 2) for level in reversed(levels)]
        floor = label + "=" * (span - columns(label))
        blocks.append([*[" " * columns(floor)] * (height - len(levels)), *levels, floor])
    return list(map(" ".join, zip(*blocks, strict=True)))
