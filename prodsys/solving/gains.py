"""What changes for a file with gains: the strategies that can search it, and the cycle that leaves no plan the best."""

from fractions import Fraction
from typing import Any

from attrs import evolve

from prodsys.errors import Diagnostic, InputError, plural, quoted
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH, STRATEGIES, Cheapest, Procedure, Strategy
from prodsys.search.monitor import Monitor
from prodsys.search.options import FIRST, Options
from prodsys.search.run import search
from prodsys.search.space import Solution
from prodsys.search.strategies import gains
from prodsys.solving import formulation
from prodsys.solving.conclusion import EXACT
from prodsys.solving.formulation import Formulation
from prodsys.solving.replay import as_number

# The form that a strategy takes with an estimate, and without one.
_FORMS: dict[str, tuple[Procedure, Procedure]] = {
    "astar": (gains.astar, gains.bellman_ford),
    "branch-and-bound": (gains.branch_and_bound, gains.every_path),
    "beam": (gains.beam, gains.beam),
}
_MOST_SHOWN = 12  # moves of a cycle


def check_strategy(strategy: Strategy) -> None:
    """A strategy that pays no heed to costs and estimates just reports the gain of the plan that it finds."""
    if why := _unfit(strategy):
        fitting = [each.name for each in STRATEGIES.values() if PATH in each.solves and not _unfit(each)]
        hint = f"`astar` and `branch-and-bound` find a best plan; the strategies that take gains are {quoted(fitting)}"
        raise InputError(Diagnostic(f"`{strategy.name}` {why}, and this file has `gain`", None, hint))


def _unfit(strategy: Strategy) -> str | None:
    if strategy.name in _FORMS and not strategy.own:
        return None
    if strategy.cheapest in (Cheapest.ALWAYS, Cheapest.IF_ADMISSIBLE):
        return "relies on a longer path never being better"
    return "takes the estimate for the distance to a goal" if strategy.informed else None


def strategy_for(
    rules: RuleSet, named: Strategy | None, given: dict[str, Any], options: Options, posed: Formulation
) -> Strategy:
    strategy = named or STRATEGIES["astar"]
    if "weight" in given:
        hint = "for a good plan quickly, use `--strategy beam`"
        raise InputError(Diagnostic("`--weight` does not apply, because this file has `gain`", None, hint))
    if options.wanted != FIRST and strategy is not STRATEGIES["astar"]:
        message = f"`{strategy.name}` cannot list or count plans with gains, which may go on past a goal"
        raise InputError(Diagnostic(message, None, "`astar` lists and counts the best plans"))
    if strategy.own or strategy.name not in _FORMS:
        return evolve(strategy, cheapest=Cheapest.NO)
    procedure = _FORMS[strategy.name][0 if posed.space.heuristic else 1]
    takes = tuple(each for each in strategy.takes if each != "bound" or strategy.name != "beam")
    terms = [rule.cost for rule in (*rules.model.rules, *rules.model.automatic) if not rule.cost.is_float]
    if any(max(term.high, -term.low) >= EXACT for term in terms):  # gains that cancel may leave a small, wrong sum
        strategy = evolve(strategy, cheapest=Cheapest.NO)
    return evolve(strategy, procedure=procedure, every=procedure, both=None, takes=takes)


def gaining_cycle(rules: RuleSet, posed: Formulation, trail: Solution) -> InputError | None:
    """The error for the loop at the end of a trail, if going round it gains."""
    first = trail.states.index(trail.states[-1])
    states, moves, successors = trail.states[first:], trail.moves[first:], posed.space.successors.python()
    costs = [
        next(cost for made, reached, cost in successors(state) if (made, reached) == (move, child))
        for state, move, child in zip(states, moves, states[1:], strict=False)
    ]
    if sum(costs) >= 0:
        return None
    names = [rules.file.move_name(move) for move in (moves[::-1] if posed.direction == "backward" else moves)]
    shown = ", ".join(names[:_MOST_SHOWN]) + (", ..." if len(names) > _MOST_SHOWN else "")
    gain = as_number(-Fraction(sum(costs)) / posed.scale)
    message = f"no plan is best, because a cycle of {plural(len(moves), 'move')} gains {gain} each time round: {shown}"
    hint = "let the state record what has been gained from, or how much time is left, so that it cannot come back"
    rule = rules.model.rule_of(moves[costs.index(min(costs))])
    return InputError(Diagnostic(message, rule.span, hint, (f"it begins and ends in: {posed.state(states[0])!r}",)))


def first_gaining_cycle(rules: RuleSet, monitor: Monitor, engine: str, expansions: int) -> InputError | None:
    posed, strategy = formulation.forward(rules), evolve(STRATEGIES["astar"], procedure=gains.bellman_ford)
    with posed.explaining():
        trail = search(strategy, posed.space, Options(), monitor, engine, expansions).trail
    return gaining_cycle(rules, posed, trail) if trail else None
