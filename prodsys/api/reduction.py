"""A rule file as an AND/OR graph. Solution trees are replayed by the rule file's own text."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from attrs import asdict, evolve

from prodsys.api.formulation import Formulation, forward
from prodsys.api.heuristics import Heuristic
from prodsys.api.replay import plain
from prodsys.api.results import Plan, Result, Verdict
from prodsys.api.ruleset import RuleSet
from prodsys.api.trees import SolutionTree, children_first, total
from prodsys.errors import Diagnostic, InputError, Mistake
from prodsys.language.model import Cells
from prodsys.search.catalog import PATH
from prodsys.search.outcomes import SOLVED
from prodsys.search.python.andor import Node
from prodsys.search.reduction import AndOrSpace, Connector
from prodsys.search.run import Findings
from prodsys.search.space import Function, Space

MOST_MOVES = 100_000  # that are listed in order, where shared subtrees make a plan longer than its graph
_EXACT = 2**53

Cost = Fraction | float
Connectors = Callable[[Cells], Sequence[Connector]]


def pose(rules: RuleSet, heuristic: Heuristic) -> Formulation:
    posed = forward(rules, heuristic)
    space = AndOrSpace(
        **asdict(posed.space, recurse=False),
        connectors=_single(posed.space)
        if rules.kind == PATH
        else Function(lambda: rules.program.connectors().python()),
        kind=lambda move: rules.model.instance(move)[0].kind,
    )
    return posed._replace(space=space, conclude=partial(_conclude, rules, heuristic.admissible))


def _single(space: Space) -> Function[Sequence[Connector]]:
    """Each arc as a connector with one child."""
    arcs = space.successors.python
    return Function.plain(lambda state: [(move, "then", (child,), cost) for move, child, cost in arcs()(state)])


def _conclude(rules: RuleSet, admissible: bool, result: Result, found: Findings) -> Result:
    result = evolve(result, reopened=None)
    if found.run.outcome != SOLVED:
        return result
    graph = found.run.context["andor"]
    tree = _proven_tree(rules, graph.best_start())
    is_proved = not graph.reached_bound and tree.cost * rules.model.scale < _EXACT
    result = evolve(result, tree=tree, optimal=("yes" if admissible else "if-admissible") if is_proved else "unknown")
    subtrees = tree.subtrees()
    if any(each.kind == "outcome" and len(each.children) > 1 for each in subtrees):
        return result
    lengths: dict[SolutionTree, int] = {}
    for each in reversed(subtrees):
        lengths[each] = bool(each.move and not each.is_free_split) + sum(lengths[child] for child in each.children)
    if lengths[tree] > max(MOST_MOVES, len(subtrees)):
        note = f"Its {lengths[tree]:,} moves are not listed in order: the limit is {MOST_MOVES:,}."
        return evolve(result, notes=(*result.notes, note))
    steps = list(_in_order(tree, lengths))
    last = tree
    while last.children:
        last = last.children[-1]
    plan = Plan(tuple(each.move for each in steps), (*(each.state for each in steps), last.state), tree.cost)
    return evolve(result, plans=(plan,))


def _in_order(tree: SolutionTree, lengths: dict[SolutionTree, int]) -> Iterator[SolutionTree]:
    pending = [tree]
    while pending:
        if (tree := pending.pop()).move and not tree.is_free_split:
            yield tree
        pending += [child for child in reversed(tree.children) if lengths[child]]


def _proven_tree(rules: RuleSet, root: Node) -> SolutionTree:
    trees: dict[Node, SolutionTree] = {}
    costs: dict[Node, Cost] = {}
    for node in children_first(root, lambda node: node.mark.children if node.mark else ()):
        if why := rules.file.deadend(node.state) or (None if node.mark else rules.file.unmet_goal(node.state)):
            raise _unworkable(why)
        if not node.mark:
            trees[node], costs[node] = SolutionTree(rules.state(node.state)), 0
            continue
        move, kind, children, _ = node.mark
        made = rules.file.apply(node.state, move)
        if isinstance(made, Diagnostic) or made.states != tuple(child.state for child in children):
            raise _unworkable(made if isinstance(made, Diagnostic) else Diagnostic("a move leads to other states"))
        costs[node] = total(kind, made.cost, map(costs.__getitem__, children))
        trees[node] = SolutionTree(
            rules.state(node.state),
            rules.file.move_name(move),
            kind,
            tuple(map(trees.__getitem__, children)),
            plain(costs[node]),
            is_free_split=kind == "split" and bool(children) and made.cost == 0,
        )
    return trees[root]


def _unworkable(why: Diagnostic) -> InputError:
    message = "the strategy reported a solution that does not work"
    return InputError(Diagnostic(message, why.span, None, (why.message, *why.notes)))


class _Open(NamedTuple):
    """A problem whose move is made, and some of whose subproblems are still to solve."""

    state: Cells
    kind: str
    cost: Cost
    left: Iterator[Cells]
    costs: list[Cost]


def verify_tree(rules: RuleSet, moves: Sequence[int]) -> Verdict:
    """The moves are those of a solution tree, each before its subtrees.

    They may solve every problem anew, or else only the first time that it comes up.
    """
    verdicts, connectors = [], rules.program.connectors().python()
    for start in rules.model.starts:
        for once in (False, True):
            verdicts.append(_follow(rules, start, moves, connectors, once))
            if verdicts[-1].status == "ok":
                return verdicts[-1]
    return max(verdicts, key=lambda verdict: len(verdict.replayed.moves))


def _follow(rules: RuleSet, start: Cells, moves: Sequence[int], connectors: Connectors, once: bool) -> Verdict:
    states: list[Cells] = []  # to which each move was applied
    solved: dict[Cells, Cost] = {}
    began: dict[Cells, int] = {}  # how many moves had been made when each problem last came up
    stack, state = [_Open(start, "then", 0, iter([start]), [])], start

    def verdict(why: Diagnostic | None, cost: Cost | None = None) -> Verdict:
        made, names = len(states), {move: rules.file.move_name(move) for move in set(moves)}
        shown = tuple(map(rules.state, (*states, state)))
        plan = Plan(tuple(map(names.__getitem__, moves[:made])), shown, None if cost is None else plain(cost))
        step, move = (made + 1, names[moves[made]]) if why and made < len(moves) else (None, None)
        return Verdict(status="failed" if why else "ok", replayed=plan, step=step, move=move, diagnostic=why)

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
        made = rules.file.apply(state, move := moves[len(states)]) if len(states) < len(moves) else unmet
        is_stuck, began[state] = began.get(state) == len(states), len(states)
        if not isinstance(made, Diagnostic):
            states.append(state)
        elif (
            is_stuck
            or (move := _forced_split(rules, connectors, state)) < 0
            or isinstance(made := rules.file.apply(state, move), Diagnostic)
        ):
            return verdict(made)
        stack.append(_Open(state, rules.model.instance(move)[0].kind, made.cost, iter(made.states), []))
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
