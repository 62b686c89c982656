"""Taking a term apart by cell: Manhattan distance, or the attacks on a row of queens, join one value for each cell.

Which cells count, and how, may depend on a *key*: a few inputs that stay the same all through the term. So the loops
of the term are run once for each key, here, and leave a row of values for each cell that they would read.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from prodsys.compiler.passes.leaves import Entry, Inseparable, Leaf, LeafWriter
from prodsys.compiler.passes.tables import SMALL_TABLE, Tabulator
from prodsys.ir import build
from prodsys.ir.rewriting import substitute
from prodsys.ir.tabulation import Inputs, combinations, size
from prodsys.ir.terms import Fold, Local, Term, Variable, range_size
from prodsys.ir.walk import free_locals, parts

JOIN: dict[str, Callable[[int, int], int]] = {"+": operator.add, "min": min, "max": max, "&": operator.and_}
NO_PARAMETER = build.local("nothing", 0, 0)

Rows = dict[int, Sequence[int]]  # the leaves of each cell, joined


class Separated(NamedTuple):
    operator: str
    neutral: int
    variable: Variable | None
    key: Inputs
    rows: list[Rows]  # for each combination of the key


def total(term: Fold, tabulator: Tabulator) -> Separated | None:
    """For a sum, a least or a most that cannot fail."""
    neutrals = {"+": 0, "min": max(term.body.high, term.initial.high), "max": min(term.body.low, term.initial.low)}
    neutral = int(neutrals[term.operator])
    return _separated(term, term.operator, neutral, NO_PARAMETER, (), tabulator, lambda value, _: int(value or 0))


def masks(condition: Term, parameter: Local, facts: Sequence[Term], tabulator: Tabulator) -> Separated | None:
    """The `&` has a bit for each value of the parameter that meets the condition, as long as the facts hold.

    The bit above those is cleared by each part that would be a mistake, if evaluation came to it.
    """
    sure = 1 << range_size(parameter)
    ones = 2 * sure - 1

    def entry(holds: float | None, value: int) -> int:
        return ones if holds else ones ^ (sure if holds is None else 1 << value)

    return _separated(condition, "&", ones, parameter, facts, tabulator, entry)


def _separated(
    term: Term, name: str, neutral: int, parameter: Local, facts: Sequence[Term], tabulator: Tabulator, entry: Entry
) -> Separated | None:
    for key in _keys(term, parameter, tabulator):
        names = {each: build.local("key", each.low, each.high) for each in key}
        writer = LeafWriter("and" if name == "&" else name, [*names.values(), parameter], entry, tabulator)
        try:
            walk = writer.compiled(substitute(term, names), [substitute(fact, names) for fact in facts])
            rows = [
                _joined((leaf for value in range(range_size(parameter)) for leaf in walk(*each, value)), JOIN[name])
                for each in combinations(key)
            ]
        except Inseparable:
            continue
        return Separated(name, neutral, writer.variable, key, rows)
    return None


def _joined(leaves: Iterable[Leaf], join: Callable[[int, int], int]) -> Rows:
    rows: Rows = {}
    for cell, row in leaves:
        rows[cell] = tuple(map(join, rows[cell], row)) if cell in rows else row
    return rows


def _keys(term: Term, parameter: Local, tabulator: Tabulator) -> list[Inputs]:
    """First with the cells that stay the same in the key, and then with locals alone."""
    outside = set(free_locals(term)) - {parameter}
    if any(each.is_float for each in outside):
        return []

    def inputs(part: Term, coarse: bool) -> Inputs:
        """`coarse` takes them as near to the root as may be: `r - q` has fewer values than `r` and `q` do."""
        if part is not term and outside.issuperset(free_locals(part)) and (own := tabulator.inputs(part)) is not None:
            return (part,) if coarse and not (part.may_fail or part.is_float) and range_size(part) < size(own) else own
        return tuple(dict.fromkeys(each for inner in parts(part) for each in inputs(inner, coarse)))

    keys = [inputs(term, coarse=False)]
    keys = [min(keys[0], inputs(term, coarse=True), key=size)] if size(keys[0]) > 256 else keys
    keys.append(tuple(each for each in free_locals(term) if each is not parameter))
    return [key for key in dict.fromkeys(keys) if size(key) <= SMALL_TABLE]
