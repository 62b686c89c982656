from pathlib import Path
from typing import Any

import click

from prodsys.api.loading import load
from prodsys.api.solve import solve
from prodsys.arguments import DIRECTIONS
from prodsys.cli import options, output, trace
from prodsys.cli.help import Grouped
from prodsys.errors import InputError
from prodsys.results.answers import present
from prodsys.ruleset import RuleSet
from prodsys.search.options import ORDERS, RESOLUTIONS, TIES
from prodsys.solving.request import options_from, tuning
from prodsys.views.plans import plan_file_of
from prodsys.views.results import solve_lines
from prodsys.views.saving import check_target, save


@click.command("solve", cls=Grouped)
@options.rule_file
@click.option("--strategy", metavar="NAME", help="One from `prodsys list`, or file.py:function.")
@click.option(
    "--heuristic",
    metavar="NAME",
    help="One of the file's (default: its first), zero, a derived one such as auto, or file.py:function.",
)
@options.direction(DIRECTIONS)
@options.bound
@click.option("--all", is_flag=True, help="List every solution.")
@click.option("--count", is_flag=True, help="Count the solutions.")
@click.option("--unique", is_flag=True, help="Say whether just one goal state can be reached.")
@click.option("--tree", is_flag=True, help="bfs, dfs: search a tree, in which states may repeat.")
@click.option("--weight", type=float, metavar="W", help="astar: order by g + W * h.")
@click.option("--width", type=int, metavar="N", help="beam: nodes kept in each layer (default: 10).")
@click.option("--ties", metavar=options.one_of(TIES), help="Which of several equal nodes in OPEN goes first.")
@click.option("--order", metavar=options.one_of(ORDERS), help="graphsearch: how OPEN is ordered.")
@click.option("--resolve", metavar="LIST", help=f"recognize-act: which rule fires, by {', '.join(RESOLUTIONS)}.")
@click.option("--seed", type=int, metavar="N", help="For a strategy that chooses at random (default: 0).")
@click.option("--param", metavar="NAME=VALUE", multiple=True, help="Set a parameter of the strategy or heuristic.")
@click.option("--how", metavar="EXPR", help="Show the rules that made a fact true; --draw then draws them.")
@options.symmetry
@options.limits
@trace.options
@click.option("--report", metavar="FILE.html", help="Write a page that steps through the search.")
@options.draw
@click.option("--states/--no-states", default=None, help="Draw the state after each move (default: except for PDDL).")
@click.option("--plan-file", type=click.Path(dir_okay=False, path_type=Path), help="Also write the plan here.")
@click.option("--show-code", is_flag=True, help="Print the code generated for --engine, and stop.")
@options.as_json
def command(
    file: str, states: bool | None, plan_file: Path | None, show_code: bool, as_json: bool, **given: Any
) -> int:
    """Find a plan, a solution tree, or the best move of a game.

    With no options, it looks for a cheapest plan.
    """
    if show_code:
        rules = load(file, problem=given["problem"], set=given["set"], input=given["input"])
        code = _code(rules, given["strategy"], given["resolve"], native=given["engine"] == "native")
        return output.conclude({"status": "ok", "code": code}, as_json, code.splitlines())
    trace_format = given.pop("trace_format")
    shapes_table = (given["trace_limit"] is not None or given["names"]) and not (given["report"] or given["draw"])
    traced = given["trace"] = bool(given["trace"] or trace_format or shapes_table or given["blank_after"] is not None)
    if plan_file:
        check_target(plan_file, file, given["problem"], given["input"], given["after"])
        if any(each and Path(each).resolve() == plan_file.resolve() for each in (given["draw"], given["report"])):
            raise InputError("`--plan-file`, `--draw` and `--report` must name different files")
    with output.Watch() as watch:
        watch.result = solve(file, progress=watch.report, **given)
    result = watch.result
    if plan_file and (text := plan_file_of(result)) is not None:
        save(plan_file, text)
    if traced:
        return trace.conclude(result, trace_format, as_json, solve_lines(result, states))
    fields = result.to_json() if as_json else present(result, "status reason")  # a large state takes long to list
    if result.trace is not None and result.trace.hides_answer:
        return output.conclude(fields, as_json, ["# The search is cut short, and its answer is left out."])
    return output.conclude(fields, as_json, solve_lines(result, states))


def _code(rules: RuleSet, strategy: str | None, resolve: str | None, native: bool) -> str:
    if rules._suits_matcher() and (strategy == "recognize-act" or resolve):
        return rules._matcher_code(native, options_from(tuning(resolve=resolve)).resolve)
    return rules.code(native)
