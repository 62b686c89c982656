"""The states along a plan, kept as the changes that its moves make."""

from array import array
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, cast

from prodsys.checkpoints import checkpoint
from prodsys.collector import collector_paused
from prodsys.errors import Diagnostic, InputError, does_not_work
from prodsys.ir.model import Cells, Rule
from prodsys.ir.sparse import as_state, differing, editable, sparse
from prodsys.language.assignment import Writes
from prodsys.language.automatic import AutomaticRules, cost_of
from prodsys.language.faults import Fault
from prodsys.language.operations import Numeric
from prodsys.language.plain_facts import PlainRule
from prodsys.language.rulebase import RuleBase

_BATCH = 1024  # moves between two looks at the limits


class History:
    """Step 0 is the start. One list of cells is moved to whichever step is asked for, so near steps are cheap."""

    def __init__(self, start: Cells, moves: Sequence[int]) -> None:
        self.start, self.moves = start, moves
        self.said: list[str | None] = []
        self.costs: list[Numeric] = []  # exact, so that their sum does not depend on their order
        self._changed = array("q")  # the cell of each change, in the order in which they were made
        self._other: list[int] = []  # its code on the other side of the change, seen from the present step
        self._ends = array("q", [0])  # how many changes had been made by each step
        self._cells, self._step = editable(start), 0
        self._state: tuple[int, Cells] = 0, start

    def cells_changed(self, step: int) -> Sequence[int]:
        return self._changed[self._ends[step - 1] : self._ends[step]]

    def cells_at(self, step: int) -> list[int]:
        """Good only until another step is asked for."""
        cells, other, here, there = self._cells, self._other, self._ends[self._step], self._ends[step]
        for change in range(here, there) if here < there else reversed(range(there, here)):
            cell = self._changed[change]
            cells[cell], other[change] = other[change], cells[cell]
        self._step = step
        return cells

    def state_at(self, step: int) -> Cells:
        if self._state[0] != step:
            self._state = step, as_state(self.cells_at(step))
        return self._state[1]

    def last_like_the_end(self) -> int:
        """After a loop, the latest earlier step that has the last state."""
        end, different = self.state_at(len(self.moves)), set[int]()
        for step in reversed(range(len(self.moves))):
            cells = self.cells_at(step)
            for cell in self.cells_changed(step + 1):
                (different.discard if cells[cell] == end[cell] else different.add)(cell)
            if not different:
                return step
        return len(self.moves)

    def changed_cells(self) -> list[int]:
        """Those that end with another code than they started with."""
        return differing(self.start, self.cells_at(len(self.moves)))

    def add(self, writes: Writes, cost: Numeric) -> None:
        """The next step: codes for some cells."""
        cells = self._cells
        for cell, code in writes.items():
            if cells[cell] != code:
                self._changed.append(cell)
                self._other.append(cells[cell])
                cells[cell] = code
        self._ends.append(len(self._other))
        self.costs.append(Fraction(cost) if type(cost) is float else cost)
        self._step += 1

    def add_plain(self, plain: PlainRule, rule: Rule, cost: Numeric, most: int) -> int:
        """The next steps, for as long as they are of this rule and can be made. Gives how many there were.

        This is the inner loop of a long replay, so `Fact.cell` and `add` are written out.
        """
        cells: Any = large.held if (large := sparse(self._cells)) else self._cells
        changed, other, ends = self._changed, self._other, self._ends
        (conditions, effects), first_move, instances = plain, rule.first_move, rule.size
        for step in range(self._step, min(self._step + most, len(self.moves))):
            if not 0 <= (instance := self.moves[step] - first_move) < instances:
                break
            for code, cell, digits in conditions:
                for stride, size, weight in digits:
                    cell += instance // stride % size * weight
                if cells[cell] != code:
                    break
            else:
                for code, cell, digits in effects:
                    for stride, size, weight in digits:
                        cell += instance // stride % size * weight
                    if cells[cell] != code:
                        changed.append(cell)
                        other.append(1 - code)
                        cells[cell] = code
            if len(other) == ends[-1]:
                break
            ends.append(len(other))
        made, self._step = len(ends) - 1 - self._step, len(ends) - 1
        self.costs += [cost] * made
        return made


def replayed(base: RuleBase, start: Cells, moves: Sequence[int], settling: bool = True) -> History:
    """Make the moves by the rule file's own text, in place. Raises `InputError` if one cannot be made.

    Without `settling`, automatic rules fire only where they are among the moves.
    """
    history = as_far_as_possible(base, start, moves, settling)
    if (made := len(history.moves)) < len(moves):
        state = history.state_at(made)
        raise does_not_work(base.file.deadend(state) or cast(Diagnostic, base.file.apply(state, moves[made])))
    return history


@collector_paused()
def as_far_as_possible(base: RuleBase, start: Cells, moves: Sequence[int], settling: bool = True) -> History:
    """Likewise, but it ends before a move that cannot be made."""
    history, file, model = History(start, moves), base.file, base.model
    cells = history.cells_at(0)
    automatic = base.automatic(start) if settling and model.automatic else None
    has_deadends = settling and bool(model.deadends)
    may_hurry = not (automatic or has_deadends or file.has_sayings)
    while (step := len(history.costs)) < len(moves):
        checkpoint()
        rule = model.rule_of(move := moves[step])
        plain = base.plain_rule(rule) if may_hurry else None
        if plain and history.add_plain(plain, rule, file.usual_cost(rule), _BATCH):
            continue
        made = None if has_deadends and file.deadend(cells) else _made(base, cells, move)  # type: ignore[arg-type]
        made = _settled(automatic, *made) if made and automatic else made
        if not made:
            history.moves = moves[:step]
            break
        if file.has_sayings:
            history.said.append(file.said(cells, move))  # type: ignore[arg-type]
        history.add(*made)
    return history


def _made(base: RuleBase, cells: list[int], move: int) -> tuple[Writes, Numeric] | None:
    """What a move writes and costs, unless it cannot be made."""
    clauses = base.file.clauses(move)
    try:
        environment = clauses.arguments(move, cells)
        writes = {} if clauses.unmet(environment) else clauses.writes(environment)
        return (writes, clauses.cost(environment)) if any(cells[cell] != writes[cell] for cell in writes) else None
    except Fault:
        return None


def _settled(automatic: AutomaticRules, writes: Writes, cost: Numeric) -> tuple[Writes, Numeric] | None:
    """Likewise, with the automatic rules that follow it."""
    olds = Writes()
    automatic.write(writes, olds)
    try:
        added = cost_of(automatic.settle(olds))
    except InputError:
        return None
    return ({cell: automatic.settler.cells[cell] for cell in olds}, Fraction(cost) + added) if olds else None
