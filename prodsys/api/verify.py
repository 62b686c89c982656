"""Checking a plan."""

from prodsys.api.loading import File, Overrides, as_rule_set
from prodsys.results.answers import Verdict
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import AND_OR
from prodsys.solving.replay import Moves, fault, read_moves, replay, started_after


def verify(
    rules: RuleSet | File, plan: Moves, *, problem: str | None = None, set: Overrides = (), after: Moves | None = None
) -> Verdict:
    """Replay a plan: a list of moves, or the text or path of a plan file. It may begin at any start."""
    rules = started_after(as_rule_set(rules, problem, set), after)
    moves = read_moves(rules, plan)
    if rules.kind == AND_OR:
        from prodsys.solving.verify_tree import verify_tree

        return verify_tree(rules, moves)
    failures = []
    for start in rules.model.starts:
        replayed = replay(rules, start, moves)
        if not (why := fault(rules, replayed)):
            return Verdict(status="ok", replayed=replayed.plan(rules))
        failures.append((replayed, why))
    replayed, why = max(failures, key=lambda failure: len(failure[0].moves))
    made = len(replayed.moves)
    step, move = (made + 1, rules.file.move_name(moves[made])) if replayed.refusal else (None, None)
    plan_so_far = replayed.plan(rules)._replace(cost=None)
    return Verdict(status="failed", replayed=plan_so_far, step=step, move=move, diagnostic=why)
