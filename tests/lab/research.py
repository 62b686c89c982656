"""A researcher's code: strategies with parameters, for games and from both ends, and problems in Python."""

from math import inf

from prodsys.search import BACKWARD, CUTOFF, ESTIMATE, FAIL, FORWARD, LOOP, PAYOFF, SOLVED, heuristic, strategy


@strategy(complete=True, optimal="if-admissible", native=True)
def noisy(graph, frontier, random, note, pushes_of, *, w=1.0, shuffle=True, most=1000):
    """Weighted A* with ties broken at random."""
    for start in graph.starts():
        frontier.push(start, 0.0)
    while frontier:
        node = frontier.pop()
        if graph.is_goal(node):
            return graph.solution(node)
        for child, cost in graph.successors(node):
            g = graph.g(node) + cost
            if g < graph.g(child):
                graph.link(child, node, g)
                pushes_of[child] += 1
                note(child, pushes=pushes_of[child], most=most)
                frontier.push(child, g + w * graph.h(child), random.random() if shuffle else 0.0)
    return FAIL


@strategy(optimal=True)
def negamax(game, options, *, slack=0):
    """With slack it stops at a move that is nearly good enough, and is no longer exact."""

    def value():
        if game.is_over() or not game.has_moves():
            game.evaluate(game.payoff(), PAYOFF)
        elif game.depth() >= options.bound:
            game.evaluate(game.h(), ESTIMATE)
        else:
            game.expand()
            sign = 1 if game.maximizes() else -1
            while game.advance(-inf, inf):
                if game.repeats() or not value():
                    return False
                if sign * (found := game.retreat()) > sign * game.value() + slack:
                    game.prefer(found)
        game.remember(game.value(), game.value())
        return True

    game.begin(-inf, inf)
    return SOLVED if value() else LOOP


def forgetful(game):
    game.begin(-inf, inf)
    game.expand()
    game.advance(-inf, inf)
    return SOLVED


@strategy(complete=True, optimal=True)
def alternating(graph, frontier, back_graph, back_frontier, meeting, *, hasty=False):
    """Uniform-cost search from each end in turn. A hasty one takes the first meeting."""
    sides = {FORWARD: (graph, frontier, back_graph), BACKWARD: (back_graph, back_frontier, graph)}

    def reach(side, node, g):
        sides[side][1].push(node, g)
        for partner in meeting.partners(side, node):
            if (cost := g + sides[side][2].g(partner)) < meeting.cost:
                meeting.join(side, node, partner, cost)

    for side in sides:
        for start in sides[side][0].starts():
            reach(side, start, 0.0)
    side = FORWARD
    while frontier.least() + back_frontier.least() < meeting.cost and not (hasty and meeting.cost < inf):
        own, queue, _ = sides[side]
        meeting.take_turn()
        node = queue.pop()
        for child, cost in own.successors(node):
            if (g := own.g(node) + cost) < own.g(child):
                own.link(child, node, g)
                reach(side, child, g)
        side = BACKWARD if side == FORWARD else FORWARD
    return meeting.outcome(FAIL)


@heuristic(native=True)
def misplaced(state, goal, *, times=1):
    return times * sum(tile != 0 and tile != goal.board[cell] for cell, tile in state.board.items())


CACHE = {}


@strategy(native=True)
def with_global(tree):
    for start in tree.starts():
        CACHE[start] = 1
    return CUTOFF


@strategy(native=True)
def with_two_types(tree):
    best = (0, 0)
    for start in tree.starts():
        best = start
    return CUTOFF if best == 0 else FAIL


@strategy(native=True)
def with_unknown_method(tree):
    tree.children(0)
    return CUTOFF


@strategy(native=True)
def with_open_end(tree):
    for _ in tree.starts():
        return CUTOFF


@strategy(native=True)
def with_wrong_call(tree):
    return tree.solution(0, 1)


class Climb:
    def __init__(self, top=10):
        self.top = top

    def starts(self):
        return [1]

    def successors(self, n):
        return [(name, to, 1) for name, to in (("add", n + 1), ("double", 2 * n)) if to <= self.top]

    def is_goal(self, n):
        return n / self.top == 1


def climbs(step=1):
    return {"low": [Climb(4 * step), Climb(7 * step)], "high": Climb(64 * step)}
