"""Searching for the plan with the greatest gain.

The space gives each gain as a negative cost, and each estimate likewise, so the best plan still has the least g. But a
longer path may now be better than its own beginning, so the first goal proves nothing, and a goal is expanded like any
other node. A cycle that gains leaves no plan the best: the search then ends with LOOP.
"""

from math import inf

from prodsys.search.options import FIRST, Options
from prodsys.search.outcomes import BOUND, CUTOFF, DEAD_END, FAIL, LOOP, ON_PATH, SOLVED, TOO_DEAR, Outcome
from prodsys.search.python.basics import Meter
from prodsys.search.python.frontier import Frontier
from prodsys.search.python.graph import Graph
from prodsys.search.python.lists import Marks, Queue
from prodsys.search.python.path import Path

_QUEUED = -1  # the mark of a node in OPEN
_FEW = 1000  # reopenings that are not worth avoiding


def astar(graph: Graph, frontier: Frontier, options: Options) -> Outcome:
    """A* that goes on after a goal, until no node in OPEN promises more than the best plan so far.

    Complete on a finite space. Optimal if h is admissible. Ties go to the node with the least still to gain.
    """
    best = threshold = inf
    for start in graph.starts():
        frontier.push(start, graph.h(start), -graph.h(start))
    while frontier and frontier.least() < threshold:
        node = frontier.pop()
        if graph.is_goal(node) and _is_wanted(graph.g(node), best, options):
            graph.solution(node)
            best = threshold = graph.g(node)
            if options.wanted != FIRST:  # a rounded f may lie just above an equal g
                threshold += 1e-7 * (1 + abs(best))
            if graph.h(node) == 0 and options.wanted == FIRST:
                continue
        for child, cost in graph.successors(node):
            g = graph.g(node) + cost
            if g < graph.g(child) - options.tolerance:
                if not graph.improve(child, node, g):
                    return LOOP
                h = graph.h(child)
                if g + h < threshold:
                    frontier.push(child, g + h, -h)
            elif options.wanted != FIRST and g <= graph.g(child) + options.tolerance:
                graph.tie(child, node)
    return SOLVED if best < inf else FAIL


def bellman_ford(graph: Graph, queue: Queue, pending: Queue, marks: Marks, meter: Meter, options: Options) -> Outcome:
    """With no estimate, every state must be seen. They are taken breadth first, and again whenever they improve.

    Complete on a finite space, and optimal. If all paths to a state are equally long, it is expanded once. If many
    nodes are reopened, OPEN is put in topological order, after which only cycles can cause more of that.
    """
    for start in graph.starts():
        _open(queue, marks, start)
    outcome = _correct_labels(graph, queue, marks, meter, options, True)
    if outcome == CUTOFF:
        _sort_topologically(graph, queue, pending, marks, meter)
        outcome = _correct_labels(graph, queue, marks, meter, options, False)
    return outcome


def _correct_labels(
    graph: Graph, queue: Queue, marks: Marks, meter: Meter, options: Options, may_give_up: bool
) -> Outcome:
    best = inf
    while queue:
        if may_give_up and meter.reopened > meter.stored + _FEW:
            return CUTOFF
        node = queue.pop()
        marks.put(node, 0)
        if graph.g(node) == inf:  # no path has been linked to it yet
            continue
        if graph.is_goal(node) and _is_wanted(graph.g(node), best, options):
            best = graph.g(node)
            graph.solution(node)
        for child, cost in graph.successors(node):
            g = graph.g(node) + cost
            if g < graph.g(child) - options.tolerance:
                if marks.of(child) != _QUEUED:
                    meter.reopened += graph.g(child) < inf
                    _open(queue, marks, child)
                if not graph.improve(child, node, g):
                    return LOOP
            elif options.wanted != FIRST and g <= graph.g(child) + options.tolerance:
                graph.tie(child, node)
    return SOLVED if best < inf else FAIL


def _sort_topologically(graph: Graph, queue: Queue, pending: Queue, marks: Marks, meter: Meter) -> None:
    """Kahn's algorithm: a node goes to OPEN once all its predecessors have. Those behind a cycle come last."""
    while queue:
        marks.put(queue.pop(), 0)
    node = 0
    while node < meter.stored:  # mark each node with the number of arcs into it
        for child, _ in graph.successors(node):
            marks.put(child, marks.of(child) + 1)
        node += 1
    for node in range(meter.stored):
        if marks.of(node) == 0:
            pending.push(node)
    while pending:
        node = pending.pop()
        _open(queue, marks, node)
        for child, _ in graph.successors(node):
            marks.put(child, marks.of(child) - 1)
            if marks.of(child) == 0:
                pending.push(child)
    for node in range(meter.stored):
        if marks.of(node) != _QUEUED:
            _open(queue, marks, node)


def _open(queue: Queue, marks: Marks, node: int) -> None:
    queue.push(node)
    marks.put(node, _QUEUED)


def _is_wanted(g: float, best: float, options: Options) -> bool:
    return g < best or (options.wanted != FIRST and g <= best + options.tolerance)


def beam(graph: Graph, layer: Queue, frontier: Frontier, options: Options) -> Outcome:
    """Breadth-first search that keeps, of each layer, the `width` nodes with the best g + h, and its best goal.

    Neither complete nor optimal. With no estimate, it keeps the nodes that have gained the most so far.
    """
    for start in graph.starts():
        frontier.push(start, graph.h(start))
    best, failure = inf, FAIL
    while frontier:
        while frontier and len(layer) < options.width:
            layer.push(frontier.pop())
        if frontier:
            failure = CUTOFF
            frontier.clear()
        while layer:
            node = layer.pop()
            if graph.is_goal(node) and graph.g(node) < best:
                best = graph.g(node)
                graph.solution(node)
            for child, cost in graph.successors(node):
                g = graph.g(node) + cost
                if g < graph.g(child):
                    if not graph.improve(child, node, g):
                        return LOOP
                    frontier.push(child, g + graph.h(child), -graph.h(child))
    return SOLVED if best < inf else failure


def branch_and_bound(path: Path, options: Options) -> Outcome:
    """BACKTRACK1 that goes on after a goal, and fails wherever g + h is no better than the best plan so far.

    Complete on a finite space. Optimal if h is admissible. Of equally good plans it keeps the first.
    """
    return _backtrack(path, options, True)


def every_path(path: Path, options: Options) -> Outcome:
    """With no estimate there is no bound, so branch and bound must try every loop-free path."""
    return _backtrack(path, options, False)


def _backtrack(path: Path, options: Options, is_informed: bool) -> Outcome:
    best, failure = inf, FAIL
    while path.advance():
        if path.loops():
            if path.cost_of_loop() < 0:
                return LOOP
            path.backtrack(ON_PATH)
            continue
        if path.is_goal() and path.g() < best:
            best = path.g()
            path.solution()
        if path.is_deadend():
            path.backtrack(DEAD_END)
        elif is_informed and path.g() + path.h() >= best:
            path.backtrack(TOO_DEAR)
        elif path.depth() >= options.bound:
            failure = CUTOFF
            path.backtrack(BOUND)
        else:
            path.expand()
    return SOLVED if path.found else failure
