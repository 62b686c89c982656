"""A derived cell as a term of its own, for a definition that is too large to be written out as a condition.

No code is generated for it. It is worked out from its axioms, with three truth values.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from attrs import frozen

from prodsys.cases.case import Box
from prodsys.cases.partial import Open, Value, Varying, cause_of
from prodsys.ir.terms import Term
from prodsys.ir.walk import subterms

_FALSE, _TRUE = 1 << 0, 1 << 1  # as sets of codes


@frozen(eq=False, slots=False, repr=False)
class Derived(Term):
    cell: int
    first: int  # the number of the first derived cell
    definitions: Sequence[Sequence[Box]]  # of each, as in `Ground`
    reads: tuple[Term, ...]  # the stored cells that they test

    @cached_property
    def axioms(self) -> list[tuple[int, Box]]:
        """Those that it depends on, in order."""
        needed, pending = {self.cell}, [self.cell]
        for cell in pending:
            new = {each for box in self.definitions[cell - self.first] for each in box if each >= self.first} - needed
            needed |= new
            pending += new
        return [(cell, box) for cell in sorted(needed) for box in self.definitions[cell - self.first]]

    def value(self, holds: Callable[[int, int], Value]) -> Value:
        """`holds` says whether a stored cell has one of a set of codes.

        A cell is false until an axiom may hold, and then open until one must. An axiom is tried again when a cell of
        its cycle changes.
        """
        values: dict[int, Value] = defaultdict(int)
        tried: dict[int, set[int]] = defaultdict(set)  # for each cell, the axioms that have tested it
        pending = list(reversed(range(len(self.axioms))))

        def passes(cell: int, codes: int) -> Value:
            return holds(cell, codes) if cell < self.first else _is_in(values[cell], codes)

        while pending:
            cell, box = self.axioms[number := pending.pop()]
            if (old := values[cell]) == 1:
                continue
            for each in box:
                tried[each].add(number)
            new = _all(map(passes, box, box.values()))
            if new == 1 or (new != 0 and old == 0):
                values[cell] = new
                pending += tried[cell]
        return values[self.cell]


def _is_in(truth: Value, codes: int) -> Value:
    if isinstance(truth, Varying | Open):
        return 1 if codes == _FALSE | _TRUE else truth
    return codes >> int(truth) & 1


def _all(tests: Iterable[Value]) -> Value:
    result: Value = 1
    for test in tests:
        if test == 0:
            return 0
        if isinstance(test, Varying | Open) and result == 1:
            result = Open(0, 1, cause_of(test))
    return result


def has_derived(term: Term) -> bool:
    return any(isinstance(each, Derived) for each in subterms(term))
