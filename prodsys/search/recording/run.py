"""A traced search. The trace comes from the Python tier; if it is cut, an ordinary run gives the result."""

from collections.abc import Callable
from functools import partial

from prodsys.search.context import Context
from prodsys.search.events import Ended
from prodsys.search.monitor import Monitor
from prodsys.search.recording.recorder import Recorder, RecordingContext, Terms
from prodsys.search.run import Findings, MakeContext


def recorded(
    search: Callable[[str, MakeContext], Findings], recorder: Recorder, terms: Terms, monitor: Monitor, engine: str
) -> Findings:
    """`search` takes the engine and what makes its contexts. Both tiers do the same work, so the trace fits either."""
    spent = monitor.spent
    found = search("python", partial(RecordingContext, recorder, terms))
    if not recorder.cut:
        recorder.steps[-1].append(Ended(found.run.outcome.name.lower() if found.run.outcome else "stopped"))
    if (recorder.cut or engine == "native") and monitor.reason in (None, "expansions"):
        monitor.spent, monitor.reason = spent, None
        return search(engine, Context)
    return found
