"""Chaining backward from the goal, with questions."""

from prodsys.api.loading import File, Overrides, as_rule_set, layered
from prodsys.ruleset import RuleSet
from prodsys.solving.consultation import Consultation


def consult(
    rules: RuleSet | File, *, problem: str | None = None, set: Overrides = (), input: File | None = None
) -> Consultation:
    """Begin a consultation. It never waits for input: it has a `question` until it is given an `answer`."""
    return Consultation(as_rule_set(rules, problem, layered(input, set)))
