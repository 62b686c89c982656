"""Conditions and effects that are plain facts, such as `parent[x, y]` and `known[Hair] := true`.

Most of a long replay is spent on them. Their cells follow from the number of the instance, so no value need be made.
"""

from typing import NamedTuple, cast

from prodsys.ir.model import Rule
from prodsys.ir.terms import Variable
from prodsys.ir.values import BOOL, Domain, Product
from prodsys.language import syntax
from prodsys.language.interpret import Interpreter
from prodsys.language.nodes import conjuncts
from prodsys.language.syntax import Effect, Effects, Expr, Index, Literal, Name, Operation, Statement


class Fact(NamedTuple):
    """A cell of `bool` holds `code`."""

    code: int
    first: int  # the cell, if every argument has the code 0
    digits: tuple[tuple[int, int, int], ...]  # for each parameter in the index: its stride, its size and its weight

    def cell(self, instance: int) -> int:
        cell = self.first
        for stride, size, weight in self.digits:
            cell += instance // stride % size * weight
        return cell


class PlainRule(NamedTuple):
    """It has nothing but plain facts, and no two of its effects can disagree."""

    conditions: list[Fact]
    effects: list[Fact]


class PlainFacts:
    """Those of one rule."""

    def __init__(self, interpreter: Interpreter, written: syntax.Rule, rule: Rule) -> None:
        self._interpreter, self._written = interpreter, written
        self._parameters: dict[object, tuple[int, Domain]] = {}  # by the name that binds each: its stride and its type
        for (name, _), parameter, stride in zip(written.parameters, rule.parameters, rule.strides, strict=True):
            self._parameters[name] = stride, parameter.values

    def whole_rule(self) -> PlainRule | None:
        conditions, effects = list[Fact | None](), list[Fact | None]()
        codes: dict[str, int] = {}  # that each variable is given
        for clause in self._written.clauses:
            if isinstance(clause, Statement) and clause.keyword == "when":
                conditions += map(self.tested, conjuncts(clause.value))
            elif isinstance(clause, Effects) and not clause.prefix:
                for effect in clause.effects:
                    fact = self.assigned(effect)
                    agrees = fact and codes.setdefault(effect.target.name, fact.code) == fact.code
                    effects.append(fact if agrees else None)
            elif clause.keyword not in ("rank", "say"):
                return None
        is_plain = None not in conditions and None not in effects
        return PlainRule(cast(list[Fact], conditions), cast(list[Fact], effects)) if is_plain else None

    def tested(self, node: Expr) -> Fact | None:
        code = 1
        if type(node) is Operation and node.operator == "not":
            code, node = 0, node.operands[0]
        name, index = (node.base, node.index) if type(node) is Index else (node, None)
        if type(name) is not Name or not self._interpreter.names.definition(name, "state"):
            return None
        return self._fact(self._interpreter.variables[name.name], index, code)

    def assigned(self, effect: Effect) -> Fact | None:
        if effect.loops or type(effect.value) is not Literal or type(effect.value.value) is not bool:
            return None
        return self._fact(self._interpreter.variables[effect.target.name], effect.subscript, int(effect.value.value))

    def _fact(self, variable: Variable, index: Expr | None, code: int) -> Fact | None:
        """If each part of the index is a constant, or a parameter that must fit."""
        indices = variable.indices
        if variable.values is not BOOL or (index is None) != (indices is None):
            return None
        parts = [] if index is None or indices is None else [(index, indices)]
        if type(index) is Operation and index.operator == "()" and isinstance(indices, Product):
            if len(index.operands) != len(indices.factors):
                return None
            parts = list(zip(index.operands, indices.factors, strict=True))[::-1]
        first, weight, digits = variable.first, 1, []
        for node, domain in parts:
            stride, values = self._parameters.get(self._interpreter.names.binders.get(cast(Name, node)), (0, None))
            if stride and values == domain:
                digits.append((stride, domain.size, weight))
            elif (digit := self._constant_code(node, domain)) is not None:
                first += weight * digit
            else:
                return None
            weight *= domain.size
        return Fact(code, first, tuple(digits))

    def _constant_code(self, node: Expr, domain: Domain) -> int | None:
        if type(node) is Literal and isinstance(node.value, int):
            return domain.code(node.value)
        if type(node) is not Name or node in self._interpreter.names.binders:
            return None
        value = self._interpreter.constants.get(node.name)
        return None if value is None else domain.code(value)
