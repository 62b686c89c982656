"""A trace as JSON, with one object for each event."""

import re
from collections.abc import Iterator
from math import isfinite
from typing import Any

from attrs import asdict

from prodsys.results.answers import Json
from prodsys.results.trace import Trace
from prodsys.ruleset import State
from prodsys.search.events import Event, Generated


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
