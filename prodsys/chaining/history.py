"""The states along a plan, kept as the changes that its moves make."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import compress, count
from operator import ne

from prodsys.checkpoints import checkpoint
from prodsys.collector import collector_paused
from prodsys.errors import Diagnostic, InputError
from prodsys.ir.model import Cells
from prodsys.language.faults import Fault
from prodsys.language.operations import Numeric
from prodsys.language.rulebase import RuleBase
from prodsys.language.rulefile import RuleFile

Change = tuple[int, int, int]  # a cell, its old code and its new one


class History:
    """Step 0 is the start. One list of cells is moved to whichever step is asked for, so near steps are cheap."""

    def __init__(self, start: Cells) -> None:
        self.start = start
        self.moves: list[int] = []
        self.changes: list[list[Change]] = []  # of each move
        self.said: list[str | None] = []
        self.costs: list[Numeric] = []  # exact, so that their sum does not depend on their order
        self._cells, self._step = list(start), 0
        self._state: tuple[int, Cells] = 0, start

    def cells_at(self, step: int) -> list[int]:
        """Good only until another step is asked for."""
        cells = self._cells
        for changes in self.changes[self._step : step]:
            for cell, _, new in changes:
                cells[cell] = new
        for changes in reversed(self.changes[step : self._step]):
            for cell, old, _ in changes:
                cells[cell] = old
        self._step = step
        return cells

    def state_at(self, step: int) -> Cells:
        if self._state[0] != step:
            self._state = step, tuple(self.cells_at(step))
        return self._state[1]

    def last_like_the_end(self) -> int:
        """After a loop, the latest earlier step that has the last state."""
        end, differing = self.cells_at(len(self.moves)), set[int]()
        for step in reversed(range(len(self.moves))):
            for cell, old, _ in self.changes[step]:
                (differing.discard if old == end[cell] else differing.add)(cell)
            if not differing:
                return step
        return len(self.moves)

    def changed_cells(self) -> list[int]:
        """Those that end with another code than they started with."""
        return list(compress(count(), map(ne, self.start, self.cells_at(len(self.moves)))))


@collector_paused()
def replayed(base: RuleBase, start: Cells, moves: Sequence[int], settling: bool = True) -> History:
    """Make the moves by the rule file's own text, in place. Raises `InputError` if one cannot be made.

    Without `settling`, automatic rules fire only where they are among the moves.
    """
    history = History(start)
    cells, file, model, meter = history.cells_at(0), base.file, base.model, base.interpreter.meter
    is_plain, has_sayings = not (settling and model.automatic), file.has_sayings
    has_deadends = settling and bool(model.deadends)
    first = end = 0  # the moves of the rule that fired last
    for step, move in enumerate(moves):
        if not first <= move < end:
            clauses = file.clauses(move)
            first, end = clauses.rule.first_move, clauses.rule.first_move + clauses.rule.size
        if meter.spent or not step & 0xFF:
            checkpoint()
            meter.reset()
        try:
            environment = clauses.arguments(move, cells)
            writes = clauses.writes(environment) if is_plain and not clauses.unmet(environment) else {}
            changes = [(cell, cells[cell], new) for cell, new in writes.items() if cells[cell] != new]
            cost = clauses.cost(environment) if changes else 0
        except Fault:
            changes = []
        if not changes or (has_deadends and file.deadend(cells)):  # type: ignore[arg-type]
            changes, cost = _slowly(file, tuple(cells), move)
        if has_sayings:
            history.said.append(file.said(cells, move))  # type: ignore[arg-type]
        for cell, _, new in changes:
            cells[cell] = new
        history.changes.append(changes)
        history.costs.append(Fraction(cost) if type(cost) is float else cost)
    history.moves, history._step = list(moves), len(moves)
    return history


def _slowly(file: RuleFile, state: Cells, move: int) -> tuple[list[Change], Numeric]:
    """With the automatic rules that follow the move, or with the reason why it cannot be made."""
    made = file.deadend(state) or file.apply(state, move)
    if isinstance(made, Diagnostic):
        raise does_not_work(made)
    pairs = enumerate(zip(state, made.states[0], strict=True))
    return [(cell, old, new) for cell, (old, new) in pairs if old != new], made.cost


def does_not_work(why: Diagnostic) -> InputError:
    notes = (why.message, *why.notes)
    return InputError(Diagnostic("the strategy reported a plan that does not work", why.span, None, notes))
