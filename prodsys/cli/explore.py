from typing import Any

import click

from prodsys.api.explore import explore
from prodsys.cli import options, output
from prodsys.cli.help import Grouped
from prodsys.views.results import explore_lines


@click.command("explore", cls=Grouped)
@options.rule_file
@options.direction(("forward", "backward"))
@options.bound
@click.option("--distances", is_flag=True, help="Work out how far each state is from a goal, and which are doomed.")
@click.option("--csv", metavar="FILE", help="Write each state with its distance.")
@options.overwrite
@options.draw
@options.symmetry
@options.limits
@options.as_json
def command(file: str, as_json: bool, **given: Any) -> int:
    """Count the reachable states, layer by layer."""
    with output.Watch() as watch:
        watch.result = explore(file, progress=watch.report, **given)
    return output.conclude(watch.result.to_json(), as_json, explore_lines(watch.result))
