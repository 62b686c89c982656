"""Constant relations. A join goes through their rows, as it does through the facts of the working memory."""

from array import array
from collections.abc import Sequence
from itertools import accumulate, product
from math import prod
from typing import NamedTuple

from prodsys.checkpoints import checkpoint
from prodsys.compiler.python_tier import PythonTier
from prodsys.errors import Mistake
from prodsys.ir import build
from prodsys.ir.terms import CORE, Local, LookupTable, Read, Term, Where, range_size
from prodsys.ir.walk import free_locals, subterms

MOST_ROWS = 1_000_000


class Relation(NamedTuple):
    """The rows with the key `keys[n]` run from `starts[n + 1]` up to `starts[n + 2]`. An absent key has none."""

    keys: LookupTable
    starts: LookupTable
    rows: LookupTable  # each is the values of the locals, as `numbered` joins them


def is_constant(term: Term) -> bool:
    """Whether it depends on its locals alone, and those have few enough values to try them all."""
    names = free_locals(term)
    if term.is_float or any(each.is_float for each in names) or prod(map(range_size, names)) > MOST_ROWS:
        return False
    return all(type(each) in CORE and not isinstance(each, Read | Where) for each in subterms(term))


def numbered(names: Sequence[Local]) -> Term:
    """One number for the values of some locals, the last varying fastest."""
    number: Term = build.FALSE
    for each in names:
        number = build.apply("*", number, build.const(range_size(each)))
        number = build.apply("+", number, build.apply("-", each, build.const(each.low)))
    return number


def relation(key: Term, condition: Term, names: Sequence[Local]) -> Relation | None:
    """The values of the locals for which the condition holds, by their key. Those that make a mistake are left out."""
    absent = int(key.low) - 1
    key_of = PythonTier("key").term_code(build.choose(condition, key, build.const(absent)), "int", names).python()
    rows: dict[int, array[int]] = {}
    for row, values in enumerate(product(*(range(int(each.low), int(each.high) + 1) for each in names))):
        if not row & 0xFFF:
            checkpoint()
        try:
            found = key_of((), *values)
        except Mistake:
            continue
        if found != absent:
            rows.setdefault(found, array("q")).append(row)
    if not rows:
        return None
    keys = sorted(rows)
    starts = [0, 0, *accumulate(len(rows[each]) for each in keys)]
    listed = (row for each in keys for row in rows[each])
    return Relation(build.table("keys", keys), build.table("starts", starts), build.table("rows", listed))
