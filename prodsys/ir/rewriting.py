"""Rewriting terms. Each new part must lie within the bounds of the part that it replaces."""

import operator
from collections.abc import Callable, Mapping, Sequence

from attrs import evolve

from prodsys.ir import build
from prodsys.ir.terms import CORE, Apply, Checked, Find, Fold, Let, Local, Lookup, Read, Term, Where
from prodsys.ir.walk import fields_with_parts, parts


def rebuild(term: Term, new: Sequence[Term]) -> Term:
    """`term` with `new` in place of its `parts`. A core term is simplified, and any other keeps its bounds."""
    if all(map(operator.is_, parts(term), new)):
        return term
    match term if type(term) in CORE else None:
        case Apply(name):
            return build.apply(name, *new)
        case Read(variable, _, in_goal):
            return build.read(variable, new[0], in_goal)
        case Where(variable, _, in_goal):
            return build.where(variable, new[0], in_goal)
        case Lookup(table):
            return build.lookup(table, new[0])
        case Find(keys):
            return build.find(keys, new[0])
        case Checked():
            return build.checked(new[0], term.low, term.high)
        case Let(local):
            return build.bind(local, *new)
        case Fold(name, counter):
            return build.fold(name, counter, *new)
    may_fail = (term.may_fail and not term.fails_only_in_parts) or any(part.may_fail for part in new)
    return evolve(term, may_fail=may_fail, **fields_with_parts(term, new))


def rewrite(term: Term, change: Callable[[Term], Term], instead: Callable[[Term], Term | None] | None = None) -> Term:
    """Apply `change` to every subterm, from the leaves up. One for which `instead` gives a term just becomes that.

    No subterm is changed twice: where `x - 0` collapses to `x`, that has been changed already.
    """
    done: dict[int, Term] = {}
    pending: list[tuple[Term, list[Term] | None]] = [(term, None)]  # with its parts, once those are on their way
    while pending:
        top, old = pending.pop()
        if id(top) in done:
            continue
        if old is not None:
            new = [done[id(part)] for part in old]
            rebuilt = rebuild(top, new)
            collapsed = type(rebuilt) is not type(top) or any(rebuilt is part for part in new)
            done[id(top)] = rebuilt if collapsed else change(rebuilt)
        elif instead and (replacement := instead(top)):
            done[id(top)] = replacement
        else:
            old = parts(top)
            pending.append((top, old))
            pending += [(part, None) for part in old]
    return done[id(term)]


def substitute(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace subterms. Where one match lies inside another, the larger wins."""
    kinds = set(map(type, replacements))  # terms of other kinds need not be hashed

    def replacement(each: Term) -> Term | None:
        return replacements.get(each) if type(each) in kinds else None

    return rewrite(term, lambda each: each, replacement) if replacements else term


def negation(condition: Term) -> Term:
    """The opposite condition, with the `not` pushed inward."""
    match condition:
        case Apply("and" | "or" as name, operands):
            return build.connect("or" if name == "and" else "and", map(negation, operands))
        case Fold("and" | "or" as name, counter, first, last, body, initial):
            return build.fold("or" if name == "and" else "and", counter, first, last, negation(body), negation(initial))
        case Let(local, value, body):
            return build.bind(local, value, negation(body))
    return build.apply("not", condition)


def conjuncts(condition: Term) -> tuple[Term, ...]:
    return condition.operands if isinstance(condition, Apply) and condition.operator == "and" else (condition,)


def from_cells(term: Read | Where, cells: Sequence[int | None]) -> Term:
    """`term` with the given cells in place of the state. To read a cell that holds None is a mistake."""
    variable = term.variable
    codes = [-1 if code is None else code for code in cells[variable.first : variable.first + variable.size]]
    if isinstance(term, Read):
        return build.checked(build.lookup(build.table(variable.name, codes), term.index), 0, term.high)
    positions = {code: index for index, code in reversed(list(enumerate(codes))) if code >= 0} or {0: -1}
    low, high = int(term.code.low), int(term.code.high)
    if high - low < 4096:
        dense = build.table(f"where_{variable.name}", (positions.get(code, -1) for code in range(low, high + 1)))
        return build.lookup(dense, build.apply("-", term.code, build.const(low)))
    keys = sorted(positions)
    found = build.apply("+", build.find(build.table(variable.name, keys), term.code), build.TRUE)
    return build.lookup(build.table(f"where_{variable.name}", [-1, *map(positions.__getitem__, keys)]), found)


def with_goal(term: Term, goal: Sequence[int | None]) -> Term:
    """Reads of the goal become tables."""
    return rewrite(
        term, lambda each: from_cells(each, goal) if isinstance(each, Read | Where) and each.in_goal else each
    )


def from_start(term: Term, start: Sequence[int]) -> Term:
    """h(start, state) for h(state, goal): reads of the state become tables, and reads of the goal read the state."""

    def change(each: Term) -> Term:
        match each:
            case Read(variable, index, True):
                return build.read(variable, index)
            case Where(variable, code, True):
                return build.where(variable, code)
            case Read() | Where():
                return from_cells(each, start)
        return each

    return rewrite(term, change)


def loop_facts(counter: Local, first: Term, last: Term) -> tuple[Term, ...]:
    """What is known inside a loop."""
    return build.apply("<=", first, counter), build.apply("<=", counter, last)
