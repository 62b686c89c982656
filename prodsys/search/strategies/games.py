"""Two-player games. Each turn of the outer loop is one call of the recursive procedure; the inner loop returns.

A transposition table keeps a lower and an upper bound on the value of each position. Under a depth bound a position
has one entry for each depth, so the table never changes an answer. Play that comes back to a position has no value
by these definitions, and ends the search.
"""

from prodsys.search.games import ESTIMATE, PAYOFF, TABLE
from prodsys.search.options import Options
from prodsys.search.outcomes import LOOP, SOLVED, Outcome
from prodsys.search.python.game import GameTree


def minimax(game: GameTree, options: Options) -> Outcome:
    """Back up the greatest value of the children where MAX moves, and the least where MIN does."""
    game.begin(game.worst, game.best)
    while not game.repeats():
        if game.lower() == game.upper():
            game.evaluate(game.lower(), TABLE)
        else:
            _evaluate_or_expand(game, options.bound)
        while not game.advance(game.worst, game.best):
            game.remember(game.value(), game.value())
            if game.depth() == 0:
                return SOLVED
            _back_up(game)
    return LOOP


def alphabeta(game: GameTree, options: Options) -> Outcome:
    """Minimax that skips what cannot matter: higher up, MAX is already sure of alpha, and MIN of beta."""
    game.begin(game.worst, game.best)
    while not game.repeats():
        if game.lower() >= game.beta() or game.lower() == game.upper():
            game.evaluate(game.lower(), TABLE)
        elif game.upper() <= game.alpha():
            game.evaluate(game.upper(), TABLE)
        else:
            _evaluate_or_expand(game, options.bound)
        while not _try_next_move(game):
            value = game.value()  # outside the window it is only a bound
            game.remember(value if value > game.alpha() else game.worst, value if value < game.beta() else game.best)
            if game.depth() == 0:
                return SOLVED
            _back_up(game)
            if game.value() >= game.beta() if game.maximizes() else game.value() <= game.alpha():
                game.cut_off()
    return LOOP


def _try_next_move(game: GameTree) -> bool:
    if game.maximizes():
        return game.advance(max(game.alpha(), game.value()), game.beta())
    return game.advance(game.alpha(), min(game.beta(), game.value()))


def _evaluate_or_expand(game: GameTree, bound: int) -> None:
    if game.is_over():
        game.evaluate(game.payoff(), PAYOFF)
    elif game.depth() >= bound and game.has_moves():
        game.evaluate(game.h(), ESTIMATE)
    elif game.depth() >= bound or game.expand() == 0:
        game.evaluate(game.payoff(), PAYOFF)


def _back_up(game: GameTree) -> None:
    value = game.retreat()
    if value > game.value() if game.maximizes() else value < game.value():
        game.prefer(value)
