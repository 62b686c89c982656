"""Finding a plan."""

from functools import cache, partial
from typing import Any

from attrs import evolve

from prodsys.api import families, formulation, heuristics, request
from prodsys.api.arguments import DIRECTIONS, Report, choice, monitor_for
from prodsys.api.formulation import Formulation
from prodsys.api.replay import Moves, started_after
from prodsys.api.results import Interrupted, Result
from prodsys.api.ruleset import File, Overrides, RuleSet, as_rule_set
from prodsys.errors import InputError
from prodsys.search.catalog import PATH, STRATEGIES, Cheapest, Procedure, Strategy
from prodsys.search.context import Context
from prodsys.search.monitor import Monitor
from prodsys.search.options import ALL, BY_SPECIFICITY, FIRST, UNBOUNDED, Options
from prodsys.search.outcomes import CUTOFF, FAIL, LOOP, SOLVED, STUCK, Outcome
from prodsys.search.own import blaming
from prodsys.search.problem import Problem
from prodsys.search.run import ENGINES, Findings, MakeContext, search

REASONS: dict[Outcome | None, str] = {CUTOFF: "bound", LOOP: "loop", STUCK: "stuck"}
BLIND_EXPANSIONS = 1 << 19  # after these, a file without a heuristic gets `auto`
_EXACT = 2**53  # up to here a search adds whole costs exactly


def solve(
    rules: RuleSet | File | Problem[Any],
    *,
    problem: str | None = None,
    set: Overrides = (),
    after: Moves | None = None,
    strategy: str | Procedure | None = None,
    heuristic: heuristics.Given | None = None,
    direction: str = "forward",
    bound: int | None = None,
    all: bool = False,
    count: bool = False,
    weight: float | None = None,
    width: int | None = None,
    ties: str | None = None,
    order: str | None = None,
    resolve: str | None = None,
    seed: int | None = None,
    symmetry: bool = True,
    trace: bool = False,
    trace_limit: int | None = None,
    report: File | None = None,
    draw: File | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    max_expansions: int | None = None,
    progress: Report | None = None,
) -> Result:
    """Search a rule file, a loaded rule set or a problem written in Python. The options are those of the command.

    Raises `InputError` for bad input, and `Interrupted` after Ctrl-C.
    """
    tuning = {"bound": bound, "weight": weight, "width": width, "ties": ties, "order": order}
    given = {name: value for name, value in (tuning | {"resolve": resolve, "seed": seed}).items() if value is not None}
    options = request.options_from(given, all, count)
    choice("direction", direction, DIRECTIONS)
    choice("engine", engine, ENGINES)
    named = None if strategy is None else request.named_strategy(strategy)
    if pictured := report is not None or draw is not None:
        from prodsys.views.picture import targets

        targets.check((rules, problem, after), report=report, draw=draw)

    with monitor_for(time_limit, memory_limit, max_expansions, progress) as monitor:
        loaded = None if isinstance(rules, Problem) else started_after(as_rule_set(rules, problem, set), after)
        named = families.fitting_strategy(named, loaded, given, options, direction)
        if named and not named.uses_heuristic(options):
            if heuristic not in (None, "zero"):
                informed = [each for each in STRATEGIES.values() if each.informed and PATH in each.solves]
                raise request.misfit(named, "uses no heuristic here", informed)
            heuristic = "zero"
        elif not named and heuristic is None and direction == "both" and bound is not None:
            heuristic = "zero"  # from both ends, only breadth-first search keeps to a bound
        is_traced = trace or trace_limit is not None or pictured

        def attempt(posed: Formulation, expansions: int = UNBOUNDED) -> Result:
            chosen = _strategy_for(posed, named, given, options)

            def on(posed: Formulation) -> Result:
                def run(engine: str, make_context: MakeContext = Context) -> Findings:
                    most = UNBOUNDED if is_traced else expansions
                    return search(chosen, posed.space, options, monitor, engine, most, make_context)

                with posed.explaining(), blaming(chosen):
                    if is_traced:
                        from prodsys.api.trace import traced

                        found, steps = traced(run, posed, chosen, monitor, engine, trace_limit, only_drawn=not trace)
                        steps.rules = loaded
                    else:
                        found, steps = run(engine), None
                    return evolve(_result(found, posed, chosen, monitor), trace=steps, direction=direction)

            merges = chosen.family in ("graph search", "games") and direction == "forward" and options.wanted == FIRST
            return families.up_to_symmetry(on, loaded if symmetry and merges else None, posed, heuristic, monitor)

        if loaded is None:
            assert isinstance(rules, Problem)
            if problem or set or after or options.resolve == BY_SPECIFICITY:
                raise InputError("`problem`, `set`, `after` and resolution by specificity need a rule file")
            if direction != "forward":
                raise InputError("only a rule file can be searched backward: its inverse rules are derived")
            result = attempt(formulation.of_problem(rules, heuristic))
        elif named and named.solves != (PATH,):
            result = attempt(families.pose(loaded, heuristic, options, monitor))
        else:
            is_watched = is_traced or not _sees_no_states(named, heuristic, loaded)
            searched = loaded.for_goal(is_watched) if options.wanted == FIRST else loaded
            is_free = heuristic is None and bound is None and not (named and named.own)
            is_blind = is_free and heuristics.default_name(searched) == "zero" and not searched.heuristics
            pose, blind = partial(_pose, searched, direction, options, monitor), None
            if heuristic != "auto" or "auto" in searched.heuristics:
                posed = pose(heuristics.resolve(searched, heuristic, monitor))
                result = blind = attempt(posed, BLIND_EXPANSIONS if is_blind else UNBOUNDED)
            if blind is None or blind.is_unfinished:
                from prodsys.api.auto import in_rounds

                result = in_rounds(searched, pose, attempt, direction, monitor, blind)
    result = evolve(result, notation=loaded.notation) if loaded else result
    if result.reason == "interrupted":
        raise Interrupted(result)
    if pictured:
        targets.write_search(result, report, draw)
    return (
        evolve(result, advise=cache(partial(_advice, loaded))) if loaded and result.status == "unsolvable" else result
    )


