"""Running a model's terms and rules on a state whose cells are forms."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from prodsys.compiler.rewriting import free_locals
from prodsys.ir.model import Assign, Bind, Branch, Each, Effect, Rule, When
from prodsys.ir.terms import Apply, Checked, Const, Find, Fold, Let, Local, Lookup, Read, Term, Variable, Where
from prodsys.symmetry.forms import ASSOCIATIVE, FALSE, TRUE, Form, Forms, Unprovable, constant, values_of

_STEP = 8  # reading one term takes as long as this many entries of a table


class Write(NamedTuple):
    condition: Form
    cell: int
    code: Form


class Child(NamedTuple):
    condition: Form
    cost: Form
    writes: frozenset[Write]


class Reader:
    def __init__(self, forms: Forms, cells: Sequence[Form], spend: Callable[[int], None]) -> None:
        self._forms, self._cells, self._spend = forms, cells, spend
        self._locals: dict[Local, Form] = {}
        self._free = cache(free_locals)
        self._known: dict[tuple[object, ...], Form] = {}

    def children(self, rule: Rule) -> Iterator[Child]:
        """Of all its instances."""
        for _, arguments in rule.instances():
            self._spend(_STEP)
            self._locals.update((local, constant(code)) for local, code in arguments.items())
            conditions = []
            for step in rule.steps:
                if isinstance(step, Bind):
                    self._locals[step.local] = self.form(step.value)
                    continue
                conditions.append(self.form(step.term))
                if conditions[-1] == FALSE:
                    break
            else:
                applies, cost = self._forms.apply("and", *conditions), self.form(rule.cost)
                effects = (Branch(rule.effects),) if rule.kind == "then" else rule.effects
                for condition, writes in self.branches(effects):
                    yield Child(self._forms.apply("and", applies, condition), cost, writes)

    def branches(self, effects: Sequence[Effect]) -> Iterator[tuple[Form, frozenset[Write]]]:
        for condition, branch in self._reached(effects, TRUE):
            assert isinstance(branch, Branch)
            yield condition, frozenset(self._writes(branch.effects))

    def form(self, term: Term) -> Form:
        if isinstance(term, Local):
            return self._locals[term]
        key = (term, *map(self._locals.__getitem__, self._free(term)))
        if (form := self._known.get(key)) is None:
            self._spend(_STEP)
            form = self._known[key] = self._form(term)
        return form

    def _form(self, term: Term) -> Form:
        forms = self._forms
        match term:
            case Const(value):
                return constant(value)
            case Read(variable, index):
                return forms.select(self.form(index), lambda at: self._cell(variable, at))
            case Where(variable, code):
                wanted, found = self.form(code), constant(-1)
                for at in reversed(range(variable.size)):
                    is_here = forms.apply("==", self._cell(variable, at), wanted)
                    found = forms.select(is_here, {0: found, 1: constant(at)}.__getitem__)
                return found
            case Lookup(table, index):
                row = table.entries
                return forms.through(lambda at: row[int(at)] if 0 <= at < len(row) else None, table, self.form(index))
            case Find(table, key):
                return forms.through(table.position, ("find", table), self.form(key))
            case Checked(value):
                low, high = term.low, term.high
                return forms.through(lambda each: each if low <= each <= high else None, (low, high), self.form(value))
            case Let(local, value, body):
                self._locals[local] = self.form(value)
                return self.form(body)
            case Apply("if", (condition, yes, no)):
                return forms.select(self.form(condition), lambda holds: self.form(yes if holds else no))
            case Apply(name):
                return forms.apply(name, *map(self.form, _operands(term)))
            case Fold(name, local, first, last, body, initial):
                items = [self.form(initial)]
                for inside in self._counting(local, first, last):
                    items.append(self._unless(inside, self.form(body), name, items[0]))
                return forms.apply(name, *items)
        raise Unprovable

    def _unless(self, inside: Form, item: Form, name: str, initial: Form) -> Form:
        """An item of a fold, or outside its range something that makes no difference."""
        neutral = {"and": TRUE, "or": FALSE, "+": FALSE}.get(name, initial)
        return item if inside == TRUE else self._forms.select(inside, lambda holds: item if holds else neutral)

    def _cell(self, variable: Variable, at: float) -> Form:
        return self._cells[variable.first + int(at)] if 0 <= at < variable.size else constant(None)

    def _counting(self, local: Local, first: Term, last: Term) -> Iterator[Form]:
        """Give the local each value that it may take, and yield when it does."""
        low, high, apply = self.form(first), self.form(last), self._forms.apply
        ends = [int(each) for each in (*values_of(low), *values_of(high)) if each is not None]
        for value in map(constant, range(min(ends, default=0), max(ends, default=-1) + 1)):
            self._spend(_STEP)
            inside = apply("and", apply("<=", low, value), apply("<=", value, high))
            if inside != FALSE:
                self._locals[local] = value
                yield inside

    def _reached(self, effects: Sequence[Effect], condition: Form) -> Iterator[tuple[Form, Assign | Branch]]:
        if condition == FALSE:
            return
        for effect in effects:
            match effect:
                case Bind(local, value):
                    self._locals[local] = self.form(value)
                case When(test, inside):
                    yield from self._reached(inside, self._forms.apply("and", condition, self.form(test)))
                case Each(local, first, last, inside):
                    for within in self._counting(local, first, last):
                        yield from self._reached(inside, self._forms.apply("and", condition, within))
                case _:
                    yield condition, effect

    def _writes(self, effects: Sequence[Effect]) -> Iterator[Write]:
        for condition, assign in self._reached(effects, TRUE):
            assert isinstance(assign, Assign)
            variable, position, code = assign.variable, self.form(assign.position), self.form(assign.code)
            for at in values_of(position):
                if at is not None and 0 <= at < variable.size and code != self._cell(variable, at):
                    there = self._forms.apply("and", condition, self._forms.apply("==", position, constant(at)))
                    yield Write(there, variable.first + int(at), code)


def _operands(term: Apply) -> list[Term]:
    """`a + b + c` has three."""
    found, pending = [], [*reversed(term.operands)]
    while pending:
        each = pending.pop()
        if isinstance(each, Apply) and each.operator == term.operator and term.operator in ASSOCIATIVE:
            pending += each.operands
        else:
            found.append(each)
    return found
