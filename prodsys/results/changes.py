"""What the firings of the recognize-act cycle did to the working memory."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple, cast

from prodsys.chaining.history import History
from prodsys.ir.model import Cells
from prodsys.language.clauses import move_namer
from prodsys.language.rulebase import MOST_DRAWN, RuleBase
from prodsys.ruleset import RuleSet, State

_BATCH = 4096  # moves


class Difference(NamedTuple):
    """A cell of `bool` is a fact only while it is true. Any other cell loses one fact as it gains another."""

    added: tuple[str, ...]
    removed: tuple[str, ...]


class Moment(State):
    """The state after some firings. Its cells are worked out when they are read, so a long run keeps only changes."""

    def __init__(self, rules: RuleSet, history: History, step: int) -> None:
        self._rules, self._history, self._step = rules, history, step

    @property
    def _cells(self) -> Cells:  # type: ignore[override]
        return self._history.state_at(self._step)


class Moments(Sequence[Moment]):
    """From the start to the end of a history. Each is made when it is asked for."""

    def __init__(self, rules: RuleSet, history: History) -> None:
        self._at, self._steps = partial(Moment, rules, history), range(len(history.moves) + 1)

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, index: Any) -> Any:
        steps = self._steps[index]
        return tuple(map(self._at, steps)) if isinstance(steps, range) else self._at(steps)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | Moments) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))


class Changes:
    def __init__(self, rules: RuleSet, history: History) -> None:
        self._rules, self.history = rules, history

    @property
    def base(self) -> RuleBase:
        return self._rules._rule_base

    @property
    def is_small(self) -> bool:
        """Whether a state has few enough cells to be drawn after each firing."""
        return len(self.history.start) <= MOST_DRAWN

    def path(self) -> tuple[tuple[str, ...], tuple[State, ...], tuple[str | None, ...] | None]:
        """The moves, the states and the sayings, as a plan has them."""
        rules, history = self._rules, self.history
        said = tuple(history.said) if rules.file.has_sayings else None
        return names_of(rules, history.moves), cast(tuple[State, ...], Moments(rules, history)), said

    def of(self, step: int) -> Difference:
        """Of one firing, counted from 1."""
        cells, holding = sorted(self.history.cells_changed(step)), self.base.facts.holding
        removed = tuple(holding(cells, self.history.cells_at(step - 1)))
        return Difference(tuple(holding(cells, self.history.cells_at(step))), removed)

    def following(self, step: int) -> list[str]:
        """The automatic rules that followed one firing, with what they say."""
        if not self._rules.model.automatic:
            return []
        file, state = self._rules.file, self.history.state_at(step - 1)
        return list(map(file.firing_name, file.firings_after(state, self.history.moves[step - 1])))

    def in_all(self, most: int | None = None) -> tuple[Difference, int]:
        """From the start to the end, in at most so many cells; and how many more cells have changed."""
        cells = self.history.changed_cells()
        holding, shown = self.base.facts.holding, cells[:most]
        added, removed = (
            holding(shown, self.history.cells_at(len(self.history.moves))),
            holding(shown, self.history.start),
        )
        return Difference(tuple(added), tuple(removed)), len(cells) - len(shown)

    def final_json(self) -> dict[str, Any]:
        return self.base.facts.as_json(self.history.cells_at(len(self.history.moves)))


def names_of(rules: RuleSet, moves: Sequence[int]) -> tuple[str, ...]:
    """In each batch, the moves of a rule are named together."""
    names, namer_for = list[str](), cache(move_namer)
    for batch in (moves[first : first + _BATCH] for first in range(0, len(moves), _BATCH)):
        in_order, named = sorted(batch), list[str]()
        while len(named) < len(in_order):
            rule = rules.model.rule_of(in_order[len(named)])
            named += namer_for(rule)(in_order[len(named) : bisect_left(in_order, rule.first_move + rule.size)])
        names += map(dict(zip(in_order, named, strict=True)).__getitem__, batch)
    return tuple(names)
