"""A trace as it is printed: its table, a legend of the states, and what was left out."""

import json
from collections.abc import Iterator

from prodsys.results.trace import Trace
from prodsys.views.tables import fenced, gallery, markdown_table, terminal_table
from prodsys.views.text import columns, flush_left
from prodsys.views.trace import table
from prodsys.views.trace.objects import events_json

WIDTH = 120
MOST_DRAWN = 1000


def trace_lines(trace: Trace, format: str = "text", width: int = WIDTH) -> Iterator[str]:
    if format == "jsonl":
        yield from (json.dumps(event, default=str) for event in events_json(trace))
        return
    if format == "latex":
        from prodsys.views.latex import latex_drawings, latex_table

        yield from latex_table(table(trace))
        yield from latex_drawings(drawings) if (drawings := _drawings(trace)) else ()
        yield from (f"% {notice}" for notice in _notices(trace))
        return
    legend = list(gallery(_drawings(trace), width - 2))
    if format == "markdown":
        yield from markdown_table(table(trace))
        yield from ["", *fenced(legend)] if legend else []
        yield from (line for notice in _notices(trace) for line in ("", notice))
    else:
        yield from terminal_table(table(trace), width)
        yield from ["", *(f"| {line}".rstrip() for line in legend)] if legend else []
        yield from (f"# {notice}" for notice in _notices(trace))


def _drawings(trace: Trace) -> list[str]:
    if trace.has_own_names:
        return []
    states = trace.states if trace.draws_each_state else trace.whole_states
    names = dict(zip(reversed(states), reversed(trace.names[: len(states)]), strict=True))  # each state's first
    drawn = [(names[state], str(state)) for state in trace.whole_states[:MOST_DRAWN]]
    if any("\n" in drawing for _, drawing in drawn):
        return [f"{name}\n{drawing}" for name, drawing in drawn]
    margin = max((columns(name) for name, _ in drawn), default=0) + 1
    return [f"{flush_left(name + ':', margin)} {drawing}" for name, drawing in drawn]


def _notices(trace: Trace) -> Iterator[str]:
    if not trace.has_own_names and len(trace.whole_states) > MOST_DRAWN:
        yield f"Only the first {MOST_DRAWN:,} states are drawn. `--trace-format jsonl` has them all."
    if trace.cut and not trace.blanks:
        rest = "its answer is left out" if trace.hides_answer else "the search went on"
        yield f"The trace is cut after {len(trace.steps) - 1:,} steps, and {rest}. See `--trace-limit`."
