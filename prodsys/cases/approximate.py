"""Evaluating a term in all the states of a region, without ever splitting it.

Where `evaluator` asks for a split, this one gives an `Open` value: a short set or an interval that holds the value
in every state that makes no mistake. A term that it does not understand is anything within its bounds. Each open value
names its *cause*, the split that would say more, and so does each possible mistake. In a single state all is exact.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import repeat

from prodsys.cases.arithmetic import Arithmetic
from prodsys.cases.case import every, is_single, members, only
from prodsys.cases.lines import Line
from prodsys.cases.memory import Method
from prodsys.cases.open_values import between, either, one_of, possible, unrelated
from prodsys.cases.partial import (
    Failure,
    Names,
    Open,
    Split,
    Value,
    Varying,
    bounds,
    cause_of,
    spread,
    varying,
    where,
)
from prodsys.cases.regions import Region, cut_around, cut_at, is_wide
from prodsys.ir.build import OPERATORS
from prodsys.ir.terms import Apply, Checked, Const, Find, Fold, Local, Lookup, Number, Read, Term, Where
from prodsys.ir.walk import variables_read

MOST_ROUNDS = 4096  # of a loop whose ends are not known

_CODE = Line()

Branch = Callable[[Region], Value]


@lru_cache(4096)
def _cell(cell: int, codes: int) -> Value:
    return only(codes) if is_single(codes) else Varying(cell, codes, members(codes))


_halving = lru_cache(4096)(cut_at)


def _inside(low: Number, high: Number, value: Number) -> Number:
    if not low <= value <= high:
        raise ValueError
    return value


class Approximator(Arithmetic):
    def __init__(self, sizes: Sequence[int], check: Callable[[], None]) -> None:
        super().__init__(sizes, check)
        self.is_opaque = False  # whether it has met a term that it must run, and could not
        self.changed: dict[int, Value] = {}  # what a move has written: terms are evaluated after it
        self._named: dict[int, tuple[Term, list[range]]] = {}  # by the identity of a term, the cells that it names

    @contextmanager
    def watching(self) -> Iterator[set[int]]:
        """Gathers every cell that the values found meanwhile may depend on."""
        outer, self.reads = self.reads, set()
        try:
            yield self.reads
        finally:
            self.reads = outer

    def skip(self, terms: Iterable[Term]) -> None:
        """These are not evaluated, and so may depend on any cell of the variables that they name."""
        for term in terms:
            if id(term) not in self._named:
                cells = (range(each.first, each.first + each.size) for each in variables_read([term]))
                self._named[id(term)] = term, list(cells)
            self.reads.update(*self._named[id(term)][1])

    def value(self, term: Term, names: Names, box: Region) -> Value:
        """Nothing is remembered, since the regions of a search seldom agree on what a term reads."""
        if type(term) is Const:
            return term.value
        if type(term) is Local:
            named = names[term]
            return self.narrowed(named, box) if type(named) is Varying else named  # type: ignore[return-value]
        self.steps += 1
        method: Method = self._methods.get(type(term)) or self._unknown
        return method(term, names, box)

    def named(self, local: Local, term: Term, names: Names, box: Region) -> Names:
        return {**names, local: self.value(term, names, box)}

    def cell(self, cell: int, box: Region) -> Value:
        self.reads.add(cell)
        if cell in self.changed:
            return self.narrowed(self.changed[cell], box)
        if not is_wide(self.sizes[cell]):
            return _cell(cell, box[cell] if cell in box else every(self.sizes[cell]))
        codes = box[cell] if cell in box else range(self.sizes[cell])
        low, high = codes.start, codes.stop - 1
        return low if low == high else Open(low, high, _halving(cell), None, _CODE)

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

    def _apply(self, term: Apply, names: Names, box: Region) -> Value:
        name = term.operator
        if name in ("and", "or"):
            return self._connective(term, zip(term.operands, repeat(names)), box)
        left = self.value(term.operands[0], names, box)
        if name == "if":
            _, yes, no = term.operands
            if not isinstance(left, tuple):
                return self.value(yes if left else no, names, box)
            return self.choose(left, partial(self.value, yes, names), partial(self.value, no, names), box)
        try:
            if len(term.operands) == 2:
                right = self.value(term.operands[1], names, box)
                if not (isinstance(left, tuple) or isinstance(right, tuple) or term.may_fail):
                    return OPERATORS[name](left, right)
                value = self.combine(name, left, right)
            elif isinstance(left, Open):
                value = self._open(name, left.cause, left)
            else:
                value = self._map(OPERATORS[name], left)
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
                inner = {**names, term.local: count}
                if name == "min" and self._is_settled(term, total, inner, box):
                    break
                total = self._round(term, total, happens, inner, box)
        except Split as split:
            return self._anything(term, split.by)
        return total

    def _round(self, term: Fold, total: Value, happens: Value, names: Names, box: Region) -> Value:
        if happens == 1 and term.operator not in ("and", "or"):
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

    def _is_settled(self, term: Fold, total: Value, names: Names, box: Region) -> bool:
        """Whether no round of `min(k for k in ... if ...)` from here on can lower the total, whatever the filter."""
        match term.body:
            case Apply("if", (_, Local() | Const() as yes, Const() as no)):
                least = min(bounds(self.value(yes, names, box))[0], no.value)
                return not term.body.may_fail and bounds(total)[1] <= least
        return False

    def _read(self, term: Read, names: Names, box: Region) -> Value:
        index, first = self.value(term.index, names, box), term.variable.first
        if not isinstance(index, tuple):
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
        if not isinstance(index, tuple):
            return entries[int(index)]
        if isinstance(index, Varying):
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
        if value.line:
            self.suspect(cut_around(value.cause.cell, value.line.giving(int(low), int(high))))
        self.suspect(value)
        if value.among is None:
            return Open(max(least, low), min(most, high), value.cause, line=value.line)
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
