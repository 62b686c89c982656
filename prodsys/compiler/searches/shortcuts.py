"""Replacing the corridors of a graph with single arcs, where only a few nodes are ever asked about.

A *landmark* is a node that is asked about, or that a guarded arc leads to. Each landmark gets an arc to every other
that it can reach without passing a third. The other nodes keep their arcs, in case a search begins at one. So the
distances of the landmarks stay as they were, and a search soon visits nothing else.
"""

from heapq import heappop, heappush

from prodsys.compiler.searches.search import Arc, Graph

_NODES_PER_LANDMARK = 4  # with fewer there is little to gain
_VISITS_PER_NODE = 40  # the work that may go into the shortcuts


def shortened(graph: Graph, asked: frozenset[int]) -> Graph:
    """The costs must be integers, so that the order of adding them makes no difference."""
    landmarks = asked | {arc.target for leaving in graph.arcs for arc in leaving if arc.guard}
    if len(landmarks) * _NODES_PER_LANDMARK > len(graph.arcs):
        return graph
    arcs, visits = list(graph.arcs), 0
    for landmark in landmarks:
        arcs[landmark], visited = _shortcuts(graph, landmark, landmarks)
        if (visits := visits + visited) > _VISITS_PER_NODE * len(arcs):
            return graph
    is_smaller = sum(len(arcs[each]) for each in landmarks) < sum(map(len, graph.arcs))
    return graph._replace(arcs=arcs) if is_smaller else graph


def _shortcuts(graph: Graph, start: int, landmarks: frozenset[int]) -> tuple[list[Arc], int]:
    """Dijkstra's algorithm, which stops at landmarks. Also gives how many nodes it visited."""
    found: dict[tuple[int, int], float] = {}  # the least cost for each landmark and guard
    visited: set[int] = set()
    frontier: list[tuple[float, int]] = [(0, start)]
    while frontier:
        so_far, node = heappop(frontier)
        if node in visited:
            continue
        visited.add(node)
        for target, cost, guard in graph.arcs[node]:
            if target not in landmarks:
                if target not in visited:
                    heappush(frontier, (so_far + cost, target))
            elif target != start:
                found[target, guard] = min(so_far + cost, found.get((target, guard), so_far + cost))
    return [Arc(target, cost, guard) for (target, guard), cost in sorted(found.items())], len(visited)
