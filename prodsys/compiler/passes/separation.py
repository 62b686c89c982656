"""Taking a term apart by cell: Manhattan distance, or the attacks on a row of queens, join one value for each cell.

Which cells count, and how, may depend on a *key*: a few inputs that stay the same all through the term. So the loops
of the term are run once for each key, here, and leave a row of values for each cell that they would read.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from prodsys.compiler.bits import Bitwise, Combine
from prodsys.compiler.passes.tables import SMALL_TABLE, Inputs, Tabulator, combinations, evaluator, size
from prodsys.compiler.python_tier import PythonTier
from prodsys.compiler.rewriting import free_locals, replace, span, work
from prodsys.errors import Mistake
from prodsys.language import build
from prodsys.language.model import Variable
from prodsys.language.terms import Apply, Const, Fold, Let, Local, Read, Term, Where, parts, subterms

JOIN: dict[str, Callable[[int, int], int]] = {"+": operator.add, "min": min, "max": max, "&": operator.and_}
MOST_CODES = 512
MOST_WORK = 1000  # of a part that is evaluated whole
NO_CELL = -1

Rows = dict[int, Sequence[int]]  # for a cell, what each code contributes; under `NO_CELL`, the one value of the rest


class Separated(NamedTuple):
    operator: str
    neutral: int
    variable: Variable | None
    key: Inputs
    rows: list[Rows]  # for each combination of the key


class _Inseparable(Exception):
    pass


def total(term: Fold, tabulator: Tabulator) -> Separated | None:
    """For a sum, a least or a most that cannot fail."""
    name = term.operator
    neutral = int(
        {"min": max(term.body.high, term.initial.high), "max": min(term.body.low, term.initial.low)}.get(name, 0)
    )
    return _separated(term, name, neutral, None, (), tabulator, lambda value, _: int(value or 0))


def masks(condition: Term, parameter: Local, facts: Sequence[Term], tabulator: Tabulator) -> Separated | None:
    """The `&` has a bit for each value of the parameter that meets the condition, as long as the facts hold.

    The bit above those is cleared by each part that would be a mistake, if evaluation came to it.
    """
    sure = 1 << span(parameter)
    ones = 2 * sure - 1

    def entry(holds: float | None, value: int) -> int:
        return ones if holds else ones ^ (sure if holds is None else 1 << value)

    return _separated(condition, "and", ones, parameter, facts, tabulator, entry)


def _separated(
    term: Term,
    name: str,
    neutral: int,
    parameter: Local | None,
    facts: Sequence[Term],
    tabulator: Tabulator,
    entry: Callable[[float | None, int], int],
) -> Separated | None:
    parameter = parameter or build.local("nothing", 0, 0)
    for key in _keys(term, parameter, tabulator):
        names = {each: build.local("key", each.low, each.high) for each in key}
        known = [
            each for each in (replace(fact, names) for fact in facts) if _given(each, {*names.values(), parameter})
        ]
        try:
            walker = _Walker(name, tabulator, entry)
            walk = walker.compiled(replace(term, names), [*names.values(), parameter], build.connect("and", known))
            name_of_join = "&" if name == "and" else name
            rows = [
                _joined((leaf for value in range(span(parameter)) for leaf in walk(*each, value)), JOIN[name_of_join])
                for each in combinations(key)
            ]
        except _Inseparable:
            continue
        return Separated(name_of_join, neutral, walker.variable, key, rows)
    return None


def _joined(leaves: Iterator[tuple[int, Sequence[int]]], join: Callable[[int, int], int]) -> Rows:
    rows: Rows = {}
    for cell, row in leaves:
        rows[cell] = tuple(map(join, rows[cell], row)) if cell in rows else row
    return rows


def _keys(term: Term, parameter: Local, tabulator: Tabulator) -> list[Inputs]:
    """First with the cells that stay the same in the key, and then with locals alone."""
    outside = set(free_locals(term)) - {parameter}

    def inputs(part: Term, coarse: bool) -> Inputs:
        """`coarse` takes them as near to the root as may be: `r - q` has fewer values than `r` and `q` do."""
        if part is not term and outside.issuperset(free_locals(part)) and (own := tabulator.inputs(part)) is not None:
            return (part,) if coarse and not (part.may_fail or part.is_float) and span(part) < size(own) else own
        return tuple(dict.fromkeys(each for inner in parts(part) for each in inputs(inner, coarse)))

    keys = [inputs(term, coarse=False)]
    keys = [min(keys[0], inputs(term, coarse=True), key=size)] if size(keys[0]) > 256 else keys
    keys.append(tuple(each for each in free_locals(term) if each is not parameter))
    return [key for key in dict.fromkeys(keys) if not any(each.is_float for each in key) and size(key) <= SMALL_TABLE]


def _reads(term: Term) -> set[Term]:
    return {each for each in subterms(term) if isinstance(each, Read | Where | Bitwise | Combine)}


def _given(term: Term, known: set[Local]) -> bool:
    return not _reads(term) and known.issuperset(free_locals(term)) and work(term) <= MOST_WORK


class _Walker(PythonTier):
    """Writes a generator of the leaves of a term: the parts that read one cell or none, each with its cell and row."""

    def __init__(self, name: str, tabulator: Tabulator, entry: Callable[[float | None, int], int]) -> None:
        super().__init__("leaves")
        self.operator, self.tabulator, self.entry = name, tabulator, entry
        self.variable: Variable | None = None
        self.reserve = tabulator.budget / 3  # left for other terms, should this one prove too large

    def compiled(
        self, term: Term, parameters: list[Local], known: Term
    ) -> Callable[..., Iterator[tuple[int, Sequence[int]]]]:
        self.parameter = parameters[-1]
        for each in parameters:
            self.declare(each)
        self.line(f"spend_({10 + int(work(known))})")
        with self.block(f"if {self.test(known)}"):
            self._walk(term)
        self.namespace |= {"spend_": self._spend, "entry_": self.entry}
        generator = self._code(self.define(self.name, parameters, "")).python()

        def leaves(*arguments: int) -> Iterator[tuple[int, Sequence[int]]]:
            try:
                yield from generator(None, *arguments)
            except Mistake:
                yield NO_CELL, (self.entry(None, arguments[-1]),)

        self._spend(4000)
        return leaves

    def _spend(self, steps: float) -> None:
        if self.tabulator.budget < self.reserve or not self.tabulator.afford(steps):
            raise _Inseparable

    def _is_given(self, *terms: Term) -> bool:
        return all(_given(term, set(self.names)) for term in terms)

    def _walk(self, term: Term) -> None:
        if self.loops > 8 or self.indent > 40:
            raise _Inseparable
        match term:
            case _ if self._is_given(term):
                self.line(f"spend_({int(work(term))})")
                value = self.atom(term)
                self.line(f"yield {NO_CELL}, (entry_({value}, {self.names[self.parameter]}),)")
                if self.operator == "and":
                    self.line(f"if not {value}: return")
            case Apply("and" | "or" as name, operands) if given := self._leading(term):
                rest = build.connect(name, (each for each in operands if each not in given))
                outcomes = (rest, build.FALSE) if name == "and" else (build.TRUE, rest)
                self._fork(build.connect(name, given), *outcomes)
            case Apply("if", (condition, yes, no)) if self._is_given(condition):
                self._fork(condition, yes, no)
            case Let(local, value, body) if self._is_given(value):
                self.bind(local, value)
                self._walk(body)
                del self.names[local]
            case _ if (
                len(reads := _reads(term)) == 1
                and isinstance(cell := reads.pop(), Read)
                and (self._is_given(cell.index))
            ):
                self._leaf(term, cell)
            case Apply(name, operands) if name == self.operator:
                for operand in operands:
                    self._walk(operand)
            case Fold(name, counter, first, last, body, initial) if name == self.operator and self._is_given(
                first, last
            ):
                self._walk(initial)
                with self.block(self.counting(counter, first, last)):
                    self.line("spend_(10)")
                    self._walk(body)
                del self.names[counter]
            case _:
                raise _Inseparable

    def _leading(self, term: Apply) -> list[Term]:
        """The operands that read no cell, and can be tested first."""
        given = [each for each in term.operands if self._is_given(each)]
        return given if not term.may_fail else given[:1] if given and given[0] is term.operands[0] else []

    def _fork(self, condition: Term, yes: Term, no: Term) -> None:
        for head, outcome in ((f"if {self.test(condition)}", yes), ("else", no)):
            with self.block(head):
                self._walk(outcome)

    def _leaf(self, term: Term, cell: Read) -> None:
        if self.variable not in (None, cell.variable) or not 1 < span(cell) <= MOST_CODES or work(term) > MOST_WORK:
            raise _Inseparable
        self.variable, code = cell.variable, build.local("code", cell.low, cell.high)
        term = replace(term, {cell: code})
        others = {each: build.local("other", each.low, each.high) for each in self._given_parts(term)}
        function = evaluator(term := replace(term, others), [*others.values(), code])
        steps = span(cell) * (work(term) + 4)

        @cache
        def row(value: int, *arguments: int) -> Sequence[int]:
            self._spend(steps)
            return tuple([self.entry(function(*arguments, each), value) for each in range(span(cell))])

        self.namespace[name := self.lasting_name("row")] = row
        self.line(f"spend_({span(cell) + int(sum(map(work, (cell.index, *others))))})")
        arguments = ", ".join(map(self.value, (self.parameter, *others)))
        self.line(f"yield {self.value(cell.index)}, {name}({arguments})")

    def _given_parts(self, term: Term) -> list[Term]:
        """The largest: rows that agree on these are made once."""
        if not term.may_fail and self._is_given(term):
            return [] if isinstance(term, Const) else [term]
        return [each for part in parts(term) for each in self._given_parts(part)]
