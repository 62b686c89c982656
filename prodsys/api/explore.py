"""Enumerating the reachable states."""

from functools import partial
from pathlib import Path
from typing import Any

from attrs import evolve

from prodsys.api.limits import drawn_in_time, load_in_time, unless_interrupted
from prodsys.api.loading import File, Overrides
from prodsys.arguments import DIRECTIONS, Report, choice, monitor_for, whole
from prodsys.errors import InputError
from prodsys.results.answers import Exploration
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH
from prodsys.search.monitor import Monitor
from prodsys.search.options import Options
from prodsys.search.problem import Problem
from prodsys.search.run import ENGINES
from prodsys.solving.exploration import explored
from prodsys.solving.formulation import Formulation
from prodsys.solving.replay import Moves
from prodsys.views.saving import check_new_target


def explore(
    rules: RuleSet | File | Problem[Any],
    *,
    problem: str | None = None,
    set: Overrides = (),
    input: File | None = None,
    after: Moves | None = None,
    direction: str = "forward",
    bound: int | None = None,
    distances: bool = False,
    csv: File | None = None,
    overwrite: bool = False,
    draw: File | None = None,
    symmetry: bool = True,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    max_expansions: int | None = None,
    progress: Report | None = None,
) -> Exploration:
    """Count the states that can be reached, layer by layer. Dead ends are not expanded, nor a game's goals.

    `distances` also measures how far each is from a goal, and `csv` writes them all to a file.
    """
    options = Options() if bound is None else Options(bound=whole("bound", bound))
    choice("direction", direction, DIRECTIONS)
    choice("engine", engine, ENGINES)
    if (distances := distances or csv is not None) and (bound is not None or direction != "forward"):
        raise InputError("`--distances` needs all the states, so it takes neither `--bound` nor `--direction`")
    if csv is not None:
        check_new_target(Path(csv), overwrite, rules, problem, input, after)
    if draw is not None:
        from prodsys.views.picture import files

        files.check_names((rules, problem, input, after), draw=draw)
    with monitor_for(time_limit, memory_limit, max_expansions, progress) as monitor:
        if (source := load_in_time(rules, problem, set, input, after, monitor)) is None:
            return unless_interrupted(Exploration(status="incomplete", reason=monitor.reason))
        if distances and isinstance(source, RuleSet) and source.kind != PATH:
            raise InputError(f"`--distances` measures plans, and `{source.name}` poses {source.kind}")
        posed, result = explored(source, options, direction, symmetry, engine, monitor)
        if distances and not result.reason:
            result = _measured(result, posed, csv, engine, monitor)
        if draw is not None:
            result = drawn_in_time(result, partial(files.write_space, posed, result, draw), monitor)
    return unless_interrupted(result)


def _measured(result: Exploration, posed: Formulation, csv: File | None, engine: str, monitor: Monitor) -> Exploration:
    from prodsys.solving.distances import distance_rows, with_distances
    from prodsys.views.spreadsheet import as_csv, save_csv

    result, graph = with_distances(result, posed, engine, monitor)
    if graph is None or csv is None:
        return result
    with monitor.covering("writing"):
        save_csv(Path(csv), as_csv(distance_rows(graph, posed)))
        return result
    return evolve(result, status="incomplete", reason=monitor.reason, notes=(*result.notes, "No CSV was written."))
