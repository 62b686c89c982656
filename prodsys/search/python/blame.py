"""Failure analysis along the current path.

The blame for a failed call is a set of cells, a bit for each: every state of its stage that agrees on them fails too.
None stands for a failure that proves nothing of other states: a loop, a solution, or no analysis at all.
"""

from attrs import define

from prodsys.search.context import Context
from prodsys.search.outcomes import BOUND, DEAD_END, JUMPED_OVER, NO_RULES, Why
from prodsys.search.python.path import Call, Path
from prodsys.search.space import Stage


@define
class _Failures:
    """What has failed below one call on the path."""

    stage: Stage | None
    failed: int = 0  # how many of its rules have failed
    cells: int | None = 0  # the cells to blame for those failures


class Blame:
    """Every question is about the call at the end of the path."""

    def __init__(self, context: Context) -> None:
        path: Path = context["path"]
        analysis = context.space.analysis
        self._calls = path._calls
        self._first_stage = analysis(context.monitor.check) if analysis else lambda start: None
        self._failures: list[_Failures] = []  # for the first calls on the path; made when a call fails

    def pass_back(self, why: Why) -> bool:
        """The call is about to fail: hand its blame to its caller. True unless the move between them is blameless."""
        self._cover_path()
        cells = self._cells(why)
        self._failures.pop()
        if not self._failures:
            return True
        of_caller = self._failures[-1]
        caller, call = self._calls[-2:]
        of_caller.failed += 1
        if cells is None or of_caller.stage is None:
            of_caller.cells = None
        elif not cells & of_caller.stage.choices:
            of_caller.cells = cells
            return False
        elif of_caller.cells is not None:
            of_caller.cells |= of_caller.stage.before(caller.state, call.move, cells)
        return True

    def has_untried_rules(self) -> bool:
        return not self._failures or self._failures[-1].failed < len(self._calls[-1].arcs or ())

    def _cover_path(self) -> None:
        failures = self._failures
        if not failures:
            failures.append(_Failures(self._first_stage(self._calls[1].state)))
        while len(failures) < len(self._calls) - 1:
            stage = failures[-1].stage
            failures.append(_Failures(stage.next if stage else None))

    def _cells(self, why: Why) -> int | None:
        call: Call = self._calls[-1]
        stage, cells = self._failures[-1].stage, self._failures[-1].cells
        if stage is None or cells is None or why not in (DEAD_END, BOUND, NO_RULES, JUMPED_OVER):
            return None
        if why == DEAD_END:
            return stage.why_deadend(call.state)
        if why == NO_RULES:
            cells |= stage.why_only(call.state, [move for move, _, _ in call.arcs or ()])
        return cells | stage.why_not_goal(call.state)
