"""The cells that the `let`s and `when`s of a rule look at, which refraction and recency count as read.

The rule's own terms cannot tell, since lowering folds away a read whose value does not matter, as in `n >= 0`. So the
clauses are lowered again, with a `Look` before each read. A `Look` counts as a term that may fail, and lowering never
drops, adds or moves one of those. It is therefore evaluated just where the interpreter would make the read.
"""

from attrs import frozen

from prodsys.ir import build
from prodsys.ir.build import FALSE, TRUE
from prodsys.ir.model import Bind, Rule
from prodsys.ir.terms import Read, Term, Variable
from prodsys.language import syntax
from prodsys.language.interpret import Interpreter
from prodsys.language.lowering.errors import Scope
from prodsys.language.lowering.lower import Lowerer
from prodsys.language.lowering.shapes import Shape, bound, held, member, named, require
from prodsys.language.lowering.stored import value_at
from prodsys.language.syntax import Definition, Index, Name


@frozen(cache_hash=True)
class Look(Term):
    """Notes that a cell is read. Its value is 0."""

    cell: Term  # a `Read`, unless the cell can hold only one code


def looks_of(interpreter: Interpreter, written: syntax.Rule, rule: Rule) -> Term:
    """A term that makes the looks of an instance whose conditions all hold."""
    lowerer, binds = _Looking(interpreter), list[Bind]()
    scope = Scope({each.local.name: member(each.values, each.local) for each in rule.parameters})
    for clause in written.clauses:
        if isinstance(clause, Definition):
            shape = held(clause.name.name, lowerer.shape(clause.value, scope), binds)
            scope = lowerer.binding(clause.name, shape, scope, binds)
        elif isinstance(clause, syntax.Statement) and clause.keyword == "when":
            require(lowerer.condition(clause.value, scope), binds)
    return build.under(binds, TRUE)


class _Looking(Lowerer):
    def _name(self, node: Name, scope: Scope) -> Shape:
        shape, binds = super()._name(node, scope), list[Bind]()
        if self.names.definition(node, "state"):
            variable = self.interpreter.variables[node.name]
            for part in filter(None, [variable, variable.members]):
                require(_look_at(part, FALSE, part.size), binds)
        return bound(binds, shape)

    def _cell(self, node: Index, variable: Variable | None, scope: Scope) -> Shape:
        """A list is one fact, so it is looked at whole."""
        assert variable is not None
        binds: list[Bind] = []
        position = build.checked(self._position(variable, node.index, scope), 0, variable.size - 1)
        position = named("position", position, binds)
        require(_look_at(variable, position, 1), binds)
        if variable.members and variable.lists:
            most = variable.lists.most
            require(_look_at(variable.members, build.apply("*", position, build.const(most)), most), binds)
        return bound(binds, value_at(variable, position))


def _look_at(variable: Variable, first: Term, count: int) -> Term:
    offset = build.local("offset", 0, count - 1)
    cell = build.read(variable, build.apply("+", first, offset) if count > 1 else first)
    if not (count and isinstance(cell, Read)):
        return FALSE
    look = Look(cell, low=0, high=0, may_fail=True)
    return build.fold("+", offset, FALSE, build.const(count - 1), look, FALSE) if count > 1 else look
