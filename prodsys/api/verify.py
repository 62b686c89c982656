"""Checking a plan, or an order of selection."""

from prodsys.api.loading import File, Overrides, as_rule_set, layered
from prodsys.arguments import NAMES, choice, monitor_for
from prodsys.errors import InputError, Source
from prodsys.results.answers import Verdict
from prodsys.ruleset import RuleSet
from prodsys.solving import heuristics, request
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
        return verdict_on(rules, _moves(rules, source_of(plan)))
    choice("way to name nodes", names or NAMES[0], NAMES)
    from prodsys.solving.orders import verdict_on_order

    with monitor_for(None, None, None, None) as monitor:
        with monitor.stoppable():
            return verdict_on_order(rules, plan, strategy, heuristic, given, names == "letters", monitor)
        raise KeyboardInterrupt if monitor.reason == "interrupted" else MemoryError


def _moves(rules: RuleSet, plan: Source) -> list[int]:
    try:
        return read_moves(rules, plan)
    except InputError:
        from prodsys.solving.order_files import refuse_order

        refuse_order(rules, plan)
        raise
