import sys
from typing import Any

import click

from prodsys.api.check import check
from prodsys.cli import options, output
from prodsys.solving.checkup import MAX_STATES
from prodsys.views.check import MOST_SHOWN, check_lines, with_path


@click.command("check")
@options.rule_file
@click.option("--max-states", type=int, metavar="N", help=f"Stop exploring at N states (default: {MAX_STATES:,}).")
@click.option("--heuristic", metavar="NAME", multiple=True, help="Audit this one, not the file's. Repeatable.")
@click.option("--audit-states", type=int, metavar="N", help="Audit a sample of a space larger than this.")
@options.limits
@options.as_json
def command(file: str, as_json: bool, **given: Any) -> int:
    """Find mistakes in a rule file, and audit its heuristics."""
    result = output.watched(check, file, **given)
    for number, remark in enumerate(() if as_json else result.warnings[:MOST_SHOWN]):
        output.write([""] if number else [])
        output.explain([with_path(remark)], remark.severity, sys.stdout)
    return output.conclude(result.to_json(), as_json, check_lines(result))
