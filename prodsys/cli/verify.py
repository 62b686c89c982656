import re
import sys
from pathlib import Path
from typing import Any

import click

from prodsys.api.loading import load
from prodsys.api.verify import verify
from prodsys.cli import options, output
from prodsys.cli.help import Grouped
from prodsys.errors import Diagnostic, InputError
from prodsys.search.options import ORDERS, TIES
from prodsys.views.results import verify_lines


@click.command("verify", cls=Grouped)
@options.rule_file
@click.argument("plan")
@click.option("--strategy", metavar="NAME", help="Read PLAN as the order in which this strategy selects states.")
@click.option("--heuristic", metavar="NAME", help="The heuristic of --strategy.")
@click.option("--ties", metavar=options.one_of(TIES), help="Accept only this way of breaking ties.")
@click.option("--order", metavar=options.one_of(ORDERS), help="graphsearch: how OPEN is ordered.")
@click.option("--weight", type=float, metavar="W", help="astar: order by g + W * h.")
@options.bound
@options.names
@options.as_json
def command(file: str, plan: str, as_json: bool, **given: Any) -> int:
    """Replay a plan, and name the first step that fails.

    PLAN is a plan file, - for standard input, or the moves themselves in quotes.
    """
    try:
        verdict = verify(file, options.file_or_moves(plan) if re.search("[(, ]", plan) else Path(plan), **given)
    except InputError:
        if plan == "-" or not _loads(plan, given["problem"]):
            raise
        hint = "the rule file comes first: `prodsys verify FILE PLAN`"
        raise InputError(Diagnostic(f"`{plan}` holds rules, not a plan", None, hint)) from None
    code = output.conclude(verdict.to_json(), as_json, verify_lines(verdict))
    if verdict.diagnostic and not as_json:
        output.explain([verdict.diagnostic], "failed", sys.stdout)
    return code


def _loads(file: str, problem: str | None) -> bool:
    try:
        load(file, problem=problem)
    except InputError:
        return False
    return True
