"""What every picture is made of. Units are points, and y grows downward."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from prodsys.views.text import columns, visible

Point = tuple[float, float]

INK, GREY, PAPER, NONE = "#1c2330", "#5d6778", "#ffffff", "none"
SMALL = 12  # the size of the smallest text, by which the page knows how far it may zoom out


class Pen(NamedTuple):
    colour: str = NONE
    width: float = 1
    dash: str = "solid"


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str = NONE
    pen: Pen = Pen()
    radius: float = 0


class Curve(NamedTuple):
    """Cubic Bézier segments: a point, and three more for each."""

    points: tuple[Point, ...]
    pen: Pen
    fill: str = NONE


class Text(NamedTuple):
    x: float
    y: float  # of the middle of a capital
    text: str
    size: float = 12
    colour: str = INK
    bold: bool = False
    anchor: str = "middle"  # or "start"


class Group(NamedTuple):
    x: float
    y: float
    shapes: Sequence["Shape"]


Shape = Box | Curve | Text | Group


class Sprite(NamedTuple):
    """Shapes that lie between (0, 0) and (width, height)."""

    width: float
    height: float
    shapes: Sequence[Shape]

    def at(self, x: float, y: float) -> Group:
        return Group(x, y, self.shapes)


def polyline(points: Sequence[Point], pen: Pen) -> Curve:
    return Curve(tuple(point for point in points for _ in range(3))[1:-1], pen)


@lru_cache(4096)
def text_width(text: str, size: float = 12, bold: bool = False) -> float:
    """The room that a text gets: about its width in Helvetica. In a wider font it is squeezed to fit."""
    return sum(map(_ems, text)) * size * (1.06 if bold else 1)


def _ems(character: str) -> float:
    if not character.isascii():
        return (0, 0.7, 1.0)[columns(character)]
    if character in " !'(),./:;I[]fijlrt|":
        return 0.31
    return 0.95 if character in "%@MWmw" else 0.72 if character.isupper() or character in "#+<=>" else 0.57


def clipped(text: str, most: int) -> str:
    text = visible(text)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def lines(texts: Sequence[str], size: float = 12, colour: str = INK) -> Sprite:
    width, height = max((text_width(text, size) for text in texts), default=0), size * 1.25
    shapes = [Text(0, (row + 0.5) * height, text, size, colour, anchor="start") for row, text in enumerate(texts)]
    return Sprite(width, height * len(texts), shapes)


def above(sprites: Sequence[Sprite], gap: float) -> Sprite:
    """One above another, centred."""
    if len(sprites) == 1:
        return sprites[0]
    width, y, shapes = max((each.width for each in sprites), default=0), 0.0, []
    for each in sprites:
        shapes.append(each.at((width - each.width) / 2, y))
        y += each.height + gap
    return Sprite(width, max(y - gap, 0), shapes)


def beside(sprites: Sequence[Sprite], gap: float, level: float = 0.5) -> Sprite:
    """From left to right. `level` is 0 to line up their tops, and 1 their feet."""
    height, x, shapes = max((each.height for each in sprites), default=0), 0.0, []
    for each in sprites:
        shapes.append(each.at(x, (height - each.height) * level))
        x += each.width + gap
    return Sprite(max(x - gap, 0), height, shapes)


def padded(sprite: Sprite, margin: float) -> Sprite:
    return Sprite(sprite.width + 2 * margin, sprite.height + 2 * margin, [sprite.at(margin, margin)])


def flattened(shapes: Iterable[Shape], x: float, y: float) -> Iterator[tuple[Box | Curve | Text, float, float]]:
    """Each shape, with the origin of its coordinates."""
    for shape in shapes:
        if isinstance(shape, Group):
            yield from flattened(shape.shapes, x + shape.x, y + shape.y)
        else:
            yield shape, x, y


def baseline(text: Text) -> float:
    return text.y + 0.36 * text.size
