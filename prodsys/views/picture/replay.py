"""A solution, move by move."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from prodsys.errors import plural
from prodsys.results.answers import Plan, Result
from prodsys.views.picture.cards import ARCS, arrowhead
from prodsys.views.picture.figures import drawing_of, portrait, size_of
from prodsys.views.picture.shapes import Curve, Pen, Sprite, above, beside, lines, polyline
from prodsys.views.picture.wording import label, signed

if TYPE_CHECKING:
    from prodsys.results.changes import Changes

_MOST_PARTS = 6  # subproblems that are drawn side by side
_MOST_FIRINGS, _MOST_FACTS, _MOST_SQUARES = 2000, 12, 500_000


class Frame(NamedTuple):
    move: str  # empty for the start
    sentence: str
    before: Sprite | None
    after: Sprite

    def whole(self) -> Sprite:
        return beside([self.before, arrow(self.move), self.after], 8) if self.before else self.after


def frames(result: Result, most: int) -> tuple[list[Frame], str]:
    """The start and up to `most` moves, and a notice if there are more."""
    path = result._path
    if path and result.changes and not result.changes.base.is_pictured:
        return _firings(path, result.changes, min(most, _MOST_FIRINGS))
    if result.tree:
        start = result.tree.state
    elif path:
        start = path.states[0]
    else:
        return [], ""
    most = min(most, _MOST_SQUARES // (size_of(drawing_of(start)) + 1))
    pictured = cache(lambda state: portrait(drawing_of(state)))
    moves = list(islice(_moves(result), most + 1))
    shown = [Frame("", "This is the start.", None, pictured(start))]
    for move, sentence, before, parts in moves[:most]:
        after = list(map(pictured, parts[:_MOST_PARTS]))
        if len(parts) > _MOST_PARTS:
            after.append(lines(["…"]))
        shown.append(Frame(move, sentence, pictured(before), beside(after, 16) if after else lines(["solved"])))
    return shown, f"Only the first {most:,} moves of the plan are shown." if len(moves) > most else ""


def _firings(path: Plan, changes: "Changes", most: int) -> tuple[list[Frame], str]:
    """After the start, only what each firing removes and adds."""
    start = portrait(drawing_of(path.states[0])) if changes.is_small else lines(["the start"])
    shown = [Frame("", "This is the start.", None, start)]
    for number, move in enumerate(path.moves[:most], 1):
        sentence = f"Firing {number:,} of {len(path.moves):,} is {label(move)}."
        shown.append(Frame(move, sentence, None, lines(signed(*changes.of(number), _MOST_FACTS))))
    return shown, f"Only the first {most:,} firings are shown." if len(path.moves) > most else ""


def _moves(result: Result) -> Iterator[tuple[str, str, Any, tuple[Any, ...]]]:
    if result.tree:
        pending = [result.tree]
        while pending:
            tree = pending.pop()
            pending += reversed(tree.children)
            if tree.move:
                noun = "possible outcome" if tree.kind == "outcome" else "problem"
                effect = f"leaves {plural(len(tree.children), noun)}" if tree.children else "solves the problem"
                yield tree.move, f"{label(tree.move)} {effect}.", tree.state, tuple(c.state for c in tree.children)
    elif path := result._path:
        for number, (move, before, after) in enumerate(zip(path.moves, path.states, path.states[1:], strict=False), 1):
            yield str(move), f"Move {number:,} of {len(path.moves):,} is {label(move)}.", before, (after,)


def arrow(move: str) -> Sprite:
    text, pen = lines([label(move)]), ARCS["plain"]
    width = max(text.width, 30)
    shaft = [polyline([(0, 6), (width - 4, 6)], pen), Curve(arrowhead((0, 6), (width, 6)), Pen(), pen.colour)]
    return above([text, Sprite(width, 12 + text.height, shaft)], 0)
