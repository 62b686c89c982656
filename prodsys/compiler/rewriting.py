"""Terms as the compiler sees them: with operators on bits, which no rule file can write, and ways to rewrite them."""

import operator
from collections.abc import Callable, Sequence

from prodsys.language import build
from prodsys.language.terms import Fold, Let, Local, Read, Term, Where, parts, subterms

SMALLEST = -build.LARGEST - 1


def rewrite(term: Term, change: Callable[[Term], Term]) -> Term:
    """Apply `change` to every subterm, from the leaves up."""
    done: dict[int, Term] = {}
    pending = [term]
    while pending:
        old = parts(top := pending[-1])
        if waiting := [part for part in old if id(part) not in done]:
            pending += waiting
        elif id(pending.pop()) not in done:
            done[id(top)] = change(rebuild(top, [done[id(part)] for part in old]))
    return done[id(term)]


def rebuild(term: Term, new: Sequence[Term]) -> Term:
    if all(map(operator.is_, parts(term), new)):
        return term
    return build.rebuild(term, new)


def free_locals(term: Term) -> list[Local]:
    """In order of first use."""
    inner = list(subterms(term))
    bound = {each.local for each in inner if isinstance(each, Let | Fold)}
    return list(dict.fromkeys(each for each in inner if isinstance(each, Local) and each not in bound))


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
