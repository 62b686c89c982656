"""`solve --trace`: its options, and where the trace goes in each format."""

import sys
from collections.abc import Iterable
from itertools import chain

import click

from prodsys.arguments import TRACE_FORMATS
from prodsys.cli import output
from prodsys.cli.options import names, one_of, together
from prodsys.results.answers import Result

options = together(
    click.option("--trace", is_flag=True, help="Print the search step by step."),
    click.option(
        "--trace-format",
        type=click.Choice(TRACE_FORMATS),
        metavar=one_of(TRACE_FORMATS),
        help="Print the trace in this format.",
    ),
    click.option("--trace-limit", type=int, metavar="STEPS", help="Cut the trace there, and hide the answer."),
    click.option("--blank-after", type=int, metavar="N", help="Leave the rows after step N blank, for an exam."),
    names,
)


def conclude(result: Result, format: str | None, as_json: bool, lines: Iterable[str]) -> int:
    """Print the trace and then the result, as one document of the format."""
    from shutil import get_terminal_size

    from prodsys.results.trace import Trace
    from prodsys.views.latex import latex_lines
    from prodsys.views.tables import fenced
    from prodsys.views.trace.lines import WIDTH, trace_lines
    from prodsys.views.trace.objects import events_json

    trace, fields = result.trace, result.to_json()
    if trace is None:  # a limit came before the search began
        trace = Trace([], "graph", cut=False)
    if trace.blanks:  # for a program too, this is the sheet and not its key
        fields = {name: fields[name] for name in ("status", "reason", "strategy", "heuristic") if name in fields}
    if as_json:
        shown = trace.format(format or "text") if format not in (None, "jsonl") else list(events_json(trace))
        return output.conclude(fields | {"trace": shown}, as_json, [])
    if format == "jsonl":
        lines = [output.json_text({"event": "result"} | fields)]
    elif trace.hides_answer:
        lines = []
    elif format == "latex":
        lines = latex_lines(list(lines))
    else:
        lines = chain([""], fenced(list(lines)) if format == "markdown" else lines)
    width = get_terminal_size().columns if sys.stdout.isatty() else WIDTH
    return output.conclude(fields, as_json, chain(trace_lines(trace, format or "text", width), lines))
