"""Looping over a list of the values that pass a constant test, such as the arcs that leave a node, and not over all."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

from prodsys.compiler.nests import Loop, Step, most_branches
from prodsys.compiler.passes.hoisting import leading_conditions
from prodsys.compiler.passes.ranges import linear
from prodsys.compiler.passes.tables import LARGE_TABLE, Tabulator
from prodsys.ir import build
from prodsys.ir.effects import assignments, with_terms
from prodsys.ir.model import Bind, Each, When
from prodsys.ir.rewriting import conjuncts, loop_facts, substitute
from prodsys.ir.tabulation import Inputs, position, size
from prodsys.ir.terms import Apply, Const, Find, Local, Lookup, Term, range_size
from prodsys.ir.walk import uses, variables_read

MOST_ROWS = 1 << 20
MOST_REPEATS = 4  # needless assignments that cost less than one wrong guess of a branch


class Listing(NamedTuple):
    """`loop` runs through some entries of a list, and in each the parameter has this `value`."""

    loop: Loop
    value: Term


def listed(steps: list[Step], loop: Loop, tabulator: Tabulator) -> list[Step] | None:
    place = steps.index(loop)
    if not _is_whole(loop):
        return None
    for index, condition in leading_conditions(steps, place):
        if found := _listing(condition, loop.local, tabulator):
            head: list[Step] = [found.loop, Bind(loop.local, found.value)]
            return [*steps[:place], *head, *steps[place + 1 : index], *steps[index + 1 :]]
    return None


def listed_effects(loop: Each, facts: Sequence[Term], tabulator: Tabulator) -> Each | When | None:
    """The facts are the rule's preconditions."""
    match loop.effects:
        case (When(condition, inside),) if not condition.may_fail:
            if padded := _padded(loop._replace(effects=inside), conjuncts(condition), facts, tabulator):
                return padded
            if range_size(loop.local) > 8 and _is_whole(loop) and (found := _listing(condition, loop.local, tabulator)):
                return Each(*found.loop[:3], (Bind(loop.local, found.value), *inside))
    if not variables_read((loop.first, loop.last)):  # then its end is easy to predict already
        return None
    return _padded(loop, (), facts, tabulator)


def _padded(loop: Each, conditions: Sequence[Term], facts: Sequence[Term], tabulator: Tabulator) -> Each | When | None:
    """A loop that always runs equally long, so its end is easy to predict. A short list makes an assignment twice."""
    local, visited = loop.local, build.connect("and", (*loop_facts(loop.local, loop.first, loop.last), *conditions))
    inputs = tabulator.inputs(visited)
    if inputs is None or visited.may_fail or most_branches(loop.effects):
        return None
    others, width = tuple(each for each in inputs if each is not local), range_size(local)
    if any(uses(each, local) for each in others) or size(others) * width > LARGE_TABLE:
        return None
    if not (passing := tabulator.values(visited, (*others, local))):
        return None
    values = range(int(local.low), int(local.high) + 1)
    rows = [list(compress(values, passing[start : start + width])) for start in range(0, len(passing), width)]
    lengths = [len(row) for row in rows if row]
    if not lengths or (max(lengths) - sum(lengths) / len(lengths)) * len(assignments(loop.effects)) > MOST_REPEATS:
        return None
    turn = build.local("turn", 0, max(lengths) - 1)
    entries = (each for row in rows for each in (row + (row[:1] or [values[0]]) * max(lengths))[: max(lengths)])
    value = build.lookup(build.table(f"each_{local.name}", entries), position((*others, turn)))
    inside = with_terms(loop.effects, lambda term: substitute(term, {local: value}))
    whole = Each(turn, build.FALSE, build.const(turn.high), inside)
    possible = tabulator.values(tabulator.relevant(facts, others), others) or [1] * len(rows)
    if all(row or not real for row, real in zip(rows, possible, strict=True)):
        return whole
    return When(build.lookup(build.table("any", map(bool, rows)), position(others)), (whole,))


def _is_whole(loop: Loop | Each) -> bool:
    return (loop.first, loop.last) == (build.const(loop.local.low), build.const(loop.local.high))


def _listing(condition: Term, local: Local, tabulator: Tabulator) -> Listing | None:
    """For a loop over all of `local`: just the values that meet the condition, if they are few."""
    inputs = tabulator.inputs(condition)
    if condition.may_fail or inputs is None or local not in inputs:
        return None
    others = tuple(each for each in inputs if each is not local)
    if any(uses(each, local) for each in others) or size(others) > MOST_ROWS:
        return None
    width = range_size(local)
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
        case Apply("or" | "and" as name, operands) if size(others) * range_size(local) > 10_000:
            found = [_passing(each, others, local, tabulator) for each in operands]
            sets = [set(each) for each in found if each is not None]
            if len(sets) == len(found):
                return sorted(set.union(*sets) if name == "or" else set.intersection(*sets))
    if (relation := _relation(condition)) and (pairs := _from_keys(*relation, others, local)) is not None:
        return pairs
    values = tabulator.values(condition, (*others, local))
    return None if values is None else list(compress(range(len(values)), values))


def _relation(condition: Term) -> tuple[Iterable[float], Term] | None:
    """For a test of membership in a table or a set: the keys for which it holds, and the term that gives the key."""
    match condition:
        case Apply(">=", (Find(keys, key), Const(0))) | Apply("!=" | ">", (Find(keys, key), Const(-1))):
            return keys.entries, key
        case Apply(">=", (Lookup(codes, Apply("+", (Find(keys, key), Const(1)))), Const(0))) if codes.entries[0] < 0:
            return compress(keys.entries, (code >= 0 for code in codes.entries[1:])), key
        case Lookup(table, key):
            return compress(range(len(table.entries)), table.entries), key
    return None


def _from_keys(keys: Iterable[float], key: Term, others: Inputs, local: Local) -> list[int] | None:
    """`_passing` for a sparse relation: if `key` numbers the pairs of an input and `local`, each key is one pair."""
    if len(others) != 1:
        return None
    other = build.local("other", others[0].low, others[0].high)
    if (inner := linear(substitute(key, {others[0]: other}), local)) is None:
        return None
    outer = linear(inner.rest, other)
    if outer is None or not isinstance(outer.rest, Const):
        return None
    offset = int(outer.rest.value + outer.factor * other.low + inner.factor * local.low)
    rows, width = range_size(other), range_size(local)
    if inner.factor == 1 and outer.factor >= width:
        pairs = [divmod(int(each) - offset, outer.factor) for each in keys]
    elif outer.factor == 1 and inner.factor >= rows:
        pairs = [divmod(int(each) - offset, inner.factor)[::-1] for each in keys]
    else:
        return None
    return sorted(row * width + value for row, value in pairs if 0 <= row < rows and 0 <= value < width)
