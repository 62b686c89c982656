"""Testing heuristics against the true distances."""

from collections.abc import Iterable
from contextlib import suppress
from math import inf
from time import perf_counter
from typing import Any

import numpy as np

from prodsys.analysis.audit import dominates, exceeds, nearest, violations
from prodsys.analysis.sample import sample, stated_goals
from prodsys.analysis.state_graph import MOST_STATES, Numbers, StateGraph, state_graph
from prodsys.arguments import several
from prodsys.errors import InputError
from prodsys.ir.model import Cells
from prodsys.results.audit import Audit, Counterexample, Finding
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.solving import formulation
from prodsys.solving.heuristics import Given, Heuristic, resolve
from prodsys.solving.replay import as_number

MAX_STATES = 2_000_000
SAMPLE = 100_000


def audit_rules(
    rules: RuleSet, heuristics: Given | Iterable[Given], monitor: Monitor, engine: str, max_states: int | None = None
) -> Audit:
    """A space of more than `max_states` is sampled. At one of the monitor's limits the audit is incomplete."""
    most = min(max_states or MAX_STATES, MOST_STATES)
    with monitor.stoppable(), formulation.forward(rules).explaining():
        return _audit(
            rules, _by_name([resolve(rules, each, monitor) for each in several(heuristics)]), monitor, engine, most
        )
    return Audit(status="incomplete", reason=monitor.reason)


def _by_name(heuristics: list[Heuristic]) -> dict[str, Heuristic]:
    named: dict[str, Heuristic] = {}
    for number, each in enumerate(heuristics, 1):
        named[f"{each.name} #{number}" if each.name in named else each.name] = each
    return named


def _audit(rules: RuleSet, heuristics: dict[str, Heuristic], monitor: Monitor, engine: str, most: int) -> Audit:
    began = perf_counter()
    graph = state_graph(rules.space, monitor, engine, most)
    is_whole = graph is not None
    if graph is None:
        graph, values = _sampled(rules, heuristics, monitor, engine, min(most, SAMPLE))
    else:
        values = _values(rules, graph, heuristics)
    has_gains = rules.model.has_gains
    findings = {}
    for name, h in values.items():
        monitor.check()
        below = tuple(other for other in values if dominates(h, values[other])) if is_whole else None
        findings[name] = _finding(rules, graph, h, below)
    return Audit(
        heuristics=findings,
        sampled=not is_whole,
        states=graph.size,
        moves=len(graph.tails),
        hopeless=graph.doomed,
        farthest=_unscaled(rules, graph.farthest) if is_whole and graph.doomed < graph.size and not has_gains else None,
        has_gains=has_gains,
        notes=tuple(note for each in heuristics.values() for note in each.notes),
        engine=graph.tier,
        seconds=round(perf_counter() - began, 6),
    )


def _values(rules: RuleSet, graph: StateGraph, heuristics: dict[str, Heuristic]) -> dict[str, Numbers]:
    values, no_estimate = {}, -inf if rules.model.has_gains else 0.0
    for name, each in heuristics.items():
        with formulation.forward(rules, each).explaining():
            values[name] = graph.values(each.function) if each.function else np.full(graph.size, no_estimate)
    return values


def _sampled(
    rules: RuleSet, heuristics: dict[str, Heuristic], monitor: Monitor, engine: str, size: int
) -> tuple[StateGraph, dict[str, Numbers]]:
    """A part of the space, and each heuristic's values in it."""
    guide = next(iter(heuristics.values()))
    if engine == "native" and guide.function and not guide.function.native:
        engine = "auto"

    def around(goals: list[Cells]) -> tuple[StateGraph, dict[str, Numbers]]:
        with formulation.forward(rules, guide).explaining():
            graph = sample(rules.space, guide.function, goals, monitor, engine, size)
        return graph, _values(rules, graph, heuristics)

    if goals := stated_goals(rules):
        with suppress(InputError):  # no start may lead to that goal, and then a mistake near it is not the author's
            return around(goals)
    return around([])


def _finding(rules: RuleSet, graph: StateGraph, h: Numbers, dominated: tuple[str, ...] | None) -> Finding:
    """`dominated` names the heuristics that `h` dominates. It is None if the graph is only a sample."""

    def at(node: int) -> Counterexample:
        (cells,) = graph.states([node])
        return Counterexample(rules.state(cells), _unscaled(rules, h[node]), _unscaled(rules, graph.distances[node]))

    def along(arc: int) -> Counterexample:
        tail, head, cost = graph.tails[arc], graph.heads[arc], graph.costs[arc]
        cells, child = graph.states([tail, head])
        move = next(move for move, *rest in rules.space.successors.python()(cells) if rest == [child, cost])
        after = at(head)
        example = at(tail)._replace(move=rules.file.move_name(move), child=after.state, child_h=after.h)
        amount = _unscaled(rules, cost)
        return example._replace(gain=amount) if rules.model.has_gains else example._replace(cost=amount)

    over, broken = np.flatnonzero(exceeds(h, graph.distances)), violations(graph, h)
    sources, goals = np.flatnonzero(np.bincount(graph.tails[broken])), np.flatnonzero(graph.goals & (h > 0))
    if len(sources):
        violation: Counterexample | None = along(int(np.argmax(broken & (graph.tails == nearest(graph, sources)))))
    else:
        violation = at(nearest(graph, goals)) if len(goals) else None
    measured = (graph.distances != 0) & np.isfinite(graph.distances)
    unrefuted = None if dominated is None else True
    return Finding(
        admissible=False if len(over) else unrefuted,
        monotone=False if violation else unrefuted,
        overestimates=len(over),
        violations=int(broken.sum()),
        violating_states=len(sources),
        overestimate=at(nearest(graph, over)) if len(over) else None,
        violation=violation,
        mean_ratio=float(np.mean(h[measured] / graph.distances[measured])) if unrefuted and measured.any() else None,
        dominates=dominated,
    )


def _unscaled(rules: RuleSet, value: Any) -> float:
    amount = float(value) / (-rules.model.scale if rules.model.has_gains else rules.model.scale)
    return as_number(amount) if abs(amount) < inf else amount