def _strategy_for(posed: Formulation, named: Strategy | None, given: dict[str, Any], options: Options) -> Strategy:
    chosen = named or request.default_strategy(given, options, posed.heuristic is not None, posed.uniform_costs)
    request.check_fit(chosen, given, options, posed.uniform_costs)
    if not posed.space.opposite:
        return chosen
    from prodsys.api.directions import from_both_ends

    return from_both_ends(chosen, given, posed)


def _sees_no_states(named: Strategy | None, heuristic: heuristics.Given | None, rules: RuleSet) -> bool:
    """Whether no code of the user's reads a state, and the strategy leaves no trail of them."""
    is_ours = heuristic is None or heuristic in heuristics.names(rules)
    return is_ours and (named is None or (not named.own and named.complete == "yes"))


def _advice(rules: RuleSet) -> tuple[str, ...]:
    from prodsys.analysis.findings import advice

    return advice(rules.file, rules.program, rules.space)


def _pose(
    rules: RuleSet, direction: str, options: Options, monitor: Monitor, heuristic: heuristics.Heuristic
) -> Formulation:
    if options.resolve == BY_SPECIFICITY:
        from prodsys.compiler.specificity import by_specificity

        if rules.notation == "pddl":
            raise InputError("resolution by specificity needs a rule file, not PDDL")
        rules = RuleSet(rules.file, by_specificity(rules.model))
    if direction != "forward":
        from prodsys.api import directions

        return directions.pose(rules, direction, heuristic, options, monitor)
    return formulation.forward(rules, heuristic)


def _result(found: Findings, posed: Formulation, strategy: Strategy, monitor: Monitor) -> Result:
    outcome, context, counters, seconds = found.run
    outcome, notes = _vouched(outcome, found, strategy) if strategy.own else (outcome, ())
    keeps_path = "path" in context.names
    shown = ("visited", "backtracks") if keeps_path else ("stored", "reopened")
    result = Result(
        status="solved" if outcome == SOLVED else "unsolvable" if outcome == FAIL else "incomplete",
        reason=monitor.reason if outcome is None else REASONS.get(outcome),
        plans=tuple(map(posed.plan, found.solutions)),
        solutions=found.total,
        trail=found.trail and posed.trail(found.trail),
        notes=(*posed.notes, *notes),
        strategy=strategy.name,
        heuristic=posed.heuristic,
        engine=context.tier,
        seconds=round(seconds, 6),
        listed=context.options.wanted == ALL,
        **{name: getattr(counters, name) for name in ("expanded", "generated", *shown)},
    )
    if posed.conclude:
        return posed.conclude(result, found)
    if result.cost is None:
        if outcome == SOLVED:
            raise InputError(f"`{strategy.name}` returned SOLVED without reporting a solution")
        return result
    proved = outcome == SOLVED and result.cost * posed.scale < _EXACT
    claim = strategy.claim(context.options, posed.uniform_costs, posed.admissible) if proved else "unknown"
    return evolve(result, optimal=claim)


def _vouched(outcome: Outcome | None, found: Findings, strategy: Strategy) -> tuple[Outcome | None, tuple[str, ...]]:
    """A user's strategy proves only what it declares, and the result says on whose word."""
    name, bound = strategy.name, found.run.context.options.bound
    if found.solutions and outcome == FAIL:
        raise InputError(f"`{name}` reported a solution, and then returned FAIL")
    if any(len(each.moves) > bound for each in found.solutions):
        raise InputError(f"`{name}` reads `options.bound`, but reported a plan of more than {bound} moves")
    if outcome == FAIL and strategy.complete != "yes":
        return STUCK, (f"`{name}` returned FAIL, which is a proof only with `@strategy(complete=True)`.",)
    if outcome == FAIL or (outcome == SOLVED and strategy.cheapest is not Cheapest.NO):
        return outcome, (f"That rests on what `{name}` declares, which `prodsys.testing.check_strategy` can test.",)
    return outcome, ()
