"""What `solve` is asked to show besides its answer: a trace, a proof and pictures."""

from functools import partial
from typing import Any, NamedTuple

from attrs import evolve

from prodsys.api.limits import drawn_in_time
from prodsys.api.loading import File
from prodsys.arguments import NAMES, choice, whole
from prodsys.results.answers import Result
from prodsys.search.monitor import Monitor
from prodsys.search.space import Solution
from prodsys.solving.solver import Tracing


class Shown(NamedTuple):
    trace: bool
    trace_limit: int | None
    blank_after: int | None
    names: str | None
    how: str | None
    report: File | None
    draw: File | None

    def check(self, inputs: tuple[object, ...]) -> None:
        """No picture may replace one of the `inputs`."""
        if self.report is not None or self.draw is not None:
            from prodsys.views.picture import files

            files.check_names(inputs, report=self.report, draw=self.draw)
        if self.blank_after is not None:
            whole("blank-after", self.blank_after)
        if self.names is not None:
            choice("way to name nodes", self.names, NAMES)

    @property
    def tracing(self) -> Tracing | None:
        is_drawn = self.report is not None or (self.draw is not None and self.how is None)  # else the proof is drawn
        is_printed = self.trace or (not is_drawn and (self.blank_after is not None or self.names is not None))
        is_recorded = is_printed or is_drawn or self.trace_limit is not None
        return Tracing(self.trace_limit, only_drawn=not is_printed) if is_recorded else None

    def check_proof(self, subject: object) -> None:
        """A mistake in the expression of `how` is reported before any search."""
        if self.how is not None:
            from prodsys.solving.proving import asked_of

            asked_of(subject, self.how)

    def presented(self, result: Result, subject: Any, monitor: Monitor) -> Result:
        """The result with its proof, and its trace in the form that was asked for, once its pictures are written."""
        if self.how is not None:
            from prodsys.solving.proving import asked_of, with_proof

            with monitor.covering("proving"):
                result = with_proof(result, subject, asked_of(subject, self.how))
        if (trace := result.trace) is not None:
            trace.in_letters, trace.hides_answer = self.names == "letters", self.trace_limit is not None and trace.cut
            trace.plan = Solution(result.plans[0].states, result.plans[0].moves) if result.plans else None
            if self.blank_after is not None:
                from prodsys.views.trace import blanked

                result = evolve(result, trace=blanked(trace, self.blank_after))
        if self.report is None and self.draw is None:
            return result
        from prodsys.views.picture import files

        write = partial(files.write_search, result, self.report, self.draw, self.how is not None)
        return drawn_in_time(result, write, monitor)
