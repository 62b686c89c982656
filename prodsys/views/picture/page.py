"""The page that steps through a search: its template, and the data that its script reads.

All drawing is done here. The script gets pieces of SVG, each once, and lists of their numbers.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby
from string import Template
from typing import Any

from prodsys.collector import collector_paused
from prodsys.results.answers import Result
from prodsys.results.trace import Trace
from prodsys.views.picture import cards
from prodsys.views.picture.captions import notice, outcome, title
from prodsys.views.picture.layout import lay_out
from prodsys.views.picture.narration import story_of
from prodsys.views.picture.replay import frames
from prodsys.views.picture.shapes import Point, Shape
from prodsys.views.picture.source import SourceListing
from prodsys.views.picture.story import Step, Story
from prodsys.views.picture.svg import FONTS, markup, path_data, stroke, svg

_MOST_MOVES = 5000
_FIRST_STAGE, _GROWTH = 24, 4  # nodes in the first layout, and the factor from each layout to the next


@collector_paused()
def page(trace: Trace, result: Result | None = None) -> str:
    story, pieces = story_of(trace), _Numbering()
    deck = cards.Cards(story)
    replayed, shortened = frames(result, _MOST_MOVES) if result else ([], "")
    fired = [*(move for step in story.steps for move in step.fired), *(frame.move for frame in replayed)]
    source = SourceListing(trace.rules, fired)

    def drawn(shapes: Iterable[Shape]) -> list[int]:
        return list(map(pieces.__getitem__, markup(shapes)))

    entries, steps, stages = _Numbering(), [], list[object]()
    for stage in _stages(story.steps):
        for step in stage:
            steps.append(
                {
                    "say": step.sentence,
                    "stage": len(stages),
                    "nodes": step.nodes.stop,
                    "arcs": step.arcs.stop,
                    "focus": step.focus,
                    "looks": [[node, drawn(deck.card(node, look)), look.status] for node, look in step.looks.items()],
                    "styles": [
                        [n, drawn(cards.label(story.arcs[n], style)), style] for n, style in step.styles.items()
                    ],
                    "lists": [[name, list(map(entries.__getitem__, own)), *rest] for name, own, *rest in step.listings],
                    "fired": source.fired(step.fired),
                    "ask": [step.question, step.answer, step.choices] if step.question else "",
                }
            )
        stages.append(_placed(story, deck.sizes, stage[-1]))
    plan = [
        {"say": frame.sentence, "move": frame.move, "fired": source.fired([frame.move] if frame.move else [])}
        | {"size": whole[:2], "look": drawn(whole.shapes)}
        for frame in replayed
        if (whole := frame.whole())
    ]
    data = {"steps": steps, "stages": stages, "plan": plan, "pieces": list(pieces), "entries": list(entries)}
    data |= {"names": [node.name for node in story.nodes], "sizes": deck.sizes}
    pens = {name: [stroke(pen), pen.colour, pen.width > 2] for name, pen in cards.ARCS.items()}
    looks = (look for step in story.steps for look in step.looks.values())
    key = cards.legend(story, looks, (style for step in story.steps for style in step.styles.values()))
    heading, method = title(trace, result)
    return Template(_asset("page.html")).substitute(
        title=escape(heading),
        method=escape(method),
        outcome=escape(" ".join(outcome(result))) if result else "",
        notice=escape(f"{notice(story, result)} {shortened}".strip()),
        legend="".join(map(svg, key)),
        source=source.html,
        fonts=FONTS,
        style=_asset("page.css"),
        script="\n".join(map(_asset, ("camera.js", "tree.js", "page.js"))),
        data=json.dumps(data | {"pens": pens}, separators=(",", ":")).replace("<", r"\u003c"),
    )


class _Numbering(dict[Any, int]):
    def __missing__(self, key: Any) -> int:
        self[key] = len(self)
        return len(self) - 1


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


def _placed(story: Story, sizes: Sequence[Point], last: Step) -> dict[str, Any]:
    _, _, corners, routes = lay_out(story, sizes, last.nodes, last.arcs)
    arcs = []
    for number in last.arcs:
        curves, arrows, (x, y) = routes[number]
        xs, ys = zip(*(point for curve in curves for point in curve), strict=True)
        bounds = [round(each) for each in (min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))]
        arcs.append(
            [bounds, "".join(map(path_data, curves)), "".join(map(path_data, arrows)), round(x, 1), round(y, 1)]
        )
    return {
        "firstNode": last.nodes.start,
        "firstArc": last.arcs.start,
        "corners": [[round(each, 1) for each in corners[node]] for node in last.nodes],
        "routes": arcs,
    }
