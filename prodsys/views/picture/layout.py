"""Where the nodes of a story stand, and where its arcs run. Graphviz sees only boxes and numbers, never users' text.

A tree's arcs are plain curves. A small graph has its arcs routed around the nodes; a large one is laid out by the
arcs that first reached each node, which keeps it quick.
"""

import json
from collections.abc import Sequence
from math import atan2, cos, dist, sin, tan
from typing import NamedTuple

from prodsys.views.picture.cards import Route, arrowhead, label_size
from prodsys.views.picture.graphviz import run_layout
from prodsys.views.picture.shapes import Point
from prodsys.views.picture.story import Story

_MOST_ROUTED = 250  # arcs
_STEM, _SIDES_APART = 17, 90  # between a label and its node; between the forward and the backward tree


class Layout(NamedTuple):
    width: float
    height: float
    corners: dict[int, Point]  # of each node, top left
    routes: dict[int, Route]
    is_routed: bool = False  # whether it is a graph whose arcs run around its nodes


def lay_out(story: Story, sizes: Sequence[Point], nodes: range, arcs: range) -> Layout:
    """The backward tree of a bidirectional search grows upward, under the forward one."""
    meetings = [arc for arc in arcs if story.arcs[arc].kind == "meeting"]
    both = len({story.nodes[node].backward for node in nodes}) > 1
    centres: dict[int, Point] = {}
    routes: dict[int, Route] = {}
    is_routed = False
    for backward in (False, True):
        if own := [node for node in nodes if story.nodes[node].backward == backward]:
            links = [n for n in arcs if story.nodes[story.arcs[n].tail].backward == backward and n not in meetings]
            side = _Side(story, sizes, own, links, upward=both and backward)
            if centres:
                ends = [(story.arcs[arc].tail, story.arcs[arc].heads[0]) for arc in meetings[-1:]]
                lower, upper = sorted(ends[0], key=centres.__contains__) if ends else (own[0], min(centres))
                floor = max(y + sizes[node][1] / 2 for node, (_, y) in centres.items())
                side.move(centres[upper][0] - side.centres[lower][0], floor + _SIDES_APART)
            centres |= side.centres
            is_routed |= side.is_routed
            routes |= {arc: side.route(arc) for arc in links}
    for arc in meetings:
        upper, lower = sorted([story.arcs[arc].tail, story.arcs[arc].heads[0]], key=lambda node: centres[node][1])
        (x, y), (to_x, to_y) = centres[upper], centres[lower]
        curve = _swerve((x, y + sizes[upper][1] / 2), (to_x, to_y - sizes[lower][1] / 2))
        routes[arc] = Route([curve], [], _along(curve, 0.5))
    return _framed(story, sizes, centres, routes)._replace(is_routed=is_routed)


