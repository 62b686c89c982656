"""Which changes of a cell may bring an instance of a rule into the conflict set.

An instance that was not in it can only get there, change its rank or make a mistake if a cell that it looks at has
changed. Often just one direction matters: `when parent[x, y]` gains nothing from a cell that becomes false.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from prodsys.chaining.sums import Sum
from prodsys.ir import build
from prodsys.ir.effects import assignments, walk
from prodsys.ir.model import Assign, Bind, Model, Rule
from prodsys.ir.rewriting import conjuncts, negation, rewrite, substitute
from prodsys.ir.terms import Apply, Const, Fold, Let, Local, Lookup, Read, Term, Variable, Where, range_size
from prodsys.ir.walk import parts, subterms
from prodsys.language.lowering.looks import Look

RISES, FALLS, CHANGES = 1, -1, 0  # what a condition must do, for the instance to gain by it
_FEW_CELLS = 64  # that an index may stand for, if each is to be watched by itself
_SMALL = 24  # the most subterms of a named value that is written out wherever it is used

Test = Bind | Term


class Pattern(NamedTuple):
    """The `let`s and `when`s of a rule, as a join sees them."""

    unknowns: tuple[Local, ...]  # the parameters, and the counter of each `any` that is a whole condition
    tests: tuple[Test, ...]  # in the order written, each conjunct by itself
    named: Mapping[Term, Term]  # the small `let`s, which the tests no longer mention


class Trigger(NamedTuple):
    """The cell at a position of a variable has changed; with no position, any of its cells."""

    variable: Variable
    position: Term | None
    test: int  # the number of the test that reads the cell. The effects come after the last
    new: Term | None = None  # it matters only if the cell now holds this code
    old: Term | None = None  # or only if it held this one


def pattern_of(rule: Rule) -> Pattern:
    """An `any` holds if some witness does, so a join can look for the witness as it does for an argument."""
    unknowns = [each.local for each in rule.parameters]
    tests: list[Test] = []
    named: dict[Term, Term] = {}
    for step in rule.steps:
        if isinstance(step, Bind):
            value = written_out(step.value, named)
            if _is_small(value) and not value.may_fail:
                named[step.local] = value
            else:
                tests.append(Bind(step.local, value))
            continue
        pending = [written_out(step.term, named)]
        while pending:
            match test := pending.pop():
                case Apply("and"):
                    pending += reversed(conjuncts(test))
                case Apply("not", (Apply("or") | Fold("and") as inner,)):
                    pending.append(negation(inner))
                case Fold("or", counter, first, last, body, Const(0)) if not test.may_fail:
                    unknowns.append(witness := build.local(counter.name, counter.low, counter.high))
                    limits = build.apply("<=", first, witness), build.apply("<=", witness, last)
                    pending += [substitute(body, {counter: witness}), *limits]
                case _ if test != build.TRUE:
                    tests.append(test)
    return Pattern(tuple(unknowns), tuple(tests), named)


def written_out(term: Term, named: Mapping[Term, Term]) -> Term:
    """With small values in place of their names, such as the arguments of a `def`."""

    def change(each: Term) -> Term:
        if isinstance(each, Let) and _is_small(each.value) and not each.value.may_fail:
            return substitute(each.body, {each.local: each.value})
        return named.get(each, each) if isinstance(each, Local) else each

    return rewrite(term, change)


def _is_small(term: Term) -> bool:
    inner = list(islice(subterms(term), _SMALL + 1))
    return len(inner) <= _SMALL and not any(isinstance(each, Fold | Where | Let) for each in inner)


def term_of(test: Test) -> Term:
    return test.value if isinstance(test, Bind) else test


def triggers_of(rule: Rule, pattern: Pattern, looks: Term | None = None) -> Iterator[Trigger]:
    """With `looks`, as refraction and recency need, any change counts of a cell that the tests look at."""
    if looks is not None:
        yield from _looked_at(looks)
    else:
        for number, test in enumerate(pattern.tests):
            # A condition that may fail could reach its mistake by going either way.
            yield from _reads(term_of(test), CHANGES if isinstance(test, Bind) or test.may_fail else RISES, number)
    after, named = len(pattern.tests), dict(pattern.named)
    for effect, _ in walk(rule.effects):
        terms = [written_out(term, named) if named else term for term in parts(effect)]
        if isinstance(effect, Bind) and _is_small(terms[0]):
            named[effect.local] = terms[0]
        if isinstance(effect, Assign):  # it changes nothing for as long as the cell holds the code already
            yield Trigger(effect.variable, terms[0], after, old=terms[1])
        for term in terms:
            yield from _reads(term, CHANGES, after)
    for term in rule.cost, rule.rank:
        yield from _reads(substitute(term, named), CHANGES, after)


def _looked_at(term: Term) -> Iterator[Trigger]:
    named: dict[Term, Term] = {}  # small values are written out in a position, so that a join can solve it

    def plain(term: Term) -> Term:
        return written_out(rewrite(term, lambda each: build.FALSE if isinstance(each, Look) else each), named)

    for each in subterms(term):
        if isinstance(each, Let) and _is_small(value := plain(each.value)):
            named[each.local] = value
        elif isinstance(each, Look) and isinstance(each.cell, Read):
            yield Trigger(each.cell.variable, plain(each.cell.index), 0)


def _reads(term: Term, way: int, test: int) -> Iterator[Trigger]:
    """The triggers for a term's value going one `way`."""
    inner: Iterable[tuple[Term, int]]
    match term:
        case Const() | Local():
            return
        case Read(variable, index):
            yield _equal(term, build.TRUE, way, test) if variable.codes == 2 else Trigger(variable, index, test)
            inner = [(index, CHANGES)]
        case Where(variable, code):
            yield Trigger(variable, None, test)
            inner = [(code, CHANGES)]
        case Apply("==" | "!=" as name) if way and (solved := solved_for_read(term)):
            read, code = solved
            yield _equal(read, code, way if name == "==" else -way, test)
            inner = [(read.index, CHANGES), (code, CHANGES)]
        case Apply("not", (operand,)):
            inner = [(operand, -way)]
        case Apply("and" | "or", operands):
            inner = [(operand, way) for operand in operands]
        case Fold("and" | "or", _, first, last, body, initial):
            inner = [(first, CHANGES), (last, CHANGES), (body, way), (initial, way)]
        case Let(_, value, body):
            inner = [(value, CHANGES), (body, way)]
        case _:
            inner = [(part, CHANGES) for part in parts(term)]
    for part, its_way in inner:
        yield from _reads(part, its_way, test)


