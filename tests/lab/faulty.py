"""Strategies with one classic fault each."""

from prodsys.search import BOUND, CUTOFF, FAIL, ON_PATH, SOLVED


def no_reopening(graph, frontier):
    for start in graph.starts():
        frontier.push(start, graph.h(start))
    while frontier:
        node = frontier.pop()
        if graph.is_goal(node):
            return graph.solution(node)
        for child, cost in graph.successors(node):
            g = graph.g(node) + cost
            if g < graph.g(child) and not frontier.is_closed(child):
                graph.link(child, node, g)
                frontier.push(child, g + graph.h(child))
    return FAIL


def goal_on_generation(graph, frontier):
    for start in graph.starts():
        if graph.is_goal(start):
            return graph.solution(start)
        frontier.push(start, 0)
    while frontier:
        node = frontier.pop()
        for child, cost in graph.successors(node):
            if graph.g(node) + cost < graph.g(child):
                graph.link(child, node, graph.g(node) + cost)
                if graph.is_goal(child):
                    return graph.solution(child)
                frontier.push(child, graph.g(child))
    return FAIL


def visited_under_a_bound(tree, stack, options):
    depth, failure = dict.fromkeys(tree.starts(), 0), FAIL
    for start in list(depth):
        stack.push(start)
    while stack:
        node = stack.pop()
        if tree.is_goal(node):
            return tree.solution(node)
        if depth[node] >= options.bound:
            failure = CUTOFF
            continue
        for child in tree.expand(node):
            depth[child] = depth[node] + 1
            stack.push(child)
    return failure


def cut_off_as_failure(path, options):
    while path.advance():
        if path.loops() or path.is_deadend():
            path.backtrack(ON_PATH)
        elif path.is_goal():
            path.solution()
            return SOLVED
        elif path.depth() >= options.bound:
            path.backtrack(BOUND)
        else:
            path.expand()
    return FAIL


def deepening_for_ever(path):
    bound = 0
    while True:
        path.restart(bound)
        while path.advance():
            if path.is_goal():
                path.solution()
                return SOLVED
            if path.loops() or path.is_deadend() or path.depth() >= bound:
                path.backtrack(BOUND)
            else:
                path.expand()
        bound += 1


def spinning(tree):
    while True:
        pass
