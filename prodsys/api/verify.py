"""Checking a plan, or an order of selection."""

from functools import partial
from typing import Any

from prodsys.api.loading import File, Overrides, as_rule_set, layered
from prodsys.arguments import NAMES, choice, monitor_for
from prodsys.errors import InputError
from prodsys.results.answers import Verdict
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.solving import formulation, heuristics, request
from prodsys.solving.replay import Moves, read_moves, source_of, started_after
from prodsys.solving.verification import verdict_on


def verify(
    rules: RuleSet | File,
    plan: Moves,
    *,
    problem: str | None = None,
    set: Overrides = (),
    input: File | None = None,
    after: Moves | None = None,
    strategy: str | None = None,
    heuristic: heuristics.Given | None = None,
    ties: str | None = None,
    order: str | None = None,
    weight: float | None = None,
    bound: int | None = None,
    names: str | None = None,
) -> Verdict:
    """Replay a plan: a list of moves, or the text or path of a plan file. It may begin at any start.

    With a `strategy`, it is instead the states in the order of their selection. Any way of breaking ties passes,
    unless `ties` is given.
    """
    rules = started_after(as_rule_set(rules, problem, layered(input, set)), after)
    given = request.tuning(ties=ties, order=order, weight=weight, bound=bound)
    if strategy is None:
        if given or heuristic or names:
            option = next(iter(given), "heuristic" if heuristic else "names")
            raise InputError(f"`--{option}` is for an order of selection, which needs `--strategy`")
        return verdict_on(rules, read_moves(rules, plan))
    choice("way to name nodes", names or NAMES[0], NAMES)
    with monitor_for(None, None, None, None) as monitor:
        with monitor.stoppable():
            return _order_verdict(rules, plan, strategy, heuristic, given, names == "letters", monitor)
        raise KeyboardInterrupt if monitor.reason == "interrupted" else MemoryError


def _order_verdict(
    rules: RuleSet,
    order: Moves,
    name: str,
    heuristic: heuristics.Given | None,
    given: dict[str, Any],
    in_letters: bool,
    monitor: Monitor,
) -> Verdict:
    from prodsys.solving.order_files import Naming, read_order
    from prodsys.solving.orders import check_followable, verdict_on_order

    strategy, options = request.named_strategy(name), request.options_from(given)
    check_followable(strategy, rules)
    in_turn = given.get("ties") == "earliest"  # which is also what `bfs` and `dfs` do
    request.check_fit(strategy, {k: v for k, v in given.items() if k != "ties" or not in_turn}, options, False)
    if not strategy.uses_heuristic(options):
        if heuristic not in (None, "zero"):
            raise InputError(f"`{strategy.name}` uses no heuristic here")
        heuristic = "zero"
    posed = formulation.forward(rules, heuristics.resolve(rules, heuristic, monitor))
    entries, naming = read_order(rules, source_of(order)), partial(Naming, rules, in_letters)
    return verdict_on_order(entries, naming, posed, strategy, options, "ties" in given, monitor)
