"""Lowering the effects of a rule or a `symmetry`."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

from prodsys.ir.build import FAIL, const
from prodsys.ir.model import Assign, Bind, Branch
from prodsys.ir.model import Effect as ModelEffect
from prodsys.ir.terms import Term, Variable
from prodsys.language import cells
from prodsys.language.assignment import subscripts
from prodsys.language.lowering import arrays, lists, stores, walks
from prodsys.language.lowering.errors import MAYBE, Scope
from prodsys.language.lowering.items import Row
from prodsys.language.lowering.locating import code_in
from prodsys.language.lowering.lower import Lowerer
from prodsys.language.lowering.shapes import Known, Parts, Shape, held, holding
from prodsys.language.lowering.stored import value_at
from prodsys.language.lowering.stores import MISTAKE
from prodsys.language.lowering.walks import Walk
from prodsys.language.syntax import Effect, Effects, Expr

Edits = Callable[[Variable], Walk[Parts]]  # `((i, j), x)` for each `s[i][j] := x` that goes into one new state


def lowered(
    lowerer: Lowerer, clauses: Iterable[tuple[Effects, Scope]], facts: Collection[Term] = ()
) -> tuple[ModelEffect, ...]:
    """The effects of all the clauses of one rule, whose preconditions are `facts`."""

    def edits(variable: Variable) -> Walk[Parts]:
        every = (lowerer.loops(each.prefix, scope, partial(_edits, lowerer, each, variable)) for each, scope in scoped)
        return [node for nodes in every for node in nodes]

    scoped = list(clauses)
    effects = tuple(effect for clause, scope in scoped for effect in _clause(lowerer, clause, scope, edits))
    return stores.resolved(effects, facts)


def _clause(lowerer: Lowerer, clause: Effects, scope: Scope, of_rule: Edits) -> tuple[ModelEffect, ...]:
    def body(scope: Scope) -> Walk[ModelEffect]:
        edits = of_rule if clause.keyword == "then" else partial(_edits, lowerer, clause, scope=scope)
        every = (lowerer.loops(each.loops, scope, partial(_effect, lowerer, each, edits)) for each in clause.effects)
        walk = [node for nodes in every for node in nodes]
        return walk if clause.keyword == "then" else walks.of(Branch(walks.effects(walk)))

    first = clause.effects[0].target
    return lowerer.attempt(first, scope, lambda: walks.effects(lowerer.loops(clause.prefix, scope, body)), ())


def _edits(lowerer: Lowerer, clause: Effects, variable: Variable, scope: Scope) -> Walk[Parts]:
    def edit(effect: Effect, scope: Scope) -> Walk[Parts]:
        binds: list[Bind] = []
        nodes = filter(None, (effect.subscript, effect.position, effect.value))
        *place, value = (held("edit", lowerer.shape(each, scope), binds) for each in nodes)
        return walks.after(binds, walks.of(Parts((Parts(tuple(place)), value))))

    own = (each for each in clause.effects if each.position and each.target.name == variable.name)
    return [node for each in own for node in lowerer.loops(each.loops, scope, partial(edit, each))]


def _effect(lowerer: Lowerer, effect: Effect, edits: Edits, scope: Scope) -> Walk[ModelEffect]:
    variable = None if effect.target in lowerer.names.broken else lowerer.interpreter.variables.get(effect.target.name)
    found = lowerer.attempt(effect.target, scope, partial(subscripts, effect, variable), None) if variable else None
    if variable is None or found is None:
        lowerer.shape(effect.value, scope)
        return []
    (index, member, inner), writer = found, _Writer(lowerer, effect, variable)
    if variable.indices is not None and index is None:
        whole = partial(writer.whole_array, lowerer.shape(effect.value, scope), scope)
        return lowerer.attempt(effect.value, scope, whole, walks.of(MISTAKE))
    position = lowerer.term(index, scope, partial(arrays.position_in, variable)) if index else const(0)
    if member and inner:
        return writer.inside_member(member, inner, partial(edits, variable), scope)
    if member:
        offset = lowerer.term(member, scope, lists.offset_of)
        return stores.one_member(
            variable, position, offset, lowerer.term(effect.value, scope, writer.code), effect.span
        )
    if variable.lists:
        return writer.at(position, lowerer.shape(effect.value, scope), scope)
    return walks.of(Assign(variable, position, lowerer.term(effect.value, scope, writer.code), effect.span))


class _Writer:
    def __init__(self, lowerer: Lowerer, effect: Effect, variable: Variable) -> None:
        self.lowerer, self.effect, self.variable = lowerer, effect, variable

    def code(self, shape: Shape) -> Term:
        """Of a value for one cell, which may be a member of a list."""
        variable = self.variable
        if variable.lists:
            return code_in(variable.lists.items, shape, cells.member_role(variable))
        return code_in(variable.values, shape, f"the type of `{variable.name}`")

    def at(self, position: Term, value: Shape, scope: Scope) -> Walk[ModelEffect]:
        def encode(scope: Scope, shape: Shape) -> Term:
            return self.lowerer.attempt(self.effect.value, scope, partial(self.code, shape), FAIL)

        if not self.variable.lists:
            return walks.of(Assign(self.variable, position, encode(scope, value), self.effect.span))
        member = partial(encode, scope.at_most(MAYBE))
        store = partial(stores.whole, self.variable, position, value, member, self.effect.span)
        return self.lowerer.attempt(self.effect.value, scope, store, walks.of(MISTAKE))

    def inside_member(
        self, member: Expr, inner: Expr, edits: Callable[[], Walk[Parts]], scope: Scope
    ) -> Walk[ModelEffect]:
        """`s[member][inner] := value`. That list is one cell, so each edit stores what they all make of it."""
        outer, position, value = (self.lowerer.shape(each, scope) for each in (member, inner, self.effect.value))

        def store() -> Walk[ModelEffect]:
            old = lists.indexed(value_at(self.variable, const(0)), outer)
            code = self.code(holding([old, outer, position, value], partial(lists.edited, edits)))
            return stores.one_member(self.variable, const(0), lists.offset_of(outer), code, self.effect.span)

        return self.lowerer.attempt(self.effect.value, scope, store, walks.of(MISTAKE))

    def whole_array(self, shape: Shape, scope: Scope) -> Walk[ModelEffect]:
        if isinstance(shape, Known):
            cells.array_codes(self.variable, shape.value)
        inner = scope if isinstance(shape, Row) else scope.at_most(MAYBE)
        return walks.expanded(
            arrays.cells(shape, self.variable), lambda cell: self.at(cell.position, cell.value, inner)
        )
