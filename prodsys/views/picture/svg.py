"""Shapes as SVG."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from html import escape

from prodsys.views.picture.shapes import (
    NONE,
    PAPER,
    Box,
    Curve,
    Group,
    Pen,
    Point,
    Shape,
    Sprite,
    Text,
    baseline,
    text_width,
)
from prodsys.views.text import visible

FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_DASHES = {"solid": "", "dashed": ' stroke-dasharray="6 4"', "dotted": ' stroke-dasharray="2 4"'}


def svg(sprite: Sprite, title: str = "") -> str:
    width, height = short(sprite.width), short(sprite.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{FONTS}" role="img"><title>{_text(title)}</title>'
        f'<rect width="100%" height="100%" fill="{PAPER}"/>{"".join(markup(sprite.shapes))}</svg>'
    )


def markup(shapes: Iterable[Shape]) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, Group):
            yield _group_tag(shape.x, shape.y)
            yield from markup(shape.shapes)
            yield "</g>"
        else:
            yield _element(shape)


def short(number: float) -> str:
    return f"{number:.1f}".removesuffix(".0")


def path_data(points: Sequence[Point]) -> str:
    first, *others = [f"{x:.1f},{y:.1f}" for x, y in points]
    return f"M{first}C{' '.join(others)}".replace(".0", "")


def stroke(pen: Pen) -> str:
    return "" if pen.colour == NONE else f' stroke="{pen.colour}" stroke-width="{pen.width:g}"{_DASHES[pen.dash]}'


@lru_cache(4096)
def _group_tag(x: float, y: float) -> str:
    return f'<g transform="translate({short(x)} {short(y)})">'


@lru_cache(16384)
def _element(shape: Box | Curve | Text) -> str:
    if isinstance(shape, Curve):
        return f'<path d="{path_data(shape.points)}" fill="{shape.fill}"{stroke(shape.pen)}/>'
    if isinstance(shape, Box):
        x, y, width, height = map(short, shape[:4])
        style = f'rx="{shape.radius:g}" fill="{shape.fill}"{stroke(shape.pen)}'
        return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" {style}/>'
    style = f'font-size="{shape.size:g}" fill="{shape.colour}"'
    if shape.bold:
        style += ' font-weight="bold"'
    if shape.anchor == "middle":
        style += ' text-anchor="middle"'
    if len(shape.text) > 2:  # the reader's font may be wider than the room that was left for it
        width = short(text_width(shape.text, shape.size, shape.bold))
        style += f' textLength="{width}" lengthAdjust="spacingAndGlyphs"'
    return f'<text x="{short(shape.x)}" y="{short(baseline(shape))}" {style}>{_text(shape.text)}</text>'


def _text(text: str) -> str:
    """XML has no way to write control characters, nor the last two code points of the basic plane."""
    return escape(visible(text)).translate({0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD})
