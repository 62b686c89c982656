"""The table of a trace, whole or with its later rows left blank for an exam.

Each notation has the module of its name, and they share `words`. `lines` prints a trace, and `objects` gives its JSON.
"""

from bisect import bisect
from importlib import import_module

from prodsys.results.trace import Trace
from prodsys.views.tables import TextTable


def table(trace: Trace) -> TextTable:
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
