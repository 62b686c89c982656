"""A relaxation heuristic as a function of states, on either tier."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import accumulate, chain
from math import frexp
from time import perf_counter
from types import SimpleNamespace
from typing import Any

from prodsys.compiler.layout import Layout
from prodsys.heuristics.relaxation.estimates import BUCKETS, NEED, Tables
from prodsys.heuristics.relaxation.operators import UNUSED, Relaxation
from prodsys.language.model import Cells
from prodsys.native.machine import Ints, Routine
from prodsys.search.monitor import Monitor
from prodsys.search.space import Function

_PRICE_BITS = 22
_SMALL = 5_000  # operators that Python gets through in a moment
_BEFORE_LOADING, _BEFORE_COMPILING = 0.02, 1.0  # seconds


def estimator(
    function: Callable[..., float], relaxation: Relaxation, layout: Layout, monitor: Monitor
) -> Function[float]:
    contents = _contents(relaxation, layout)

    @cache
    def native() -> Routine:
        kinds: dict[str, Any] = Tables.fields
        values = {name: kinds[name].of(each) if isinstance(each, list) else each for name, each in contents.items()}
        tables = Tables(**values)
        monitor.on_stop.append(lambda: setattr(tables, "is_hurried", True))
        return Routine(function, tables)

    def python() -> Callable[[Cells], float]:
        """Once it has proved slow, the Python tier calls the machine code too."""
        lists = SimpleNamespace(
            **{name: each[:] if isinstance(each, list) else each for name, each in contents.items()}
        )
        spent, patience = 0.0, _BEFORE_LOADING if contents["operators"] <= _SMALL else 0.0

        def estimate(state: Cells) -> float:
            nonlocal spent, patience
            if spent >= patience and not native():
                from prodsys.native import toolchain

                if patience == _BEFORE_LOADING and not toolchain.is_cached(native()):
                    patience = _BEFORE_COMPILING
                else:
                    monitor.wait(lambda: toolchain.link(native()), abandon=True)
            if spent >= patience:
                return native().measure(Ints.of(layout.pack(state)))
            began, h = perf_counter(), function(lists, layout.pack(state))
            spent += perf_counter() - began
            return h

        return estimate

    return Function(python, native)


def _contents(relaxation: Relaxation, layout: Layout) -> dict[str, Any]:
    """The fields of a `Tables`, with lists for arrays."""
    facts, cells, actions = relaxation
    unit = _unit([action.cost for action in actions])
    operators = [operator for action in actions for operator in action.operators]
    action_of = [number for number, action in enumerate(actions) for _ in action.operators]
    prices = [int(actions[number].cost / unit) for number in action_of]
    needs, adds = [each.needs for each in operators], [each.adds for each in operators]
    fields, facts_of_codes = list[int](), list[int]()
    for cell, by_code in cells.items():
        word, shift, width = layout.fields[cell]
        fields += [word, shift, (1 << width) - 1, len(facts_of_codes)]
        facts_of_codes += [by_code.get(code, UNUSED) for code in range(1 << width)]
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
        **_joined("adder", _inverse(adds, facts)),
        "prices": prices,
        "action_of": action_of,
        "action_ends": list(accumulate((len(action.operators) for action in actions), initial=0)),
        "first_tally": [price - NEED * len(each) for price, each in zip(prices, needs, strict=True)],
        **{name: [0] * facts for name in ("cost", "best_adder", "marks", "stack", "trail")},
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
