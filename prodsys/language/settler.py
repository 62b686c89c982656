"""Finding the first automatic instance that applies, by the rule file's own text, in cells that change in place.

An instance that does not apply sleeps until a cell that it read has changed. With it sleep the instances after it that
differ only in parameters which it had not yet used.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from typing import NamedTuple

from prodsys.checkpoints import checkpoint
from prodsys.errors import InputError
from prodsys.ir.model import Cells, Rule, WatchedCells
from prodsys.ir.sparse import as_state, differing, editable, sparse
from prodsys.ir.terms import may_differ
from prodsys.language.assignment import Writes
from prodsys.language.clauses import Clauses
from prodsys.language.faults import Fault
from prodsys.language.operations import Numeric

_MANY = 20_000  # runs of instances, which are not worth putting to sleep for the sake of a few firings
_FEW_FIRINGS = 20
_MOST_ASLEEP = 1_000_000  # runs of one rule


class Instance(NamedTuple):
    """One that applies. The least fires."""

    rank: Numeric
    move: int
    writes: Writes  # without those that change nothing
    cost: Numeric


class Settler:
    def __init__(
        self,
        rules: Iterable[Rule],
        start: Cells,
        clauses: Callable[[int], Clauses],
        mistake: Callable[[Fault, int, Cells], InputError],
    ) -> None:
        self.cells, self._clauses, self._mistake = editable(start), clauses, mistake
        self.before_reading: Callable[[int, int], None] | None = None  # is given a move and a cell, and may raise
        rules = [rule for rule in rules if rule.size]
        self._are_ranked = may_differ([rule.rank for rule in rules])
        self._awake = [(rule.first_move, rule.first_move + rule.size) for rule in rules]  # a heap of runs of moves
        self._asleep: dict[int, int] = {}  # the end of each run, by its first move
        self._readers: dict[int, set[int]] = defaultdict(set)  # by cell, the runs that it wakes
        self._ready: dict[int, Instance] = {}  # those asleep that apply, if ranks may differ
        self._asked = 0

    def move_to(self, state: Cells) -> None:
        if (large := sparse(state)) and large.backgrounds != self.cells.backgrounds:  # type: ignore[attr-defined]
            self.write({cell: self.cells[cell] for cell in self._readers})
            self.cells = editable(state)
        self.write({cell: state[cell] for cell in differing(self.cells, state)})

    def write(self, writes: Writes) -> None:
        for cell, code in writes.items():
            self.cells[cell] = code
            for first in self._readers.pop(cell, ()):
                if first in self._asleep:
                    heappush(self._awake, (first, self._asleep.pop(first)))
                    self._ready.pop(first, None)

    def first(self) -> Instance | None:
        """Unless their ranks may differ, the instances after the first that applies are not looked at."""
        self._asked += 1
        found, unwatched = list[Instance](), []
        try:
            while self._awake and (self._are_ranked or not found):
                clauses = self._clauses(self._awake[0][0])
                if self._is_watched(clauses):
                    found += self._look_at_next(clauses)
                else:
                    unwatched.append(heappop(self._awake))
                    found += self._among_suspects(clauses)
        finally:
            for run in unwatched:
                heappush(self._awake, run)
        return min([*found, *self._ready.values()], default=None, key=lambda each: each[:2])

    def _is_watched(self, clauses: Clauses) -> bool:
        runs = clauses.rule.size // clauses.most_alike
        return runs <= (_MOST_ASLEEP if self._asked > _FEW_FIRINGS else _MANY) or bool(self.before_reading)

    def _look_at_next(self, clauses: Clauses) -> list[Instance]:
        (move, end), read = self._awake[0], list[int]()
        instance, alike = self._tried(clauses, move, read)
        if instance and not self._are_ranked:
            return [instance]
        heappop(self._awake)
        following = self._asleep[move] = min(end, move + alike - (move - clauses.rule.first_move) % alike)
        if following < end:
            heappush(self._awake, (following, end))
        for cell in read:
            self._readers[cell].add(move)
        if instance:
            self._ready[move] = instance
        return []

    def _among_suspects(self, clauses: Clauses) -> list[Instance]:
        from prodsys.language.suspects import suspects

        found = []
        for move in suspects(clauses.rule, self.cells, if_it_fires=True):  # type: ignore[arg-type]
            if instance := self._tried(clauses, move, [])[0]:
                found.append(instance)
                if not self._are_ranked:
                    break
        return found

    def _tried(self, clauses: Clauses, move: int, read: list[int]) -> tuple[Instance | None, int]:
        """The instance, if it applies; and how many in a row, at most, fare as it does."""

        def look(cell: int) -> int:
            if self.before_reading:
                self.before_reading(move, cell)
            read.append(cell)
            return self.cells[cell]

        checkpoint()
        environment = clauses.arguments(move, WatchedCells(look))
        try:
            if unmet := clauses.unmet(environment):
                return None, clauses.alike[unmet]
            if writes := {cell: code for cell, code in clauses.writes(environment).items() if look(cell) != code}:
                cost = clauses.cost(environment)
                return Instance(clauses.rank(environment), move, writes, cost), 1
            return None, 1
        except Fault as fault:
            raise self._mistake(fault, move, as_state(self.cells)) from None
