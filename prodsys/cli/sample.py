import json
import os
import sys
from contextlib import suppress
from typing import Any

import click

from prodsys.cli import options, output
from prodsys.cli.help import Grouped
from prodsys.experiments.compare import INSTANCES
from prodsys.experiments.sampling import sample
from prodsys.search.options import TIES


@click.command("sample", cls=Grouped)
@options.rule_file
@click.option("--instances", type=int, default=INSTANCES, metavar="N", help=f"How many starts (default: {INSTANCES}).")
@click.option("--depth", metavar="N|max", help="Starts whose shortest plan has exactly N moves.")
@click.option("--walk", type=int, metavar="N", help="Starts that N random moves lead to from the goal.")
@click.option("--seed", type=int, default=0, metavar="N", help="Another number gives other starts.")
@click.option("--expanded", metavar="RANGE", help="Keep the starts that take this many expansions, such as 6..8.")
@click.option("--strategy", metavar="NAME", help="The strategy whose expansions are counted.")
@click.option("--heuristic", metavar="NAME", help="One of the file's (default: its first).")
@click.option("--ties", metavar=options.one_of(TIES), help="Which of several equal nodes in OPEN goes first.")
@options.resources
@options.as_json
def command(file: str, as_json: bool, **given: Any) -> int:
    """Choose starts for levels or exercises.

    Each has a plan, and is printed as a `problem`.
    """
    with output.Watch() as watch:
        watch.result = sample(file, progress=watch.report, **given)
    heading = [] if file == "-" or _is_output(file) else [f"use {json.dumps(file, ensure_ascii=False)}"]
    return output.conclude(watch.result.to_json(), as_json, [*heading, "", *str(watch.result).split("\n")])


def _is_output(file: str) -> bool:
    """Whether the problems are being appended to the rule file itself."""
    with suppress(OSError, ValueError):
        return os.path.samestat(os.fstat(sys.stdout.fileno()), os.stat(file))
    return False
