"""The start states, and the values that the goal fixes, as the codes of cells."""

from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import filterfalse, islice

from prodsys.errors import plural
from prodsys.ir.model import Cells
from prodsys.ir.sparse import SparseCells
from prodsys.ir.terms import Variable
from prodsys.ir.values import Listed, Table
from prodsys.language import limits
from prodsys.language.assignment import Writes, write_effect
from prodsys.language.cells import filling, read, value_at, value_name
from prodsys.language.faults import Excess, Fault
from prodsys.language.interpret import Environment, Interpreter
from prodsys.language.lowering.errors import Scope
from prodsys.language.lowering.lower import Lowerer
from prodsys.language.names import Names
from prodsys.language.nodes import conjuncts
from prodsys.language.syntax import Comparison, Effect, Effects, Expr, Index, Literal, Name, Operation

_ONE_START = "one `start` sets every cell, as in `start x = 0, y = 0`; a second `start` is another initial state"


class Starts:
    def __init__(self, lowerer: Lowerer, variables: tuple[Variable, ...]) -> None:
        self.lowerer, self.interpreter, self.variables = lowerer, lowerer.interpreter, variables
        self.cells = sum(variable.size for variable in variables)
        self.most = self.room = min(limits.STARTS, limits.START_CELLS // max(1, min(self.cells, limits.CELLS)))
        self.states: dict[Cells, None] = {}

    def add(self, start: Effects) -> bool:
        """Whether the declaration is free of errors."""
        environments = [dict(each) for each in islice(self.interpreter.bindings(start.prefix, {}), self.room + 1)]
        self.room -= len(environments)
        if self.room < 0:
            message = f"there are more than {self.most:,} starts, which is the limit for {plural(self.cells, 'cell')}"
            raise Excess(message, "let a first move make the choice").at(start.span)
        targets = Counter(each.target.name for each in start.effects)
        for environment in environments:
            writes, backgrounds = Writes(), dict[Variable, int]()
            done = [
                self.lowerer.attempt(
                    each.target,
                    Scope(),
                    partial(self._write, each, targets[each.target.name] == 1, environment, writes, backgrounds),
                    False,
                )
                for each in start.effects
            ]
            if not all(done):
                return False
            state = SparseCells(self.variables, [backgrounds.get(each) for each in self.variables], writes)
            if missing := self._missing(state):
                raise Fault(f"this `start` gives no value to {', '.join(missing)}", _ONE_START).at(start.span)
            state = SparseCells(self.variables, [each or 0 for each in state.backgrounds], writes)
            self.states[state.as_state()] = None
        return True

    def _write(
        self, effect: Effect, is_alone: bool, environment: Environment, writes: Writes, backgrounds: dict[Variable, int]
    ) -> bool:
        """Where one effect fills a whole array, only the cells that differ from the rest are written."""
        interpreter, filled = self.interpreter, None
        variable = interpreter.array(effect.target) if is_alone and not (effect.subscript or effect.loops) else None
        if variable and variable.size:
            try:
                filled = filling(variable, interpreter.value(effect.value, environment))
            except Fault as fault:
                raise fault.at(effect.value.span) from None
        if variable and filled:
            backgrounds[variable] = filled[0]
            writes |= filled[1]
        else:
            write_effect(interpreter, effect, environment, writes)
        return True

    def _missing(self, state: SparseCells) -> list[str]:
        """The variables that have no value, or of each the first cell."""
        missing = []
        for variable in self.interpreter.variables.values():
            cells = range(variable.first, variable.first + variable.size)
            is_filled = not cells or state.background(variable.first) is not None
            gap = None if is_filled else next(filterfalse(state.held.__contains__, cells), None)
            if gap is not None:
                is_begun = any(cell in cells for cell in state.held)
                missing.append(f"`{value_name(variable, gap - variable.first) if is_begun else variable.name}`")
        return missing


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
    parts = [part for each in interpreter.variables.values() for part in (each, each.members) if part]
    fixed = SparseCells(parts, [None] * len(parts), writes)
    codes = fixed.as_state()  # only the cells that have a code are read
    for name, variable in interpreter.variables.items():
        given = fixed.exceptions(variable) if variable.size else []
        if len(given) == variable.size:
            interpreter.goal[name] = read(variable, codes)
        elif given and variable.indices:
            keys, entries = [variable.indices[n] for n in given], [value_at(variable, n, codes) for n in given]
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
