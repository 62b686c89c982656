"""Backward chaining that asks. To know a cell, try the rules that conclude it; to try a rule, know what it reads.

A condition is evaluated until it reads a cell that is still open. That cell is then asked for, or a rule for it is put
on the stack, and afterwards the condition is evaluated again. So all that must be remembered between two answers is
the stack, and chains may be as long as they like.

A rule that reads a cell which is itself being proved sees the value so far. If it fails, it may be for that reason
alone, so it is tried again once any rule has fired.

Automatic rules and dead ends cannot wait until they are needed. They are looked at in the start and after each firing,
and a firing that they undo or forbid is taken back.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from attrs import define

from prodsys.chaining.conclusions import Candidate, Conclusions
from prodsys.checkpoints import checkpoint
from prodsys.ir.sparse import as_state, editable
from prodsys.ir.terms import Variable
from prodsys.ir.values import BOOL, Value
from prodsys.language.assignment import Writes
from prodsys.language.cells import codes_at
from prodsys.language.clauses import watching
from prodsys.language.faults import Fault
from prodsys.language.interpret import Environment
from prodsys.language.nodes import conjuncts
from prodsys.language.rulebase import RuleBase
from prodsys.language.syntax import Expr

T = TypeVar("T")


@define
class Attempt:
    """A rule instance that is being tried, for the sake of a cell."""

    cell: int
    candidate: Candidate
    condition: Expr | None = None  # that it has got to
    is_provisional: bool = False  # whether it has relied on a cell that may yet be proved


class _Open(Exception):
    """A cell has been read that must first be asked for, or for which a rule must first be tried."""

    def __init__(self, cell: int) -> None:
        self.cell = cell


class Prover:
    def __init__(self, base: RuleBase) -> None:
        self._base, self._facts, self._conclusions = base, base.facts, Conclusions(base.model)
        self.start = editable(base.as_written(base.model.starts[0]))  # with the answers in place, and not yet at rest
        self._automatic = base.automatic(as_state(self.start), is_private=True)
        self._automatic.settler.before_reading = self._demand
        self.cells = self._automatic.settler.cells
        self.asked: list[int] = []
        self.plan: list[int] = []
        self.stack: list[Attempt] = []
        self.goal: Expr | None = None  # the conjunct of the goal that is being proved
        self.demand: int | Expr | None = None  # the automatic instance or the dead end that needs the answer, if any
        self.is_proved = self.has_taken_back = self._has_begun = False
        self.consulted: set[Variable] = set()
        self._unasked = set(base.questions)
        self._untried: dict[int, list[Candidate]] = {}  # by cell, the next one last
        self._being_proved: set[int] = set()
        self._provisional: dict[int, list[Candidate]] = defaultdict(list)  # failures to try again, by cell
        self._passed: set[int] = set()  # cells for which no rule could help the condition in hand

    def tell(self, cell: int, answer: Value) -> None:
        self._unasked.remove(cell)
        self.asked.append(cell)
        self._automatic.settler.write(codes := codes_at(*self._facts.place(cell), answer))
        for each, code in codes.items():
            self.start[each] = code

    def go_on(self) -> int | None:
        """Until a cell must be asked for, which is returned, or the goal is proved or has no proof."""
        while True:
            checkpoint()
            self._base.interpreter.meter.reset()
            self.demand = None
            try:
                if not self._has_begun and not self._fire(None, {}):
                    return None
                self._has_begun = True
                if not self.stack:
                    self.is_proved = self._holds_all(self._goal_conjuncts(), {})
                    return None
                self._try(self.stack[-1])
            except _Open as needed:
                if needed.cell in self._unasked:
                    return needed.cell
            except Fault as fault:
                place = self.stack[-1].candidate.move if self.stack else "the `goal`"
                raise self._base.mistake(fault, place, as_state(self.cells)) from None

    def _goal_conjuncts(self) -> Iterator[tuple[Expr, bool]]:
        for node in conjuncts(self._base.goal):
            self.goal = node
            yield node, True

    def _try(self, attempt: Attempt) -> None:
        move = attempt.candidate.move
        clauses = self._base.file.clauses(move)
        environment = clauses.arguments(move, self.cells)
        writes = Writes()
        if self._holds_all(clauses.in_turn(environment), environment):
            attempt.condition = None
            writes = self._evaluated(partial(clauses.writes, watching(environment, self._look)))
        concludes = writes.get(attempt.cell, self.cells[attempt.cell]) != self.cells[attempt.cell]
        has_fired = concludes and self._fire(move, writes)
        self.stack.pop()
        self._being_proved.remove(attempt.cell)
        if not has_fired and (attempt.is_provisional or concludes):
            self._provisional[attempt.cell].append(attempt.candidate)

    def _fire(self, move: int | None, writes: Writes) -> bool:
        """With the automatic rules after it, unless that leads nowhere or to a dead end. None is the start."""
        olds = Writes()
        self._automatic.write(writes, olds)
        try:
            deque(self._automatic.settle(olds), maxlen=0)
            is_possible = (move is None or bool(olds)) and not self._is_deadend()
        except _Open:
            self._automatic.settler.write(olds)
            raise
        if not is_possible:
            self._automatic.settler.write(olds)
            self.has_taken_back = True
            return False
        if move is not None:
            self._note_firing(move, writes)
        return True

    def _note_firing(self, move: int, writes: Writes) -> None:
        self.plan.append(move)
        for cell, candidates in self._provisional.items():
            self._untried[cell] = sorted([*self._untried[cell], *candidates], reverse=True)
        self._provisional.clear()
        for cell in writes:
            self._untried[cell] = self._still_to_add(cell, move)
            self._unasked.discard(cell)

    def _is_deadend(self) -> bool:
        for node in self._base.deadends:

            def look(cell: int, node: Expr = node) -> int:
                self._demand(node, cell)
                return self.cells[cell]

            try:
                if self._base.interpreter.holds(node, watching({}, look)):
                    return True
            except Fault as fault:
                raise self._base.mistake(fault, "this `deadend`", as_state(self.cells)) from None
        return False

    def _demand(self, by: int | Expr, cell: int) -> None:
        if cell in self._unasked:
            self.demand = by
            raise _Open(cell)

    def _still_to_add(self, cell: int, fired: int) -> list[Candidate]:
        """A cell that has been assigned is concluded, but for the rules that add to it, such as to a score."""
        if (variable := self._facts.variable(cell)).values is BOOL:
            return []
        untried = self._untried[cell] if cell in self._untried else self._candidates(cell)
        return [
            each
            for each in untried
            if each.move != fired and each.code is None and self._conclusions.builds_on(each.move, variable)
        ]

    def _candidates(self, cell: int) -> list[Candidate]:
        """The last one first. A fact that is true needs none."""
        variable = self._facts.variable(cell)
        if variable.values is BOOL and self.cells[cell]:
            return []
        return self._conclusions.of(variable, cell, self.cells[cell])[::-1]

    def _holds_all(self, nodes: Iterator[tuple[Expr, bool]], environment: Environment) -> bool:
        for node, is_condition in nodes:
            if self.stack:
                self.stack[-1].condition = node
            watched = watching(environment, self._look)
            value = self._evaluated(partial(self._base.interpreter.value, node, watched), is_condition)
            if is_condition and not value:
                return False
        return True

    def _evaluated(self, evaluate: Callable[[], T], is_condition: bool = False) -> T:
        """Raises `_Open` once there is a question to ask, or another attempt on the stack."""
        self._passed.clear()
        while True:
            try:
                return evaluate()
            except _Open as needed:
                cell = needed.cell
            if cell in self._unasked:
                raise _Open(cell)
            untried = self._untried[cell]
            for place in reversed(range(len(untried))):
                if not is_condition or self._may_help(cell, untried[place].code, evaluate):
                    self.stack.append(Attempt(cell, untried.pop(place)))
                    self._being_proved.add(cell)
                    raise _Open(cell)
            self._passed.add(cell)

    def _may_help(self, cell: int, code: int | None, evaluate: Callable[[], object]) -> bool:
        """For `animal == Tiger`, a rule that concludes `Zebra` is not worth its questions."""
        if code is None or self._facts.variable(cell).values is BOOL:
            return True
        held = self.cells[cell]
        self._passed.add(cell)
        try:
            holds_now = evaluate()
            self.cells[cell] = code
            return bool(holds_now or evaluate())
        except (_Open, Fault):
            return True
        finally:
            self.cells[cell] = held
            self._passed.remove(cell)

    def _look(self, cell: int) -> int:
        if cell in self._unasked:
            raise _Open(cell)
        if cell not in self._untried:
            self.consulted.add(self._facts.variable(cell))
            self._untried[cell] = self._candidates(cell)
        if self.stack and (cell in self._being_proved or cell in self._provisional):
            self.stack[-1].is_provisional = True
        if self._facts.variable(cell).values is BOOL and self.cells[cell]:  # an automatic rule may have made it so
            return 1
        if self._untried[cell] and cell not in self._being_proved and cell not in self._passed:
            raise _Open(cell)
        return self.cells[cell]