class _Side:
    """One call of Graphviz. A label has a box of its own, except in a tree without connectors."""

    def __init__(self, story: Story, sizes: Sequence[Point], nodes: list[int], arcs: list[int], upward: bool) -> None:
        self._story, self._sizes, self._down = story, sizes, -1 if upward else 1
        self._births: dict[int, int] = {}  # the arc that first reached each node
        for arc in arcs:
            for head in story.arcs[arc].heads:
                if head > story.arcs[arc].tail:
                    self._births.setdefault(head, arc)
        links = sum(len(story.arcs[arc].heads) for arc in arcs)
        self.is_routed = len(self._births) < links <= _MOST_ROUTED
        self._forks = any(len(story.arcs[arc].heads) > 1 for arc in arcs)
        self._boxed = self.is_routed or self._forks
        self._rise = 0 if self._boxed else _STEM + max((label_size(story.arcs[arc])[1] for arc in arcs), default=0)
        self._origin: Point = (0, 0)
        graph = json.loads(run_layout(self._dot(nodes, arcs, upward), "neato" if story.web else "dot"))
        self._top = float(graph["bb"].split(",")[3])
        names = {each["_gvid"]: each["name"] for each in graph["objects"]}
        self._positions = {each["name"]: each.get("pos") for each in graph["objects"]}
        self._splines = {(names[each["tail"]], names[each["head"]]): each.get("pos") for each in graph.get("edges", ())}
        self.centres = {node: self._centre(f"n{node}") for node in nodes}
        if not story.web and not self.is_routed:
            self._level()

    def _dot(self, nodes: list[int], arcs: list[int], upward: bool) -> str:
        story, statements = self._story, []
        for node in nodes:
            width, height = self._sizes[node]
            if node in self._births and not self._boxed:
                width = max(width, label_size(story.arcs[self._births[node]])[0] - 8)
            statements.append(_box(f"n{node}", width, height))
        for number in arcs:
            arc, tail = story.arcs[number], f"n{story.arcs[number].tail}"
            if self._boxed:
                statements.append(_box(f"a{number}", *label_size(arc)))
                if story.layers and arc.heads[0] < arc.tail:  # it climbs, so its label goes above its tail
                    statements.append(f"n{arc.heads[0]}->a{number}->{tail}")
                    continue
                statements.append(f"{tail}->a{number}")
                tail = f"a{number}"
            heads = (head for head in dict.fromkeys(arc.heads) if self.is_routed or self._births.get(head) == number)
            statements += [f"{tail}->n{head}" for head in heads]
        statements += [f"{{rank=same;{';'.join(f'n{node}' for node in layer)}}}" for layer in story.layers]
        widest = max((max(self._sizes[node]) for node in nodes), default=0)
        between_ranks = (30 if self._boxed else self._rise + 26 + min(len(nodes), 300) / 5) + (12 if self._forks else 0)
        options = f"ranksep={between_ranks / 72:.3f};nodesep=0.24;rankdir={'BT' if upward else 'TB'};"
        options += "splines=true;" if self.is_routed else "splines=none;ordering=out;"
        if story.web:
            options += f'overlap=vpsc;sep="+9";esep="+3";edge[len={(widest * 0.5 + 40) / 72:.2f}];'
        return f'digraph{{{options}node[shape=box,fixedsize=true,label=""];edge[dir=none];{";".join(statements)}}}'

    def _level(self) -> None:
        """Graphviz lines up the middles of a rank. Here their labelled ends line up."""
        tallest: dict[float, float] = {}
        for node, (_, y) in self.centres.items():
            tallest[y] = max(tallest.get(y, 0), self._sizes[node][1])
        for node, (x, y) in self.centres.items():
            self.centres[node] = x, y - self._down * (tallest[y] - self._sizes[node][1]) / 2

    def move(self, x: float, y: float) -> None:
        self._origin = x, y
        self.centres = {node: (own[0] + x, own[1] + y) for node, own in self.centres.items()}

    def _point(self, text: str) -> Point:
        x, y = text.split(",")
        return float(x) + self._origin[0], self._top - float(y) + self._origin[1]

    def _centre(self, name: str) -> Point:
        return self._point(self._positions[name])

    def _spline(self, tail: str, head: str) -> tuple[Point, ...]:
        if (tail, head) not in self._splines:
            return self._spline(head, tail)[::-1]
        return tuple(map(self._point, self._splines[tail, head].split(";")[0].split()))

    def _end(self, node: int, way: int) -> Point:
        """The middle of the edge that faces its children (1) or its parent (-1)."""
        x, y = self.centres[node]
        return x, y + way * self._down * self._sizes[node][1] / 2

    def route(self, number: int) -> Route:
        """A stem runs to the label, and a branch from there to each head. Arrows point the way that the rule works."""
        arc, down = self._story.arcs[number], self._down
        heads, half = list(dict.fromkeys(arc.heads)), down * label_size(arc)[1] / 2
        ends = [self._end(head, -1) for head in heads]
        if self._boxed:
            at = self._centre(f"a{number}")
        elif len(heads) == 1 and self._births.get(heads[0]) == number:
            at = ends[0][0], ends[0][1] - down * _STEM - half
        else:
            at = _along(_swerve(self._end(arc.tail, 1), ends[0], down), 0.5)
        if self.is_routed:
            stem = self._spline(f"n{arc.tail}", f"a{number}")
            branches = [self._spline(f"a{number}", f"n{head}") for head in heads]
            stem, branches = (*stem, stem[-1], at, at), [(at, at, each[0], *each) for each in branches]
        else:
            stem = _swerve(self._end(arc.tail, 1), (at[0], at[1] - half), down)
            branches = [_straight((at[0], at[1] + half), end) for end in ends]
        bows = [_bow(branches, r) for r in ((24, 29) if arc.kind == "outcome" else (24,)) if len(branches) > 1]
        backward = self._story.nodes[arc.tail].backward
        if backward and not (self.is_routed or arc.return_label):  # at the parent, the arrows would lie in a heap
            plain, pointed = [stem], [branches[0][::-1]]
        elif arc.return_label:
            plain, pointed = [], [stem[::-1], *branches]
        else:
            plain, pointed = (branches, [stem[::-1]]) if backward else ([stem], branches)
        if arc.kind == "cut":
            return Route([stem, *branches], [], at)
        shafts, arrows = zip(*map(_pointed, pointed), strict=True)
        return Route([*plain, *shafts, *bows], list(arrows), at)


