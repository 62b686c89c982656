"""Shapes as PNG or PDF."""

from collections.abc import Collection, Iterator, Sequence
from math import sqrt

from prodsys.views.picture.graphviz import pygraphviz
from prodsys.views.picture.shapes import NONE, Box, Curve, Point, Sprite, Text, baseline, flattened, text_width

_MOST_PIXELS, _LONGEST_SIDE = 40_000_000, {"png": 30_000, "pdf": 14_400}
_MEASURED_SIZE = 100
_SPACE = 0.28  # ems of the space that is added to a text, so that one in angle brackets is not taken for HTML


def paint(sprite: Sprite, format: str) -> bytes:
    """Graphviz paints the shapes, as the background of an empty graph."""
    scale = min(2 if format == "png" else 1, _LONGEST_SIDE[format] / max(sprite.width, sprite.height))
    if format == "png":
        scale = min(scale, sqrt(_MOST_PIXELS / (sprite.width * sprite.height)))
    frame = Box(0, 0, sprite.width, sprite.height, "#ffffff")
    graph = pygraphviz().AGraph()
    shapes = list(flattened([frame, *sprite.shapes], 0, -sprite.height))
    sizes = _fitting_sizes({shape._replace(x=0, y=0) for shape, _, _ in shapes if isinstance(shape, Text)})
    operations = " ".join(operation for shape, x, y in shapes for operation in _xdot(shape, x, y, sizes))
    graph.graph_attr.update(_background=operations, dpi=72 * scale, pad=0, margin=0, notranslate="true")
    painted: bytes = graph.draw(format=format, prog="nop2")
    return painted


def _font(text: Text) -> str:
    return "Helvetica,Arial Bold" if text.bold else "Helvetica,Arial"


def _fitting_sizes(texts: Collection[Text]) -> dict[Text, float]:
    """The font that is installed may be wider than the room that was left. So Graphviz measures each text."""
    graph = pygraphviz().AGraph()
    graph.node_attr.update(shape="plain", fontsize=_MEASURED_SIZE, pos="0,0")
    for number, text in enumerate(texts):
        graph.add_node(number, label=text.text.replace("\\", "∖").replace("&", "&amp;") + " ", fontname=_font(text))
    graph.layout("nop2")
    sizes = {}
    for number, text in enumerate(texts):
        ems = float(graph.get_node(number).attr["width"]) * 72 / _MEASURED_SIZE - _SPACE
        room = 0.97 * text_width(text.text, text.size, text.bold)  # letters are drawn at rounded widths
        sizes[text] = min(text.size, room / ems) if len(text.text) > 2 and ems > 0 else text.size
    return sizes


def _xdot(shape: Box | Curve | Text, x: float, y: float, sizes: dict[Text, float]) -> Iterator[str]:
    """See https://graphviz.org/docs/outputs/canon/#xdot. There y grows upward."""

    def with_length(text: str) -> str:
        text = text.replace("\\", "∖")  # its reader leaves a backslash out of the count
        return f"{len(text.encode())} -{text}"

    if not isinstance(shape, Text):
        pen, points = shape.pen, _outline(shape) if isinstance(shape, Box) else shape.points
        yield f"S {with_length(pen.dash)} S {with_length(f'setlinewidth({pen.width:g})')}"
        yield f"c {with_length(pen.colour.replace(NONE, '#00000000'))}"
        yield "B" if shape.fill == NONE else f"C {with_length(shape.fill)} b"
        yield f"{len(points)} {' '.join(f'{x + own[0]:.2f} {-y - own[1]:.2f}' for own in points)}"
    elif shape.text:
        yield f"F {sizes[shape._replace(x=0, y=0)]:.2f} {with_length(_font(shape))} c {with_length(shape.colour)}"
        place = f"{x + shape.x:.2f} {-y - baseline(shape):.2f} {0 if shape.anchor == 'middle' else -1}"
        yield f"T {place} 0 {with_length(shape.text)}"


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
