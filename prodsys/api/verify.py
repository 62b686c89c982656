"""Checking a plan."""

from prodsys.api.loading import File, Overrides, as_rule_set, layered
from prodsys.results.answers import Verdict
from prodsys.ruleset import RuleSet
from prodsys.solving.replay import Moves, read_moves, started_after
from prodsys.solving.verification import verdict_on


def verify(
    rules: RuleSet | File,
    plan: Moves,
    *,
    problem: str | None = None,
    set: Overrides = (),
    input: File | None = None,
    after: Moves | None = None,
) -> Verdict:
    """Replay a plan: a list of moves, or the text or path of a plan file. It may begin at any start."""
    rules = started_after(as_rule_set(rules, problem, layered(input, set)), after)
    return verdict_on(rules, read_moves(rules, plan))
