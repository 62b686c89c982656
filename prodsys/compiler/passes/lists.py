"""Looping over a list of the values that pass a constant test, such as the arcs that leave a node, and not over all."""

from bisect import bisect_left
from itertools import compress, pairwise
from typing import NamedTuple

from prodsys.compiler.nests import Loop
from prodsys.compiler.passes.ranges import linear
from prodsys.compiler.passes.tables import Inputs, Tabulator, position, replace, size
from prodsys.compiler.rewriting import span, uses
from prodsys.language import build
from prodsys.language.terms import Apply, Const, Find, Local, Lookup, Term

MOST_ROWS = 1 << 20


class Listing(NamedTuple):
    """`loop` runs through some entries of a list, and in each the parameter has this `value`."""

    loop: Loop
    value: Term


def listing(condition: Term, local: Local, tabulator: Tabulator) -> Listing | None:
    """For a loop over all of `local`: just the values that meet the condition, if they are few."""
    inputs = tabulator.inputs(condition)
    if condition.may_fail or inputs is None or local not in inputs:
        return None
    others = tuple(each for each in inputs if each is not local)
    if any(uses(each, local) for each in others) or size(others) > MOST_ROWS:
        return None
    width = span(local)
    passing = _passing(condition, others, local, tabulator)
    if not passing or len(passing) > size(others) * width / 2:
        return None
    starts = [bisect_left(passing, row * width) for row in range(size(others) + 1)]
    table, row = build.table(f"first_{local.name}", starts), position(others)
    first, end = build.lookup(table, row), build.lookup(table, build.apply("+", row, build.TRUE))
    entry = build.local("entry", 0, len(passing) - 1)
    loop = Loop(entry, first, build.apply("-", end, build.TRUE), max(b - a for a, b in pairwise(starts)))
    return Listing(
        loop, build.lookup(build.table(f"each_{local.name}", (each % width + local.low for each in passing)), entry)
    )


def _passing(condition: Term, others: Inputs, local: Local, tabulator: Tabulator) -> list[int] | None:
    """The numbers of the combinations of inputs that meet the condition, in order."""
    match condition:
        case Apply("or" | "and" as name, operands) if size(others) * span(local) > 10_000:
            found = [_passing(each, others, local, tabulator) for each in operands]
            sets = [set(each) for each in found if each is not None]
            if len(sets) == len(found):
                return sorted(set.union(*sets) if name == "or" else set.intersection(*sets))
        case Apply(">=" | "!=" | ">", (Find(keys, key), Const(bound))) if bound == (
            0 if condition.operator == ">=" else -1
        ):
            if (found_keys := _from_keys(keys.entries, key, others, local)) is not None:
                return found_keys
        case Lookup(table, key):
            keys = tuple(compress(range(len(table.entries)), table.entries))
            if (found_keys := _from_keys(keys, key, others, local)) is not None:
                return found_keys
    values = tabulator.values(condition, (*others, local))
    return values and list(compress(range(len(values)), values))


def _from_keys(keys: "tuple[float, ...]", key: Term, others: Inputs, local: Local) -> list[int] | None:
    """Where `key` numbers the pairs of one other input and `local`, in either order, read the pairs off the keys."""
    if len(others) != 1:
        return None
    other = build.local("other", others[0].low, others[0].high)
    inner = linear(replace(key, {others[0]: other}), local)
    outer = inner and linear(inner[1], other)
    if not inner or not outer or not isinstance(outer[1], Const):
        return None
    offset = int(outer[1].value + outer[0] * other.low + inner[0] * local.low)
    rows, width = span(other), span(local)
    if inner[0] == 1 and outer[0] >= width:
        pairs = [divmod(int(each) - offset, outer[0]) for each in keys]
    elif outer[0] == 1 and inner[0] >= rows:
        pairs = [divmod(int(each) - offset, inner[0])[::-1] for each in keys]
    else:
        return None
    return sorted(row * width + value for row, value in pairs if 0 <= row < rows and 0 <= value < width)
