"""Abstractions in the cache, since one may take seconds to derive. They do not depend on the starts."""

import marshal
from collections.abc import Callable
from typing import Any

from prodsys.cases.case import Case, Effect
from prodsys.cases.ground import GroundModel
from prodsys.compiler.store import entry_for
from prodsys.files import read_cached, write_cached
from prodsys.heuristics.abstraction.abstraction import Abstraction, Effort, abstraction_of
from prodsys.heuristics.abstraction.intervals import Intervals
from prodsys.ir.model import Model, Rule


def stored_abstraction(model: Model, effort: Effort, check: Callable[[], None]) -> Abstraction:
    """That of a ground model is quicker made than read."""
    if isinstance(model, GroundModel):
        return abstraction_of(model, effort, check)
    rules = [list(map(_essence, each)) for each in (model.rules, model.automatic)]
    try:
        entry = entry_for("abstraction", model.variables, rules, model.goal, model.has_gains, effort)
    except RecursionError:
        return abstraction_of(model, effort, check)
    if (content := read_cached(entry)) is None:
        write_cached(entry, content := _to_bytes(abstraction_of(model, effort, check)))
    return _from_bytes(content)  # even if it is new, so that tables are found under the same name


def _essence(rule: Rule) -> tuple[object, ...]:
    """All of it but its names."""
    return rule.first_move, [each[:2] for each in rule.parameters], rule.steps, rule.effects, rule.cost, rule.rank


def _to_bytes(abstraction: Abstraction) -> bytes:
    intervals, sizes, cases, *rest = abstraction
    plain = [(move, box, list(map(tuple, effects)), cost) for move, box, effects, cost, *_ in cases]
    content: Any = (intervals[:], sizes, plain, *rest)
    return marshal.dumps(content)


def _from_bytes(content: bytes) -> Abstraction:
    intervals, sizes, plain, *rest = marshal.loads(content)
    cases = [Case(move, box, tuple(map(Effect._make, effects)), cost) for move, box, effects, cost in plain]
    return Abstraction(Intervals(*intervals), sizes, cases, *rest)
