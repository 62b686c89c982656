"""The trace of a run of the matcher. Its first firings are made again, with the whole conflict set in view."""

from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from prodsys.arguments import whole
from prodsys.chaining.cycle import Matcher
from prodsys.chaining.history import replayed
from prodsys.chaining.memory import NEWEST, RANK
from prodsys.chaining.python import PythonMatcher
from prodsys.chaining.running import Chained, network_for
from prodsys.checkpoints import checkpoint
from prodsys.compiler.specificity import specificity
from prodsys.errors import Mistake
from prodsys.language.rulebase import MOST_DRAWN
from prodsys.results.changes import Changes, Moment, names_of
from prodsys.results.trace import Trace
from prodsys.ruleset import RuleSet
from prodsys.search.events import Ended, Entered, Expanded, Fired, Generated, Refracted, Solved
from prodsys.search.monitor import Monitor
from prodsys.search.options import (
    AT_RANDOM,
    BY_RANK,
    BY_RECENCY,
    BY_REFRACTION,
    BY_SPECIFICITY,
    RESOLUTIONS,
    Options,
    criteria,
)
from prodsys.search.outcomes import SOLVED, STUCK
from prodsys.search.recording.recorder import Recorder
from prodsys.solving.replay import as_number
from prodsys.solving.tracing import STEPS


class TraceOfChanges(Trace):
    """Only the start is shown whole. Every later state is told by what its firing added and removed."""

    draws_each_state = False
    has_own_names = False

    @cached_property
    def whole_states(self) -> tuple[Any, ...]:
        return tuple(start for start in self.states[:1] if len(start._cells) <= MOST_DRAWN)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(f"S{number}" for number in range(len(self.states)))


class _Instance(NamedTuple):
    move: int
    is_refracted: bool
    newest: int
    rank: float


def trace_of(rules: RuleSet, run: Chained, options: Options, limit: int | None, monitor: Monitor) -> Trace:
    most = STEPS if limit is None else whole("trace-limit", limit, least=1)
    recorder = Recorder(most)
    with monitor.covering("tracing"):
        _record(rules, run, options, recorder, most, monitor)
    kind = Trace if rules._rule_base.is_pictured else TraceOfChanges
    trace = kind(recorder.steps, "cycle", not any(isinstance(each, Ended) for each in recorder.steps[-1]), options)
    trace.rules = rules
    return trace


def _record(rules: RuleSet, run: Chained, options: Options, recorder: Recorder, most: int, monitor: Monitor) -> None:
    model, chosen = rules.model, criteria(options.resolve)
    history = replayed(rules._rule_base, model.starts[0], run.moves[:most])
    changes, names = Changes(rules, history), (None, *names_of(rules, history.moves))
    network = network_for(rules._rule_base, options.resolve, native=False)
    matcher = PythonMatcher(network, monitor, options)
    matcher.refracts = False  # so that the agenda keeps the instances that refraction leaves out
    deciding: tuple[str, ...] = ()
    for node, cost in enumerate(accumulate(history.costs, initial=0)):
        checkpoint()
        recorder.step()
        is_last = node == len(run.moves)
        is_deadend = is_last and bool(rules.file.deadend(history.state_at(node)))
        g = as_number(-cost if model.has_gains else cost)
        recorder.note(
            Generated(node, Moment(rules, history, node), node - 1 if node else None, names[node], g, is_deadend)
        )
        recorder.note(Entered(node))
        if node:
            recorder.note(Fired(node, *changes.of(node), deciding))
        if is_last and (run.outcome != STUCK or is_deadend):
            break
        instances = _conflict_set(matcher, BY_REFRACTION in chosen)
        recorder.note(Expanded(node, names_of(rules, [each.move for each in instances if not each.is_refracted])))
        if refracted := [each.move for each in instances if each.is_refracted]:
            recorder.note(Refracted(node, names_of(rules, refracted)))
        if not is_last:
            move, deciding = run.moves[node], _deciding(rules, instances, chosen)
            matcher.examine(network.rule_of(move), move)
            matcher.fire(move)
            matcher.firings.put(move, matcher.fired)
    if node < len(run.moves):
        return
    if run.outcome == SOLVED:
        recorder.note(Solved(node))
    is_quiescent = run.outcome == STUCK and not model.has_goal and not is_deadend
    recorder.note(Ended("quiescent" if is_quiescent else run.outcome.name.lower() if run.outcome else "stopped"))


def _conflict_set(matcher: Matcher, refracts: bool) -> list[_Instance]:
    """In order of preference."""
    matcher.match()
    matcher.purge()
    instances = []
    for _, _, move, rule in matcher.agenda:
        if matcher.has_automatic and _is_undone(matcher, rule, move):
            continue
        matcher.examine(rule, move)
        newest, rank = (matcher.memory[matcher.registers + each] for each in (NEWEST, RANK))
        instances.append(_Instance(move, refracts and matcher.is_refracted(move), newest, rank))
    return instances


def _is_undone(matcher: Matcher, rule: int, move: int) -> bool:
    try:
        return matcher.is_undone(rule, move)
    except Mistake:  # it would follow a move that did not fire, so the run never met it
        matcher.undo()
        return False


def _deciding(rules: RuleSet, instances: list[_Instance], chosen: tuple[int, ...]) -> tuple[str, ...]:
    """Each criterion that narrows the conflict set, in turn."""
    measures = {
        "refraction": lambda each: not each.is_refracted,
        "recency": lambda each: each.newest,
        "specificity": lambda each: specificity(rules.model.instance(each.move)[0]),
        "rank": lambda each: -each.rank,
    }
    is_random = AT_RANDOM in chosen
    names = ["refraction", *(RESOLUTIONS[each] for each in chosen if each in (BY_RANK, BY_RECENCY, BY_SPECIFICITY))]
    deciding = []
    for name in names if is_random else [*names, "rank"]:
        values = list(map(measures[name], instances))
        if (best := max(values)) != min(values):
            deciding.append(name)
            instances = [each for each, value in zip(instances, values, strict=True) if value == best]
    return (*deciding, "random" if is_random else "order") if len(instances) > 1 else tuple(deciding)
