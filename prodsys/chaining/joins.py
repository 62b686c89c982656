"""Joins: finding the instances of a rule whose conditions hold, without trying every one.

A join gives values to the unknowns one after another, and makes each test as soon as it can. It takes a value from an
equation where there is one; else from the facts that are true, through an index; else it tries the whole type.

Tests leave their written order only where that cannot be noticed. One that may be a mistake waits for all those before
it, and those after it wait for it. So a join makes a mistake only where the plain cycle would.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import copy
from math import prod, sqrt
from typing import NamedTuple

from prodsys.chaining import relations
from prodsys.chaining.relations import Relation
from prodsys.chaining.sums import Sum, known_digits, within
from prodsys.chaining.triggers import Pattern, Test, Trigger, solved_for_read, term_of
from prodsys.compiler.nests import Loop, Require
from prodsys.ir import build, tabulation
from prodsys.ir.model import Bind
from prodsys.ir.rewriting import conjuncts, substitute
from prodsys.ir.terms import Apply, Checked, Const, Find, Local, Lookup, Read, Term, Variable, range_size
from prodsys.ir.walk import free_locals, parts, subterms

NO_CODE = -1
_MOST_LOOPS = 8  # Python nests only 20, and quantifiers need theirs
_MOST_ALTERNATIVES = 16  # joins that the `or`s of one rule may become
_FEW = 16  # values that are quicker to try than to tabulate


class Index(NamedTuple):
    """The cells of an array, in a list for each value of `position // stride % extent`.

    Those that hold the code `absent` are left out. With `by_code`, the code is part of the key.
    """

    variable: Variable
    stride: int
    extent: int
    absent: int
    by_code: bool

    @property
    def lists(self) -> int:
        """Where there are more keys than cells, several share a list."""
        return self.extent * (min(self.variable.codes, self.variable.size) if self.by_code else 1)


class Follow(NamedTuple):
    """`local` runs through the positions in one list of an index."""

    local: Local
    through: Index
    key: Term


Step = Loop | Follow | Bind | Require


class Planning(NamedTuple):
    """What the joins of one network share."""

    tabulated: dict[object, Relation | None]
    backgrounds: Mapping[Variable, int]  # of the arrays so large that no index can list the cells which hold it


class Join:
    """A join that is being planned. Only instances that get as far as the test number `reach` need be found."""

    def __init__(self, pattern: Pattern, reach: int = 0, planning: Planning | None = None) -> None:
        self.unknowns, self.reach = pattern.unknowns, reach
        self.pending: list[tuple[int, Test]] = list(enumerate(pattern.tests))
        self.steps: list[Step] = []
        self.known: set[Local] = set()
        self._tabulated, self._backgrounds = planning or Planning({}, {})
        self._alternatives = _MOST_ALTERNATIVES

    def _fork(self) -> "Join":
        other = copy(self)
        other.pending, other.steps, other.known = list(self.pending), list(self.steps), set(self.known)
        return other

    def missing(self) -> list[Local]:
        return [each for each in self.unknowns if each not in self.known]

    def start_from(self, trigger: Trigger, cell: Local, old: Local) -> bool:
        """Keep to the instances that the change of a cell concerns. Whether that says anything of the unknowns."""
        self.known |= {cell, old}
        position = build.apply("-", cell, build.const(trigger.variable.first))
        tests = len(self.pending)
        with suppress(build.TooLarge):
            if trigger.new:
                self.equate(trigger.new, build.read(trigger.variable, position))
            if trigger.old:
                self.equate(trigger.old, old)
            if trigger.position:
                self.equate(trigger.position, position)
        return len(self.missing()) < len(self.unknowns) or len(self.pending) > tests

    def planned(self) -> list["Join"]:
        """Joins that together find every instance. There are several where an `or` has been taken apart."""
        try:
            return list(self._fork()._completed())
        except build.TooLarge:  # solving an equation would take more than 64 bits
            return list(self._scanning(self.missing())._completed())

    def _completed(self) -> Iterator["Join"]:
        self._test_what_is_known()
        if not self.missing():
            yield self
            return
        for following in self._next():
            yield from following._completed()

    def _is_known(self, term: Term) -> bool:
        """Whether it can be evaluated here, and safely."""
        return not term.may_fail and self.known.issuperset(free_locals(term))

    def _usable(self) -> Iterator[Term]:
        """The conditions that may rule instances out now, since no mistake before them is still to be looked for."""
        for number, test in self.pending:
            if number >= self.reach and term_of(test).may_fail:
                return
            if not isinstance(test, Bind):
                yield test

    def _test_what_is_known(self) -> None:
        while (place := self._ready()) is not None or self._evaluate_what_may_fail():
            if place is not None:
                _, test = self.pending.pop(place)
                if isinstance(test, Bind):
                    self._bind(test.local, test.value)
                else:
                    self._require(test)

    def _ready(self) -> int | None:
        for place, (number, test) in enumerate(self.pending):
            term = term_of(test)
            if (place == 0 or not term.may_fail) and self.known.issuperset(free_locals(term)):
                return place
            if number >= self.reach and term.may_fail:
                break
        return None

    def _evaluate_what_may_fail(self) -> bool:
        """In `seat[n] == guest` only `seat[n]` may fail. Once that has a name, the rest is an equation."""
        waiting = [term_of(test) for _, test in self.pending[:1]]
        for term in waiting:
            if term.may_fail and self.known.issuperset(free_locals(term)):
                value = self._named("value", term)
                self.pending = [(number, _replaced(test, term, value)) for number, test in self.pending]
                return True
            is_strict = isinstance(term, Apply) and term.operator not in ("and", "or", "if")
            if term.may_fail and (is_strict or isinstance(term, Read | Checked | Lookup | Find)):
                waiting += parts(term)
        return False

    def _bind(self, local: Local, value: Term) -> None:
        self.steps.append(Bind(local, value))
        self.known.add(local)

    def _named(self, name: str, value: Term) -> Term:
        if isinstance(value, Const | Local):
            return value
        self._bind(local := build.local(name, value.low, value.high), value)
        return local

    def _require(self, condition: Term) -> None:
        if condition != build.TRUE:
            self.steps.append(Require(condition))

    def _loop(self, name: str, first: Term, last: Term) -> Local:
        counter = build.local(name, first.low, last.high)
        self.steps.append(Loop(counter, first, last, range_size(counter)))
        self.known.add(counter)
        return counter

    def equate(self, term: Term, value: Term) -> None:
        """Give values to the unknowns in `term` that follow from its being equal to the known `value`.

        It may rule out other values too. A local that is no unknown, such as the counter of an `all`, may be anything.
        """
        total = Sum.of(term)
        if self._is_known(term):
            self._require(build.apply("==", term, value))
        elif not set(free_locals(term)).intersection(self.missing()):
            return
        elif isinstance(term, Local):
            self._require(build.apply("<=", build.const(term.low), value := self._named("value", value)))
            self._require(build.apply("<=", value, build.const(term.high)))
            self._bind(term, value)
        elif isinstance(term, Checked):
            self.equate(term.value, value)
        elif term not in total.factors and (digits := (halves := total.split(self._is_known))[1].digits()):
            self._take_digits(digits, build.apply("-", value, halves[0].term()))
        elif self._is_worth_tabulating(term):
            self._go_through(term, build.TRUE, value)
        elif not term.may_fail and self.known.union(self.unknowns).issuperset(free_locals(term)):
            self.pending.insert(0, (-1, build.apply("==", term, self._named("value", value))))

    def _take_digits(self, digits: list[tuple[Term, int]], value: Term) -> None:
        least = Sum(dict(digits)).bounds()[0]
        rest = self._named("rest", build.apply("-", value, build.const(least)))
        for part, factor in digits:
            digit = build.apply("//", rest, build.const(abs(factor)))
            rest = self._named("rest", build.apply("%", rest, build.const(abs(factor))))
            end = build.const(part.low if factor > 0 else part.high)
            self.equate(part, build.apply("+" if factor > 0 else "-", end, digit))
        self._require(build.apply("==", rest, build.FALSE))

    def _is_worth_tabulating(self, term: Term) -> bool:
        missing = set(free_locals(term)).intersection(self.missing())
        return prod(map(range_size, missing)) > _FEW and self._has_room() and relations.is_constant(term)

    def _has_room(self) -> bool:
        return sum(isinstance(step, Loop | Follow) for step in self.steps) < _MOST_LOOPS

    def _go_through(self, key: Term, condition: Term, value: Term) -> None:
        """Loop over the values of the locals for which a constant condition holds, and a constant key has the value."""
        names = tuple(dict.fromkeys([*free_locals(condition), *free_locals(key)]))
        if (key, condition) not in self._tabulated:
            self._tabulated[key, condition] = relations.relation(key, condition, names)
        if (relation := self._tabulated[key, condition]) is None:
            self._require(build.FALSE)
            return
        group = self._named("group", build.apply("+", build.find(relation.keys, value), build.TRUE))
        first, end = (build.lookup(relation.starts, build.apply("+", group, build.const(n))) for n in (0, 1))
        row = build.lookup(relation.rows, self._loop("row", first, build.apply("-", end, build.TRUE)))
        self.equate(tabulation.position(names), row)

    def _next(self) -> list["Join"]:
        """With at least one more unknown known."""
        if not self._has_room():
            return [self._scanning(self.missing())]
        if best := self._best():
            return [best]
        if alternatives := self._taken_apart():
            return alternatives
        first = free_locals(term_of(self.pending[0][1])) if self.pending else []
        return [
            self._scanning([min([each for each in self.missing() if each in first] or self.missing(), key=range_size)])
        ]

    def _best(self) -> "Join | None":
        """Going on through the condition that is likely to leave the fewest values."""
        options = [(size, number, test) for number, test in enumerate(self._usable()) if (size := self._estimate(test))]
        for *_, test in sorted(options):
            other = self._fork()
            other._use(test)
            if len(other.missing()) < len(self.missing()):
                return other
        return None

    def _estimate(self, test: Term) -> float | None:
        """Facts are taken to be sparse: of n cells that might hold one, about the root of n do."""
        size = prod(map(range_size, set(free_locals(test)).intersection(self.missing())))
        if self._cells_wanted(test):
            return 1 + sqrt(size)
        if isinstance(test, Apply) and test.operator == "==" and not test.operands[0].is_float:
            return 1
        has_table = any(isinstance(each, Lookup | Find) for each in subterms(test))
        return 2 + sqrt(size) if has_table and self._is_worth_tabulating(test) else None

    def _use(self, test: Term) -> None:
        if wanted := self._cells_wanted(test):
            self._follow(*wanted)
            return
        if isinstance(test, Apply) and test.operator == "==" and not test.operands[0].is_float:
            known, unknown = Sum.of(build.apply("-", *test.operands)).split(self._is_known)
            missing = self.missing()
            if unknown.digits() or relations.is_constant(unknown.term()):
                self.equate(unknown.term(), build.apply("-", build.FALSE, known.term()))
            if missing != self.missing():
                return
        if self._is_worth_tabulating(test):
            key = tabulation.position(tuple(each for each in free_locals(test) if each in self.known))
            self._go_through(key, test, key)

    def _cells_wanted(self, test: Term) -> tuple[Read, Term | int] | None:
        """What `_code_wanted` gives, unless an index would have to list the background of a very large array."""
        wanted = self._code_wanted(test)
        if wanted is None or (background := self._backgrounds.get(wanted[0].variable)) is None:
            return wanted
        code = wanted[1]
        is_left_out = code == background if isinstance(code, int) else not code.low <= background <= code.high
        return wanted if is_left_out else None

    def _code_wanted(self, test: Term) -> tuple[Read, Term | int] | None:
        """A cell with an unknown index, and the code that the test wants there: a term, or any but a number."""
        match test:
            case Read():
                return test, 0
            case Apply(">" | ">=" as name, (Read() as read, Const(least))) if least >= (name == ">="):
                return read, 0
            case Apply("==" | "!=" as name, operands):
                unknown = (each for side in operands for each in Sum.of(side).factors if not self._is_known(each))
                if not (solved := solved_for_read(test, unknown)):
                    return None
                if name == "==" and self._is_known(solved[1]):
                    return solved
                if isinstance(solved[1], Const) and solved[1].value >= 0:
                    return solved[0], int(solved[1].value)
        return None

    def _follow(self, read: Read, code: Term | int) -> None:
        variable, position = read.variable, read.index
        position = position.value if isinstance(position, Checked) else position
        stride, extent, key = known_digits(variable, Sum.of(position), self._is_known)
        absent = code if isinstance(code, int) else self._backgrounds.get(variable, NO_CODE)
        index = Index(variable, stride, extent, absent, by_code=not isinstance(code, int))
        if not isinstance(code, int):
            code = within(code, index.lists // extent)
            key = build.apply("+", build.apply("*", code, build.const(extent)), key)
        found = build.local("position", 0, variable.size - 1)
        self.steps.append(Follow(found, index, key))
        self.known.add(found)
        self.equate(position, found)

    def _taken_apart(self) -> list["Join"]:
        """A join for each operand of an `or`, if that spares every one of them a scan."""
        for test in self._usable():
            is_choice = isinstance(test, Apply) and test.operator == "or" and not test.may_fail
            operands = parts(test) if is_choice else []
            if not 0 < len(operands) <= self._alternatives:
                continue
            joins = [self._fork() for _ in operands]
            for join, operand in zip(joins, operands, strict=True):
                place = next(place for place, (_, each) in enumerate(join.pending) if each is test)
                join.pending[place : place + 1] = [(join.pending[place][0], each) for each in conjuncts(operand)]
                join._alternatives //= len(operands)
            if all(join._best() for join in joins):
                return joins
        return []

    def _scanning(self, unknowns: list[Local]) -> "Join":
        other = self._fork()
        if not unknowns:
            return other
        number = tabulation.position(tuple(unknowns))
        other.equate(number, other._loop(unknowns[0].name, build.FALSE, build.const(number.high)))
        for each in set(unknowns) - other.known:  # it has but one value
            other._bind(each, build.const(each.low))
        return other


def _replaced(test: Test, old: Term, new: Term) -> Test:
    changed = substitute(term_of(test), {old: new})
    return Bind(test.local, changed) if isinstance(test, Bind) else changed