def _pointed(curve: tuple[Point, ...]) -> tuple[tuple[Point, ...], tuple[Point, ...]]:
    """The curve, ending inside an arrowhead, and that arrowhead."""
    tip = curve[-1]
    arrow = arrowhead(next((point for point in reversed(curve) if dist(point, tip) > 3), curve[0]), tip)
    base = (arrow[3][0] + arrow[6][0]) / 2, (arrow[3][1] + arrow[6][1]) / 2
    return tuple(base if dist(point, tip) < 8 else point for point in curve), arrow


def _bow(branches: list[tuple[Point, ...]], radius: float) -> tuple[Point, ...]:
    """An arc of a circle, from the outermost branch on one side to that on the other."""
    (x, y), angles = branches[0][0], []
    for branch in branches:
        points = (_along(branch[n : n + 4], t / 16) for n in range(0, len(branch) - 1, 3) for t in range(17))
        far = next((p for p in points if dist(p, (x, y)) >= radius), branch[-1])
        angles.append(atan2(far[0] - x, far[1] - y))
    first, last = min(angles), max(angles)
    reach = 4 / 3 * tan((last - first) / 4)

    def on(angle: float, lead: float) -> Point:
        return x + radius * (sin(angle) + lead * cos(angle)), y + radius * (cos(angle) - lead * sin(angle))

    return on(first, 0), on(first, reach), on(last, -reach), on(last, 0)


def _framed(story: Story, sizes: Sequence[Point], centres: dict[int, Point], routes: dict[int, Route]) -> Layout:
    """Moved so that all of it lies right of and below (0, 0)."""
    boxes = [(centre, sizes[node]) for node, centre in centres.items()]
    boxes += [(route.label, label_size(story.arcs[arc])) for arc, route in routes.items()]
    boxes += [(point, (0, 0)) for route in routes.values() if len(routes) <= _MOST_ROUTED for point in route.curves[-1]]
    left, top = (min((centre[n] - size[n] / 2 for centre, size in boxes), default=0) - 12 for n in (0, 1))
    right, bottom = (max((centre[n] + size[n] / 2 for centre, size in boxes), default=0) + 12 for n in (0, 1))

    def moved(curves: list[tuple[Point, ...]]) -> list[tuple[Point, ...]]:
        return [tuple([(x - left, y - top) for x, y in curve]) for curve in curves]

    return Layout(
        right - left,
        bottom - top,
        {node: (x - sizes[node][0] / 2 - left, y - sizes[node][1] / 2 - top) for node, (x, y) in centres.items()},
        {
            arc: Route(moved(r.curves), moved(r.arrows), (r.label[0] - left, r.label[1] - top))
            for arc, r in routes.items()
        },
    )


def _box(name: str, width: float, height: float) -> str:
    return f"{name}[width={width / 72:.3f},height={height / 72:.3f}]"


def _swerve(start: Point, end: Point, down: int = 1) -> tuple[Point, ...]:
    reach = down * max(abs(end[1] - start[1]) * 0.55, 12)
    return start, (start[0], start[1] + reach), (end[0], end[1] - reach), end


def _straight(start: Point, end: Point) -> tuple[Point, ...]:
    return start, start, end, end


def _along(curve: Sequence[Point], t: float) -> Point:
    weights = (1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3
    x, y = (sum(weight * point[n] for weight, point in zip(weights, curve, strict=True)) for n in (0, 1))
    return x, y
