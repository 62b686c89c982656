"""Schedules, in which a move costs what it adds to the *makespan*: the latest of some times.

A pattern that leaves out one time would find every move free, since that time may already be later. But such costs add
up to the final makespan less the present one. So the moves become free, and a last move, which closes all the times,
costs the latest of them. That is at least the latest of those in any pattern.
"""

from prodsys.cases.case import Case, Effect
from prodsys.heuristics.abstraction.abstraction import Abstraction
from prodsys.heuristics.abstraction.closing import with_closed_digits
from prodsys.heuristics.abstraction.least_costs import without_names
from prodsys.ir.effects import assignments
from prodsys.ir.model import Model, Rule
from prodsys.ir.terms import Apply, Checked, Const, Fold, Read, Term, Variable
from prodsys.ir.walk import skeleton


def with_makespan(abstraction: Abstraction, model: Model) -> Abstraction:
    """The same abstraction, unless the model is a schedule."""
    if model.has_gains or model.automatic or not (times := _times(model)):
        return abstraction
    intervals, cells = abstraction.intervals, [each.first + index for each in times for index in range(each.size)]
    cases = [case._replace(cost=0) if _timed(model.rule_of(case.move), times) else case for case in abstraction.cases]
    ends = {intervals.first_code(cell, digit) for cell in cells for digit in range(abstraction.sizes[cell])}
    closes = tuple(Effect(cell, abstraction.sizes[cell]) for cell in cells)
    closing = [Case(-1, {cell: intervals.between(cell, 0, end) for cell in cells}, closes, end) for end in sorted(ends)]
    return with_closed_digits(abstraction._replace(cases=cases, times=cells), cells, closing)


def _times(model: Model) -> list[Variable]:
    """The variables whose every new code is paid for, as far as it lies beyond the makespan."""
    paid = {rule: found for rule in model.rules if (found := _beyond_makespan(without_names(rule.cost, rule)))}
    times = list(model.variables) if paid else []
    for rule in model.rules if paid else ():
        for assign, _ in assignments(rule.effects):
            code = _unchecked(without_names(assign.code, rule))
            if assign.variable in times and not (rule in paid and skeleton(code) == skeleton(paid[rule][0])):
                times.remove(assign.variable)
    times = [each for each in times if any(_timed(rule, [each]) for rule in paid)]
    return times if all(latest in times for _, latest in paid.values()) else []


def _timed(rule: Rule, times: list[Variable]) -> bool:
    return any(assign.variable in times for assign, _ in assignments(rule.effects))


def _beyond_makespan(cost: Term) -> tuple[Term, Variable] | None:
    """`end` and `a`, if it is `max(end - max(a), 0)` or `max(end, max(a)) - max(a)`."""
    match _unchecked(cost):
        case Apply("max", (Apply("-", (end, latest)), Const(0)) | (Const(0), Apply("-", (end, latest)))):
            pass
        case Apply("-", (Apply("max", (end, same)), latest)) if skeleton(same) == skeleton(latest):
            pass
        case Apply("-", (Apply("max", (same, end)), latest)) if skeleton(same) == skeleton(latest):
            pass
        case _:
            return None
    match latest:
        case Fold("max", body=Read(variable), initial=Const(initial)) if initial <= 0:
            return end, variable
    return None


def _unchecked(term: Term) -> Term:
    return _unchecked(term.value) if isinstance(term, Checked) else term
