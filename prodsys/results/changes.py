"""What the firings of the recognize-act cycle did to the working memory."""

from typing import Any, NamedTuple

from prodsys.chaining.history import History
from prodsys.ir.model import Cells
from prodsys.language.rulebase import MOST_DRAWN, RuleBase
from prodsys.ruleset import RuleSet, State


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

    def of(self, step: int) -> Difference:
        """Of one firing, counted from 1."""
        cells, holding = sorted(cell for cell, _, _ in self.history.changes[step - 1]), self.base.facts.holding
        removed = tuple(holding(cells, self.history.cells_at(step - 1)))
        return Difference(tuple(holding(cells, self.history.cells_at(step))), removed)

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
