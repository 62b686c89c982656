"""Tabulation: a term that depends on a few small inputs becomes one lookup.

An *input* is a local, or a subterm that reads the state and cannot fail. A term is evaluated for every combination of
its inputs, by the Python tier. Where a known *fact* rules a combination out, any entry will do, which is how
`when next in Cell` removes the check from `board[next]`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap
from typing import cast

from prodsys.compiler.bits import Bitwise, Combine
from prodsys.compiler.python_tier import PythonTier
from prodsys.compiler.work import work
from prodsys.errors import Mistake
from prodsys.ir import build
from prodsys.ir.budget import Budget
from prodsys.ir.rewriting import substitute
from prodsys.ir.tabulation import Inputs, combinations, entry_at, position, size
from prodsys.ir.terms import Checked, Const, Find, Local, Lookup, Number, Read, Term, Where
from prodsys.ir.walk import bound_locals, parts, subterms, uses

MOST_INPUTS = 6
SMALL_TABLE = 4096  # entries that stay in the fastest cache
LARGE_TABLE = 1 << 16


class Tabulator:
    """Spends at most so many `steps` of evaluation, and then declines."""

    def __init__(self, steps: int) -> None:
        self.budget = Budget(steps)
        self._values: dict[tuple[Term, Inputs], list[Number | None] | None] = {}
        self._inputs: dict[int, tuple[Term, Inputs | None]] = {}

    def inputs(self, *terms: Term) -> Inputs | None:
        """What the terms depend on, or None if they cannot be tabulated."""
        found: dict[Term, None] = {}
        for term in terms:
            if id(term) not in self._inputs:
                self._inputs[id(term)] = term, self._inputs_of(term)
            if (inputs := self._inputs[id(term)][1]) is None:
                return None
            found |= dict.fromkeys(inputs)
        return tuple(found) if len(found) <= MOST_INPUTS else None

    def _inputs_of(self, term: Term) -> Inputs | None:
        if not isinstance(term, Local | Read | Where | Bitwise | Combine):
            inputs = self.inputs(*parts(term))
            if inputs is not None:
                bound = bound_locals(term)
                inputs = tuple(each for each in inputs if each not in bound)
                if not any(uses(each, local) for each in inputs for local in bound):
                    return inputs
        return None if term.may_fail or term.is_float else (term,)

    def values(self, term: Term, inputs: Inputs) -> list[Number | None] | None:
        """For each combination of inputs, the last varying fastest: the value, or None for a mistake."""
        if (term, inputs) not in self._values:
            self._values[term, inputs] = self._evaluated(term, inputs)
        return self._values[term, inputs]

    def _evaluated(self, term: Term, inputs: Inputs) -> list[Number | None] | None:
        entries = size(inputs)
        if entries > 4 * LARGE_TABLE:
            return None
        parameters = {each: build.local("input", each.low, each.high) for each in inputs}
        term = substitute(term, parameters)
        if not self.budget.afford(4000 + entries * (work(term) + 2)):
            return None
        return list(starmap(evaluator(term, list(parameters.values())), combinations(inputs)))

    def relevant(self, facts: Sequence[Term], inputs: Inputs) -> Term:
        """The facts that speak of these inputs alone."""
        known = [fact for fact in facts if (its := self.inputs(fact)) is not None and set(its) <= set(inputs)]
        return build.connect("and", known)

    def without_check(self, term: Term, facts: Sequence[Term]) -> Term | None:
        """A lookup for a term that cannot fail where the facts hold."""
        inputs = self.inputs(term)
        if inputs is None or size(inputs) > max(SMALL_TABLE, _largest_table(term)):
            return None
        known = self.relevant(facts, inputs)
        if isinstance(term, Checked) and inputs == (term.value,) and known == build.TRUE:
            return None
        values = self.values(term, inputs)
        if values and None in values and known != build.TRUE and (possible := self.values(known, inputs)):
            filler = min((each for each in values if each is not None), default=term.low)
            values = [
                filler if each is None and not real else each for each, real in zip(values, possible, strict=True)
            ]
        return _as_lookup(term, values, position(inputs)) if values and None not in values else None

    def tabulated(self, term: Term, change: Callable[[Term], Term]) -> Term | None:
        """A lookup that is quicker than the term, with `change` applied to its inputs."""
        inputs = self.inputs(term)
        if inputs is None or inputs == (term,) or isinstance(term, Const):
            return None
        if size(inputs) > (limit := max(LARGE_TABLE, _largest_table(term))):
            return None
        saved = work(substitute(term, {each: build.local("input", each.low, each.high) for each in inputs}))
        saved -= 2 * len(inputs) - (0 if term.may_fail else 1)  # the work of the lookup, and of any check
        if saved < 1 or size(inputs) > min(SMALL_TABLE * max(saved / 8, 1), limit):
            return None
        values = self.values(term, inputs)
        if values is None or (None in values and (term.is_float or term.low < -(2**62))):
            return None
        return _as_lookup(term, values, position(inputs, change))


def evaluator(term: Term, parameters: Sequence[Local]) -> Callable[..., Number | None]:
    """A function that gives the value of a term that reads no cell, or None for a mistake."""
    function = partial(PythonTier("entry").term_code(term, "number", parameters).python(), None)

    def or_none(*arguments: int) -> Number | None:
        try:
            return cast(Number, function(*arguments))
        except Mistake:
            return None

    return or_none if term.may_fail else function


def table_name(term: Term) -> str:
    tables = [each.table.name for each in subterms(term) if isinstance(each, Lookup | Find)]
    return f"from_{tables[0].removeprefix('from_')}" if tables else "table"


def _largest_table(term: Term) -> int:
    return max((len(each.table.entries) for each in subterms(term) if isinstance(each, Lookup | Find)), default=0)


def _as_lookup(term: Term, values: list[Number | None], index: Term) -> Term:
    kind = float if term.is_float else int
    return entry_at(index, table_name(term), [None if each is None else kind(each) for each in values])
