"""The audit of heuristics in words."""

from collections.abc import Iterator
from itertools import zip_longest
from math import inf

from prodsys.errors import plural
from prodsys.results.audit import Audit, Counterexample, Finding
from prodsys.views.text import columns, flush_left

_WIDEST_BESIDE = 48  # columns of a state that is drawn beside its successor


def audit_lines(audit: Audit) -> Iterator[str]:
    if audit.reason:
        yield "The audit of the heuristics was stopped, and proves nothing."
    if audit.heuristics:
        yield _scope(audit)
    for name, finding in audit.heuristics.items():
        yield ""
        yield f"{name}: {_verdict(finding)}"
        details = _details_of_gains if audit.has_gains else _details
        yield from (f"  {line}".rstrip() for line in details(finding, audit.sampled))
    yield from audit.notes


def _scope(audit: Audit) -> str:
    size = f"{plural(audit.states, 'state')} and {plural(audit.moves, 'move')}"
    if audit.sampled:
        blind = (
            f" It reached no goal, so it cannot show {'an underestimate' if audit.has_gains else 'an overestimate'}."
            if audit.hopeless == audit.states
            else ""
        )
        return (
            f"The space is too large to list (see --audit-states), so the heuristics were tried on a sample of {size}."
            f"\nA sample can refute, never prove.{blind}"
        )
    if audit.has_gains and audit.hopeless < audit.states:
        return f"Heuristics, over all {size}:"
    if audit.farthest is None:
        wrong = "low" if audit.has_gains else "high"
        return f"Heuristics, over all {size}. No goal can be reached, so no estimate can be too {wrong}."
    hopeless = f"; {audit.hopeless:,} cannot reach one" if audit.hopeless else ""
    return f"Heuristics, over all {size} (the farthest is {audit.farthest} from a goal{hopeless}):"


def _verdict(finding: Finding) -> str:
    def word(holds: bool | None, adjective: str) -> str:
        return adjective if holds else f"not {adjective}" if holds is False else f"perhaps {adjective}"

    text = f"{word(finding.admissible, 'admissible')}, {word(finding.monotone, 'monotone')}"
    text += "" if finding.mean_ratio is None else f"; mean h/h* {finding.mean_ratio:.3f}"
    return text + (f"; dominates {', '.join(finding.dominates)}" if finding.dominates else "")


def _details(finding: Finding, sampled: bool) -> Iterator[str]:
    if over := finding.overestimate:
        truth = f"a plan from it costs {over.distance}" if sampled else f"the true distance is {over.distance}"
        yield f"It overestimates {plural(finding.overestimates, 'state')}. In the nearest, h is {over.h} and {truth}:"
        yield from _drawn(over)
    if (bad := finding.violation) and bad.move is None:
        yield f"It is {bad.h}, not 0, in a goal state."
    elif bad:
        moves, states = plural(finding.violations, "move"), plural(finding.violating_states, "state")
        distance = f"within {bad.distance}" if sampled else bad.distance
        where = "" if bad.distance == inf else f", {distance} from a goal"
        yield f"It drops by more than the cost on {moves} from {states}. The nearest{where}:"
        yield f"{bad.move} costs {bad.cost} and takes h from {bad.h} to {bad.child_h}."
        yield from _drawn(bad)


def _details_of_gains(finding: Finding, sampled: bool) -> Iterator[str]:
    if under := finding.overestimate:
        truth = f"{'a' if sampled else 'the best'} plan from it gains {under.distance}"
        yield f"It is too low in {plural(finding.overestimates, 'state')}. In one, h is {under.h} and {truth}:"
        yield from _drawn(under)
    if (bad := finding.violation) and bad.move is None:
        yield f"It is {bad.h}, which is below 0, in a goal state."
    elif bad:
        moves, states = plural(finding.violations, "move"), plural(finding.violating_states, "state")
        yield f"It drops by less than the gain on {moves} from {states}. For example:"
        yield f"{bad.move} gains {bad.gain} and takes h from {bad.h} to {bad.child_h}."
        yield from _drawn(bad)


def _drawn(example: Counterexample) -> Iterator[str]:
    left = str(example.state).split("\n")
    right = [] if example.child is None else str(example.child).split("\n")
    width = max(map(columns, left))
    if right and width > _WIDEST_BESIDE:
        left, right = [*left, "->", *right], []
    for row, (before, after) in enumerate(zip_longest(left, right, fillvalue="")):
        yield f"  | {flush_left(before, width)}  {'->' if right and row == len(left) // 2 else '  '}  {after}"
