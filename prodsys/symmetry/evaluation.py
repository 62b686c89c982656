"""Running a model's terms and rules on a state whose cells are forms."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

from prodsys.ir.effects import Path, Walker
from prodsys.ir.model import Assign, Branch, Effect, Rule
from prodsys.ir.terms import Apply, Checked, Const, Find, Fold, Let, Local, Lookup, Read, Term, Variable, Where
from prodsys.ir.walk import free_locals
from prodsys.symmetry.forms import ASSOCIATIVE, FALSE, TRUE, Form, Forms, Unprovable, constant, values_of

Scope = Mapping[Local, Form]

_STEP = 8  # reading one term takes as long as this many entries of a table


class Write(NamedTuple):
    condition: Form
    cell: int
    code: Form


class Child(NamedTuple):
    condition: Form
    cost: Form
    writes: frozenset[Write]


class FormEvaluator(Walker[Form]):
    def __init__(self, forms: Forms, cells: Sequence[Form]) -> None:
        self._forms, self._cells, self._spend = forms, cells, forms.budget.spend
        self._free = cache(free_locals)
        self._known: dict[tuple[object, ...], Form] = {}

    def children(self, rule: Rule) -> Iterator[Child]:
        """The children that all the instances of a rule can have."""
        effects = (Branch(rule.effects),) if rule.kind == "then" else rule.effects
        for _, arguments in rule.instances():
            self._spend(_STEP)
            if path := self.passing(rule.steps, {local: constant(code) for local, code in arguments.items()}):
                applies, cost = self._forms.apply("and", *path.guards), self.value(rule.cost, path.scope)
                for condition, writes in self.branches(effects, path.scope):
                    yield Child(self._forms.apply("and", applies, condition), cost, writes)

    def branches(self, effects: Sequence[Effect], scope: Scope) -> Iterator[tuple[Form, frozenset[Write]]]:
        for branch, inner, condition in self._possible(effects, scope):
            assert isinstance(branch, Branch)
            yield condition, frozenset(self._writes(branch.effects, inner))

    def is_false(self, value: Form) -> bool:
        return value == FALSE

    def counts(self, first: Term, last: Term, scope: Scope) -> Iterator[tuple[Form, Form]]:
        low, high, apply = self.value(first, scope), self.value(last, scope), self._forms.apply
        ends = [int(each) for each in (*values_of(low), *values_of(high)) if each is not None]
        for count in map(constant, range(min(ends, default=0), max(ends, default=-1) + 1)):
            self._spend(_STEP)
            happens = apply("and", apply("<=", low, count), apply("<=", count, high))
            if happens != FALSE:
                yield count, happens

    def value(self, term: Term, scope: Scope) -> Form:
        if isinstance(term, Local):
            return scope[term]
        key = (term, *map(scope.__getitem__, self._free(term)))
        if (form := self._known.get(key)) is None:
            self._spend(_STEP)
            form = self._known[key] = self._form(term, scope)
        return form

    def _form(self, term: Term, scope: Scope) -> Form:
        forms, of = self._forms, partial(self.value, scope=scope)
        match term:
            case Const(value):
                return constant(value)
            case Read(variable, index):
                return forms.select(of(index), lambda at: self._cell(variable, at))
            case Where(variable, code):
                wanted, found = of(code), constant(-1)
                for at in reversed(range(variable.size)):
                    is_here = forms.apply("==", self._cell(variable, at), wanted)
                    found = forms.select(is_here, {0: found, 1: constant(at)}.__getitem__)
                return found
            case Lookup(table, index):
                row = table.entries
                return forms.through(lambda at: row[int(at)] if 0 <= at < len(row) else None, table, of(index))
            case Find(table, key):
                return forms.through(table.position, ("find", table), of(key))
            case Checked(value):
                low, high = term.low, term.high
                return forms.through(lambda each: each if low <= each <= high else None, (low, high), of(value))
            case Let(local, value, body):
                return self.value(body, self.bind(local, value, scope))
            case Apply("if", (condition, yes, no)):
                return forms.select(of(condition), lambda holds: of(yes if holds else no))
            case Apply(name):
                return forms.apply(name, *map(of, _operands(term)))
            case Fold(name, local, first, last, body, initial):
                items = [of(initial)]
                for count, happens in self.counts(first, last, scope):
                    items.append(self._item(happens, self.value(body, {**scope, local: count}), name, items[0]))
                return forms.apply(name, *items)
        raise Unprovable  # nothing is claimed of a term of an unknown kind

    def _item(self, happens: Form, item: Form, name: str, initial: Form) -> Form:
        """An item of a fold, or outside its range something that makes no difference."""
        neutral = {"and": TRUE, "or": FALSE, "+": FALSE, "min": initial, "max": initial}[name]
        return item if happens == TRUE else self._forms.select(happens, lambda holds: item if holds else neutral)

    def _cell(self, variable: Variable, at: float) -> Form:
        return self._cells[variable.first + int(at)] if 0 <= at < variable.size else constant(None)

    def _possible(self, effects: Sequence[Effect], scope: Scope) -> Iterator[tuple[Assign | Branch, Scope, Form]]:
        """Each assignment or branch that can happen, with its scope and the condition under which it does."""
        for effect, path in self.reached(effects, Path(scope)):
            condition = reduce(partial(self._forms.apply, "and"), path.guards, TRUE)
            if condition != FALSE:
                yield effect, path.scope, condition

    def _writes(self, effects: Sequence[Effect], scope: Scope) -> Iterator[Write]:
        for assign, inner, condition in self._possible(effects, scope):
            assert isinstance(assign, Assign)
            variable = assign.variable
            position, code = self.value(assign.position, inner), self.value(assign.code, inner)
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
