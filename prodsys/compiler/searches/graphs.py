"""Listing the arcs of a search ahead of time.

That works where the state decides only which arcs are open, and not where they lead or what they cost. A term is
*given* if it depends on nothing but the node and the loops over its arcs. The given terms are run for every node, and
the other conditions, with the values of their given parts written in, become the guards of the arcs.
"""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

from prodsys.checkpoints import checkpoint
from prodsys.compiler.bits import Bitwise
from prodsys.compiler.python_tier import PythonTier
from prodsys.compiler.searches.search import Arc, Graph, Guards, Search
from prodsys.compiler.work import work
from prodsys.errors import Mistake
from prodsys.ir import build
from prodsys.ir.effects import Head, Heads, follow, somewhere
from prodsys.ir.model import Each
from prodsys.ir.rewriting import rebuild, substitute
from prodsys.ir.searches import Step
from prodsys.ir.terms import Apply, Const, Fold, Let, Local, Lookup, Number, Read, Term, Where
from prodsys.ir.walk import bound_locals, free_locals, parts, subterms, uses

MOST_WORK = 300_000_000  # for all the nodes together: a few seconds
MOST_ARCS = 4_000_000

Known = frozenset[Local]
Place = tuple[Known, Heads]  # the locals that are given, and the names and conditions that are not


class _NotFixed(Exception):
    """The arcs depend on the state in some other way, or may be a mistake."""


def _is_given(term: Term, known: Known) -> bool:
    reads_state = any(isinstance(each, Read | Where | Bitwise) for each in subterms(term))
    return not reads_state and known.issuperset(free_locals(term))


def _failure_test(term: Term, known: Known) -> Term:
    """A given term, with the value 0, that fails if `term` might fail in some state."""
    if not term.may_fail:
        return build.FALSE
    if _is_given(term, known):
        return build.let("checked", term, lambda _: build.FALSE)
    match term:
        case Let(local, value, body) if _is_given(value, known):
            return build.bind(local, value, _failure_test(body, known | {local}))
        case Fold(_, counter, first, last, body, initial) if _is_given(first, known) and _is_given(last, known):
            return build.fold(
                "+", counter, first, last, _failure_test(body, known | {counter}), _failure_test(initial, known)
            )
        case Apply("if", (condition, yes, no)) if _is_given(condition, known):
            return build.choose(condition, _failure_test(yes, known), _failure_test(no, known))
        case Apply("and" | "or" as name, (first, *rest)):
            later = _failure_test(build.connect(name, rest), known)
            if not _is_given(first, known):
                return build.apply("+", _failure_test(first, known), later)
            return build.choose(first, later, build.FALSE) if name == "and" else build.choose(first, build.FALSE, later)
    fails_in_parts = isinstance(term, Read | Where | Lookup | Let | Fold) or (
        type(term) is Apply and term.operator not in ("/", "//", "%", "**")
    )
    if not fails_in_parts:
        return build.FAIL
    return reduce(partial(build.apply, "+"), (_failure_test(part, known) for part in parts(term)))


def _without_names(term: Term, known: Known) -> Term:
    """A term that cannot fail, with its given names written out and its unused ones dropped."""
    if _is_given(term, known):
        return term
    if isinstance(term, Let) and (_is_given(term.value, known) or not uses(term.body, term.local)):
        return _without_names(substitute(term.body, {term.local: term.value}), known)
    return rebuild(term, [_without_names(part, known) for part in parts(term)])


def _given_parts(term: Term, known: Known) -> Iterator[Term]:
    if not _is_given(term, known):
        for part in parts(term):
            yield from _given_parts(part, known)
    elif not isinstance(term, Const):
        yield term


class _Template(NamedTuple):
    """The guard of one `Step`, and the largest given parts of that."""

    condition: Term
    blanks: tuple[Term, ...]


class _ArcWriter(PythonTier):
    """Writes a function that lists the arcs that leave a node. Each has its template, and values for the blanks."""

    def __init__(self, search: Search) -> None:
        super().__init__("arcs")
        self.templates: list[_Template] = []
        self.declare(search.node)
        self.line("found = []")
        outside: Place = frozenset([search.node]), ()
        for step, (known, around) in follow(search.steps, self._enter, outside):
            self._write_arc(step, known, around)
        self.line("return found")
        self.arcs = self._code(self.define(self.name, [search.node], "list")).python()

    def _enter(self, head: Head, place: Place) -> Iterator[Place]:
        known, around = place
        if all(_is_given(each, known) for each in parts(head)):
            for _ in self.enter(head):
                yield known.union(bound_locals(head)), around
        elif isinstance(head, Each):
            raise _NotFixed
        else:
            self.value(_failure_test(parts(head)[0], known))
            yield known, (*around, head)

    def _write_arc(self, step: Step, known: Known, around: Heads) -> None:
        if not (_is_given(step.target, known) and _is_given(step.cost, known)):
            raise _NotFixed
        condition = _without_names(somewhere(around, build.TRUE), known)
        blanks = tuple(dict.fromkeys(_given_parts(condition, known)))
        values = "".join(f"{self._blank(each)}, " for each in blanks)
        target, cost = self.value(step.target), self.value(step.cost)
        self.line(f"found.append(({target}, {cost}, ({len(self.templates)}, {values})))")
        self.templates.append(_Template(condition, blanks))

    def _blank(self, term: Term) -> str:
        """`_failure_test` has shown that a part that fails is never evaluated, so any value will do for it."""
        if not term.may_fail:
            return self.atom(term)
        name = self.fresh("blank")
        with self.block("try"):
            self.line(f"{name} = {self.value(term)}")
        with self.block("except Mistake"):
            self.line(f"{name} = {term.low!r}")
        return name


def tabulated(search: Search) -> Graph | None:
    if search.size * work(search.term.steps) > MOST_WORK:
        return None
    try:
        writer, found, count = _ArcWriter(search), [], 0
        for node in range(search.size):
            checkpoint()
            found.append(writer.arcs(None, node))
            if (count := count + len(found[-1])) > MOST_ARCS:
                return None
    except (_NotFixed, Mistake, RecursionError):
        return None
    fillings = sorted({filling for arcs in found for _, _, filling in arcs})
    guards, conditions, families = _numbered(fillings, writer.templates)
    arcs = [
        [Arc(target, cost, guards[filling]) for target, cost, filling in leaving if filling in guards]
        for leaving in found
    ]
    return Graph(arcs, conditions, families)


Filling = tuple[Number, ...]  # the number of a template, and a value for each of its blanks


def _numbered(
    fillings: Sequence[Filling], templates: Sequence[_Template]
) -> tuple[dict[Filling, int], list[Term], list[Guards]]:
    """The guard of each filling whose condition can hold, the condition of each guard, and their families."""
    guards: dict[Filling, int] = {}
    numbers: dict[Term, int] = {build.TRUE: 0}
    families: list[Guards] = []
    for number, (template, blanks) in enumerate(templates):
        first, new = len(numbers), list[Filling]()
        for filling in (each for each in fillings if each[0] == number):
            condition = substitute(template, dict(zip(blanks, map(build.const, filling[1:]), strict=True)))
            if condition != build.FALSE:
                new += [] if condition in numbers else [filling[1:]]
                guards[filling] = numbers.setdefault(condition, len(numbers))
        if new:
            guard = build.local("guard", first, len(numbers) - 1)
            index = build.apply("-", guard, build.const(first))
            columns = (build.lookup(build.table("guarded", column), index) for column in zip(*new, strict=True))
            families.append(Guards(guard, substitute(template, dict(zip(blanks, columns, strict=True)))))
    return guards, list(numbers), families
