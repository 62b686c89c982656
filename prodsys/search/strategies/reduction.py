"""Problem reduction: search in an AND/OR graph."""

from math import inf

from prodsys.search.outcomes import CUTOFF, FAIL, SOLVED, Outcome
from prodsys.search.python.andor import AndOrGraph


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
        tips = andor.expand_tips(start)
        for node, cheapest, q in andor.bottom_up(tips):
            andor.revise(node, q, mark=cheapest)
            if cheapest and all(child.solved for child in cheapest.children):
                andor.label_solved(node)
    return SOLVED
