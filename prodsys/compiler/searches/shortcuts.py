"""Replacing the corridors of a graph with single arcs, where only a few nodes are ever asked about.

The *landmarks* are the nodes that are asked about, and either the starts or the ends of all the guarded arcs. Each gets
an arc to every other that it can reach without passing a third, and so through at most one guard. The other nodes keep
their arcs, in case a search begins at one. The distances of the landmarks stay as they were, and a search soon visits
nothing else.
"""

from heapq import heappop, heappush

from prodsys.compiler.searches.search import Arc, Graph

_NODES_PER_LANDMARK = 4  # with fewer there is little to gain
_VISITS_PER_NODE = 20  # the work that may go into the shortcuts. It is given up once it is on course to pass that


def shortened(graph: Graph, asked: frozenset[int]) -> Graph:
    """The costs must be integers, so that the order of adding them makes no difference."""
    guarded = [(node, arc.target) for node, leaving in enumerate(graph.arcs) for arc in leaving if arc.guard]
    landmarks = min(asked | {start for start, _ in guarded}, asked | {end for _, end in guarded}, key=len)
    if len(landmarks) * _NODES_PER_LANDMARK > len(graph.arcs):
        return graph
    arcs, visits = list(graph.arcs), 0
    for done, landmark in enumerate(landmarks, 1):
        arcs[landmark], visited = _shortcuts(graph, landmark, landmarks)
        if (visits := visits + visited) > len(arcs) * (2 + _VISITS_PER_NODE * done / len(landmarks)):
            return graph
    is_smaller = sum(len(arcs[each]) for each in landmarks) < sum(map(len, graph.arcs))
    return graph._replace(arcs=arcs) if is_smaller else graph


def _shortcuts(graph: Graph, start: int, landmarks: frozenset[int]) -> tuple[list[Arc], int]:
    """Dijkstra's algorithm over pairs of a node and the guard on the way to it. Also gives how many it visited."""
    found: list[Arc] = []
    visited: set[tuple[int, int]] = set()
    frontier: list[tuple[float, int, int]] = [(0, start, 0)]
    while frontier:
        so_far, node, passed = heappop(frontier)
        if (node, passed) in visited:
            continue
        visited.add((node, passed))
        if node in landmarks and node != start:
            found.append(Arc(node, so_far, passed))
            continue
        for target, cost, guard in graph.arcs[node]:
            if target != start and (target, passed or guard) not in visited:
                heappush(frontier, (so_far + cost, target, passed or guard))
    return found, len(visited)
