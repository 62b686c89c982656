"""From what a strategy found to a result, which claims no more than was proved."""

from attrs import evolve

from prodsys.errors import Diagnostic, InputError
from prodsys.results.answers import Plan, Result
from prodsys.search.catalog import Cheapest, Strategy
from prodsys.search.monitor import Monitor
from prodsys.search.options import ALL
from prodsys.search.outcomes import CUTOFF, FAIL, LOOP, SOLVED, STUCK, Outcome
from prodsys.search.run import Findings
from prodsys.solving.formulation import Formulation

REASONS: dict[Outcome | None, str] = {CUTOFF: "bound", LOOP: "loop", STUCK: "stuck"}
EXACT = 2**53  # up to here a search adds whole costs exactly


def conclude(found: Findings, posed: Formulation, strategy: Strategy, monitor: Monitor) -> Result:
    outcome, context, counters, seconds = found.run
    notes: tuple[str, ...] = ()
    if strategy.own:
        outcome, notes = _as_declared(outcome, found, posed, strategy)
    plans: list[Plan] = []
    with monitor.covering():
        plans.extend(map(posed.plan, found.solutions))
    if len(plans) < len(found.solutions):
        outcome, notes = None, ("The search found more than there was time or memory to replay and report.",)
    shown = ("visited", "backtracks") if "path" in context.names else ("stored", "reopened")
    counted = "best plans" if posed.space.has_gains else strategy.counted(posed.uniform_costs)
    result = Result(
        status="solved" if outcome == SOLVED else "unsolvable" if outcome == FAIL else "incomplete",
        reason=monitor.reason if outcome is None else REASONS.get(outcome),
        plans=tuple(plans),
        solutions=found.total,
        counted=None if found.total is None else counted,
        trail=posed.trail(found.trail) if found.trail and found.trail.states else None,
        notes=(*posed.notes, *notes),
        strategy=strategy.name,
        heuristic=posed.heuristic,
        engine=context.tier,
        seconds=round(seconds, 6),
        lists_all=context.options.wanted == ALL,
        **{name: getattr(counters, name) for name in ("expanded", "generated", *shown)},
    )
    if is_unfinished(result) and "frontier" in context.names and not posed.space.opposite:
        result = evolve(result, least_f=context["frontier"].least())
    if posed.conclude:
        return posed.conclude(result, found)
    if (total := result.gain if posed.space.has_gains else result.cost) is None:
        if outcome == SOLVED:
            raise InputError(f"`{strategy.name}` returned SOLVED without reporting a solution")
        return result
    proved = outcome == SOLVED and abs(total) * posed.scale < EXACT
    claim = strategy.claim(context.options, posed.uniform_costs, posed.admissible) if proved else "unknown"
    return evolve(result, optimal=claim)


def is_unfinished(result: Result) -> bool:
    """The search has used up its own allowance, but the job may go on. No caller of `solve` sees such a result."""
    return result.status == "incomplete" and result.reason is None


def _as_declared(
    outcome: Outcome | None, found: Findings, posed: Formulation, strategy: Strategy
) -> tuple[Outcome | None, tuple[str, ...]]:
    """A user's strategy proves only what it declares, and the result says on whose word."""
    name, bound = strategy.name, found.run.context.options.bound
    if found.solutions and outcome == FAIL:
        raise InputError(f"`{name}` reported a solution, and then returned FAIL")
    if any(each.states[0] not in posed.space.starts for each in found.solutions):
        hint = "call `graph.link(child, parent, g)` for each node on the way"
        raise InputError(Diagnostic(f"`{name}` reported a node whose pointers do not lead back to a start", None, hint))
    if any(len(each.moves) > bound for each in found.solutions):
        raise InputError(f"`{name}` reads `options.bound`, but reported a plan of more than {bound} moves")
    if outcome == FAIL and strategy.complete != "yes":
        return STUCK, (f"`{name}` returned FAIL, which is a proof only with `@strategy(complete=True)`.",)
    promises_cheapest = strategy.cheapest is not Cheapest.NO and strategy.is_provided(found.run.context.options)
    if outcome == FAIL or (outcome == SOLVED and promises_cheapest):
        return outcome, (f"That rests on what `{name}` declares, which `prodsys.testing.check_strategy` can test.",)
    return outcome, ()
