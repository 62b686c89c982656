"""Monte Carlo tree search, with the selection rule UCT (Kocsis and Szepesvári, 2006).

The tree's nodes are numbers, with 0 for the root. The children of a node have the numbers from `first_child_of[node]`
on, in the order of their moves; 0 there means that it is still a leaf. Totals are of payoffs to MAX.
"""

from math import inf, log, sqrt

from prodsys.search.games import ESTIMATE, PAYOFF
from prodsys.search.options import Options
from prodsys.search.outcomes import SOLVED, Outcome
from prodsys.search.python.game import GameTree
from prodsys.search.python.numbers import Note, Numbers
from prodsys.search.python.random import Random


def mcts(
    game: GameTree, random: Random, note: Note, options: Options,
    visits_of: Numbers, total_of: Numbers, first_child_of: Numbers, node_of: Numbers,
    *, playouts: int = 10_000, exploration: float = 1.4,
) -> Outcome:  # fmt: skip
    """Select a leaf, expand it, play on at random, and back the payoff up. In the end, make the most visited move.

    The value is that move's mean payoff, so it is an estimate. A playout also ends at the bound, where it is worth h,
    and where a position recurs, which counts as 0.

    >>> from prodsys import solve
    >>> solve("tictactoe", strategy="mcts", param={"playouts": 1000}).move
    'MARK((2, 2))'
    """
    game.begin(game.worst, game.best)
    nodes, least, most = 1, inf, -inf  # and the range of the payoffs so far
    for _ in range(max(playouts, 1)):
        node = leaf_depth = 0
        while visits_of[node] > 0 or node == 0:  # selection and expansion
            moves = _moves_or_value(game, options.bound)
            if moves == 0:
                break
            if first_child_of[node] == 0:
                first_child_of[node], nodes = nodes, nodes + moves
            first, spread = int(first_child_of[node]), most - least if most > least else 1.0
            move = _uct(game, visits_of, total_of, node, first, moves, exploration * spread)
            _play(game, move)
            node, leaf_depth = first + move, leaf_depth + 1
            node_of[leaf_depth] = node
        else:
            _simulate(game, random, options.bound)
        payoff = game.value()
        note(payoff=payoff / options.scale)
        least, most = min(least, payoff), max(most, payoff)
        while game.depth() > leaf_depth:
            game.retreat()
        if leaf_depth == 0:  # the game is over before it begins
            return SOLVED
        for depth in range(leaf_depth, -1, -1):  # backing up
            node = int(node_of[depth])
            visits_of[node] += 1
            total_of[node] += payoff
            note(visits=visits_of[node], mean=total_of[node] / visits_of[node] / options.scale)
            if depth > 0:
                game.retreat()
    return _make_most_visited_move(game, visits_of, total_of)


def _uct(game: GameTree, visits_of: Numbers, total_of: Numbers, node: int, first: int, moves: int, c: float) -> int:
    """An untried move, or else the one with the greatest mean + c × sqrt(ln N / n), as the player to move sees it."""
    best, greatest, sign = 0, -inf, 1 if game.maximizes() else -1
    for move in range(moves):
        visits = visits_of[first + move]
        if visits == 0:
            return move
        score = sign * total_of[first + move] / visits + c * sqrt(log(visits_of[node]) / visits)
        if score > greatest:
            best, greatest = move, score
    return best


def _simulate(game: GameTree, random: Random, bound: int) -> None:
    moves = _moves_or_value(game, bound)
    while moves > 0:
        _play(game, random.randrange(moves))
        moves = _moves_or_value(game, bound)


def _moves_or_value(game: GameTree, bound: int) -> int:
    """Expand the position, and give the number of its moves. Where play ends, give the position its value."""
    if game.depth() > 0 and game.repeats():
        game.evaluate(0.0, ESTIMATE)
        return 0
    moves = 0 if game.is_over() else game.expand()
    if moves == 0:
        game.evaluate(game.payoff(), PAYOFF)
    elif game.depth() >= bound:
        game.evaluate(game.h(), ESTIMATE)
        return 0
    return moves


def _make_most_visited_move(game: GameTree, visits_of: Numbers, total_of: Numbers) -> Outcome:
    best = 1  # the root's children were the first to be numbered
    for child in range(1, 1 + game.expand()):
        if visits_of[child] > visits_of[best]:
            best = child
    _play(game, best - 1)
    game.evaluate(total_of[best] / visits_of[best], ESTIMATE)
    game.prefer(game.retreat())
    game.remember(game.value(), game.value())
    return SOLVED


def _play(game: GameTree, move: int) -> None:
    game.choose(move)
    game.advance(game.worst, game.best)
