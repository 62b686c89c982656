"""Ways to rewrite and measure terms."""

import operator
from collections.abc import Callable, Mapping, Sequence

from attrs import evolve

from prodsys.compiler.bits import Bitwise, Combine, Usually
from prodsys.ir import build
from prodsys.ir.terms import Apply, Const, Find, Fold, Let, Local, Read, Term, Where, parts, subterms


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
    may_fail = any(each.may_fail for each in new)
    if isinstance(term, Bitwise | Usually):
        return evolve(term, operands=tuple(new), may_fail=may_fail)
    if isinstance(term, Combine):
        return evolve(term, first=new[0], last=new[1], body=new[2], initial=new[3], may_fail=may_fail)
    if isinstance(term, Let):
        return build.bind(term.local, *new)
    return build.rebuild(term, new)


def substitute(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace locals and reads."""
    if not replacements:
        return term
    return rewrite(term, lambda each: replacements.get(each, each) if isinstance(each, Local | Read) else each)


def replace(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """From the root down, so that the largest match wins."""
    if term in replacements:
        return replacements[term]
    return rebuild(term, [replace(part, replacements) for part in parts(term)])


def uses(term: Term, local: Local) -> bool:
    return any(each is local for each in subterms(term))


def negation(condition: Term) -> Term:
    """With the `not` pushed inward."""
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


def span(term: Term) -> int:
    """How many values an integer term can have."""
    return int(term.high - term.low) + 1


def trips(first: Term, last: Term) -> int:
    """The most times that a loop can run."""
    return max(int(last.high - first.low) + 1, 0)


def work(term: Term) -> float:
    """Roughly how many instructions the term takes."""
    match term:
        case Const() | Local():
            return 0
        case Fold(_, _, first, last, body, initial):
            rounds = trips(first, last) * (work(body) + 2)
            if not (isinstance(first, Const) and isinstance(last, Const)):
                rounds = rounds / 2 + 20  # its end is hard to predict
            return work(first) + work(last) + work(initial) + rounds
        case Usually(_, (condition, yes, _)):
            return 1 + work(condition) + work(yes)
        case Where(variable):
            own = 4 * variable.size
        case Find(keys):
            own = 4 * len(keys.entries).bit_length()
        case Apply("/" | "//" | "%" | "**" | "sqrt"):
            own = 6
        case Apply("and" | "or" | "if", operands):
            own = len(operands)
        case Read(_, index):
            own = 2 if isinstance(index, Const) else 3
        case _:
            own = 1
    return own + sum(map(work, parts(term)))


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


def within(counter: Local, first: Term, last: Term) -> tuple[Term, ...]:
    """What is known inside a loop."""
    return build.apply("<=", first, counter), build.apply("<=", counter, last)
