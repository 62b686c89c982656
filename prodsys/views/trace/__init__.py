"""A trace as text: a table in its family's notation and a legend of the states, or one JSON object for each event."""

import json
import re
from bisect import bisect
from collections.abc import Iterator
from importlib import import_module
from math import isfinite
from typing import Any

from attrs import asdict

from prodsys.results.answers import Json
from prodsys.results.trace import Trace
from prodsys.ruleset import State
from prodsys.search.events import Event, Generated
from prodsys.views.tables import TextTable, fenced, gallery, markdown_table, terminal_table

WIDTH = 120
MOST_DRAWN = 1000


def table(trace: Trace) -> TextTable:
    """Each notation has the module of its name."""
    if trace.blanks:
        return _with_blanks(*trace.blanks)
    made: TextTable = import_module(f"{__package__}.{trace.notation}").table(trace)
    return made


def blanked(trace: Trace, row: int) -> Trace:
    """For an exam sheet: only the steps that the table has up to that row. Its later rows are there, but empty."""
    kept = _rows_up_to(table(trace), row)
    steps = bisect(range(1, len(trace.steps)), kept, key=lambda count: len(table(trace.beginning(count)).rows))
    part = trace.beginning(steps)
    part.blanks, part.hides_answer = (trace, row), True
    return part


def _rows_up_to(whole: TextTable, row: int) -> int:
    """How many rows there are. Where a table numbers its steps, cycles or calls, it goes by those numbers."""
    if whole.header[0] not in ("Step", "Cycle", "Call"):
        return row
    return next((place for place, cells in enumerate(whole.rows) if int(cells[0] or 0) > row), len(whole.rows))


def _with_blanks(trace: Trace, row: int) -> TextTable:
    """A blank holds a space, so that a column that is still to be filled in keeps its place."""
    header, rows = whole = table(trace)
    kept, is_numbered = _rows_up_to(whole, row), header[0] in ("Step", "Cycle")
    blanks = [" " if any(each[n] for each in rows) else "" for n in range(1, len(header))]
    return TextTable(header, [*rows[:kept], *([each[0] if is_numbered else "", *blanks] for each in rows[kept:])])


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


def events_json(trace: Trace) -> Iterator[Json]:
    """A trace that is cut ends with the event "cut"."""
    for number, step in enumerate(trace.steps):
        for event in step:
            yield {"step": number} | _event_json(trace, event)
    if trace.cut:
        yield {"step": len(trace.steps), "event": "cut"}


def _event_json(trace: Trace, event: Event) -> Json:
    kind = re.sub("(?<=.)(?=[A-Z])", "-", type(event).__name__).lower()
    fields = asdict(event, recurse=False)
    if isinstance(event, Generated):
        if event.node and not trace.draws_each_state:
            del fields["state"]  # the event "fired" has what changed
        fields["name"] = trace.names[event.node]
        if (said := trace.said(event.parent, event.move)) is not None:
            fields["said"] = said
    return {"event": kind} | {name: _plain(value) for name, value in fields.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    if isinstance(value, State):
        return repr(value)
    is_plain = value is None or isinstance(value, str | int) or (isinstance(value, float) and isfinite(value))
    return value if is_plain else str(value)


def _drawings(trace: Trace) -> list[str]:
    if trace.has_own_names:
        return []
    states = trace.states if trace.draws_each_state else trace.whole_states
    names = dict(zip(reversed(states), reversed(trace.names[: len(states)]), strict=True))  # each state's first
    drawn = [(names[state], str(state)) for state in trace.whole_states[:MOST_DRAWN]]
    if any("\n" in drawing for _, drawing in drawn):
        return [f"{name}\n{drawing}" for name, drawing in drawn]
    margin = max((len(name) for name, _ in drawn), default=0) + 1
    return [f"{name + ':':{margin}} {drawing}" for name, drawing in drawn]


def _notices(trace: Trace) -> Iterator[str]:
    if not trace.has_own_names and len(trace.whole_states) > MOST_DRAWN:
        yield f"Only the first {MOST_DRAWN:,} states are drawn. `--trace-format jsonl` has them all."
    if trace.cut and not trace.blanks:
        rest = "its answer is left out" if trace.hides_answer else "the search went on"
        yield f"The trace is cut after {len(trace.steps) - 1:,} steps, and {rest}. See `--trace-limit`."
