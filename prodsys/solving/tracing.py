"""Recording a search as a `Trace`."""

from collections.abc import Callable
from functools import partial

from prodsys.arguments import whole
from prodsys.results.trace import Trace
from prodsys.search.catalog import Strategy
from prodsys.search.events import Ended
from prodsys.search.monitor import Monitor
from prodsys.search.recording.recorder import Recorder, RecordingContext, Terms
from prodsys.search.run import Findings
from prodsys.search.scene import BACKWARD, FORWARD
from prodsys.solving.formulation import Formulation

STEPS = 2000  # recorded, unless more or fewer are asked for
DRAWN_STEPS, DRAWN_NODES = 10_000, 2500  # recorded for a picture


def traced(
    search: Callable[..., Findings],
    posed: Formulation,
    strategy: Strategy,
    monitor: Monitor,
    engine: str,
    limit: int | None,
    only_drawn: bool,
) -> tuple[Findings, Trace]:
    """The trace comes from the Python tier. If it is cut short, an ordinary run gives the result."""
    if limit is not None:
        recorder = Recorder(whole("trace-limit", limit, least=1))
    else:
        recorder = Recorder(DRAWN_STEPS, DRAWN_NODES) if only_drawn else Recorder(STEPS)
    scale = -posed.scale if posed.space.has_gains else posed.scale  # so that gains are shown as users know them
    terms = Terms(posed.state, posed.move, scale, BACKWARD if posed.direction == BACKWARD else FORWARD)
    spent = monitor.spent
    found = search(engine="python", make_context=partial(RecordingContext, recorder, terms))
    if not recorder.cut:
        recorder.steps[-1].append(Ended(found.run.outcome.name.lower() if found.run.outcome else "stopped"))
    if (recorder.cut or engine == "native") and monitor.reason in (None, "expansions"):
        monitor.spent, monitor.reason = spent, None  # both tiers do the same work, so the trace fits this run too
        found = search(engine=engine)
    notation = "cycle" if strategy.family == "irrevocable" else recorder.notation
    return found, Trace(recorder.steps, notation, recorder.cut, found.run.context.options)
