"""Finding a plan."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from attrs import evolve

from prodsys.api.limits import drawn_in_time, finished, load_in_time
from prodsys.api.loading import File, Overrides, layered
from prodsys.api.problems import the_problem
from prodsys.arguments import DIRECTIONS, NAMES, Report, choice, monitor_for, whole
from prodsys.errors import InputError
from prodsys.results.answers import Result
from prodsys.ruleset import RuleSet, State
from prodsys.search.catalog import Procedure
from prodsys.search.options import BY_SPECIFICITY
from prodsys.search.problem import Problem
from prodsys.search.run import ENGINES
from prodsys.search.space import Solution
from prodsys.solving import heuristics, parameters, request
from prodsys.solving.parameters import Params
from prodsys.solving.replay import Moves
from prodsys.solving.solver import Solver, Tracing

if TYPE_CHECKING:
    from prodsys.results.trace import Trace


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
    tuning = {"bound": bound, "weight": weight, "width": width, "ties": ties, "order": order}
    given = {name: value for name, value in (tuning | {"resolve": resolve, "seed": seed}).items() if value is not None}
    options = request.options_from(given, all, count)
    choice("direction", direction, DIRECTIONS)
    choice("engine", engine, ENGINES)
    named = None if strategy is None else request.named_strategy(strategy)
    if named and named.both is named.procedure:  # a user's strategy that takes `meeting`
        if direction == "backward":
            raise InputError(f"`{named.name}` searches from both ends, so `--direction backward` does not apply")
        direction = "both"
    if pictured := report is not None or draw is not None:
        from prodsys.views.picture import targets

        targets.check((rules, problem, input, after), report=report, draw=draw)

    shows_search = report is not None or (draw is not None and how is None)  # with `how`, the proof is drawn
    if blank_after is not None:
        whole("blank-after", blank_after)
    if names is not None:
        choice("way to name nodes", names, NAMES)
    trace = trace or (not shows_search and (blank_after is not None or names is not None))
    tracing = Tracing(trace_limit, only_drawn=not trace) if trace or trace_limit is not None or shows_search else None
    with monitor_for(time_limit, memory_limit, max_expansions, progress) as monitor:
        loaded = None
        if (written := the_problem(rules, problem, set)) is None:
            loaded = load_in_time(rules, problem, layered(input, set), after, monitor, start)  # type: ignore[arg-type]
        if loaded is None and monitor.reason:
            name = named.name if named else "no search"
            return finished(
                Result(status="incomplete", reason=monitor.reason, strategy=name, engine="python", seconds=0)
            )
        if how is not None:
            from prodsys.solving import proving

            asked = proving.asked_of(loaded, how)
        known = heuristics.names(loaded) if loaded else ["heuristic", "zero"]
        arguments, heuristic = parameters.applied(param, named, heuristic, known)
        options = options._replace(param=arguments, scale=loaded.model.scale if loaded else 1)
        solver = _kind_of_solver(tree)(
            rules=loaded,
            strategy=named,
            heuristic=heuristic,
            given=given,
            options=options,
            direction=direction,
            symmetry=symmetry,
            engine=engine,
            tracing=tracing,
            monitor=monitor,
        )
        if unique:
            from prodsys.solving.uniqueness import solve_uniquely

            result = solve_uniquely(solver)
        elif loaded:
            result = solver.solve_rules(loaded)
        elif input or start or after or options.resolve == BY_SPECIFICITY:
            raise InputError("`input`, `start`, `after` and resolution by specificity need a rule file")
        else:
            assert written is not None
            result = solver.solve_problem(written)
        if how is not None and loaded:
            with monitor.covering("proving"):
                result = proving.with_proof(result, loaded, asked)
        if result.trace is not None:
            result = _as_shown(result, result.trace, names, blank_after, trace_limit is not None)
        if pictured:
            result = drawn_in_time(
                result, partial(targets.write_search, result, report, draw, how is not None), monitor
            )
    return finished(result)


def _kind_of_solver(tree: bool) -> type[Solver]:
    if not tree:
        return Solver
    from prodsys.solving.unfolding import TreeSolver

    return TreeSolver


def _as_shown(result: Result, trace: "Trace", names: str | None, blank_after: int | None, is_limited: bool) -> Result:
    trace.in_letters, trace.hides_answer = names == "letters", is_limited and trace.cut
    trace.plan = Solution(result.plans[0].states, result.plans[0].moves) if result.plans else None
    if blank_after is None:
        return result
    from prodsys.views.trace import blanked

    return evolve(result, trace=blanked(trace, blank_after))
