"""Finding a plan."""

from collections.abc import Iterable, Mapping
from typing import Any

from prodsys.api.limits import load_in_time, unless_interrupted
from prodsys.api.loading import File, Overrides
from prodsys.api.shown import Shown
from prodsys.arguments import DIRECTIONS, Report, choice, monitor_for
from prodsys.results.answers import Result
from prodsys.ruleset import RuleSet, State
from prodsys.search.catalog import Procedure
from prodsys.search.problem import Problem
from prodsys.search.run import ENGINES
from prodsys.solving import heuristics, parameters, request
from prodsys.solving.parameters import Params
from prodsys.solving.replay import Moves
from prodsys.solving.solver import Solver
from prodsys.solving.uniqueness import solve_uniquely


def solve(
    rules: RuleSet | File | Problem[Any],
    *,
    problem: str | None = None,
    set: Overrides = (),
    input: File | None = None,
    start: State | Mapping[str, object] | None = None,
    after: Moves | None = None,
    strategy: str | Procedure | None = None,
    heuristic: heuristics.Given | None = None,
    direction: str = "forward",
    bound: int | None = None,
    all: bool = False,
    count: bool = False,
    unique: bool = False,
    tree: bool = False,
    weight: float | None = None,
    width: int | None = None,
    ties: str | None = None,
    order: str | None = None,
    resolve: str | Iterable[str] | None = None,
    seed: int | None = None,
    param: Params = (),
    how: str | None = None,
    symmetry: bool = True,
    trace: bool = False,
    trace_limit: int | None = None,
    blank_after: int | None = None,
    names: str | None = None,
    report: File | None = None,
    draw: File | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    max_expansions: int | None = None,
    progress: Report | None = None,
) -> Result:
    """Search a rule file, a loaded rule set or a problem written in Python. The options are those of the command.

    `start` takes the place of the file's starts: a `State`, or new values for some variables.
    `param` sets keyword-only parameters of the strategy and the heuristic, as in `{"cooling": 0.9}`.
    Raises `InputError` for bad input, and `Interrupted` after Ctrl-C.
    """
    given = request.tuning(bound=bound, weight=weight, width=width, ties=ties, order=order, resolve=resolve, seed=seed)
    options = request.options_from(given, all, count)
    choice("direction", direction, DIRECTIONS)
    choice("engine", engine, ENGINES)
    named = None if strategy is None else request.named_strategy(strategy)
    shown = Shown(trace, trace_limit, blank_after, names, how, report, draw)
    shown.check(inputs=(rules, problem, input, after))
    with monitor_for(time_limit, memory_limit, max_expansions, progress) as monitor:
        if (subject := load_in_time(rules, problem, set, input, after, monitor, start)) is None:
            name = named.name if named else "no search"
            return unless_interrupted(Result(status="incomplete", reason=monitor.reason, strategy=name))
        shown.check_proof(subject)
        options, heuristic = parameters.applied(param, options, named, heuristic, subject)
        solver = Solver(
            subject, named, heuristic, given, options, direction, symmetry, engine, tree, shown.tracing, monitor
        )
        result = shown.presented(solve_uniquely(solver) if unique else solver.solve(), subject, monitor)
    return unless_interrupted(result)
