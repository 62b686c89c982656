"""What the firings of the recognize-act cycle did to the working memory."""

from typing import Any, NamedTuple

from prodsys.chaining.history import Change, History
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
        return self._between(step - 1, step, self.history.changes[step - 1])

    def in_all(self, most: int | None = None) -> tuple[Difference, int]:
        """From the start to the end, in at most so many cells; and how many more cells have changed."""
        changes = self.history.net_changes()
        return self._between(0, len(self.history.moves), changes[:most]), len(changes) - len(changes[:most])

    def _between(self, before: int, after: int, changes: list[Change]) -> Difference:
        cells, holding = sorted(cell for cell, _, _ in changes), self.base.facts.holding
        removed = tuple(holding(cells, self.history.cells_at(before)))
        return Difference(tuple(holding(cells, self.history.cells_at(after))), removed)

    def final_json(self) -> dict[str, Any]:
        return self.base.facts.as_json(self.history.cells_at(len(self.history.moves)))
