"""Running a strategy on a space: choosing the tier, and gathering what it found."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from prodsys.errors import Diagnostic, InputError, Mistake
from prodsys.search.catalog import Procedure, Strategy
from prodsys.search.context import Context, containers_of
from prodsys.search.monitor import Counters, Monitor, counters_of
from prodsys.search.options import ALL, FIRST, UNBOUNDED, Options
from prodsys.search.outcomes import CUTOFF, FAIL, LOOP, SOLVED, STUCK, Outcome
from prodsys.search.solutions import CheapestPlans, circle_behind, path_to, through
from prodsys.search.space import Solution, Space
from prodsys.search.tiers import LOADING, NativePolicy

if TYPE_CHECKING:
    from prodsys.native.toolchain import Compilation

ENGINES = ("auto", "python", "native")
_FEW = 50  # expansions in Python, which take about as long as making the native containers

MakeContext = Callable[[str, Space, Options, Monitor, tuple[str, ...]], Context]


class Run(NamedTuple):
    """A procedure that has returned, or has been stopped and has no outcome."""

    outcome: Outcome | None
    context: Context
    counters: Counters
    seconds: float

    @property
    def has_begun(self) -> bool:
        return self.seconds > 0


class Findings(NamedTuple):
    run: Run
    solutions: list[Solution]
    total: int | None  # with `--all` or `--count`
    trail: Solution | None  # where a path ended in a loop or got stuck
    strategy: Strategy | None = None  # that found them


def search(
    strategy: Strategy,
    space: Space,
    options: Options,
    monitor: Monitor,
    engine: str = "auto",
    expansions: int = UNBOUNDED,
    make_context: MakeContext = Context,
) -> Findings:
    """Raises `Mistake(state)` where a function of the space does."""
    procedure = strategy.procedure if options.wanted == FIRST else strategy.every
    assert procedure is not None
    if not strategy.native and engine == "native":
        hint = "declare it with `@strategy(native=True)`" if strategy.own else None
        raise InputError(Diagnostic(f"`{strategy.name}` runs on the Python tier only", None, hint))
    engine = engine if strategy.native else "python"
    keeps_bound_itself = "bound" in strategy.takes and procedure is strategy.procedure
    if options.bound == UNBOUNDED or keeps_bound_itself:
        ran = run(procedure, space, options, monitor, engine, expansions, make_context)
        return _gather(ran)._replace(strategy=strategy)

    from prodsys.search.bounded import AtDepth, Bound, bounded

    bound = Bound(moves=options.bound)
    try:
        ran = run(procedure, bounded(space, bound), options, monitor, engine, expansions, make_context)
        found = _gather(ran, paired=True)._replace(strategy=strategy)
    except Mistake as mistake:
        raise Mistake(*(each.state if isinstance(each, AtDepth) else each for each in mistake.args)) from None
    if found.run.outcome == FAIL and bound.reached:
        return found._replace(run=found.run._replace(outcome=CUTOFF))
    return found


def run(
    procedure: Procedure,
    space: Space,
    options: Options,
    monitor: Monitor,
    engine: str = "auto",
    expansions: int = UNBOUNDED,
    make_context: MakeContext = Context,
) -> Run:
    """Both tiers do the same work, so `auto` searches in Python until the machine code is ready, and then begins again.

    After `expansions` the run stops, with no outcome, although the monitor has no reason.
    """
    names = containers_of(procedure)
    latest: Run | None = None
    attempts = _attempts(
        procedure, space, lambda tier: make_context(tier, space, options, monitor, names), engine, expansions
    )
    for context, most, gives_way in attempts:
        monitor.spent -= latest.counters.expanded if latest else 0  # the same work is done again
        outcome, began, meter = None, None, None
        with monitor.stoppable():
            call = _prepare(procedure, context)
            meter, began = context["meter"], perf_counter()
            monitor.phase = monitor.job
            with monitor.searching(meter, most, gives_way):
                outcome = _outcome(call(), procedure)
        if latest is None or began is not None:  # a limit met while compiling leaves the work in Python to report
            latest = Run(outcome, context, counters_of(meter), 0.0 if began is None else perf_counter() - began)
        if latest.outcome or monitor.reason or latest.counters.expanded >= expansions:
            break
    assert latest is not None
    return latest


def _attempts(
    procedure: Procedure, space: Space, context_on: Callable[[str], Context], engine: str, expansions: int
) -> Iterator[tuple[Context, int, Callable[[], bool] | None]]:
    """Where to search, for at most how many expansions, and when to give way to the next attempt."""
    if engine == "native" and space.successors.native and not space.packing:
        raise InputError("rules with this many instances are searched on the Python tier only")
    if engine == "native" and not space.has_native:
        hint = "a heuristic for a rule file can be declared with `@heuristic(native=True)`"
        message = "a problem or heuristic written in Python runs on the Python tier only"
        raise InputError(Diagnostic(message, None, hint))
    if engine != "auto" or not space.has_native:
        yield context_on("native" if engine == "native" else "python"), expansions, None
        return
    native = context_on("native")
    monitor, policy, began, is_ready = native.monitor, _native_policy(procedure, native), perf_counter(), False
    if space.successors.is_linked:  # an earlier search has gone native, so a few expansions are trial enough
        yield context_on("python"), min(expansions, _FEW), None
        with monitor.stoppable():
            is_ready = policy.is_due(LOADING)
        if monitor.reason:
            return
    if not is_ready:
        yield context_on("python"), expansions, lambda: policy.is_due(perf_counter() - began)
    yield native, expansions, None


def _native_policy(procedure: Procedure, native: Context) -> NativePolicy:
    def strategy_code() -> list["Compilation"]:
        from prodsys.search.native import engine

        return [engine.strategy_code(procedure, native)]

    def space_code() -> list["Compilation"]:
        from prodsys.search.native import engine

        return engine.space_code(native)

    return NativePolicy(native.monitor, strategy_code, space_code)


def _prepare(procedure: Procedure, context: Context) -> Callable[[], object]:
    if context.tier == "native":
        from prodsys.search.native.engine import prepare

        return prepare(procedure, context)
    containers = [context[name] for name in context.names]
    return partial(procedure, *containers, **dict(context.options.param))


def _outcome(returned: object, procedure: Procedure) -> Outcome:
    if not isinstance(returned, int) or isinstance(returned, bool) or returned not in list(Outcome):
        raise InputError(f"`{procedure.__name__}` must return SOLVED, FAIL, CUTOFF, LOOP or STUCK, not {returned!r}")
    return Outcome(returned)


def _gather(run: Run, paired: bool = False) -> Findings:
    """What the run found. `paired` says that each state is paired with its depth, as under a bound."""
    found = Findings(run._replace(outcome=None), [], None, None)  # if a limit comes first
    if run.has_begun:
        with run.context.monitor.covering():
            found = _findings(run, paired)
    if not paired:
        return found
    trail = _unpaired(found.trail) if found.trail else None
    return found._replace(solutions=list(map(_unpaired, found.solutions)), trail=trail)


def _findings(run: Run, paired: bool) -> Findings:
    context = run.context
    if path := context.made.get("path"):
        total = None if context.options.wanted == FIRST else path.found
        return Findings(run, path.solutions(), total, path.trail() if run.outcome in (LOOP, STUCK) else None)
    if meeting := context.made.get("meeting"):
        return Findings(run, [through(meeting.nodes_met, context)] if meeting.nodes_met else [], None, None)
    if {"andor", "game"} & context.made.keys():  # their answers are not paths
        return Findings(run, [], None, None)
    if context.space.has_gains and (circle := _circle(run)):
        return Findings(run._replace(outcome=LOOP), [], None, circle)
    if context.options.wanted != FIRST:
        if run.outcome:
            with context.monitor.stoppable():
                return Findings(run, *_cheapest_plans(run, paired), None)
        run = run._replace(outcome=None)
    graph = context.made.get("graph") or context["tree"]
    goals = graph.goals() if run.outcome in (SOLVED, None) else []
    if not goals:
        return Findings(run, [], None, None)
    # A search or a count that was stopped keeps the best plan that it has.
    may_have_improved = run.outcome is None or context.space.has_gains
    goal = min(goals, key=graph.g) if may_have_improved and "graph" in context.made else goals[-1]
    return Findings(run, [path_to(goal, graph, context.space)], None, None)


def _circle(run: Run) -> Solution | None:
    """A circle of pointers, which gains. The search may have ended before it noticed one behind its best goal."""
    if (graph := run.context.made.get("graph")) is None:
        return None
    node = graph.improved if run.outcome == LOOP else min(graph.goals(), key=graph.g, default=None)
    return None if node is None else circle_behind(node, graph, run.context.space)


def _cheapest_plans(run: Run, paired: bool) -> tuple[list[Solution], int]:
    context, graph = run.context, run.context["graph"]
    best = min(map(graph.g, graph.goals()), default=0)
    goals = [goal for goal in dict.fromkeys(graph.goals()) if graph.g(goal) <= best + context.options.tolerance]
    plans = CheapestPlans(graph, goals, context, lambda each: each.state if paired else each)
    if context.options.wanted != ALL:
        return list(islice(plans, 1)), plans.count()
    listed = list(plans)
    return listed, len(listed)


def _unpaired(solution: Solution) -> Solution:
    return Solution(tuple(pair.state for pair in solution.states), solution.moves)
