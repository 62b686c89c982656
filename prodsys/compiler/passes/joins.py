"""Nesting a rule's loops in the order of its joins, where it has many instances and few of them apply."""

from collections.abc import Sequence
from contextlib import suppress

from prodsys.compiler import nests
from prodsys.compiler.nests import Nest
from prodsys.ir import build
from prodsys.ir.join_order import JoinOrder
from prodsys.ir.model import Parameter, Rule

MANY = 4096  # instances of a rule, below which the order of its loops matters little
_MOST_LOOPS = 10
_GAIN = 4  # times fewer rounds, which pays for sorting


def joined(rules: Sequence[Rule]) -> list[Nest] | None:
    """The reordered nests, or None if no rule would gain. A rank now ends in its move, to keep the order of moves."""
    orders = list(map(_better_order, rules))
    if not any(orders) or any(rule.rank.is_float for rule in rules):
        return None
    moves = build.const(rules[-1].first_move + rules[-1].size)
    found = [
        nests.in_order(rule, order) if order else nests.of_rule(rule) for rule, order in zip(rules, orders, strict=True)
    ]
    with suppress(build.TooLarge):
        return [each._replace(rank=build.apply("+", build.apply("*", each.rank, moves), each.move)) for each in found]
    return None


def _better_order(rule: Rule) -> list[Parameter] | None:
    if rule.size < MANY or not 1 < len(rule.parameters) <= _MOST_LOOPS:
        return None
    joins = JoinOrder(rule.parameters, rule.steps)
    order = joins.best()
    as_written = joins.work(rule.parameters) if len(rule.parameters) <= nests.MOST_LOOPS else rule.size
    return order if _GAIN * joins.work(order) < as_written else None
