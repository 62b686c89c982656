"""Enumerating the reachable states."""

from functools import partial
from typing import Any

from attrs import evolve

from prodsys.api.limits import drawn_in_time, finished, load_in_time
from prodsys.api.loading import File, Overrides, layered
from prodsys.arguments import DIRECTIONS, Report, choice, monitor_for, whole
from prodsys.results.answers import Exploration
from prodsys.ruleset import RuleSet
from prodsys.search.options import Options
from prodsys.search.problem import Problem
from prodsys.search.run import ENGINES
from prodsys.solving.exploration import explored
from prodsys.solving.replay import Moves

_NOTHING = Exploration(
    status="incomplete", states=0, deadends=0, goals=0, layers=(), engine="python", seconds=0, expanded=0, generated=0
)


def explore(
    rules: RuleSet | File | Problem[Any],
    *,
    problem: str | None = None,
    set: Overrides = (),
    input: File | None = None,
    after: Moves | None = None,
    direction: str = "forward",
    bound: int | None = None,
    draw: File | None = None,
    symmetry: bool = True,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    max_expansions: int | None = None,
    progress: Report | None = None,
) -> Exploration:
    """Count the states that can be reached, layer by layer. Dead ends are not expanded, nor a game's goals."""
    options = Options() if bound is None else Options(bound=whole("bound", bound))
    choice("direction", direction, DIRECTIONS)
    choice("engine", engine, ENGINES)
    if draw is not None:
        from prodsys.views.picture import targets

        targets.check((rules, problem, input, after), draw=draw)
    with monitor_for(time_limit, memory_limit, max_expansions, progress) as monitor:
        source = (
            rules if isinstance(rules, Problem) else load_in_time(rules, problem, layered(input, set), after, monitor)
        )
        if source is None:
            return finished(evolve(_NOTHING, reason=monitor.reason))
        posed, result = explored(source, options, direction, symmetry, engine, monitor)
        if draw is not None:
            result = drawn_in_time(result, partial(targets.write_space, posed, result, draw), monitor)
    return finished(result)
