"""Small explicit games, with their values worked out slowly and plainly."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from prodsys.search.games import GameSpace
from prodsys.testing.graphs import Digraph
from prodsys.testing.spaces import game_space_of

_MOST_POSITIONS, _REACH = 14, 5  # a move leads at most so many positions on, so lines of play often meet


class Position(NamedTuple):
    children: tuple[int, ...]  # later positions; where there is none, the game is over
    maximizes: bool
    payoff: int
    estimate: int


class Game(NamedTuple):
    """Play begins at position 0. A player may move twice in a row."""

    positions: tuple[Position, ...]

    def value(self, bound: int, at: int = 0) -> int:
        """By minimax, looking so many moves ahead."""
        children, maximizes, payoff, estimate = self.positions[at]
        if not children or bound == 0:
            return estimate if children else payoff
        return (max if maximizes else min)(self.value(bound - 1, child) for child in children)

    def name(self, position: int) -> str:
        return self._graph().name(position)

    def space(self) -> GameSpace:
        _, maximizes, payoffs, _ = zip(*self.positions, strict=True)
        return game_space_of(self._graph(), maximizes, payoffs)

    def rules(self) -> str:
        """The same game as a rule file."""
        moves = self._graph()._replace(h=[]).rules().replace(" cost 1", "")
        tables = {
            field: ", ".join(
                f"{self.name(n)}: {str(getattr(each, field)).lower()}" for n, each in enumerate(self.positions)
            )
            for field in ("maximizes", "payoff", "estimate")
        }
        lines = [f"const {field}_at[Node] = {{{table}}}" for field, table in tables.items()]
        lines += ["maximize maximizes_at[at]", "payoff payoff_at[at]", "heuristic h = estimate_at[at]"]
        return moves + "\n".join(lines) + "\n"

    def simpler(self) -> Iterator["Game"]:
        """Games that are one step simpler."""
        numbered = list(enumerate(self.positions))
        for gone in range(1, len(numbered)):
            yield Game(tuple(_without(each, gone) for number, each in numbered if number != gone))
        for number, each in numbered:
            changes = [each._replace(children=tuple(c for c in each.children if c != gone)) for gone in each.children]
            for changed in (*changes, each._replace(payoff=0), each._replace(estimate=0)):
                if changed != each:
                    yield Game((*self.positions[:number], changed, *self.positions[number + 1 :]))

    def _graph(self) -> Digraph:
        arcs = [(tail, head, 1.0) for tail, each in enumerate(self.positions) for head in each.children]
        endings = {number for number, each in enumerate(self.positions) if not each.children}
        return Digraph(len(self.positions), arcs, [0], endings, set(), [each.estimate for each in self.positions])


def game(below: Callable[[int], int]) -> Game:
    """`below(n)` chooses a number from 0 to n - 1."""
    size, positions = 1 + max(below(_MOST_POSITIONS), below(_MOST_POSITIONS)), []
    for number in range(size):
        moves = 0 if number and below(4) == 0 else 1 + below(4)
        children = dict.fromkeys(number + 1 + below(_REACH) for _ in range(moves))
        within = tuple(child for child in children if child < size)
        positions.append(Position(within, below(2) == 0, below(9) - 4, below(9) - 4))
    return Game(tuple(positions))


def _without(position: Position, gone: int) -> Position:
    return position._replace(children=tuple(child - (child > gone) for child in position.children if child != gone))
