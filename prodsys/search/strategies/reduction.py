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
    start = andor.best_start()
    while not andor.is_solved(start):
        if andor.q(start) == inf:
            return CUTOFF if andor.reached_bound else FAIL
        expanded = andor.expand(_tip_under_marks(andor, start))
        for node, cheapest, q in andor.bottom_up(andor.with_ancestors_along_marks(expanded)):
            andor.revise(node, q, cheapest)
            if cheapest and not andor.unsolved_child(cheapest):
                andor.label_solved(node)
        start = andor.best_start()
    return SOLVED


def _tip_under_marks(andor: AndOrGraph, node: Node) -> Node:
    """Trace the marked connectors down to the first node that is neither solved nor expanded."""
    while andor.mark(node):
        node = andor.unsolved_child(andor.mark(node))
    return node
