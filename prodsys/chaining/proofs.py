"""How a fact came to be so: the rule that last changed its cell, and in turn the facts on which that rule rested."""

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from prodsys.chaining.history import History, replayed
from prodsys.checkpoints import checkpoint
from prodsys.errors import Source
from prodsys.ir.values import brief
from prodsys.language.interpret import STATE
from prodsys.language.rulebase import RuleBase
from prodsys.language.support import support
from prodsys.language.syntax import Expr, Index, Name


class Derivation(NamedTuple):
    fact: str
    rule: str | None  # None for a fact of the start, and for an expression
    premises: list["Derivation"]  # one that is needed twice is the same object twice
    cell: int | None


def derivation(base: RuleBase, history: History, expression: Source) -> Derivation:
    """Of an expression's value at the end of a history."""
    if base.model.automatic:
        history = _with_automatic_rules(base, history)
    end = history.state_at(len(history.moves))
    node, value = base.expression(expression), base.file.evaluate(expression, end)
    cells = support(base.interpreter, node, {STATE: end})
    premises = _Tracer(base, history).derivations(cells, len(history.moves))
    if len(premises) == 1 and _is_cell(base, node):
        return premises[0]
    text = " ".join(node.span.text.split())
    fact = text if value is True else f"not ({text})" if value is False else f"({text}) == {brief(value)}"
    return Derivation(fact, None, premises, None)


def _is_cell(base: RuleBase, node: Expr) -> bool:
    name = node.base if isinstance(node, Index) else node
    return isinstance(name, Name) and bool(base.interpreter.names.definition(name, "state"))


class _Tracer:
    def __init__(self, base: RuleBase, history: History) -> None:
        self._base, self._history, self._facts = base, history, base.facts
        self._changed: dict[int, list[int]] = defaultdict(list)  # the steps at which each cell changed
        for step, changes in enumerate(history.changes, 1):
            for cell, _, _ in changes:
                self._changed[cell].append(step)
        self._made: dict[tuple[int, int], Derivation] = {}  # by cell, and the step that gave it its value
        self._open: dict[int, list[Derivation]] = defaultdict(list)  # those without their premises yet, by that step

    def derivations(self, cells: list[int], step: int) -> list[Derivation]:
        """Going back through the history once."""
        found = self._as_after(cells, step)
        for earlier in range(step, 0, -1):
            if waiting := self._open.pop(earlier, None):
                checkpoint()
                premises = self._as_after(self._read_by(earlier), earlier - 1)
                for each in waiting:
                    each.premises.extend(premises)
        return found

    def _as_after(self, cells: list[int], step: int) -> list[Derivation]:
        state, found = self._history.cells_at(step), {}
        for cell in cells:
            steps = self._changed.get(cell, [])
            last = steps[place - 1] if (place := bisect_left(steps, step + 1)) else 0
            if (cell, last) not in self._made:
                rule = self._base.file.move_name(self._history.moves[last - 1]) if last else None
                self._made[cell, last] = made = Derivation(self._facts.fact(cell, state), rule, [], cell)
                self._open[last].append(made)
            found.setdefault(self._made[cell, last].fact, self._made[cell, last])
        return list(found.values())

    def _read_by(self, step: int) -> list[int]:
        """The cells on which the conditions of a move rested, and those from which its effects took their values."""
        move, state = self._history.moves[step - 1], self._history.cells_at(step - 1)
        interpreter, clauses, read = self._base.interpreter, self._base.clauses(move), list[int]()
        environment = clauses.arguments(move, state)
        interpreter.meter.reset()
        for node, _ in clauses.in_turn(environment):
            read += support(interpreter, node, environment)

        def look(cell: int) -> int:
            read.append(cell)
            return state[cell]

        clauses.outcome(clauses.arguments(move, state), look)
        return list(dict.fromkeys(read))


def _with_automatic_rules(base: RuleBase, history: History) -> History:
    """The same history, with each firing of an automatic rule as a step of its own."""
    moves: list[int] = []
    for step, move in enumerate(history.moves):
        moves += [move, *(firing.move for firing in base.file.firings_after(history.state_at(step), move))]
    return replayed(base, history.start, moves, settling=False)
