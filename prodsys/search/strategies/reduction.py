"""Problem reduction: search in an AND/OR graph."""

from math import inf

from prodsys.search.outcomes import CUTOFF, FAIL, SOLVED, Outcome
from prodsys.search.python.andor import AndOrGraph, Node


def aostar(andor: AndOrGraph) -> Outcome:
    """AO*. Each node has an estimate q, and a mark on the connector that gives it.

    Expand a tip of the graph that the marks pick out. Then, bottom-up, revise each node whose marks led there.
    Complete on a finite graph, even with cycles. Optimal if h is admissible. Of equally cheap connectors a solved one
    is marked, or else the first.

    >>> from prodsys import solve
    >>> result = solve("textbook/andor", strategy="aostar")
    >>> result.cost, result.expanded
    (5, 4)
    """
    while not (start := andor.best_start()).solved:
        if start.q == inf:
            return CUTOFF if andor.reached_bound else FAIL
        expanded = andor.expand(_tip_under_marks(start))
        for node, cheapest, q in andor.bottom_up(_with_ancestors_along_marks(expanded)):
            andor.revise(node, q, mark=cheapest)
            if cheapest and all(child.solved for child in cheapest.children):
                andor.label_solved(node)
    return SOLVED


def _tip_under_marks(node: Node) -> Node:
    """Trace the marked connectors down to the first node that is neither solved nor expanded."""
    while node.mark:
        node = next(child for child in node.mark.children if not child.solved)
    return node


def _with_ancestors_along_marks(tips: list[Node]) -> list[Node]:
    """The textbook's set S: the nodes whose q may have changed."""
    nodes, seen = list(tips), set(tips)
    for node in nodes:
        for parent in node.marked_by:
            if parent not in seen:
                seen.add(parent)
                nodes.append(parent)
    return nodes
