"""The page that steps through a search: its template, and the data that its script reads.

Cards and labels are drawn here. The scripts get pieces of SVG, each once, and lists of their numbers. They place the
cards themselves only where the whole tree does not fit the screen.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import count, groupby
from string import Template
from typing import Any

from prodsys.collector import collector_paused
from prodsys.results.answers import Json, Result
from prodsys.results.trace import Trace
from prodsys.views.picture import cards
from prodsys.views.picture.captions import notice, outcome, title
from prodsys.views.picture.layout import lay_out
from prodsys.views.picture.narration import story_of
from prodsys.views.picture.replay import Frame, frames
from prodsys.views.picture.shapes import SMALL, Point, Shape
from prodsys.views.picture.source import SourceListing
from prodsys.views.picture.story import Look, Step, Story
from prodsys.views.picture.svg import FONTS, markup, path_data, stroke, svg

_SCRIPTS = ("data.js", "camera.js", "folding.js", "tree.js", "quiz.js", "page.js")
_MOST_MOVES = 5000
_FIRST_STAGE, _GROWTH = 24, 4  # nodes in the first layout, and the factor from each layout to the next


@collector_paused()
def page(trace: Trace, result: Result | None = None) -> str:
    story = story_of(trace)
    replayed, shortened = frames(result, _MOST_MOVES) if result else ([], "")
    fired = [*(move for step in story.steps for move in step.fired), *(frame.move for frame in replayed)]
    source = SourceListing(trace.rules, fired)
    looks = (look for step in story.steps for look in step.looks.values())
    legend = cards.legend(story, looks, (style for step in story.steps for style in step.styles.values()))
    heading, method = title(trace, result)
    return Template(_asset("page.html")).substitute(
        title=escape(heading),
        method=escape(method),
        outcome=escape(" ".join(outcome(result))) if result else "",
        notice=escape(f"{notice(story, result)} {shortened}".strip()),
        legend="".join(map(svg, legend)),
        source=source.html,
        fonts=FONTS,
        style=_asset("page.css"),
        script="\n".join(map(_asset, _SCRIPTS)),
        data=json.dumps(_Data(story, source).whole(replayed), separators=(",", ":")).replace("<", r"\u003c"),
    )


class _Data:
    """What the scripts know as `data`."""

    def __init__(self, story: Story, source: SourceListing) -> None:
        self._story, self._source = story, source
        self._cards, self._brief_cards = cards.Cards(story), cards.Cards(story, brief=True)
        numberings = (defaultdict[Any, int](count().__next__) for _ in range(4))  # a new key gets the next number
        self._pieces, self._entries, self._texts, self._choices = numberings

    def whole(self, replayed: Sequence[Frame]) -> Json:
        story, stages = self._story, list(_stages(self._story.steps))
        steps = [self._step(step, number) for number, stage in enumerate(stages) for step in stage]
        plan = list(map(self._frame, replayed))
        return {
            "steps": steps,
            "plan": plan,
            "stages": [_placed(story, self._cards.sizes, stage[-1]) for stage in stages],
            "nodes": [
                {"name": node.name, "backward": node.backward, "size": size, "briefSize": brief_size}
                for node, size, brief_size in zip(story.nodes, self._cards.sizes, self._brief_cards.sizes, strict=True)
            ],
            "arcs": [
                {"tail": arc.tail, "heads": arc.heads, "kind": arc.kind, "labelSize": _rounded(cards.label_size(arc))}
                for arc in story.arcs
            ],
            "roots": story.roots,
            "refusals": story.refusals,
            "smallestText": SMALL,
            "pens": {
                style: {"stroke": stroke(pen), "colour": pen.colour, "heavy": pen.width > 2}
                for style, pen in cards.ARCS.items()
            },
            "pieces": list(self._pieces),
            "entries": list(self._entries),
            "texts": list(self._texts),
            "choices": [choice._asdict() for choice in self._choices],
        }

    def _step(self, step: Step, stage: int) -> Json:
        question = step.question and {
            "text": self._texts[step.question.text],
            "choices": [self._choices[choice] for choice in step.question.choices],
        }
        return {
            "say": step.sentence,
            "standing": step.standing,
            "stage": stage,
            "nodes": step.nodes.stop,
            "arcs": step.arcs.stop,
            "focus": step.focus,
            "named": sorted(step.named),
            "looks": [self._look(node, look) for node, look in step.looks.items()],
            "styles": [
                {"arc": arc, "style": style, "pieces": self._drawn(cards.label(self._story.arcs[arc], style))}
                for arc, style in step.styles.items()
            ],
            "lists": [[name, [self._entries[each] for each in own], *rest] for name, own, *rest in step.listings],
            "fired": self._source.fired(step.fired),
            "question": question,
        }

    def _look(self, node: int, look: Look) -> Json:
        full = self._drawn(self._cards.card(node, look))
        brief = self._drawn(self._brief_cards.card(node, look)) if self._story.nodes[node].drawing else None
        return {"node": node, "status": look.status, "pieces": full, "brief": brief}

    def _frame(self, frame: Frame) -> Json:
        width, height, shapes = frame.whole()
        return {
            "say": frame.sentence,
            "move": frame.move,
            "fired": self._source.fired([frame.move] if frame.move else []),
            "size": (width, height),
            "look": self._drawn(shapes),
        }

    def _drawn(self, shapes: Iterable[Shape]) -> list[int]:
        return list(map(self._pieces.__getitem__, markup(shapes)))


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _stages(steps: Sequence[Step]) -> Iterator[list[Step]]:
    """Steps that share a layout. In the layout of a whole large tree, its first nodes would stand far apart."""
    for _, group in groupby(steps, lambda step: step.nodes.start):
        own, room, stage = list(group), _FIRST_STAGE, list[Step]()
        for step in own:
            if len(step.nodes) > room and len(own[-1].nodes) > 2 * room:
                yield from [stage] if stage else []
                room, stage = _GROWTH * max(room, len(step.nodes) // 2), []
            stage.append(step)
        yield stage


def _placed(story: Story, sizes: Sequence[Point], last: Step) -> Json:
    layout = lay_out(story, sizes, last.nodes, last.arcs)
    return {
        "firstNode": last.nodes.start,
        "firstArc": last.arcs.start,
        "corners": [_rounded(layout.corners[node]) for node in last.nodes],
        "routes": [_route(layout.routes[arc], cards.label_size(story.arcs[arc])) for arc in last.arcs],
        "isRouted": layout.is_routed,
    }


def _route(route: cards.Route, label_size: Point) -> Json:
    (x, y), (width, height) = route.label, label_size
    corners = [(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)]
    xs, ys = zip(*corners, *(point for curve in route.curves for point in curve), strict=True)
    return {
        "bounds": _rounded([min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]),
        "curves": "".join(map(path_data, route.curves)),
        "arrows": "".join(map(path_data, route.arrows)),
        "label": _rounded(route.label),
    }


def _rounded(numbers: Iterable[float]) -> list[float]:
    return [round(number, 1) for number in numbers]
