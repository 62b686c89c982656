"""The *leaves* of a term: the parts that read one cell or none, of which one operator joins the values.

They are found by running the term's loops and tests, which is why those may read no cell.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from prodsys.compiler.bits import Bitwise, Combine
from prodsys.compiler.passes.tables import Tabulator, evaluator
from prodsys.compiler.python_tier import PythonTier
from prodsys.compiler.work import work
from prodsys.errors import Mistake
from prodsys.ir import build
from prodsys.ir.rewriting import substitute
from prodsys.ir.terms import Apply, Const, Fold, Let, Local, Read, Term, Variable, Where, range_size
from prodsys.ir.walk import free_locals, parts, subterms

MOST_CODES = 512
MOST_WORK = 1000  # of a part that is evaluated whole
NO_CELL = -1

Leaf = tuple[int, Sequence[int]]  # a cell, and an entry for each of its codes; or `NO_CELL`, and one entry
Entry = Callable[[float | None, int], int]  # from a leaf's value, None for a mistake, and that of the last parameter


class Inseparable(Exception):
    pass


def _reads(term: Term) -> set[Term]:
    return {each for each in subterms(term) if isinstance(each, Read | Where | Bitwise | Combine)}


class LeafWriter(PythonTier):
    """Writes a generator of leaves. A term is *given* if it depends only on the parameters and the loops so far."""

    def __init__(self, operator: str, parameters: list[Local], entry: Entry, tabulator: Tabulator) -> None:
        super().__init__("leaves")
        self.operator, self.parameters, self.entry, self.tabulator = operator, parameters, entry, tabulator
        self.known = frozenset(parameters)
        self.variable: Variable | None = None  # the one that all the leaves read
        self.reserve = tabulator.budget.left / 3  # left for other terms, should this one prove too large

    def compiled(self, term: Term, facts: Sequence[Term]) -> Callable[..., Iterator[Leaf]]:
        """There are no leaves where a fact is false."""
        self._spend(4000)
        for each in self.parameters:
            self.declare(each)
        possible = build.connect("and", filter(self._is_given, facts))
        self._charge(10, possible)
        with self.block(f"if {self.test(possible)}"):
            self._walk(term)
        self.namespace |= {"_spend": self._spend, "_entry": self.entry}
        generator = self._code(self.define(self.name, self.parameters, "")).python()

        def leaves(*arguments: int) -> Iterator[Leaf]:
            try:
                yield from generator(None, *arguments)
            except Mistake:
                yield NO_CELL, (self.entry(None, arguments[-1]),)

        return leaves

    def _spend(self, steps: float) -> None:
        if self.tabulator.budget.left < self.reserve or not self.tabulator.budget.afford(steps):
            raise Inseparable

    def _charge(self, steps: int, *terms: Term) -> None:
        self.line(f"_spend({steps + int(sum(map(work, terms)))})")

    def _is_given(self, *terms: Term) -> bool:
        return all(
            not _reads(each) and self.known >= {*free_locals(each)} and work(each) <= MOST_WORK for each in terms
        )

    @contextmanager
    def _knowing(self, local: Local) -> Iterator[None]:
        if local in self.known or self.loops > 8:
            raise Inseparable
        self.known |= {local}
        yield
        self.known -= {local}

    def _walk(self, term: Term) -> None:
        match term:
            case _ if self._is_given(term):
                self._charge(1, term)
                value = self.atom(term)
                self.line(f"yield {NO_CELL}, (_entry({value}, {self.value(self.parameters[-1])}),)")
                if self.operator == "and":
                    self.line(f"if not {value}: return")
            case Apply("and" | "or" as name, operands) if given := self._leading(term):
                rest = build.connect(name, (each for each in operands if each not in given))
                self._fork(build.connect(name, given), *((rest, build.FALSE) if name == "and" else (build.TRUE, rest)))
            case Apply("if", (condition, yes, no)) if self._is_given(condition):
                self._fork(condition, yes, no)
            case Let(local, named, body) if self._is_given(named):
                self.bind(local, named)
                with self._knowing(local):
                    self._walk(body)
            case _ if cell := self._only_cell(term):
                self._leaf(term, cell)
            case Apply(self.operator, operands):
                for operand in operands:
                    self._walk(operand)
            case Fold(self.operator, counter, first, last, body, initial) if self._is_given(first, last):
                self._walk(initial)
                with self.block(self.counting(counter, first, last)), self._knowing(counter):
                    self._charge(10)
                    self._walk(body)
            case _:
                raise Inseparable

    def _leading(self, term: Apply) -> list[Term]:
        """The given operands that can be tested first."""
        given = [each for each in term.operands if self._is_given(each)]
        if not term.may_fail:
            return given
        return given[:1] if given and given[0] is term.operands[0] else []

    def _fork(self, condition: Term, yes: Term, no: Term) -> None:
        if self.indent > 40:
            raise Inseparable
        self._charge(1, condition)
        for head, outcome in ((f"if {self.test(condition)}", yes), ("else", no)):
            with self.block(head):
                self._walk(outcome)

    def _only_cell(self, term: Term) -> Read | None:
        match list(_reads(term)):
            case [Read(_, index) as cell] if self._is_given(index):
                return cell
        return None

    def _leaf(self, term: Term, cell: Read) -> None:
        if (
            self.variable not in (None, cell.variable)
            or not 1 < range_size(cell) <= MOST_CODES
            or work(term) > MOST_WORK
        ):
            raise Inseparable
        self.variable, code = cell.variable, build.local("code", cell.low, cell.high)
        term = substitute(term, {cell: code})
        others = {each: build.local("other", each.low, each.high) for each in self._given_parts(term)}
        term = substitute(term, others)
        function = evaluator(term, [*others.values(), code])
        steps = range_size(cell) * (work(term) + 4)

        @cache
        def row(value: int, *arguments: int) -> Sequence[int]:
            self._spend(steps)
            return tuple([self.entry(function(*arguments, each), value) for each in range(range_size(cell))])

        name = self.global_name("row")
        self.namespace[name] = row
        self._charge(range_size(cell), cell.index, *others)
        arguments = ", ".join(map(self.value, (self.parameters[-1], *others)))
        self.line(f"yield {self.value(cell.index)}, {name}({arguments})")

    def _given_parts(self, term: Term) -> list[Term]:
        """The largest subterms that are given. A row is made once for each combination of their values."""
        if not term.may_fail and self._is_given(term):
            return [] if isinstance(term, Const) else [term]
        return [each for part in parts(term) for each in self._given_parts(part)]
