"""Terms specialised to a frame: a set of states, given by the codes that each cell may hold.

What is left of a term is a `Residual`: the values that it may take in the frame, and a function that evaluates it in
one state and names the cells to blame, as a bit for each. The invariant is that the term has the same value, or is a
run-time mistake, in every state of the frame that agrees on those cells. So a term that the frame settles blames
nothing, and a false `all` blames only its first false member.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from itertools import product
from math import inf, prod
from operator import or_
from typing import NamedTuple

from prodsys.compiler.fallback import run_term
from prodsys.errors import Mistake
from prodsys.ir.budget import Budget
from prodsys.ir.build import OPERATORS
from prodsys.ir.effects import Walker
from prodsys.ir.model import Cells
from prodsys.ir.terms import Apply, Checked, Const, Find, Fold, Let, Local, Lookup, Number, Read, Term, Where

Values = frozenset[Number] | None  # None for too many to list
Frame = tuple[Values, ...]
Evaluate = Callable[[Cells], tuple[Number, int]]

_MOST_VALUES = 256
_NEUTRAL: dict[str, Number] = {"+": 0, "min": inf, "max": -inf, "and": 1, "or": 0}
_TRUTHS: Values = frozenset((0, 1))


class Residual(NamedTuple):
    values: Values
    evaluate: Evaluate

    @property
    def settled(self) -> Number | None:
        return next(iter(self.values)) if self.values is not None and len(self.values) == 1 else None


Scope = Mapping[Local, Residual]


def constant(value: Number) -> Residual:
    answer = value, 0
    return Residual(frozenset((value,)), lambda state: answer)


def union(sets: Iterable[Values]) -> Values:
    joined: set[Number] = set()
    for values in sets:
        if values is None or len(joined := joined.union(values)) > _MOST_VALUES:
            return None
    return frozenset(joined)


def connect(operator: str, operands: Iterable[Residual]) -> Residual:
    """`and` or `or`. Operands after one that decides it are not asked for."""
    deciding, unsettled = int(operator == "or"), []
    for operand in operands:
        if operand.settled == deciding:
            return operand
        if operand.settled is None:
            unsettled.append(operand.evaluate)

    def evaluate(state: Cells) -> tuple[Number, int]:
        blame = 0
        for each in unsettled:
            value, cells = each(state)
            if value == deciding:
                return value, cells
            blame |= cells
        return 1 - deciding, blame

    return Residual(_TRUTHS, evaluate) if unsettled else constant(1 - deciding)


class Specialiser(Walker[Residual]):
    """Each term costs one step of the budget. `free` gives a term's free locals, and remembers them between frames."""

    def __init__(self, frame: Frame, free: Callable[[Term], list[Local]], budget: Budget) -> None:
        self.frame, self.spend, self._free = frame, budget.spend, free
        self._known: dict[object, Residual] = {}

    def is_false(self, value: Residual) -> bool:
        return value.settled == 0

    def value(self, term: Term, scope: Scope) -> Residual:
        if isinstance(term, Local):
            return scope[term]
        self.spend()
        if not isinstance(term, Fold | Where):
            return _narrowed(self._specialise(term, scope), term)
        inputs = (scope[local] for local in self._free(term))
        key = id(term), *(each if each.settled is None else each.settled for each in inputs)
        if key not in self._known:
            self._known[key] = _narrowed(self._specialise(term, scope), term)
        return self._known[key]

    def bind(self, local: Local, term: Term, scope: Scope) -> Scope:
        """The local is evaluated once for a state, however often it is used."""
        residual = self.value(term, scope)
        last: list[tuple[Cells, tuple[Number, int]]] = []

        def evaluate(state: Cells) -> tuple[Number, int]:
            if not last or last[0][0] is not state:
                last[:] = [(state, residual.evaluate(state))]
            return last[0][1]

        return {**scope, local: residual._replace(evaluate=evaluate)}

    def counts(self, first: Term, last: Term, scope: Scope) -> Iterable[tuple[Residual, Residual]]:
        low, high = self.value(first, scope), self.value(last, scope)
        for value in range(int(min(low.values or [first.low])), int(max(high.values or [last.high])) + 1):
            self.spend()
            count = constant(value)
            tests = (_apply(OPERATORS["<="], pair, _TRUTHS) for pair in ([low, count], [count, high]))
            yield count, connect("and", tests)

    def _specialise(self, term: Term, scope: Scope) -> Residual:
        def of(part: Term) -> Residual:
            return self.value(part, scope)

        match term:
            case Const(value):
                return constant(value)
            case Let(local, value, body):
                return self.value(body, self.bind(local, value, scope))
            case Apply("and" | "or" as operator, operands):
                return connect(operator, map(of, operands))
            case Apply("if", (condition, yes, no)):
                return _choose(of(condition), lambda: of(yes), lambda: of(no))
            case Apply(operator, operands):
                return _apply(OPERATORS[operator], list(map(of, operands)))
            case Lookup(table, index):
                return _apply(lambda position: table.entries[position], [of(index)])
            case Find(table, key):
                return _apply(table.position, [of(key)])
            case Checked(value):
                return _apply(lambda number: _within(number, term), [of(value)])
            case Read(variable, index):
                return self._read(variable.first, variable.size, of(index))
            case Where(variable, code):
                return self._where(variable.first, variable.size, of(code))
            case Fold():
                return self._fold(term, scope)
        return _unknown(term, scope)

    def _fold(self, term: Fold, scope: Scope) -> Residual:
        def members() -> Iterable[Residual]:
            yield self.value(term.initial, scope)
            for count, happens in self.counts(term.first, term.last, scope):
                yield _choose(happens, partial(self.value, term.body, {**scope, term.local: count}), lambda: neutral)

        neutral = constant(_NEUTRAL[term.operator])
        if term.operator in ("and", "or"):
            return connect(term.operator, members())
        combine, operands = OPERATORS[term.operator], list(members())
        values = reduce(lambda so_far, each: _image(combine, [so_far, each.values]), operands, neutral.values)
        return Residual(values, _apply(lambda *numbers: reduce(combine, numbers), operands).evaluate)

    def _read(self, first: int, size: int, index: Residual) -> Residual:
        def evaluate(state: Cells) -> tuple[Number, int]:
            position, blame = index.evaluate(state)
            return state[first + int(position)], blame | 1 << first + int(position)

        positions = range(size) if index.values is None else index.values
        return Residual(union(self.frame[first + int(p)] for p in positions if 0 <= p < size), evaluate)

    def _where(self, first: int, size: int, code: Residual) -> Residual:
        candidates, sought = [], code.settled
        for cell in range(first, first + size):
            held = self.frame[cell]
            if sought is None or held is None or sought in held:
                candidates.append(cell)
                if held == frozenset([sought]):
                    break
        else:
            candidates.append(first - 1)  # none

        def evaluate(state: Cells) -> tuple[Number, int]:
            value, blame = code.evaluate(state)
            for cell in candidates:
                if cell >= first:
                    blame |= 1 << cell
                    if state[cell] == value:
                        return cell - first, blame
            return -1, blame

        return Residual(frozenset(cell - first for cell in candidates), evaluate)


