"""Graph search ordered by an evaluation function. The goal is tested when a node is selected.

Ties in OPEN go to the lower h and then to the earlier entry, unless `options.ties` says otherwise.
"""

from math import inf

from prodsys.search.options import BY_BREADTH, BY_DEPTH, BY_F, BY_G, BY_H, Options
from prodsys.search.outcomes import CUTOFF, FAIL, SOLVED, Outcome
from prodsys.search.python.frontier import Frontier, Nest
from prodsys.search.python.graph import Graph
from prodsys.search.python.lists import Queue
from prodsys.search.python.tree import Tree


def astar(graph: Graph, frontier: Frontier, options: Options) -> Outcome:
    """Algorithm A, by f = g + weight * h. A CLOSED node that is reached more cheaply goes back to OPEN.

    Complete on a finite space, whatever h. Optimal if h is admissible and the weight is at most 1; with a monotone h
    nothing is reopened. With h = 0 it is uniform-cost search.

    >>> from prodsys import solve
    >>> result = solve("textbook/reexpansion", strategy="astar")
    >>> result.cost, result.expanded, result.reopened
    (11, 7, 3)
    """
    weight = options.weight
    for start in graph.starts():
        frontier.push(start, weight * graph.h(start), graph.h(start))
    while frontier:
        node = frontier.pop()
        if graph.is_goal(node):
            return graph.solution(node)
        for child, cost in graph.successors(node):
            g = graph.g(node) + cost
            if g < graph.g(child):
                graph.link(child, node, g)
                h = graph.h(child)
                frontier.push(child, g + weight * h, h)
    return FAIL


def modified_a(graph: Graph, frontier: Frontier, nest: Nest) -> Outcome:
    """A* that re-expands less. f_m is the greatest f selected so far; NEST, the nodes below it, goes first, by g.

    Complete on a finite space. Optimal if h is admissible.

    >>> from prodsys import solve
    >>> result = solve("textbook/reexpansion", strategy="modified-a")
    >>> result.cost, result.expanded, result.reopened
    (11, 4, 0)
    """
    f_m = 0.0
    for start in graph.starts():
        frontier.push(start, graph.h(start), graph.h(start))
    while nest or frontier:
        if nest:
            node = nest.pop()
        else:
            f_m = frontier.least()
            node = frontier.pop()
        if graph.is_goal(node):
            return graph.solution(node)
        for child, cost in graph.successors(node):
            g = graph.g(node) + cost
            if g < graph.g(child):
                graph.link(child, node, g)
                h = graph.h(child)
                if g + h < f_m:
                    nest.push(child, g, h)
                else:
                    frontier.push(child, g + h, h)
    return FAIL


def cheapest_plans(graph: Graph, frontier: Frontier, options: Options) -> Outcome:
    """A* that notes every equally good parent, and goes on until f passes the cost of its first solution.

    If h is admissible, its pointers then hold every cheapest plan.

    >>> from prodsys import solve
    >>> solve("textbook/salesman", strategy="astar", count=True).solutions
    4
    """
    best = inf
    for start in graph.starts():
        frontier.push(start, graph.h(start), graph.h(start))
    while frontier and frontier.least() <= best * (1 + 1e-7):  # a rounded f may lie just above an equal cost
        node = frontier.pop()
        if graph.is_goal(node):
            best = min(best, graph.g(node))
            graph.solution(node)
            continue
        for child, cost in graph.successors(node):
            g = graph.g(node) + cost
            if g < graph.g(child) - options.tolerance:
                graph.link(child, node, g)
                frontier.push(child, g + graph.h(child), graph.h(child))
            elif g <= graph.g(child) + options.tolerance:
                graph.tie(child, node)
    return SOLVED if best < inf else FAIL


def graphsearch(graph: Graph, frontier: Frontier, pending: Queue, options: Options) -> Outcome:
    """GRAPHSEARCH. A CLOSED node that is reached more cheaply stays closed, and passes that on to its descendants.

    Complete on a finite space. Optimal in order of g, and in order of f if h is admissible.

    >>> from prodsys import solve
    >>> solve("textbook/pointers", strategy="graphsearch", order="h").plan
    ('GO(1)', 'GO(2)', 'GO(5)')
    """
    step = 0
    for start in graph.starts():
        _reorder(graph, frontier, start, options.order, step)
    while frontier:
        node = frontier.pop()
        step += 1
        if graph.is_goal(node):
            return graph.solution(node)
        arcs = graph.successors(node)
        while True:  # first its own arcs, then those of each CLOSED node whose path has become cheaper
            for child, cost in arcs:
                if graph.g(node) + cost < graph.g(child):
                    graph.link(child, node, graph.g(node) + cost)
                    if frontier.is_closed(child):
                        pending.push(child)
                    else:
                        _reorder(graph, frontier, child, options.order, step)
            if not pending:
                break
            node = pending.pop()
            arcs = graph.arcs(node)
    return FAIL


def _reorder(graph: Graph, frontier: Frontier, node: int, order: int, step: int) -> None:
    if order == BY_F:
        frontier.push(node, graph.g(node) + graph.h(node), graph.h(node))
    elif order == BY_G:
        frontier.push(node, graph.g(node))
    elif node in frontier:
        return  # in the other orders a cheaper path does not change its place
    elif order == BY_H:
        frontier.push(node, graph.h(node))
    elif order == BY_BREADTH:
        frontier.push(node, step)
    elif order == BY_DEPTH:
        frontier.push(node, -step)


def greedy(tree: Tree, frontier: Frontier) -> Outcome:
    """Best-first search by h alone. No state is looked at twice.

    Complete on a finite space. Not optimal.

    >>> from prodsys import solve
    >>> solve("textbook/reexpansion", strategy="greedy").cost
    14
    """
    for start in tree.starts():
        frontier.push(start, tree.h(start))
    while frontier:
        node = frontier.pop()
        if tree.is_goal(node):
            return tree.solution(node)
        for child in tree.expand(node):
            frontier.push(child, tree.h(child))
    return FAIL


def beam(tree: Tree, layer: Queue, frontier: Frontier, options: Options) -> Outcome:
    """Breadth-first search that keeps, of each layer, only the `width` nodes of least h.

    Neither complete nor optimal. Once it has dropped a node, its failure proves nothing.

    >>> from prodsys import solve
    >>> [solve("textbook/best_first", strategy="beam", width=width).status for width in (1, 2)]
    ['incomplete', 'solved']
    """
    for start in tree.starts():
        if tree.is_goal(start):
            return tree.solution(start)
        frontier.push(start, tree.h(start))
    failure, depth = FAIL, 0
    while frontier and depth < options.bound:
        while frontier and len(layer) < options.width:
            layer.push(frontier.pop())
        if frontier:
            failure = CUTOFF
            frontier.clear()
        while layer:
            for child in tree.expand(layer.pop()):
                if tree.is_goal(child):
                    return tree.solution(child)
                frontier.push(child, tree.h(child))
        depth += 1
    return CUTOFF if frontier else failure
