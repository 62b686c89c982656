"""How nodes and arcs look. Each status has its own line, and words where it matters, so colour is never all."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from math import atan2, cos, sin
from typing import NamedTuple

from prodsys.views.picture.figures import portrait
from prodsys.views.picture.shapes import (
    GREY,
    INK,
    PAPER,
    SMALL,
    Box,
    Curve,
    Pen,
    Point,
    Shape,
    Sprite,
    Text,
    beside,
    lines,
    polyline,
    text_width,
)
from prodsys.views.picture.story import Arc, Look, Story
from prodsys.views.picture.wording import priced

_BLUE, _GREEN, _RED, _PURPLE = "#1d5fc2", "#15803d", "#b4372f", "#7a3bc4"
NODES = {
    "generated": (PAPER, Pen(GREY, 0.6)),
    "open": (PAPER, Pen(_BLUE, 1.4)),
    "closed": ("#e4e8ee", Pen(GREY, 1.2)),
    "path": ("#e6f0ff", Pen(_BLUE, 2.6)),
    "failed": ("#fdf3f2", Pen(_RED, 1.3, "dashed")),
    "solution": ("#e3f6e8", Pen(_GREEN, 3.6)),
    "note": (PAPER, Pen(GREY, 1.2, "dotted")),
}
ARCS = {
    "plain": Pen("#7b8596", 1.2),
    "path": Pen(_BLUE, 2.6),
    "failed": Pen(_RED, 1.3, "dashed"),
    "solution": Pen(_GREEN, 3.6),
    "redirected": Pen(_PURPLE, 2.2),
    "dropped": Pen("#7b8596", 1.4, "dotted"),
    "cut": Pen(_RED, 1.3, "dashed"),
}
_ARC_WORDS = {"redirected": "new pointer", "dropped": "old pointer", "cut": "cut off"}
_PAD, _HEADER, _ROW, _NOTE, _TAG = 7, 24, 15, 17, 15


class Route(NamedTuple):
    """Where an arc runs."""

    curves: list[tuple[Point, ...]]
    arrows: list[tuple[Point, ...]]
    label: Point


class Cards:
    """A node's card is as large as its largest look needs, so that nothing moves when the look changes.

    A tag stands inside the card, where it hides no arrowhead. Every card has room for one, or else its size would
    give the node's fate away. Brief cards leave out the state.
    """

    def __init__(self, story: Story, brief: bool = False) -> None:
        self._nodes = story.nodes
        drawings = {id(node.drawing): node.drawing for node in story.nodes if node.drawing and not brief}
        portraits = {key: portrait(drawing) for key, drawing in drawings.items()}
        self._portraits = [portraits.get(id(node.drawing)) for node in story.nodes]
        looks: list[list[Look]] = [[] for _ in story.nodes]
        for step in story.steps:
            for node, look in step.looks.items():
                looks[node].append(look)
        self._sideways = _is_tall(story)
        self._is_tree = sum(len(arc.heads) for arc in story.arcs) <= len(story.nodes) - len(story.roots)
        self._footer = _TAG - 4 if any(look.tag for its in looks for look in its) else 0
        self.sizes = [self._size(node, its) for node, its in enumerate(looks)]

    def _margin_notes(self, node: int, look: Look) -> list[str]:
        return [*filter(None, [self._nodes[node].role]), *(part for text in look.values for part in text.split("  "))]

    def _size(self, node: int, looks: list[Look]) -> Point:
        (name, _, _, role), picture = self._nodes[node], self._portraits[node]
        badge = max(_badge_width(look.order) for look in looks)
        needs = [text_width(look.tag, SMALL, True) for look in looks]
        if picture and self._sideways:
            notes = [self._margin_notes(node, look) for look in looks]
            heading = text_width(name, 13, True) + (0 if self._is_tree else badge + 2)
            margin = max([heading, *(text_width(text, 13, True) for text in chain(*notes))])
            needs += [margin + _PAD + picture.width + 3]
            height = max(picture.height, (max(map(len, notes)) + 1) * _NOTE) + 2 * _PAD
        else:
            rows = max(len(look.values) for look in looks)
            needs += [text_width(text, SMALL, True) for look in looks for text in look.values]
            if picture:
                needs += [picture.width, text_width(f"{name} {role}", SMALL, True) + badge]
                height = _HEADER + picture.height + rows * _ROW + _PAD
            else:
                needs += [text_width(name, 16, True) + badge + 2, text_width(role, SMALL, True), 26]
                height = 32 + (rows + bool(role)) * _ROW
        footer = 0 if looks[0].status == "note" else self._footer
        return 2 * round(max(needs) / 2 + _PAD), round(height + footer)

    def _contents(self, node: int, look: Look) -> list[Shape]:
        (width, _), picture = self.sizes[node], self._portraits[node]
        name, _, _, role = self._nodes[node]
        if picture and self._sideways:
            texts = enumerate([name, *self._margin_notes(node, look)])
            notes = [Text(_PAD + 1, 15 + row * _NOTE, text, 13, INK, row == 0, "start") for row, text in texts]
            return [*notes, picture.at(width - _PAD - 2 - picture.width, _PAD + 1)]
        shapes: list[Shape]
        if picture:
            shapes = [Text(_PAD, 12, f"{name} {role}".strip(), SMALL, bold=True, anchor="start")]
            shapes += [picture.at((width - picture.width) / 2, _HEADER)]
            top, rows = _HEADER + picture.height + 10, look.values
        else:
            is_note = look.status == "note"
            middle = (width - _badge_width(look.order)) / 2
            shapes = [Text(middle, 16, name, 14 if is_note else 16, GREY if is_note else INK, not is_note)]
            top, rows = 34, (role, *look.values) if role else look.values
        return shapes + [Text(width / 2, top + row * _ROW, text, SMALL, bold=row == 0) for row, text in enumerate(rows)]

    def _badge_corner(self, node: int, own_width: float) -> Point:
        """Inside the card, where it hides no arrowhead. In a tree, arrows never come to a corner."""
        width, picture = self.sizes[node][0], self._portraits[node]
        if not (picture and self._sideways):
            return width - own_width - 3, 2
        return (width + 8 - own_width, -9) if self._is_tree else (width - picture.width - _PAD - 4 - own_width, 4)

    def card(self, node: int, look: Look) -> list[Shape]:
        """Its frame comes first. That of MAX has sharp corners, and that of MIN round ones."""
        (width, height), (fill, pen) = self.sizes[node], NODES[look.status]
        radius = {"MAX": 1, "MIN": 13}.get(self._nodes[node].role, 7)
        shapes = [Box(0, 0, width, height, fill, pen, radius), *self._contents(node, look)]
        if look.order:
            shapes += _badge(*self._badge_corner(node, _badge_width(look.order)), look.order)
        if look.tag:
            own = text_width(look.tag, SMALL, True) + 10
            colour = _PURPLE if look.tag in ("redirected", "reopened") else pen.colour
            shapes += [Box((width - own) / 2, height - _TAG, own, _TAG, colour, radius=5)]
            shapes += [Text(width / 2, height - _TAG / 2, look.tag, SMALL, PAPER, True)]
        return shapes


def _is_tall(story: Story) -> bool:
    """Then its words go beside the states and not around them, which suits a screen."""
    depths: dict[int, int] = {}
    for arc in story.arcs:
        for head in arc.heads:
            depths.setdefault(head, depths.get(arc.tail, 0) + 1)
    layers = Counter((story.nodes[node].backward, depth) for node, depth in depths.items())
    return not story.web and len(layers) + 1 > 0.6 * max(layers.values(), default=1)


def _badge_width(text: str) -> float:
    return max(20, text_width(text, SMALL, True) + 9) if text else 0


def _badge(x: float, y: float, text: str) -> list[Shape]:
    width = _badge_width(text)
    return [Box(x, y, width, 20, INK, Pen(PAPER, 1.2), 10), Text(x + width / 2, y + 10, text, SMALL, PAPER, True)]


def label_lines(arc: Arc) -> list[str]:
    return [text for text in (priced(arc.label, arc.cost), arc.return_label) if text]


def label_size(arc: Arc) -> Point:
    texts = label_lines(arc)
    return max((text_width(text, SMALL) + 6 for text in texts), default=1), len(texts) * 14 + 2


def label(arc: Arc, style: str) -> list[Shape]:
    """Around (0, 0)."""
    (width, height), colour = label_size(arc), ARCS[style].colour
    colour = INK if style == "plain" else GREY if style == "dropped" else colour
    texts = [Text(0, 8 + 14 * row - height / 2, text, SMALL, colour) for row, text in enumerate(label_lines(arc))]
    return [Box(-width / 2, -height / 2, width, height, PAPER, radius=4), *texts] if texts else []


def line(route: Route, style: str) -> list[Shape]:
    pen = ARCS[style]
    arrows = (Curve(arrow, Pen(), pen.colour) for arrow in route.arrows)
    return [*(Curve(curve, pen) for curve in route.curves), *arrows]


def arrowhead(before: Point, tip: Point) -> tuple[Point, ...]:
    angle = atan2(tip[1] - before[1], tip[0] - before[0])
    barbs = [(tip[0] - 10 * cos(angle + turn), tip[1] - 10 * sin(angle + turn)) for turn in (-0.5, 0.5)]
    return polyline([tip, *barbs, tip], Pen()).points


def legend(story: Story, looks: Iterable[Look], styles: Iterable[str]) -> list[Sprite]:
    """An entry for each thing that occurs."""
    looks, styles, entries = set(looks), set(styles), []
    statuses = {look.status for look in looks}
    for status, words in story.legend.items():
        if status in statuses:
            entries.append((Sprite(22, 18, [Box(2, 2, 18, 14, *NODES[status], 4)]), words))
    if any(look.order for look in looks):
        entries.append((Sprite(22, 22, _badge(1, 1, "1")), "order of expansion"))
    for style, words in chain(_ARC_WORDS.items(), [("path", story.legend.get("mark", ""))]):
        if style in styles and words:
            entries.append((Sprite(24, 18, [polyline([(0, 9), (24, 9)], ARCS[style])]), words))
    if story.shows_costs:
        entries.append((lines(["+2"]), "cost of the move"))
    if any(node.name.endswith("←") for node in story.nodes):
        entries.append((lines(["←"]), "reached backward"))
    return [beside([sample, lines([words], 12, GREY)], 5) for sample, words in entries]
