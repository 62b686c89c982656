"""Two-player games, with the textbook's recursion kept on a stack, so that a game may be of any length.

Each turn of the outer loop is one call of MAX-VALUE or MIN-VALUE, and each turn of the inner loop is one return.

A transposition table keeps a lower and an upper bound on the value of each position. Under a depth bound a position
has one entry for each depth, so the table never changes an answer. Play that comes back to a position has no value
by these definitions, and ends the search.
"""

from prodsys.search.games import ESTIMATE, PAYOFF, TABLE
from prodsys.search.options import Options
from prodsys.search.outcomes import LOOP, SOLVED, Outcome
from prodsys.search.python.game import GameTree


def minimax(game: GameTree, options: Options) -> Outcome:
    """Back up the greatest value of the children where MAX moves, and the least where MIN does.

    Complete if no position can recur. The value is exact unless the bound was reached.

    >>> from prodsys import solve
    >>> result = solve("tictactoe", strategy="minimax", bound=2)
    >>> result.value, result.move, result.visited
    (1, 'MARK((2, 2))', 34)
    """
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
            value = game.retreat()
            is_better = value > game.value() if game.maximizes() else value < game.value()
            if is_better:
                game.prefer(value)
    return LOOP


def alphabeta(game: GameTree, options: Options) -> Outcome:
    """Minimax that skips what cannot matter: higher up, MAX is already sure of alpha, and MIN of beta.

    It gives minimax's value and move. How much it skips depends on how early the good moves are tried.

    >>> from prodsys import solve
    >>> result = solve("tictactoe", strategy="alphabeta", bound=2)
    >>> result.value, result.move, result.visited
    (1, 'MARK((2, 2))', 20)
    """
    game.begin(game.worst, game.best)
    while not game.repeats():
        if not _look_up(game):
            _evaluate_or_expand(game, options.bound)
        while not _try_next_move(game):
            _store(game)
            if game.depth() == 0:
                return SOLVED
            value = game.retreat()
            if game.maximizes():
                _max_value(game, value)
            else:
                _min_value(game, value)
    return LOOP


def _max_value(game: GameTree, value: float) -> None:
    """MAX-VALUE, once a move has returned its value: v ← max(v, value); if v ≥ β, return v."""
    if value > game.value():
        game.prefer(value)
    if game.value() >= game.beta():
        game.cut_off()


def _min_value(game: GameTree, value: float) -> None:
    """MIN-VALUE, once a move has returned its value: v ← min(v, value); if v ≤ α, return v."""
    if value < game.value():
        game.prefer(value)
    if game.value() <= game.alpha():
        game.cut_off()


def _try_next_move(game: GameTree) -> bool:
    """MAX passes down α ← max(α, v), and MIN passes down β ← min(β, v)."""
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


def _look_up(game: GameTree) -> bool:
    """Take the value from the table, if it is exact there or known to lie outside the window from α to β."""
    if game.lower() >= game.beta() or game.lower() == game.upper():
        game.evaluate(game.lower(), TABLE)
    elif game.upper() <= game.alpha():
        game.evaluate(game.upper(), TABLE)
    else:
        return False
    return True


def _store(game: GameTree) -> None:
    """A value of at most α is only an upper bound, and one of at least β only a lower bound."""
    value = game.value()
    game.remember(value if value > game.alpha() else game.worst, value if value < game.beta() else game.best)
