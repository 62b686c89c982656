"""The work behind `verify`: checking a plan, or the moves of a solution tree."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from prodsys.errors import Diagnostic, Mistake
from prodsys.ir.model import Cells
from prodsys.language.problem_file import Transition
from prodsys.results.answers import Verdict
from prodsys.results.trees import total
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import AND_OR
from prodsys.search.reduction import Connector
from prodsys.solving.replay import Replay, replay, why_no_solution

Cost = Fraction | float
Connectors = Callable[[Cells], Sequence[Connector]]


class _Open(NamedTuple):
    """A problem whose move is made, and some of whose subproblems are still to solve."""

    state: Cells
    kind: str
    cost: Cost
    left: Iterator[Cells]
    costs: list[Cost]


def verdict_on(rules: RuleSet, moves: Sequence[int]) -> Verdict:
    """The moves may begin at any start. If they fail from all, the verdict is on the attempt that went furthest."""
    verdicts = []
    for verdict in _tree_verdicts(rules, moves) if rules.kind == AND_OR else _path_verdicts(rules, moves):
        if verdict.status == "ok":
            return verdict
        verdicts.append(verdict)
    return max(verdicts, key=lambda verdict: len(verdict.replayed.moves))


def _path_verdicts(rules: RuleSet, moves: Sequence[int]) -> Iterator[Verdict]:
    for start in rules.model.starts:
        replayed = replay(rules, start, moves)
        yield _verdict(rules, moves, replayed, why_no_solution(rules, replayed))


def _verdict(rules: RuleSet, moves: Sequence[int], replayed: Replay, why: Diagnostic | None) -> Verdict:
    plan, made = replayed.plan(rules), len(replayed.moves)
    if not why:
        return Verdict(status="ok", replayed=plan)
    step, move = (made + 1, rules.file.move_name(moves[made])) if made < len(moves) else (None, None)
    return Verdict(status="failed", replayed=plan._replace(cost=None, gain=None), step=step, move=move, diagnostic=why)


def _tree_verdicts(rules: RuleSet, moves: Sequence[int]) -> Iterator[Verdict]:
    """The moves are those of a solution tree, each before its subtrees.

    They may solve every problem anew, or else only the first time that it comes up.
    """
    connectors = rules.program.function("connectors")
    for start in rules.model.starts:
        for once in (False, True):
            yield _follow(rules, start, moves, connectors, once)


def _follow(rules: RuleSet, start: Cells, moves: Sequence[int], connectors: Connectors, once: bool) -> Verdict:
    states: list[Cells] = []  # to which each move was applied
    solved: dict[Cells, Cost] = {}
    began: dict[Cells, int] = {}  # how many moves had been made when each problem last came up
    stack, state = [_Open(start, "then", 0, iter([start]), [])], start

    def verdict(why: Diagnostic | None, cost: Cost = 0) -> Verdict:
        return _verdict(rules, moves, Replay(moves[: len(states)], [*states, state], cost, why), why)

    while True:
        if (problem := next(stack[-1].left, None)) is None:
            done = stack.pop()
            cost = total(done.kind, done.cost, done.costs)
            if not stack:
                break
            stack[-1].costs.append(cost)
            if once or began.pop(done.state, None) == len(states):
                solved[done.state] = cost
            continue
        state = problem
        if why := rules.file.deadend(state):
            return verdict(why)
        if state in solved or not (unmet := rules.file.unmet_goal(state)):
            stack[-1].costs.append(solved.setdefault(state, 0))
            continue
        made: Transition | Diagnostic = unmet
        if len(states) < len(moves):
            move = moves[len(states)]
            made = rules.file.apply(state, move)
        is_going_round = began.get(state) == len(states)  # it has come up before, with no move made since
        began[state] = len(states)
        if not isinstance(made, Diagnostic):
            states.append(state)
        elif (
            is_going_round
            or (move := _forced_split(rules, connectors, state)) < 0
            or isinstance(made := rules.file.apply(state, move), Diagnostic)
        ):
            return verdict(made)
        stack.append(_Open(state, rules.model.rule_of(move).kind, made.cost, iter(made.states), []))
    if len(states) < len(moves):
        return verdict(Diagnostic("every problem is solved before this move"))
    return verdict(None, cost)


def _forced_split(rules: RuleSet, connectors_of: Connectors, state: Cells) -> int:
    """The state's only move, if that is a split that costs nothing, which a plan may leave out; or else -1."""
    try:
        connectors = connectors_of(state)
    except Mistake:
        raise rules.file.explain_mistake(state) from None
    match connectors:
        case [(move, "split", [_, *_], 0)]:
            return int(move)
    return -1
