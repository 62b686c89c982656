"""Evaluating a term in all the states of a region, without ever splitting it.

Where `partial` asks for a split, this evaluator gives an `Open` value: a short set or an interval that holds the value
in every state that makes no mistake. A term that it does not understand is anything within its bounds. Each open value
names its *cause*, the split that would say more, and so does each possible mistake. In a single state all is exact.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import compress, product, repeat
from math import inf

from prodsys.cases.case import every, is_single, members, only
from prodsys.cases.partial import (
    Evaluator,
    Failure,
    Names,
    Open,
    Split,
    Value,
    Varying,
    bounds,
    cause_of,
    fails,
    power,
    spread,
    varying,
)
from prodsys.cases.regions import Codes, Region, cut_at, holding, interval, is_wide
from prodsys.cases.shortcuts import Shortcut
from prodsys.ir import build
from prodsys.ir.budget import Budget
from prodsys.ir.build import COMPARISONS, OPERATORS
from prodsys.ir.terms import Apply, Checked, Const, Find, Fold, Local, Lookup, Number, Read, Term, Where
from prodsys.ir.walk import subterms

MOST_VALUES = 256  # of an open value that lists them
_MOST_PAIRS = 1024  # of operands that are tried one by one
MOST_ROUNDS = 4096  # of a loop whose ends are not known

Branch = Callable[[Region], Value]


def possible(value: Value) -> Collection[Number] | None:
    """All that it may be, unless that is long or not known."""
    if isinstance(value, Varying):
        return set(value.values)
    if not isinstance(value, Open):
        return (value,)
    if value.among is None and not isinstance(value.low, float) and value.high - value.low < MOST_VALUES:
        return range(value.low, int(value.high) + 1)
    return value.among


def codes_of(value: Value, size: int) -> Codes:
    """The codes that a value may give to a cell of this size."""
    if (values := possible(value)) is not None:
        return holding(map(int, values), size)
    low, high = bounds(value)
    return interval(int(low), int(high), size)


def where(condition: Varying, truth: bool) -> int:
    """The codes for which a condition has this truth."""
    holds = sum(compress(_bits(condition.codes), condition.values))
    return holds if truth else condition.codes ^ holds


@lru_cache(4096)
def _bits(codes: int) -> list[int]:
    return [1 << code for code in members(codes)]


@lru_cache(4096)
def _cell(cell: int, codes: int) -> Value:
    return only(codes) if is_single(codes) else Varying(cell, codes, members(codes))


@lru_cache(4096)
def _is_code(cell: int, codes: int, code: int, truth: bool) -> Value:
    """The commonest test: whether a cell holds a code."""
    return varying(cell, codes, [(each == code) == truth for each in members(codes)])


def one_of(values: Iterable[Number], cause: Varying) -> Value:
    among = frozenset(values)
    if len(among) == 1:
        return min(among)
    return Open(min(among), max(among), cause, among if len(among) <= MOST_VALUES else None)


def between(low: Number, high: Number, cause: Varying) -> Value:
    return low if low == high else Open(low, high, cause)


def either(values: Sequence[Value], cause: Varying) -> Value:
    """One of these values, and the cause decides which."""
    if values.count(values[0]) == len(values):
        return values[0]
    sets = list(map(possible, values))
    if None not in sets:
        return one_of((value for each in sets for value in each or ()), cause)
    limits = [bound for each in values for bound in bounds(each)]
    return between(min(limits), max(limits), cause)


def unrelated(value: Value, cause: Varying) -> Value:
    """With the same possible values, but no longer tied to a cell."""
    if isinstance(value, Varying):
        return one_of(value.values, cause)
    return value._replace(cause=cause, shift=None) if isinstance(value, Open) else value


def _inside(low: Number, high: Number, value: Number) -> Number:
    if not low <= value <= high:
        raise ValueError
    return value


class Approximator(Evaluator):
    def __init__(self, sizes: Sequence[int], check: Callable[[], None]) -> None:
        super().__init__(sizes, Budget(inf, check))
        self.doubt: Varying | None = None  # the cause of the first possible mistake. `Failure` is a certain one
        self.is_opaque = False  # whether it has met a term that it must run, and could not
        self.changed: dict[int, Value] = {}  # what a move has written: terms are evaluated after it
        self._shortcuts: dict[int, Shortcut] = {}  # by the identity of the term
        self._reads: set[int] | None = None
        self.is_learning = False  # only then do `partners` change, so that a region is always split alike

    @contextmanager
    def watching(self) -> Iterator[set[int]]:
        """Gathers every cell that the values found meanwhile may depend on."""
        outer, self._reads = self._reads, set()
        try:
            yield self._reads
        finally:
            self._reads = outer

    def skip(self, terms: Iterable[Term]) -> None:
        """These are not evaluated, and so may depend on any cell of the variables that they name."""
        if self._reads is not None:
            named = {each.variable for term in terms for each in subterms(term) if isinstance(each, Read | Where)}
            self._reads.update(*(range(each.first, each.first + each.size) for each in named))

    def suspect(self, value: Varying | Open) -> None:
        """Whether there is a mistake depends on this value."""
        self.doubt = self.doubt or cause_of(value)

    def value(self, term: Term, names: Names, box: Region) -> Value:
        if type(term) is Const:
            return term.value
        if type(term) is Local:
            named = names[term]
            return self.narrowed(named, box) if type(named) is Varying else named  # type: ignore[return-value]
        self.steps += 1
        if (method := self._methods.get(type(term))) is None:
            return self._unknown(term, names, box)
        if (shortcut := self._shortcuts.get(id(term))) is None:
            shortcut = self._shortcuts[id(term)] = Shortcut(term)
        if shortcut.credit > 0 and (number := shortcut.value(names, self.cell, box)) is not None:
            return number
        value = method(term, names, box)
        shortcut.credit += not isinstance(value, tuple)
        return value

    def named(self, local: Local, term: Term, names: Names, box: Region) -> Names:
        return {**names, local: self.value(term, names, box)}

    def cell(self, cell: int, box: Region) -> Value:
        if self._reads is not None:
            self._reads.add(cell)
        if cell in self.changed:
            return self.narrowed(self.changed[cell], box)
        if not is_wide(self.sizes[cell]):
            return _cell(cell, box[cell] if cell in box else every(self.sizes[cell]))
        codes = box[cell] if cell in box else range(self.sizes[cell])
        low, high = codes.start, codes.stop - 1
        return low if low == high else Open(low, high, cut_at(cell), shift=0)

    def given(self, condition: Value, truth: bool, branch: Branch, box: Region) -> Value | None:
        """A value that is wanted only where an undecided condition has this truth. None if it is a mistake there."""
        assert isinstance(condition, Varying | Open)
        if isinstance(condition, Varying):
            box = {**box, condition.cell: where(condition, truth)}
        earlier = self.doubt
        try:
            value: Value | None = branch(box)
        except Failure:
            value = None
        if value is None or self.doubt is not earlier:
            self.doubt = earlier or cause_of(condition)
        return value

    def choose(self, condition: Value, yes: Branch, no: Branch, box: Region) -> Value:
        if not isinstance(condition, Varying | Open):
            return yes(box) if condition else no(box)
        first, second = self.given(condition, True, yes, box), self.given(condition, False, no, box)
        values = [each for each in (first, second) if each is not None]
        if not values:
            raise Failure
        if not isinstance(condition, Varying):
            return either(values, condition.cause)
        if not any(isinstance(each, tuple) for each in values):
            choices = values[-1], values[0]
            return varying(condition.cell, condition.codes, list(map(choices.__getitem__, condition.values)))
        by_code: dict[int, Number] = {}
        for truth, value in ((True, first), (False, second)):
            if value is None:
                value = bounds(values[0])[0]  # anything will do where there is a mistake
            if isinstance(value, Open) or (isinstance(value, Varying) and value.cell != condition.cell):
                return either([unrelated(each, condition) for each in values], condition)
            by_code.update(spread(value, where(condition, truth)))
        return varying(condition.cell, condition.codes, [by_code[code] for code in members(condition.codes)])

    def counts(self, first: Value, last: Value) -> Iterator[tuple[int, Value]]:
        """Each value that a loop's counter may take, with the condition under which it does."""
        (low, sure_from), (sure_to, high) = bounds(first), bounds(last)
        self.work(max(int(high - low), 0))
        for count in range(int(low), int(high) + 1):
            begun = 1 if count >= sure_from else self.combine("<=", first, count)
            yield count, begun if count <= sure_to else self.combine("min", begun, self.combine("<=", count, last))

    def too_many_rounds(self, first: Value, last: Value) -> Varying | None:
        """The cause, if the ends of a loop are too little known for it to be run."""
        for end in (first, last):
            if isinstance(end, Varying | Open) and bounds(last)[1] - bounds(first)[0] > MOST_ROUNDS:
                return cause_of(end)
        return None

    def combine(self, name: str, left: Value, right: Value) -> Value:
        if isinstance(left, Open):
            return self._open(name, left.cause, left, right)
        if isinstance(right, Open):
            return self._open(name, right.cause, left, right)
        if isinstance(left, Varying) and isinstance(right, Varying) and left.cell != right.cell:
            return self._open(name, self._pivot(left, right), left, right)
        if name in ("==", "!=") and type(left) is Varying and type(right) is int and left.values is members(left.codes):
            return _is_code(left.cell, left.codes, right, name == "==")
        return self._map(power if name == "**" and isinstance(bounds(left)[0], float) else OPERATORS[name], left, right)

    def _pivot(self, left: Varying, right: Varying) -> Varying:
        """Of two cells, the one that is combined with more others."""
        if self.is_learning:
            self.partners[left.cell].add(right.cell)
            self.partners[right.cell].add(left.cell)
        return min(left, right, key=lambda each: len(set(each.values)) / (len(self.partners[each.cell]) or 1))

    def _open(self, name: str, cause: Varying, *operands: Value) -> Value:
        self.work(2)
        if (shifted := self._shifted(name, *operands)) is not None:
            return shifted
        sets = [each for each in map(possible, operands) if each is not None]
        if len(sets) == len(operands):
            if name in ("==", "!="):
                return int(name == "!=") if set(sets[0]).isdisjoint(sets[1]) else Open(0, 1, cause)
            if name not in COMPARISONS and len(sets[0]) * len(sets[-1]) <= _MOST_PAIRS:
                function = power if name == "**" and isinstance(bounds(operands[0])[0], float) else OPERATORS[name]
                return self._each(function, list(product(*sets)), cause)
        limits = list(map(bounds, operands))
        if name in COMPARISONS:
            return super()._open(name, cause, *operands)
        try:
            term = build.apply(name, *(build.local("operand", low, high) for low, high in limits))
        except build.TooLarge:
            raise Split(cause) from None
        if term.may_fail:
            self.suspect(cause)
        return Open(term.low, term.high, cause) if term.may_fail else between(term.low, term.high, cause)

    def _shifted(self, name: str, left: Value, right: Value | None = None) -> Value | None:
        """A wide cell that is moved by a number, or compared with one, need not be halved again and again."""
        wide, number = (left, right) if isinstance(left, Open) else (right, left)
        if not (isinstance(wide, Open) and wide.shift is not None and isinstance(number, int)):
            return None
        if name == "+" or (name == "-" and wide is left):
            step = number if name == "+" else -number
            return Open(wide.low + step, wide.high + step, wide.cause, shift=wide.shift + step)
        if name not in COMPARISONS or right is None:
            return None
        code, is_strict = number - wide.shift, name in (("<", ">=") if wide is left else (">", "<="))
        starts = (code, code + 1) if name in ("==", "!=") else (code,) if is_strict else (code + 1,)
        return super()._open(name, cut_at(wide.cause.cell, *starts), left, right)

    def _each(self, function: Callable[..., Number], choices: Sequence[tuple[Number, ...]], cause: Varying) -> Value:
        self.work(len(choices) // 16)
        try:
            return one_of([function(*each) for each in choices], cause)
        except (ArithmeticError, ValueError):
            if not (values := [function(*each) for each in choices if not fails(function, *each)]):
                raise Failure from None
            self.suspect(cause)
            return one_of(values, cause)

    def _map(self, function: Callable[..., Number], left: Value, right: Value | None = None) -> Value:
        try:
            return super()._map(function, left, right)
        except Split as split:
            if isinstance(left, Open):
                raise
            failing = split.by
        self.suspect(failing)
        operands = [left] if right is None else [left, right]
        rows = list(
            zip(*(each.values if isinstance(each, Varying) else repeat(each) for each in operands), strict=False)
        )
        safe = rows[failing.values.index(False)]
        values = [function(*(safe if bad else row)) for row, bad in zip(rows, failing.values, strict=True)]
        return varying(failing.cell, failing.codes, values)

    def _apply(self, term: Apply, names: Names, box: Region) -> Value:
        name = term.operator
        if name in ("and", "or"):
            return self._connective(term, zip(term.operands, repeat(names)), box)
        left = self.value(term.operands[0], names, box)
        if name == "if":
            _, yes, no = term.operands
            return self.choose(left, lambda b: self.value(yes, names, b), lambda b: self.value(no, names, b), box)
        try:
            if len(term.operands) == 2:
                value = self.combine(name, left, self.value(term.operands[1], names, box))
            else:
                value = (
                    self._open(name, left.cause, left) if isinstance(left, Open) else self._map(OPERATORS[name], left)
                )
        except Split as split:
            return self._anything(term, split.by)
        if isinstance(value, Open) and value.among is None and not term.low <= value.low <= value.high <= term.high:
            return Open(max(value.low, term.low), min(value.high, term.high), value.cause)
        return value

    def _connective(self, term: Apply | Fold, operands: Iterable[tuple[Term, Names]], box: Region) -> Value:
        """An operand is evaluated only for the codes that those before it have left undecided."""
        decisive = term.operator == "or"
        tests: list[Varying | Open] = []
        for operand, names in operands:
            earlier = self.doubt
            try:
                value = self.value(operand, names, box)
            except Failure:
                if not tests:
                    raise
                self.doubt = earlier or cause_of(tests[0])
                return int(decisive)
            if tests and self.doubt is not earlier:
                self.doubt = cause_of(tests[0])
            if isinstance(value, Varying):
                box = {**box, value.cell: where(value, not decisive)}
            if isinstance(value, Varying | Open):
                tests.append(value)
            elif value == decisive:
                return int(decisive)
        if len(tests) < 2:
            return tests[0] if tests else int(not decisive)
        first = tests[0]
        if isinstance(first, Varying) and all(isinstance(each, Varying) and each.cell == first.cell for each in tests):
            return self._truth(first, box[first.cell], decisive)
        return Open(0, 1, cause_of(first))

    def _fold(self, term: Fold, names: Names, box: Region) -> Value:
        first, last = self.value(term.first, names, box), self.value(term.last, names, box)
        name, is_known = term.operator, not isinstance(first, tuple) and not isinstance(last, tuple)
        if is_known and name in ("and", "or"):
            return self._connective(term, self.operands(term, names, box), box)
        if cause := self.too_many_rounds(first, last):
            return self._anything(term, cause)
        total = self.value(term.initial, names, box)
        try:
            for count, happens in self.counts(first, last):
                total = self._round(term, total, happens, {**names, term.local: count}, box)
        except Split as split:
            return self._anything(term, split.by)
        return total

    def _round(self, term: Fold, total: Value, happens: Value, names: Names, box: Region) -> Value:
        if happens == 1 and term.operator not in ("and", "or"):
            if self._is_idle(term, total, names, box):
                return total
            return self.combine(term.operator, total, self.value(term.body, names, box))

        def body(part: Region) -> Value:
            return self.value(term.body, names, part)

        def kept(part: Region) -> Value:
            return self.narrowed(total, part)

        def combined(part: Region) -> Value:
            if term.operator == "and":
                return self.choose(kept(part), body, lambda _: 0, part)
            if term.operator == "or":
                return self.choose(kept(part), lambda _: 1, body, part)
            return self.combine(term.operator, kept(part), body(part))

        return self.choose(happens, combined, kept, box)

    def _is_idle(self, term: Fold, total: Value, names: Names, box: Region) -> bool:
        """Whether this round of `min(k for k in ... if ...)` cannot lower the total, whatever its filter says."""
        match term.body:
            case Apply("if", (_, Local() | Const() as yes, Const() as no)) if term.operator == "min":
                least = min(bounds(self.value(yes, names, box))[0], no.value)
                return not term.body.may_fail and bounds(total)[1] <= least
        return False

    def _read(self, term: Read, names: Names, box: Region) -> Value:
        index, first = self.value(term.index, names, box), term.variable.first
        if not isinstance(index, Varying | Open):
            return self.cell(first + int(index), box)
        if (indices := possible(index)) is None:
            self.skip([term])
            return between(term.low, term.high, cause_of(index))
        self.work(len(indices))
        values = {each: self.cell(first + int(each), box) for each in indices}
        if isinstance(index, Varying) and not any(isinstance(each, tuple) for each in values.values()):
            return varying(index.cell, index.codes, [values[each] for each in index.values])
        return either(list(values.values()), cause_of(index))

    def _where(self, term: Where, names: Names, box: Region) -> Value:
        code, variable = self.value(term.code, names, box), term.variable
        indices: list[int] = []
        cause = cause_of(code) if isinstance(code, Varying | Open) else None
        for index in range(variable.size):
            is_here = self.combine("==", self.cell(variable.first + index, box), code)
            if isinstance(is_here, Varying | Open):
                indices.append(index)
                cause = cause or cause_of(is_here)
            elif is_here:
                return one_of([*indices, index], cause) if cause else index
        return one_of([*indices, -1], cause) if cause else -1

    def _lookup(self, term: Lookup, names: Names, box: Region) -> Value:
        index, entries = self.value(term.index, names, box), term.table.entries
        if not isinstance(index, Open):
            return self._map(entries.__getitem__, index)
        if (indices := possible(index)) is not None:
            return one_of([entries[int(each)] for each in indices], index.cause)
        self.work(int(index.high - index.low) // 16)
        return one_of(entries[int(index.low) : int(index.high) + 1], index.cause)

    def _find(self, term: Find, names: Names, box: Region) -> Value:
        key = self.value(term.key, names, box)
        if not isinstance(key, Open):
            return self._map(term.table.position, key)
        if (keys := possible(key)) is None:
            return between(term.low, term.high, key.cause)
        return one_of(map(term.table.position, keys), key.cause)

    def _checked(self, term: Checked, names: Names, box: Region) -> Value:
        value, low, high = self.value(term.value, names, box), term.low, term.high
        least, most = bounds(value)
        if low <= least and most <= high:
            return value
        if most < low or high < least or not isinstance(value, Varying | Open):
            raise Failure
        if isinstance(value, Varying):
            return self._map(partial(_inside, low, high), value)
        if value.shift is not None:
            self.suspect(cut_at(value.cause.cell, int(low) - value.shift, int(high) + 1 - value.shift))
        self.suspect(value)
        if value.among is None:
            return Open(max(least, low), min(most, high), value.cause, shift=value.shift)
        if not (inside := [each for each in value.among if low <= each <= high]):
            raise Failure
        return one_of(inside, value.cause)

    def _unless_failing(self, term: Term, cause: Value, low: Number, high: Number) -> Value:
        assert isinstance(cause, Varying | Open)
        self.is_opaque = True
        return self._anything(term, cause_of(cause))

    def _anything(self, term: Term, cause: Varying) -> Value:
        self.skip([term])
        if term.may_fail:
            self.suspect(cause)
        return between(term.low, term.high, cause)
