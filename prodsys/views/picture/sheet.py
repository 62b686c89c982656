"""A whole story on one sheet, as SVG, PNG, PDF or DOT."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from math import sqrt

from prodsys.views.drawing import HOLE, Drawing, Grid
from prodsys.views.picture import cards
from prodsys.views.picture.figures import colour, fact_lines
from prodsys.views.picture.layout import graphviz, lay_out
from prodsys.views.picture.shapes import (
    GREY,
    NONE,
    Box,
    Curve,
    Group,
    Point,
    Shape,
    Sprite,
    Text,
    above,
    baseline,
    beside,
    lines,
    padded,
    svg,
)
from prodsys.views.picture.story import Story

_MOST_PIXELS, _LONGEST_SIDE = 40_000_000, {"png": 30_000, "pdf": 14_400}


def picture(story: Story, title: str, notice: str, format: str) -> bytes:
    if format == "dot":
        return "".join(f"{line}\n" for line in _dot(story, notice)).encode()
    sprite = sheet(story, notice)
    return f"{svg(sprite, title)}\n".encode() if format == "svg" else _rendered(sprite, format)


def sheet(story: Story, notice: str) -> Sprite:
    deck, (looks, styles) = cards.Cards(story), story.last_looks()
    width, height, corners, routes = lay_out(story, deck.sizes, range(len(story.nodes)), range(len(story.arcs)))
    ordered = sorted(routes, key=lambda arc: cards.ARCS[styles[arc]].width)
    shapes = [shape for arc in ordered for shape in cards.line(routes[arc], styles[arc])]
    shapes += [Group(*routes[arc].label, cards.label(story.arcs[arc], styles[arc])) for arc in ordered]
    shapes += [Group(*corner, deck.card(node, looks[node])) for node, corner in corners.items()]
    entries = cards.legend(story, looks.values(), styles.values())
    abreast = max(3, int(width // 130))
    rows = [beside(entries[n : n + abreast], 20) for n in range(0, len(entries), abreast)]
    if notice:
        rows.append(lines([notice], 12, GREY))
    return padded(above([Sprite(width, height + 8, shapes), *rows], 4), 8)


def _rendered(sprite: Sprite, format: str) -> bytes:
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


def _dot(story: Story, notice: str) -> Iterator[str]:
    """For those who want to edit the picture, or lay it out in another way."""
    looks, styles = story.last_looks()
    yield "digraph search {"
    yield f"  graph [ordering=out, fontname=Helvetica, label={_label(notice)}]"
    yield "  node [shape=box, fontname=Helvetica]\n  edge [fontname=Helvetica, fontsize=11]"
    for number, node in enumerate(story.nodes):
        look, (fill, pen) = looks[number], cards.NODES[looks[number].status]
        heading = " ".join(filter(None, [node.name, node.role, f"#{look.order}" if look.order else ""]))
        rows = [_words([heading]), *(_figures(node.drawing) if node.drawing else []), _words([*look.values, look.tag])]
        table = "".join(f"<tr><td>{row}</td></tr>" for row in rows if row)
        style = f'style="rounded,filled,{pen.dash}", fillcolor="{fill}", color="{pen.colour}", penwidth={pen.width:g}'
        yield f'  n{number} [{style}, label=<<table border="0" cellspacing="0">{table}</table>>]'
    for number, arc in enumerate(story.arcs):
        pen, text = cards.ARCS[styles[number]], _label(arc.label, arc.return_label)
        style, tail = f'style={pen.dash}, color="{pen.colour}", penwidth={pen.width:g}', f"n{arc.tail}"
        if len(arc.heads) > 1:
            yield f"  a{number} [shape=plain, label={text}]\n  {tail} -> a{number} [{style}, dir=none]"
            tail, text = f"a{number}", '""'
        way = "both" if arc.return_label else "back" if story.nodes[arc.tail].backward else "forward"
        yield from (f"  {tail} -> n{head} [{style}, dir={way}, label={text}]" for head in arc.heads)
    yield "}"


def _words(texts: Iterable[str]) -> str:
    """In an HTML-like label, where a backslash would still start a name such as \\N."""
    return "<br/>".join(escape(text).replace("\\", "\\\\") for text in texts if text.strip())


def _label(*texts: str) -> str:
    return f"<{words}>" if (words := _words(texts)) else '""'


def _figures(drawing: Drawing) -> Iterator[str]:
    for figure in drawing.figures:
        if isinstance(figure, Grid):
            rows = "".join(f"<tr>{''.join(_cell(word, drawing) for word in row)}</tr>" for row in figure.rows)
            yield f'<table border="0" cellspacing="0">{rows}</table>'
        else:
            text = str(Drawing((figure,), ())).split("\n")
            width = max(map(len, text))
            yield f'<font face="Courier">{_words(line.ljust(width).replace(" ", chr(160)) for line in text)}</font>'
    yield _words(fact_lines(drawing))


def _cell(word: str, drawing: Drawing) -> str:
    if word == HOLE:
        return "<td></td>"
    return f'<td border="1" width="20" bgcolor="{colour(word, drawing.vocabulary)}">{_words([word])}</td>'
