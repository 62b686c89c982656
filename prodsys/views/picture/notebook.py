"""How states, results and traces display themselves in Jupyter."""

from html import escape
from typing import Any

from prodsys.errors import InputError
from prodsys.results.answers import Result
from prodsys.results.trace import Trace
from prodsys.views.picture.captions import outcome
from prodsys.views.picture.figures import drawing_of, portrait
from prodsys.views.picture.replay import arrow, frames
from prodsys.views.picture.shapes import beside, padded
from prodsys.views.picture.svg import svg
from prodsys.views.results import work_line

_MOST_MOVES = 60


def state_svg(state: Any) -> str:
    return svg(padded(portrait(drawing_of(state)), 4), repr(state))


def result_html(result: Result) -> str:
    """The plan as a strip of states. A solution tree has a row for each reduction."""
    shown, shortened = frames(result, _MOST_MOVES)
    if result.tree:
        sprites = [frame.whole() for frame in shown[1:] or shown]
    else:
        sprites = [beside([arrow(frame.move), frame.after], 8) if frame.move else frame.after for frame in shown]
    strip = "".join(svg(padded(sprite, 4)) for sprite in sprites)
    flow = "column;align-items:flex-start" if result.tree else "row wrap;align-items:center"
    words = " ".join([*outcome(result), shortened]).strip()
    return (
        f'<div style="display:flex;flex-flow:{flow}">{strip}</div>'
        f"<p>{escape(words)}<br/><small>{escape(work_line(result))}</small></p>"
    )


def trace_html(trace: Trace) -> str:
    """The page, in a frame of its own; or, without Graphviz, the table."""
    from prodsys.views.picture.page import page

    try:
        document = page(trace)
    except InputError as error:
        return f"<pre>{escape(str(trace))}\n\n{escape(str(error))}</pre>"
    style = "width:100%;height:640px;border:1px solid #d5dae2"
    frame = f'title="The search" sandbox="allow-scripts" style="{style}" srcdoc="{escape(document)}"'
    return f"<div><iframe {frame}></iframe></div>"
