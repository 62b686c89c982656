import sys
from typing import Any

import click

from prodsys.cli import options, output
from prodsys.cli.help import Grouped
from prodsys.experiments.marking import MEMORY_LIMIT, TIME_LIMIT, check
from prodsys.results.marks import Marking
from prodsys.search.options import TIES
from prodsys.solving.checkup import MAX_STATES
from prodsys.views.check import MOST_SHOWN, check_lines, with_path


@click.command(
    "check",
    cls=Grouped,
    epilog=f"Each of several files has its own limits: by default {TIME_LIMIT:g} s and {MEMORY_LIMIT}.",
)
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.layers
@options.after
@click.option("--max-states", type=int, metavar="N", help=f"Stop exploring at N states (default: {MAX_STATES:,}).")
@click.option("--heuristic", metavar="NAME", multiple=True, help="Audit this one, not the file's. Repeatable.")
@click.option("--param", metavar="NAME=VALUE", multiple=True, help="Set a parameter of those heuristics.")
@click.option("--audit-states", type=int, metavar="N", help="Audit a sample of a space larger than this.")
@click.option("--against", metavar="REFERENCE", help="Fail unless it has the same states, moves and goals as this.")
@click.option("--require", metavar="LIST", multiple=True, help="Fail unless each heuristic is admissible or monotone.")
@click.option("--strategy", metavar="NAME", help="Mark the files without rules as orders of selection for this.")
@click.option("--ties", metavar=options.one_of(TIES), help="In those orders, accept only this way of breaking ties.")
@click.option("--csv", metavar="FILE", help="Write a row for each file.")
@options.overwrite
@options.limits
@click.option("--jobs", type=int, metavar="N", help="Files at a time (default: one for each core).")
@options.as_json
def command(files: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Find mistakes in a rule file, and audit its heuristics.

    Given several files or a folder, it marks each file.
    """
    names = [match for name in files for match in options.matches(name)]
    with output.Watch() as watch:
        watch.result = check(names[0] if names == [files[0]] else names, progress=watch.report, **given)
    result = watch.result
    if isinstance(result, Marking):
        return output.conclude(result.to_json(), as_json, repr(result).split("\n"))
    remarks = [result.difference] if result.difference else result.warnings[:MOST_SHOWN]
    for number, remark in enumerate(() if as_json else remarks):
        output.write([""] if number else [])
        output.explain([with_path(remark)], remark.severity, sys.stdout)
    return output.conclude(result.to_json(), as_json, check_lines(result))
