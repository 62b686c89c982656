"""Constant relations. A join goes through their rows, as it does through the facts of the working memory."""

from array import array
from itertools import accumulate
from typing import NamedTuple

from prodsys.checkpoints import checkpoint
from prodsys.compiler.passes.tables import evaluator
from prodsys.ir import build
from prodsys.ir.tabulation import combinations, size
from prodsys.ir.terms import CORE, Local, LookupTable, Number, Read, Term, Where
from prodsys.ir.walk import free_locals, subterms

MOST_ROWS = 1_000_000


class Relation(NamedTuple):
    """The rows with the key `keys[n]` run from `starts[n + 1]` up to `starts[n + 2]`. An absent key has none."""

    keys: LookupTable
    starts: LookupTable
    rows: LookupTable  # each is the values of the locals, as `position` numbers them


def is_constant(term: Term) -> bool:
    """Whether it depends on its locals alone, and those have few enough values to try them all."""
    names = tuple(free_locals(term))
    if term.is_float or any(each.is_float for each in names) or size(names) > MOST_ROWS:
        return False
    return all(type(each) in CORE and not isinstance(each, Read | Where) for each in subterms(term))


def relation(key: Term, condition: Term, names: tuple[Local, ...]) -> Relation | None:
    """The values of the locals for which the condition holds, by their key. Those that make a mistake are left out."""
    absent = int(key.low) - 1
    key_of = evaluator(build.choose(condition, key, build.const(absent)), names)
    rows: dict[Number, array[int]] = {}
    for row, values in enumerate(combinations(names)):
        if not row & 0xFFF:
            checkpoint()
        found = key_of(*values)
        if found is not None and found != absent:
            rows.setdefault(found, array("q")).append(row)
    if not rows:
        return None
    keys = sorted(rows)
    starts = [0, 0, *accumulate(len(rows[each]) for each in keys)]
    listed = (row for each in keys for row in rows[each])
    return Relation(build.table("keys", keys), build.table("starts", starts), build.table("rows", listed))
