"""Evaluating a term in all the states of a box at once, exactly.

Whatever is returned, no state of the box makes a mistake. Where more must be known, `Split` is raised, and the caller
tries again on the parts of the box. So boxes are cut by tests, and by values only where two cells meet.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import product, repeat
from typing import Any, TypeVar

from prodsys.cases.case import Box, TooManyCases, allowed, members
from prodsys.cases.derived import Derived
from prodsys.cases.memory import PARTNERS, Method, Remembering
from prodsys.cases.partial import (
    MOST_CODES,
    Deferred,
    Failure,
    Names,
    Open,
    Split,
    Value,
    Varying,
    bounds,
    cause_of,
    exact,
    fails,
    known,
    parts,
    power,
    spread,
    values_for,
    varying,
    where,
)
from prodsys.compiler.fallback import run_term, steps_of_run
from prodsys.errors import Mistake
from prodsys.ir.budget import Budget
from prodsys.ir.build import OPERATORS
from prodsys.ir.terms import Apply, Checked, Const, Find, Fold, Let, Local, Lookup, Number, Read, Term, Where

T = TypeVar("T")

_CODES_PER_STEP = 16
_MANY_CODES = 1024
_MONOTONE = frozenset(["+", "-", "*", "min", "max", "<", "<=", ">", ">=", "not", "float"])


class Evaluator(Remembering):
    """It gathers its steps of work, and takes them from the budget now and then."""

    def __init__(self, sizes: Sequence[int], budget: Budget) -> None:
        super().__init__()
        self.sizes = sizes
        self.steps = 0
        self.written: set[range] = set()  # the cells that the rule at hand may change
        self.budget = budget
        self._methods: dict[type, Method] = {
            Read: self._read,
            Where: self._where,
            Lookup: self._lookup,
            Find: self._find,
            Apply: self._apply,
            Checked: self._checked,
            Let: self._let,
            Fold: self._fold,
            Derived: self._derived,
        }

    def work(self, steps: int) -> None:
        self.steps += steps
        if self.steps > 2000:
            steps, self.steps = self.steps, 0
            self.budget.spend(steps)

    def cover(self, box: Box, attempt: Callable[[Box], T]) -> Iterator[tuple[Box, T | None]]:
        """Disjoint parts of the box, each with what `attempt` gives for it, or with None for a mistake."""
        pending = [box]
        while pending:
            box = pending.pop()
            try:
                result: T | None = attempt(box)
            except Split as split:
                self._foresee(box, split.by)
                pending += [part for part, _ in self.cut(box, split.by)][::-1]
                continue
            except Failure:
                result = None
            yield box, result

    def _foresee(self, box: Box, by: Varying) -> None:
        """Give up at once where two wide cells meet: each code of one takes a pass over the other, and then a cut."""
        if len(by.values) > _MANY_CODES:
            widest = max((allowed(box, cell, self.sizes).bit_count() for cell in self.partners.of(by.cell)), default=0)
            if (steps := 2 * len(set(by.values)) * widest // _CODES_PER_STEP) > self.budget.left:
                self.work(steps)

    def cut(self, box: Box, by: Varying) -> list[tuple[Box, Any]]:
        """The parts of the box in which `by` has each of its values."""
        size = 3 + (len(box) + by.codes.bit_length() // 8) // _CODES_PER_STEP
        self.work(size * len(set(by.values)) + len(by.values) // _CODES_PER_STEP)
        return [({**box, by.cell: codes}, value) for value, codes in parts(by).items()]

    def value(self, term: Term, names: Names, box: Box) -> Value:
        if type(term) is Const:
            return term.value
        if type(term) is Local:
            named = names[term]
            return self._local(named, box) if isinstance(named, tuple) else named
        self.steps += 1
        memory = self.memories.get(id(term)) or self.new_memory(term, self._methods.get(type(term), self._unknown))
        return self.recalled(memory, names, box) if memory.credit > 0 else memory.method(term, names, box)

    def named(self, local: Local, term: Term, names: Names, box: Box) -> Names:
        """The names with one more. They serve for any part of the box."""
        value = self.value(term, names, box)
        return {**names, local: Deferred(term, names) if isinstance(value, Open) else value}

    def rounds(self, local: Local, first: Term, last: Term, names: Names, box: Box) -> Iterator[Names]:
        counts = range(known(self.value(first, names, box)), known(self.value(last, names, box)) + 1)
        self.work(len(counts))
        return ({**names, local: each} for each in counts)

    def cell(self, cell: int, box: Box) -> Value:
        if self.sizes[cell] > MOST_CODES:
            raise TooManyCases
        self.reads.add(cell)
        codes = allowed(box, cell, self.sizes)
        values = members(codes)
        return Varying(cell, codes, values) if len(values) > 1 else values[0]

    def combine(self, name: str, left: Value, right: Value) -> Value:
        """An operator of two operands."""
        if isinstance(left, Open):
            return self._open(name, left.cause, left, right)
        if isinstance(right, Open):
            return self._open(name, right.cause, left, right)
        if isinstance(left, Varying) and isinstance(right, Varying) and left.cell != right.cell:
            return self._open(name, self._pivot(left, right), left, right)
        return self._map(OPERATORS[name], left, right)

    def _pivot(self, left: Varying, right: Varying) -> Varying:
        """Which of two cells to cut by: one with few values, or one that is compared with many others.

        A cell that the rule leaves alone is better still: `b := a + b`, cut by `a`, is a table that can be inverted.
        """
        self.reads.add(PARTNERS)
        self.partners.pair(left.cell, right.cell)

        def price(value: Varying) -> float:
            changes = any(value.cell in cells for cells in self.written)
            return len(set(value.values)) / len(self.partners.of(value.cell)) * (2 if changes else 1)

        return min(right, left, key=price)

    def _open(self, name: str, cause: Varying, *operands: Value) -> Value:
        limits = [bounds(each) for each in operands]
        if name in ("==", "!="):
            differ = limits[0][1] < limits[1][0] or limits[1][1] < limits[0][0]
            return int(name == "!=") if differ else Open(0, 1, cause)
        if name not in _MONOTONE:
            raise Split(cause)
        self.steps += 2
        corners = [OPERATORS[name](*corner) for corner in product(*limits)]
        return corners[0] if min(corners) == max(corners) else Open(min(corners), max(corners), cause)

    def _map(self, function: Callable[..., Number], left: Value, right: Value | None = None) -> Value:
        """`function` of one or two values that depend on at most one cell between them."""
        operands: tuple[Any, ...] = (left,) if right is None else (left, right)
        model = left if isinstance(left, tuple) else right
        if isinstance(model, Open):
            raise Split(model)
        if not isinstance(model, Varying):
            try:
                return function(*operands)
            except (ArithmeticError, ValueError):
                raise Failure from None
        self.work(1 + len(model.values) // _CODES_PER_STEP)
        columns = [each.values if isinstance(each, Varying) else repeat(each) for each in operands]
        try:
            return varying(model.cell, model.codes, list(map(function, *columns)))
        except (ArithmeticError, ValueError):
            known(varying(model.cell, model.codes, list(map(fails, repeat(function), *columns))))
            raise Failure from None

    def _unknown(self, term: Term, names: Names, box: Box) -> Value:
        """A term of an unknown kind is run. Until the box fixes all that it reads, it is anything within its bounds."""

        def read(cell: int) -> int:
            self.work(1)
            return known(self.cell(cell, box))

        self.work(steps_of_run(term))
        try:
            return run_term(term, read, lambda local: exact(self.value(local, names, box)))
        except Mistake:
            raise Failure from None
        except Split as split:
            return self._unless_failing(term, split.by, term.low, term.high)

    def _derived(self, term: Derived, names: Names, box: Box) -> Value:
        @cache
        def holds(cell: int, codes: int) -> Value:
            return self._map(lambda code: codes >> code & 1, self.cell(cell, box))

        self.work(4 * len(term.axioms))
        return term.value(holds)

    def _local(self, value: Value | Deferred, box: Box) -> Value:
        if isinstance(value, Deferred):
            self.work(1)
            return self.value(value.term, value.names, box)
        return self.narrowed(value, box)

    def narrowed(self, value: Value, box: Box) -> Value:
        """A value that was found in a larger box."""
        if isinstance(value, Varying) and (codes := box.get(value.cell, value.codes)) != value.codes:
            self.work(len(value.values) // _CODES_PER_STEP)
            return varying(value.cell, codes, values_for(value, codes))
        return value

    def _read(self, term: Read, names: Names, box: Box) -> Value:
        return self.cell(term.variable.first + known(self.value(term.index, names, box)), box)

    def _where(self, term: Where, names: Names, box: Box) -> Value:
        code = known(self.value(term.code, names, box))
        self.work(term.variable.size // 4)
        if not 0 <= code < term.variable.codes:
            return -1
        for index in range(term.variable.size):
            cell = term.variable.first + index
            self.reads.add(cell)
            if box.get(cell, -1) >> code & 1:
                known(self.combine("==", self.cell(cell, box), code))
                return index
        return -1

    def _lookup(self, term: Lookup, names: Names, box: Box) -> Value:
        index, entries = self.value(term.index, names, box), term.table.entries
        return self._map(entries.__getitem__, index) if isinstance(index, tuple) else entries[int(index)]

    def _find(self, term: Find, names: Names, box: Box) -> Value:
        return self._map(term.table.position, self.value(term.key, names, box))

    def _checked(self, term: Checked, names: Names, box: Box) -> Value:
        value = self.value(term.value, names, box)
        least, most = bounds(value)
        low, high = term.low, term.high
        if not (low <= least and most <= high) and not known(self._map(lambda each: low <= each <= high, value)):
            raise Failure
        return value

    def _let(self, term: Let, names: Names, box: Box) -> Value:
        return self.value(term.body, self.named(term.local, term.value, names, box), box)

    def _apply(self, term: Apply, names: Names, box: Box) -> Value:
        name = term.operator
        if name in ("and", "or"):
            return self._connective(term, zip(term.operands, repeat(names)), box)
        if name == "if":
            return self._choice(term, names, box)
        left = self.value(term.operands[0], names, box)
        if len(term.operands) == 1:
            return self._open(name, left.cause, left) if isinstance(left, Open) else self._map(OPERATORS[name], left)
        right = self.value(term.operands[1], names, box)
        if not (isinstance(left, tuple) or isinstance(right, tuple) or term.may_fail):
            return OPERATORS[name](left, right)
        if name == "**" and term.is_float:
            return self._map(power, exact(left), right)
        return self.combine(name, left, right)

    def _fold(self, term: Fold, names: Names, box: Box) -> Value:
        if term.operator in ("and", "or"):
            return self._connective(term, self.operands(term, names, box), box)
        total = self.value(term.initial, names, box)
        for inner in self.rounds(term.local, term.first, term.last, names, box):
            total = self.combine(term.operator, total, self.value(term.body, inner, box))
        return total

    def operands(self, term: Apply | Fold, names: Names, box: Box) -> Iterator[tuple[Term, Names]]:
        """Those of an `and` or `or`."""
        if isinstance(term, Apply):
            yield from zip(term.operands, repeat(names))
        else:
            rounds = self.rounds(term.local, term.first, term.last, names, box)
            yield term.initial, names
            yield from zip(repeat(term.body), rounds)

    def _connective(self, term: Apply | Fold, operands: Iterable[tuple[Term, Names]], box: Box) -> Value:
        """Each operand is evaluated only for the codes that those before it have left undecided."""
        decisive = term.operator == "or"
        first: Varying | None = None
        undecided = 0
        for operand, names in operands:
            value = self.value(operand, names, box) if first is None else self._within(first, operand, names, box)
            if isinstance(value, Open) or (first and isinstance(value, Varying) and value.cell != first.cell):
                return self._unless_failing(term, first or value, 0, 1)
            if isinstance(value, Varying):
                first, undecided = first or value, where(value, not decisive)
                box = {**box, value.cell: undecided}
                first = self._truth(first, undecided, decisive)
            elif value == decisive:
                return int(decisive)
        return first or int(not decisive)

    def _truth(self, over: Varying, undecided: int, decisive: bool) -> Varying:
        self.work(2 + len(over.values) // 4)
        true = set(members(over.codes ^ undecided if decisive else undecided))
        return Varying(over.cell, over.codes, list(map(true.__contains__, members(over.codes))))

    def _choice(self, term: Apply, names: Names, box: Box) -> Value:
        condition = self.value(term.operands[0], names, box)
        if isinstance(condition, Open):
            return self._unless_failing(term, condition, term.low, term.high)
        if not isinstance(condition, Varying):
            return self.value(term.operands[1 if condition else 2], names, box)
        cell = condition.cell
        by_code: dict[int, Any] = {}
        branches = [
            (self._within(condition, term.operands[1 if truth else 2], names, part), part[cell])
            for part, truth in self.cut(box, condition)
        ]
        for value, codes in branches:
            if isinstance(value, Open) or (isinstance(value, Varying) and value.cell != cell):
                limits = [bound for each, _ in branches for bound in bounds(each)]
                return Open(min(limits), max(limits), condition)
            by_code.update(spread(value, codes))
        return varying(cell, condition.codes, list(map(by_code.__getitem__, members(condition.codes))))

    def _within(self, condition: Varying, term: Term, names: Names, part: Box) -> Value:
        """A term that is reached only in a part of the box. If it gives trouble, the condition is settled first."""
        try:
            return self.value(term, names, part)
        except (Split, Failure):
            raise Split(condition) from None

    def _unless_failing(self, term: Term, cause: Value, low: Number, high: Number) -> Value:
        assert isinstance(cause, Varying | Open)
        if term.may_fail:
            raise Split(cause)
        return Open(low, high, cause_of(cause))
