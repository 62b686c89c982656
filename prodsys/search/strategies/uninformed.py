"""Graph search without a heuristic."""

from math import inf

from prodsys.search.options import UNBOUNDED, Options
from prodsys.search.outcomes import CUTOFF, FAIL, SOLVED, Outcome
from prodsys.search.python.frontier import Frontier
from prodsys.search.python.graph import Graph
from prodsys.search.python.lists import Queue
from prodsys.search.python.tree import Census, Tree


def bfs(tree: Tree, queue: Queue, options: Options) -> Outcome:
    """Breadth-first search: new successors go to the back of OPEN, and are tested as they are generated.

    Complete. Its plan has the fewest moves, and so is cheapest if all moves cost the same.

    >>> from prodsys import solve
    >>> solve("textbook/blocks", strategy="bfs").plan
    ('MOVE(A, Table)', 'MOVE(B, C)', 'MOVE(A, B)')
    """
    for start in tree.starts():
        if tree.is_goal(start):
            return tree.solution(start)
        queue.push(start)
    depth = 0
    while queue and depth < options.bound:
        for _ in range(len(queue)):
            for child in tree.expand(queue.pop()):
                if tree.is_goal(child):
                    return tree.solution(child)
                queue.push(child)
        depth += 1
    return CUTOFF if queue else FAIL


def dfs(graph: Graph, frontier: Frontier, options: Options) -> Outcome:
    """Depth-first search: the deepest node of OPEN comes first, and g is its depth.

    Under a bound, a state that is met again by a shorter path is searched again, or a goal could be missed.

    Complete on a finite space, and finds a plan if one lies within the bound. Not optimal.

    >>> from prodsys import solve
    >>> solve("textbook/eight", strategy="dfs", problem="blind", bound=4).expanded
    13
    """
    for start in graph.starts():
        if graph.is_goal(start):
            return graph.solution(start)
        frontier.push(start, 0.0)
    failure = FAIL
    while frontier:
        node = frontier.pop()
        depth = graph.g(node) + 1
        if depth > options.bound:
            failure = CUTOFF
            continue
        for child, _ in graph.successors(node):
            if graph.g(child) == inf or (depth < graph.g(child) and options.bound < UNBOUNDED):
                graph.link(child, node, depth)
                if graph.is_goal(child):
                    return graph.solution(child)
                frontier.push(child, -depth)
    return failure


def enumerate_states(tree: Tree, census: Census, options: Options) -> Outcome:
    """Visit every reachable state, layer by layer. Nodes are numbered as they are found, so a layer is a range."""
    layer, depth = tree.starts(), 0
    while len(layer):
        census.add_layer(len(layer))
        for node in layer:
            census.goals += tree.is_goal(node)
        if depth == options.bound:
            return CUTOFF
        end = layer.stop
        for node in layer:
            end = tree.expand(node).stop
        layer, depth = range(layer.stop, end), depth + 1
    return SOLVED
