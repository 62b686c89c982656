"""`recognize-act` on a rule file: forward chaining in one working memory, and the proof of what it made true."""

from typing import cast

from attrs import evolve

from prodsys.chaining.history import History, replayed
from prodsys.chaining.running import Chained, chain
from prodsys.collector import collector_paused
from prodsys.errors import Mistake, does_not_work
from prodsys.ir.model import Cells
from prodsys.results.answers import Result
from prodsys.results.changes import Changes
from prodsys.ruleset import RuleSet
from prodsys.search.monitor import Monitor
from prodsys.search.options import Options
from prodsys.search.outcomes import SOLVED, STUCK, Outcome
from prodsys.solving.conclusion import REASONS
from prodsys.solving.replay import Replay


def fire_rules(rules: RuleSet, options: Options, monitor: Monitor, engine: str) -> tuple[Result, Chained]:
    try:
        run = chain(rules._rule_base, options, monitor, engine)
    except Mistake as mistake:
        raise rules.file.explain_mistake(mistake.args[0]) from None
    result = Result(
        status="incomplete",
        reason=monitor.reason,
        fired=len(run.moves),
        strategy="recognize-act",
        engine=run.tier,
        seconds=round(run.seconds, 6),
        expanded=run.counters.expanded,
        generated=run.counters.generated,
        visited=run.counters.visited,
        backtracks=0,
    )
    if run.outcome is None:
        return result, run
    with monitor.covering("replaying"):
        return _concluded(result, run.outcome, rules, replayed(rules._rule_base, rules.model.starts[0], run.moves)), run
    note = "More rules fired than there was time or memory to replay and report."
    return evolve(result, reason=monitor.reason, notes=(note,)), run


@collector_paused()
def _concluded(result: Result, outcome: Outcome, rules: RuleSet, history: History) -> Result:
    file, model, end = rules.file, rules.model, cast(Cells, history.cells_at(len(history.moves)))
    result = evolve(result, changes=Changes(rules, history))
    plan = Replay(history.moves, [end], sum(history.costs), None, result.changes).plan(rules)
    is_quiescent = outcome == STUCK and not model.has_goal and not file.deadend(end)
    if outcome != SOLVED and not is_quiescent:
        return evolve(result, reason=REASONS[outcome], trail=plan._replace(cost=None, gain=None))
    if outcome == SOLVED and (why := file.deadend(end) or file.unmet_goal(end)):
        raise does_not_work(why)
    if is_quiescent:
        return evolve(result, status="ok", reason=None, plans=(plan,))
    return evolve(result, status="solved", reason=None, plans=(plan,), optimal="unknown")
