"""A relaxation laid out in arrays, with room for the estimates to work in."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from math import frexp
from typing import Any

from prodsys.compiler.layout import Layout
from prodsys.heuristics.relaxation.operators import Relaxation
from prodsys.native.machine import Ints, Ints32, Record

FAR = 1 << 62  # the cost of a fact that has not been reached
DEAREST = (1 << 31) - 1  # hadd may grow exponentially, and stops here
NEED = 1 << 47  # what an unsettled need takes off a tally: more than the needs of an operator can cost together
BUCKETS = 2048  # costs below this have a ring of their own in the queue

_PRICE_BITS = 22


class RelaxedTask(Record):
    """Where `xs` has `x_ends`, the items of number n lie from `x_ends[n]` up to `x_ends[n + 1]`."""

    unit: float  # what a cost of 1 stands for
    is_hurried: bool  # set by another thread when the search is to stop
    cells: int
    fields_of_cells: Ints  # for each: its word, shift and mask, and where its codes begin in `facts_of_codes`
    facts_of_codes: Ints32
    facts: int
    operators: int
    needs: Ints32  # by operator
    need_ends: Ints32
    adds: Ints32
    add_ends: Ints32
    users: Ints32  # by fact: the operators that need it
    user_ends: Ints32
    adders: Ints32  # by fact: the operators that add it
    adder_ends: Ints32
    prices: Ints32  # by operator: the cost of its action, in units
    action_of: Ints32
    action_ends: Ints32  # the operators of an action are neighbours
    first_tally: Ints  # what `tally` is before any need is settled
    is_free_at_first: Ints32  # by fact: whether an operator adds it for nothing

    # The rest is scratch space.
    cost: Ints  # by fact
    best_adder: Ints32  # the operator that gave it that cost
    is_free: Ints32  # like `is_free_at_first`, for the prices that lmcut has left
    marks: Ints32  # where lmcut has found it to lie
    stack: Ints32  # the facts that ff must still achieve
    trail: Ints32  # the facts that have a mark
    tally: Ints  # by operator: its price, less a NEED for each unsettled need; for hadd, plus the settled ones' costs
    trigger: Ints32  # its dearest need, or -1
    price: Ints32  # what lmcut has left of it
    chosen: Ints32  # a list of the operators that are ready, or of the actions in a plan or a cut
    paid: Ints32  # by action: whether it is in that list

    # The queue.
    following: Ints32  # the links of the rings: by fact, and then for the head of each ring
    preceding: Ints32
    in_rings: int  # how many facts they hold
    lowest: int  # no ring of a lower cost holds any
    heap: Ints  # the facts that are too dear for a ring
    in_heap: int


def contents_of(relaxation: Relaxation, layout: Layout) -> dict[str, Any]:
    """The fields of a `RelaxedTask`, with lists for arrays."""
    facts, cells, actions = relaxation
    unit = _unit([action.cost for action in actions])
    operators = [operator for action in actions for operator in action.operators]
    action_of = [number for number, action in enumerate(actions) for _ in action.operators]
    prices = [int(actions[number].cost / unit) for number in action_of]
    needs, adds = [each.needs for each in operators], [each.adds for each in operators]
    adders = _inverse(adds, facts)
    fields, facts_of_codes = list[int](), list[int]()
    for cell, by_code in cells.items():
        fields += [*layout.fields[cell].place, len(facts_of_codes)]
        facts_of_codes += by_code
    rings = [-1] * facts + list(range(facts, facts + BUCKETS))
    return {
        "unit": unit,
        "cells": len(cells),
        "fields_of_cells": fields,
        "facts_of_codes": facts_of_codes,
        "facts": facts,
        "operators": len(operators),
        **_joined("need", needs),
        **_joined("add", adds),
        **_joined("user", _inverse(needs, facts)),
        **_joined("adder", adders),
        "prices": prices,
        "action_of": action_of,
        "action_ends": list(accumulate((len(action.operators) for action in actions), initial=0)),
        "first_tally": [price - NEED * len(each) for price, each in zip(prices, needs, strict=True)],
        "is_free_at_first": [int(any(prices[operator] == 0 for operator in each)) for each in adders],
        **{name: [0] * facts for name in ("cost", "best_adder", "is_free", "marks", "stack", "trail")},
        **{name: [0] * (len(operators) + 1) for name in ("tally", "trigger", "price", "chosen", "paid")},
        "following": rings,
        "preceding": rings,
        "heap": [0] * sum(len(each) * (len(needed) + 1) for each, needed in zip(adds, needs, strict=True)),
        **dict.fromkeys(("is_hurried", "in_rings", "lowest", "in_heap"), 0),
    }


def _unit(costs: Sequence[float]) -> float:
    """Prices are whole. Costs that are not, or are very large, are rounded down to a multiple of a power of two."""
    dearest = max(costs, default=0)
    if dearest < 1 << _PRICE_BITS and all(cost == int(cost) for cost in costs):
        return 1.0
    return 2.0 ** (frexp(dearest)[1] - _PRICE_BITS)


def _joined(name: str, groups: Sequence[Sequence[int]]) -> dict[str, list[int]]:
    return {f"{name}s": list(chain(*groups)), f"{name}_ends": list(accumulate(map(len, groups), initial=0))}


def _inverse(facts_by_operator: Iterable[Sequence[int]], facts: int) -> list[list[int]]:
    operators: list[list[int]] = [[] for _ in range(facts)]
    for operator, each in enumerate(facts_by_operator):
        for fact in each:
            operators[fact].append(operator)
    return operators
