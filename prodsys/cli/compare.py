import sys
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

import click

from prodsys.arguments import DIRECTIONS
from prodsys.cli import options, output
from prodsys.cli.help import Grouped
from prodsys.errors import Diagnostic, InputError
from prodsys.experiments.compare import INSTANCES, compare
from prodsys.experiments.instances import numbers
from prodsys.experiments.starts import PICKS
from prodsys.results.comparison import PLOT_KINDS, PLOTTED, STATISTICS, TABLES, TABULATED, Comparison, checked_measures
from prodsys.search.options import ORDERS, RESOLUTIONS, TIES
from prodsys.views.comparison import comparison_lines
from prodsys.views.plot import check_installed
from prodsys.views.saving import check_new_target, save
from prodsys.views.spreadsheet import save_csv

_PICTURES = (".png", ".svg", ".pdf")
_FILE = click.Path(dir_okay=False, path_type=Path)


def _listed(name: str, metavar: str, help: str, kind: Any = click.STRING) -> Callable[[Any], Any]:
    """An option that may be repeated, or hold several values with commas between."""

    def split(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[Any]:
        return [kind.convert(piece.strip(), parameter, context) for text in given for piece in text.split(",")]

    return click.option(name, metavar=metavar, multiple=True, callback=split, help=help)


def _depths(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[int]:
    depths = numbers(",".join(given)) if given else []
    if given and not depths:
        raise click.BadParameter("write whole numbers or ranges, such as 14,20 or 2..12")
    return depths or []


@click.command("compare", cls=Grouped)
@click.argument("files", metavar="FILE...", nargs=-1)
@_listed("--problem", "NAMES", "Problems of each file.")
@click.option("--all-problems", is_flag=True, help="Every problem of each file.")
@click.option("--set", metavar="TEXT", multiple=True, help="As for `solve`; N=4..10 or N=4,8 gives several instances.")
@click.option("--input", metavar="FILE", multiple=True, help="The text of the constant `input`. Each is an instance.")
@options.after
@click.option("--depth", metavar="LIST", multiple=True, callback=_depths, help="Starts exactly this far from a goal.")
@click.option("--instances", type=int, metavar="N", help=f"Starts for each depth (default: {INSTANCES}).")
@click.option("--pick", metavar=options.one_of(PICKS), help="At random, or evenly through the sorted states.")
@click.option("--seed", type=int, metavar="N", help="For random starts and random strategies (default: 0).")
@click.option("--repeat", type=int, metavar="N", help="Run each method with N seeds, counted from --seed.")
@_listed("--strategy", "NAMES", "From `prodsys list`, or file.py:function.")
@_listed("--heuristic", "NAMES", "For the strategies that use one (default: all of the file's).")
@_listed("--direction", options.one_of(DIRECTIONS), "Where to search from.")
@_listed("--weight", "LIST", "For astar.", click.FLOAT)
@_listed("--width", "LIST", "For beam.", click.INT)
@_listed("--ties", options.one_of(TIES), "Which of several equal nodes in OPEN goes first.")
@_listed("--order", options.one_of(ORDERS), "For graphsearch.")
@_listed("--resolve", "LIST", f"For recognize-act: {', '.join(RESOLUTIONS)}. Join criteria with +.")
@click.option("--param", metavar="NAME=LIST", multiple=True, help="Sweep a parameter of the strategies or heuristics.")
@options.bound
@options.symmetry
@options.limits
@click.option("--results", type=_FILE, help="Keep the runs here, to resume or to show them later.")
@click.option("--plans", is_flag=True, help="Keep and show the plan of each run.")
@_listed("--stat", "NAMES", f"Of {', '.join(STATISTICS)} (default: mean).")
@click.option("--common", is_flag=True, help="Count only what every method solved.")
@click.option("--table", type=click.Choice(TABLES), metavar=options.one_of(TABLES), help="Print a table for a paper.")
@click.option("--csv", type=_FILE, help="Write a line for each run.")
@click.option("--plot", type=_FILE, help="Draw a .png, .svg or .pdf.")
@click.option(
    "--plot-kind", type=click.Choice(PLOT_KINDS), metavar=options.one_of(PLOT_KINDS), help="What --plot draws."
)
@_listed("--measure", "NAMES", "What --plot and --table show, such as cost,expanded,seconds.")
@click.option("--overwrite", is_flag=True, help="Replace the files of --csv and --plot.")
@click.option("--jobs", type=int, metavar="N", help="Runs at a time (default: one for each core).")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--fresh", is_flag=True, help="Start a new process for every run, however small.")
@options.as_json
def command(
    files: tuple[str, ...],
    csv: Path | None,
    plot: Path | None,
    plot_kind: str | None,
    table: str | None,
    measure: list[str],
    overwrite: bool,
    as_json: bool,
    **given: Any,
) -> int:
    """Run strategies and heuristics over instances.

    Lists have commas between their items. Limits are for each run, and the time limit is 60 s unless given. With
    --results and no FILE, it shows the runs that are stored.
    """
    files = tuple(match for name in files for match in options.matches(name))
    given["input"] = [match for name in given["input"] for match in options.matches(name)]
    _check_outputs((*files, *given["input"]), given["results"], csv, plot, overwrite)
    if measure and not (plot or table):
        message = "`--measure` says what `--plot` or `--table` shows, and there is neither"
        raise InputError(Diagnostic(message, None, "add `--table text`, or `--plot FILE`"))
    if plot_kind and not plot:
        raise InputError("`--plot-kind` says what `--plot` draws, and there is no `--plot`")
    checked_measures(measure)
    if given["scheduler"]:
        _report_on_cluster_briefly()
    if files or not given["results"]:
        with output.Watch() as watch:
            watch.result = compare(files, progress=watch.report, **given)
        comparison: Comparison = watch.result
    elif extra := next(
        (name for name in given if name not in ("results", "stat", "common") and _was_given(name)), None
    ):
        raise InputError(f"`--{extra.replace('_', '-')}` needs a FILE to run on")
    else:
        comparison = Comparison.read(given["results"], stat=given["stat"], common=given["common"])
    tabulated = {"table": comparison.table(table, measure or TABULATED)} if table else {}
    if not as_json:  # first, so that a file that cannot be written does not take the table with it
        output.write(tabulated["table"].splitlines() if table else comparison_lines(comparison))
    read_by_runs = {name for row in comparison.rows for name in row.files or ()}
    if csv and not comparison.reason:
        check_new_target(csv, overwrite, *read_by_runs)
        save_csv(csv, comparison.to_csv())
    if plot and not comparison.reason:
        figure = comparison.plot(measure or PLOTTED, plot_kind or PLOT_KINDS[0])
        figure.savefig(image := BytesIO(), format=plot.suffix[1:].lower(), dpi=150)
        check_new_target(plot, overwrite, *read_by_runs)
        save(plot, image.getvalue())
    return output.conclude(comparison.to_json() | tabulated, as_json, [])


def _report_on_cluster_briefly() -> None:
    import logging
    import warnings

    logging.disable(logging.ERROR)  # Dask logs tracebacks for what is reported here in a line
    warnings.showwarning = lambda message, *_: output.explain([Diagnostic(str(message))], "warning", sys.stderr)


def _was_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE


def _check_outputs(
    files: tuple[str, ...], results: Path | None, csv: Path | None, plot: Path | None, overwrite: bool
) -> None:
    """Refuse a bad output file before the first run, and not after the last."""
    if plot and plot.suffix.lower() not in _PICTURES:
        raise InputError(f"the name of a plot must end in {', '.join(_PICTURES)}, and `{plot}` does not")
    if plot:
        check_installed()
    paths = [path.resolve() for path in (results, csv, plot) if path]
    if len(set(paths)) < len(paths):
        raise InputError("`--results`, `--csv` and `--plot` must name different files")
    for path in filter(None, (csv, plot)):
        check_new_target(path, overwrite, results, *files)
