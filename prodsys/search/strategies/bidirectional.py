"""Search from both ends. Each side has its own containers, and those of the backward side are named `back_…`.

A state *meets* a subgoal that it satisfies. Every start and every subgoal of the goal has its node before anything is
expanded, so a side that is exhausted has met the other wherever it can.
"""

from math import inf

from prodsys.search.options import Options
from prodsys.search.outcomes import CUTOFF, FAIL, Outcome
from prodsys.search.python.frontier import Frontier
from prodsys.search.python.graph import Graph
from prodsys.search.python.lists import Queue
from prodsys.search.python.meeting import BACKWARD, FORWARD, Meeting
from prodsys.search.python.tree import Tree


def bfs(tree: Tree, queue: Queue, back_tree: Tree, back_queue: Queue, meeting: Meeting, options: Options) -> Outcome:
    """Add a whole layer to the side whose last layer is smaller.

    While the sides have not met, every plan is longer than their depths together. So the first meeting is shortest.

    Complete. Optimal if all moves cost the same.

    >>> from prodsys import solve
    >>> solve("textbook/eight", strategy="bfs", direction="both").cost
    5
    """
    for goal in back_tree.starts():
        back_queue.push(goal)
    for start in tree.starts():
        queue.push(start)
        if _meets(meeting, FORWARD, start):
            return meeting.outcome(FAIL)
    moves = 0  # the depths of the two sides together
    while queue and back_queue:
        if moves == options.bound:
            return meeting.outcome(CUTOFF)
        if len(queue) <= len(back_queue):
            met = _add_layer(tree, queue, meeting, FORWARD)
        else:
            met = _add_layer(back_tree, back_queue, meeting, BACKWARD)
        if met:
            break
        moves += 1
    return meeting.outcome(FAIL)


def _add_layer(tree: Tree, queue: Queue, meeting: Meeting, side: int) -> bool:
    for _ in range(len(queue)):
        meeting.take_turn()
        for child in tree.expand(queue.pop()):
            if _meets(meeting, side, child):
                return True
            queue.push(child)
    return False


def _meets(meeting: Meeting, side: int, node: int) -> bool:
    for partner in meeting.partners(side, node):
        meeting.join(side, node, partner, 0.0)
        return True
    return False


def ucs(graph: Graph, frontier: Frontier, back_graph: Graph, back_frontier: Frontier, meeting: Meeting) -> Outcome:
    """Expand the node of least g on the side whose OPEN is smaller.

    The first meeting need not be the cheapest. A plan not yet seen passes through OPEN on both sides, so it costs at
    least the sum of their least g.

    Complete and optimal. If both OPEN lists have the same size, the forward side goes first.

    >>> from prodsys import solve
    >>> solve("textbook/salesman", strategy="ucs", direction="both").cost
    375
    """
    forward_size, backward_size = _open_both_sides(graph, frontier, back_graph, back_frontier, meeting)
    while frontier.least() + back_frontier.least() < meeting.cost:
        if forward_size <= backward_size:
            forward_size += _expand(graph, frontier, back_graph, meeting, FORWARD, False)
        else:
            backward_size += _expand(back_graph, back_frontier, graph, meeting, BACKWARD, False)
    return meeting.outcome(FAIL)


def mm(graph: Graph, frontier: Frontier, back_graph: Graph, back_frontier: Frontier, meeting: Meeting) -> Outcome:
    """MM (Holte, Felner, Sharon and Sturtevant, 2016): expand the node, of either side, with the least max(f, 2g).

    A plan not yet seen has a node in OPEN that is at most halfway along it, so it costs at least that least priority.

    Complete on a finite space. Optimal if h is admissible on both sides.

    >>> from prodsys import solve
    >>> solve("tiles", strategy="astar", direction="both").cost
    5
    """
    _open_both_sides(graph, frontier, back_graph, back_frontier, meeting)
    while frontier and back_frontier and min(frontier.least(), back_frontier.least()) < meeting.cost:
        if frontier.least() <= back_frontier.least():
            _expand(graph, frontier, back_graph, meeting, FORWARD, True)
        else:
            _expand(back_graph, back_frontier, graph, meeting, BACKWARD, True)
    return meeting.outcome(FAIL)


def _open_both_sides(
    graph: Graph, frontier: Frontier, back_graph: Graph, back_frontier: Frontier, meeting: Meeting
) -> tuple[int, int]:
    """Put the starts and the goals in OPEN, and give how many there are of each."""
    goals = back_graph.starts()
    for goal in goals:
        back_frontier.push(goal, back_graph.h(goal), back_graph.h(goal))
    starts = graph.starts()
    for start in starts:
        frontier.push(start, graph.h(start), graph.h(start))
        _note_meetings(start, 0.0, back_graph, meeting, FORWARD)
    return len(starts), len(goals)


def _expand(graph: Graph, frontier: Frontier, other: Graph, meeting: Meeting, side: int, informed: bool) -> int:
    """Expand the first node in OPEN, and give the change in the size of OPEN."""
    meeting.take_turn()
    node, growth = frontier.pop(), -1
    for child, cost in graph.successors(node):
        g = graph.g(node) + cost
        if g < graph.g(child):
            growth += graph.g(child) == inf
            graph.link(child, node, g)
            h = graph.h(child)
            frontier.push(child, g + max(h, g) if informed else g, h)
            _note_meetings(child, g, other, meeting, side)
    return growth


def _note_meetings(node: int, g: float, other: Graph, meeting: Meeting, side: int) -> None:
    for partner in meeting.partners(side, node):
        if g + other.g(partner) < meeting.cost:
            meeting.join(side, node, partner, g + other.g(partner))