def _unknown(term: Term, scope: Scope) -> Residual:
    """A term of an unknown kind may have any value within its bounds, and blames all that it reads."""

    def evaluate(state: Cells) -> tuple[Number, int]:
        blamed = [0]

        def read(cell: int) -> int:
            blamed.append(1 << cell)
            return state[cell]

        def value_of(local: Local) -> Number:
            value, cells = scope[local].evaluate(state)
            blamed.append(cells)
            return value

        return run_term(term, read, value_of), reduce(or_, blamed)

    return Residual(None, evaluate)


def _narrowed(residual: Residual, term: Term) -> Residual:
    if not residual.values:
        few = not term.is_float and term.high - term.low < _MOST_VALUES
        residual = residual._replace(values=frozenset(range(int(term.low), int(term.high) + 1)) if few else None)
    return residual if residual.settled is None else constant(residual.settled)


def _choose(condition: Residual, if_so: Callable[[], Residual], if_not: Callable[[], Residual]) -> Residual:
    if condition.settled is not None:
        return if_so() if condition.settled else if_not()
    yes, no = if_so(), if_not()

    def evaluate(state: Cells) -> tuple[Number, int]:
        holds, blame = condition.evaluate(state)
        value, more = (yes if holds else no).evaluate(state)
        return value, blame | more

    return Residual(union([yes.values, no.values]), evaluate)


def _apply(function: Callable[..., Number], operands: Sequence[Residual], otherwise: Values = None) -> Residual:
    def evaluate(state: Cells) -> tuple[Number, int]:
        arguments, blame = [], 0
        for operand in operands:
            value, cells = operand.evaluate(state)
            arguments.append(value)
            blame |= cells
        return function(*arguments), blame

    return Residual(_image(function, [operand.values for operand in operands]) or otherwise, evaluate)


def _image(function: Callable[..., Number], arguments: Sequence[Values]) -> Values:
    """Arguments that make a mistake give no value."""
    known = [each for each in arguments if each is not None]
    if len(known) < len(arguments) or prod(map(len, known)) > _MOST_VALUES:
        return None
    values = set()
    for combination in product(*known):
        try:
            values.add(function(*combination))
        except (ArithmeticError, ValueError, IndexError, Mistake):
            continue
    return None if any(isinstance(value, complex) for value in values) else frozenset(values)


def _within(number: Number, term: Term) -> Number:
    if not term.low <= number <= term.high:
        raise Mistake
    return number
