"""Shapes as PNG or PDF."""

from collections.abc import Iterable, Iterator, Sequence
from math import sqrt

from prodsys.views.picture.layout import graphviz
from prodsys.views.picture.shapes import (
    NONE,
    Box,
    Curve,
    Group,
    Point,
    Shape,
    Sprite,
    Text,
    baseline,
)

_MOST_PIXELS, _LONGEST_SIDE = 40_000_000, {"png": 30_000, "pdf": 14_400}


def paint(sprite: Sprite, format: str) -> bytes:
    """Graphviz paints the shapes, as the background of an empty graph."""
    scale = min(2 if format == "png" else 1, _LONGEST_SIDE[format] / max(sprite.width, sprite.height))
    if format == "png":
        scale = min(scale, sqrt(_MOST_PIXELS / (sprite.width * sprite.height)))
    frame = Box(0, 0, sprite.width, sprite.height, "#ffffff")
    graph = graphviz().AGraph()
    operations = " ".join(_xdot([frame, *sprite.shapes], 0, -sprite.height))
    graph.graph_attr.update(_background=operations, dpi=72 * scale, pad=0, margin=0, notranslate="true")
    painted: bytes = graph.draw(format=format, prog="nop2")
    return painted


def _xdot(shapes: Iterable[Shape], x: float, y: float) -> Iterator[str]:
    """See https://graphviz.org/docs/outputs/canon/#xdot. There y grows upward."""

    def with_length(text: str) -> str:
        text = text.replace("\\", "∖")  # its reader leaves a backslash out of the count
        return f"{len(text.encode())} -{text}"

    for shape in shapes:
        if isinstance(shape, Group):
            yield from _xdot(shape.shapes, x + shape.x, y + shape.y)
        elif isinstance(shape, Text) and shape.text:
            font = "Helvetica,Arial Bold" if shape.bold else "Helvetica,Arial"
            yield f"F {shape.size:g} {with_length(font)} c {with_length(shape.colour)}"
            place = f"{x + shape.x:.2f} {-y - baseline(shape):.2f} {0 if shape.anchor == 'middle' else -1}"
            yield f"T {place} 0 {with_length(shape.text)}"
        elif isinstance(shape, Box | Curve):
            pen, points = shape.pen, _outline(shape) if isinstance(shape, Box) else shape.points
            yield f"S {with_length(pen.dash)} S {with_length(f'setlinewidth({pen.width:g})')}"
            yield f"c {with_length(pen.colour.replace(NONE, '#00000000'))}"
            yield "B" if shape.fill == NONE else f"C {with_length(shape.fill)} b"
            yield f"{len(points)} {' '.join(f'{x + own[0]:.2f} {-y - own[1]:.2f}' for own in points)}"


def _outline(box: Box) -> Sequence[Point]:
    """Points are complex numbers here, so that multiplying by 1j makes a quarter turn."""
    left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
    corners = [complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)]
    points = []
    for turn, corner in enumerate(corners):
        leaving = box.radius * 1j**turn
        arriving = leaving * 1j
        points += [corner + arriving] * 2 + [corner + arriving * 0.45, corner + leaving * 0.45] + [corner + leaving] * 2
    return [(point.real, point.imag) for point in [*points[1:], *points[:2]]]