def _equal(read: Read, code: Term, way: int, test: int) -> Trigger:
    return Trigger(read.variable, read.index, test, code if way == RISES else None, code if way == FALLS else None)


def solved_for_read(comparison: Apply, among: Iterable[Term] | None = None) -> tuple[Read, Term] | None:
    """A comparison of integers as one between a cell, on the left, and a code."""
    left, right = comparison.operands
    if left.is_float or max(-left.low, left.high, -right.low, right.high) > 2**40:
        return None
    difference = Sum.of(Apply("-", (left, right), low=0, high=0))
    for part in difference.factors if among is None else among:
        if isinstance(part, Read) and abs(sign := difference.factors.get(part, 0)) == 1:
            others = {other: -sign * factor for other, factor in difference.factors.items() if other != part}
            return part, Sum(others, -sign * difference.offset).term()
    return None


def assigned_codes(model: Model) -> dict[Variable, int | None]:
    """For each variable that a rule assigns: its code, if that is always the same one, and otherwise None."""
    codes: dict[Variable, int | None] = {}
    for rule in (*model.rules, *model.automatic):
        for assign, _ in assignments(rule.effects):
            code = int(assign.code.value) if isinstance(assign.code, Const) else None
            codes[assign.variable] = code if codes.get(assign.variable, code) == code else None
    return codes


def can_happen(trigger: Trigger, assigned: Mapping[Variable, int | None]) -> bool:
    if trigger.variable not in assigned:
        return False
    if (only := assigned[trigger.variable]) is None:
        return True
    is_never_new = isinstance(trigger.new, Const) and trigger.new.value != only
    return not is_never_new and not (isinstance(trigger.old, Const) and trigger.old.value == only)


def few_positions(index: Term) -> set[int] | None:
    """The few values that an index can have, as that of `known[f]` has in a loop over three facts."""
    match index:
        case Const(value):
            return {int(value)}
        case Lookup(table) if len(table.entries) <= _FEW_CELLS:
            return set(map(int, table.entries))
    return set(range(int(index.low), int(index.high) + 1)) if range_size(index) <= _FEW_CELLS else None
