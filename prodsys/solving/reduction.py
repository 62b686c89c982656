"""A rule file as an AND/OR graph. Solution trees are replayed by the rule file's own text."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from attrs import evolve

from prodsys.errors import Diagnostic, does_not_work
from prodsys.results.answers import Plan, Result
from prodsys.results.trees import SolutionTree, children_first, total
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH
from prodsys.search.outcomes import SOLVED
from prodsys.search.python.andor import Node
from prodsys.search.reduction import and_or_of_paths
from prodsys.search.run import Findings
from prodsys.search.space import Function
from prodsys.solving.conclusion import EXACT
from prodsys.solving.formulation import Formulation, forward
from prodsys.solving.heuristics import Heuristic
from prodsys.solving.replay import as_number

MOST_MOVES = 100_000  # listed in order. Shared subtrees can make a plan far longer than its solution graph

Cost = Fraction | float


def pose(rules: RuleSet, heuristic: Heuristic) -> Formulation:
    posed = forward(rules, heuristic)
    space = and_or_of_paths(posed.space)
    if rules.kind != PATH:
        connectors = Function(lambda: rules.program.function("connectors"))
        successors = Function(space.successors.python, lambda: rules.program.routine("connectors"))
        space = evolve(space, connectors=connectors, successors=successors)
    return posed._replace(space=space, conclude=partial(_conclude, rules, heuristic.admissible))


def _conclude(rules: RuleSet, admissible: bool, result: Result, found: Findings) -> Result:
    result = evolve(result, reopened=None)
    if found.run.outcome != SOLVED:
        return result
    graph = found.run.context["andor"]
    tree = _proven_tree(rules, graph.solution())
    is_proved = not graph.reached_bound and tree.cost * rules.model.scale < EXACT
    result = evolve(result, tree=tree, optimal=("yes" if admissible else "if-admissible") if is_proved else "unknown")
    subtrees = tree.subtrees()
    if any(each.kind == "outcome" and len(each.children) > 1 for each in subtrees):
        return result
    lengths: dict[SolutionTree, int] = {}
    for each in reversed(subtrees):
        lengths[each] = int(_is_made(each)) + sum(lengths[child] for child in each.children)
    if lengths[tree] > max(MOST_MOVES, len(subtrees)):
        note = f"Its {lengths[tree]:,} moves are not listed in order: the limit is {MOST_MOVES:,}."
        return evolve(result, notes=(*result.notes, note))
    steps = list(_in_order(tree, lengths))
    last = tree
    while last.children:
        last = last.children[-1]
    plan = Plan(tuple(each.move for each in steps), (*(each.state for each in steps), last.state), tree.cost)
    if rules.file.has_sayings:
        plan = plan._replace(said=tuple(each.said for each in steps))
    return evolve(result, plans=(plan,))


def _is_made(tree: SolutionTree) -> bool:
    """Whether its move stands in the plan."""
    return tree.move is not None and not tree._is_free_split


def _in_order(tree: SolutionTree, lengths: dict[SolutionTree, int]) -> Iterator[SolutionTree]:
    pending = [tree]
    while pending:
        tree = pending.pop()
        if _is_made(tree):
            yield tree
        pending += [child for child in reversed(tree.children) if lengths[child]]


def _proven_tree(rules: RuleSet, root: Node) -> SolutionTree:
    trees: dict[Node, SolutionTree] = {}
    costs: dict[Node, Cost] = {}
    for node in children_first(root, lambda node: node.mark.children if node.mark else ()):
        if why := rules.file.deadend(node.state) or (None if node.mark else rules.file.unmet_goal(node.state)):
            raise does_not_work(why, "solution")
        if not node.mark:
            trees[node], costs[node] = SolutionTree(rules.state(node.state)), 0
            continue
        move, kind, children, _ = node.mark
        made = rules.file.apply(node.state, move)
        if isinstance(made, Diagnostic) or made.states != tuple(child.state for child in children):
            why = made if isinstance(made, Diagnostic) else Diagnostic("a move leads to other states")
            raise does_not_work(why, "solution")
        costs[node] = total(kind, made.cost, map(costs.__getitem__, children))
        trees[node] = SolutionTree(
            rules.state(node.state),
            rules.file.move_name(move),
            kind,
            tuple(map(trees.__getitem__, children)),
            as_number(costs[node]),
            rules.file.said(node.state, move),
            is_free_split=kind == "split" and bool(children) and made.cost == 0,
        )
    return trees[root]
