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
class _Account:
    stage: Stage | None
    failed: int = 0  # how many of its rules have
    cells: int | None = 0  # to blame for that


class Blame:
    """Every question is about the call at the end of the path."""

    def __init__(self, context: Context) -> None:
        path: Path = context["path"]
        analysis = context.space.analysis
        self._calls = path._calls
        self._first_stage = analysis(context.monitor.check) if analysis else lambda start: None
        self._accounts: list[_Account] = []  # of the first calls on the path: they are opened when one fails

    def pass_back(self, why: Why) -> bool:
        """The call is about to fail: hand its blame to its caller. True unless the move between them is blameless."""
        self._open_accounts()
        cells = self._cells(why)
        self._accounts.pop()
        if not self._accounts:
            return True
        account = self._accounts[-1]
        caller, call = self._calls[-2:]
        account.failed += 1
        if cells is None or account.stage is None:
            account.cells = None
        elif not cells & account.stage.choices:
            account.cells = cells
            return False
        elif account.cells is not None:
            account.cells |= account.stage.before(caller.state, call.move, cells)
        return True

    def has_untried_rules(self) -> bool:
        return not self._accounts or self._accounts[-1].failed < len(self._calls[-1].arcs or ())

    def _open_accounts(self) -> None:
        accounts = self._accounts
        if not accounts:
            accounts.append(_Account(self._first_stage(self._calls[1].state)))
        while len(accounts) < len(self._calls) - 1:
            stage = accounts[-1].stage
            accounts.append(_Account(stage.next if stage else None))

    def _cells(self, why: Why) -> int | None:
        call: Call = self._calls[-1]
        stage, cells = self._accounts[-1].stage, self._accounts[-1].cells
        if stage is None or cells is None or why not in (DEAD_END, BOUND, NO_RULES, JUMPED_OVER):
            return None
        if why == DEAD_END:
            return stage.why_deadend(call.state)
        if why == NO_RULES:
            cells |= stage.why_only(call.state, [move for move, _, _ in call.arcs or ()])
        return cells | stage.why_not_goal(call.state)
