"""The start states, and the values that the goal fixes, as the codes of cells."""

from contextlib import suppress
from functools import partial
from itertools import islice
from typing import cast

from prodsys.errors import plural
from prodsys.ir.model import Cells
from prodsys.ir.terms import Variable
from prodsys.ir.values import Listed, Table
from prodsys.language import limits
from prodsys.language.assignment import Writes, write_effect
from prodsys.language.cells import read, value_at, value_name
from prodsys.language.faults import Excess, Fault
from prodsys.language.interpret import Environment, Interpreter
from prodsys.language.lowering.errors import Scope
from prodsys.language.lowering.lower import Lowerer
from prodsys.language.names import Names
from prodsys.language.nodes import conjuncts
from prodsys.language.syntax import Comparison, Effect, Effects, Expr, Index, Literal, Name, Operation


class Starts:
    def __init__(self, lowerer: Lowerer, variables: tuple[Variable, ...]) -> None:
        self.lowerer, self.interpreter, self.variables = lowerer, lowerer.interpreter, variables
        self.cells = sum(variable.size for variable in variables)
        self.most = self.room = min(limits.STARTS, limits.START_CELLS // max(1, self.cells))
        self.states: dict[Cells, None] = {}

    def add(self, start: Effects) -> bool:
        """Whether the declaration is free of errors."""
        environments = [dict(each) for each in islice(self.interpreter.bindings(start.prefix, {}), self.room + 1)]
        self.room -= len(environments)
        if self.room < 0:
            message = f"there are more than {self.most:,} starts, which is the limit for {plural(self.cells, 'cell')}"
            raise Excess(message, "let a first move make the choice").at(start.span)
        for environment in environments:
            writes: Writes = {}
            write = partial(self._write, environment, writes)
            done = [self.lowerer.attempt(each.target, Scope(), partial(write, each), False) for each in start.effects]
            if not all(done):
                return False
            if len(writes) < self.cells:
                raise self._incomplete(writes).at(start.span)
            self.states[tuple(map(writes.__getitem__, range(self.cells)))] = None
        return True

    def _write(self, environment: Environment, writes: Writes, effect: Effect) -> bool:
        write_effect(self.interpreter, effect, environment, writes)
        return True

    def _incomplete(self, writes: Writes) -> Fault:
        missing = []
        for variable in self.interpreter.variables.values():
            if gaps := [n for n in range(variable.size) if variable.first + n not in writes]:
                missing.append(f"`{variable.name if len(gaps) == variable.size else value_name(variable, gaps[0])}`")
        hint = "one `start` sets every cell, as in `start x = 0, y = 0`; a second `start` is another initial state"
        return Fault(f"this `start` gives no value to {', '.join(missing)}", hint)


def fix_goal(interpreter: Interpreter, goals: list[Expr]) -> tuple[int | None, ...]:
    """The code that the goal demands of each cell, if it plainly does. Tells the interpreter what `goal.x` is."""
    names, writes = interpreter.names, Writes()
    pending = [node for goal in goals for node in conjuncts(goal)]
    for node in pending:
        if isinstance(node, Name) and (definition := names.definition(node, "def")):
            pending += [] if definition in names.broken else conjuncts(definition.value)
        elif effect := _as_effect(names, node):
            with suppress(Fault):  # such a goal is never met, or has had its error
                write_effect(interpreter, effect, {}, writes)
    cells = sum(each.size + (each.members.size if each.members else 0) for each in interpreter.variables.values())
    codes = tuple(map(writes.get, range(cells)))
    known = cast(Cells, codes)  # only the cells that have a code are read
    for name, variable in interpreter.variables.items():
        given = [n for n in range(variable.size) if codes[variable.first + n] is not None]
        if len(given) == variable.size:
            interpreter.goal[name] = read(variable, known)
        elif given and variable.indices:
            keys, entries = [variable.indices[n] for n in given], [value_at(variable, n, known) for n in given]
            interpreter.goal[name] = table = Table(Listed(keys), entries, selective=True)
            table.name = f"goal.{name}"
    return codes


def _as_effect(names: Names, node: Expr) -> Effect | None:
    """A conjunct such as `a[i] == constant` or `not x`, as the effect that would make it true."""
    sides: list[tuple[Expr, Expr]] = [(node, Literal(node.span, True))]
    if isinstance(node, Comparison) and node.operators == ("==",):
        sides = [(node.operands[0], node.operands[1]), (node.operands[1], node.operands[0])]
    elif isinstance(node, Operation) and node.operator == "not":
        sides = [(node.operands[0], Literal(node.span, False))]
    for place, value in sides:
        target, index = (place.base, place.index) if isinstance(place, Index) else (place, None)
        is_constant = not any(names.needs(each).state for each in (index, value) if each)
        if is_constant and isinstance(target, Name) and names.definition(target, "state"):
            return Effect(node.span, target, index, value, ())
    return None
