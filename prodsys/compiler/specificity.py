"""Conflict resolution by specificity: the rule that makes the most tests fires first."""

from attrs import evolve

from prodsys.ir import build
from prodsys.ir.model import Condition, Model, Rule
from prodsys.ir.terms import Apply, Const, Fold, Let, Term


def by_specificity(model: Model) -> Model:
    """The model with specificity in place of each rule's rank."""
    return evolve(model, rules=tuple(evolve(rule, rank=build.const(-specificity(rule))) for rule in model.rules))


def specificity(rule: Rule) -> int:
    return sum(_tests(step.term) for step in rule.steps if isinstance(step, Condition))


def _tests(condition: Term) -> int:
    """The fewest simple tests that must hold for the condition to."""
    match condition:
        case Const():
            return 0
        case Apply("and", operands):
            return sum(map(_tests, operands))
        case Apply("or", operands):
            return min(map(_tests, operands))
        case Fold("and", _, first, last, body):
            return max(int(last.low - first.high) + 1, 1) * _tests(body)
        case Fold("or", _, _, _, body) | Let(_, _, body):
            return _tests(body)
    return 1
