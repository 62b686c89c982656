"""The expressions that `direct` translates."""

import ast
import builtins
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import ModuleType

from prodsys.native import arithmetic
from prodsys.native.assembly import BOOL, FLOAT, INT, ZERO, Body, Type, Value, common_type, constant
from prodsys.native.instructions import INSTRUCTIONS, attribute
from prodsys.native.machine import Ignored

_OPERATOR_HELPERS: dict[tuple[type, Type], object] = {
    (ast.Mod, FLOAT): arithmetic.float_modulo,
    (ast.FloorDiv, FLOAT): arithmetic.float_floor_quotient,
    (ast.Pow, INT): arithmetic.integer_power,
}


class Expressions(ABC):
    """Those of one function, whose globals are in `scope`."""

    def __init__(self, scope: Mapping[str, object]) -> None:
        self.scope, self.body = scope, Body()

    @abstractmethod
    def variable(self, name: str) -> Value | None:
        """None if there is no such local variable."""

    @abstractmethod
    def invoke(self, function: object, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        """Call a function that is itself translated."""

    def value(self, expression: ast.expr) -> Value:
        body = self.body
        match expression:
            case ast.Name(name):
                return self.variable(name) or constant(self.scope[name] if name in self.scope else vars(builtins)[name])
            case ast.Constant(literal):
                return constant(literal)
            case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(exponent))):
                return constant(base**exponent)
            case ast.BinOp(left, operator, right):
                return self.arithmetic(type(operator), self.value(left), self.value(right))
            case ast.Subscript(owner, index):
                return self.item(self.value(owner), self.value(index))
            case ast.Attribute(owner, name):
                return self._attribute(self.value(owner), name)
            case ast.Call(function, arguments, keywords):
                return self._call(function, arguments, keywords)
            case ast.UnaryOp(ast.USub(), operand):
                return body.negative(self.value(operand))
            case ast.UnaryOp(ast.Invert(), operand):
                return body.arithmetic(ast.BitXor, self.value(operand), constant(-1))
            case ast.Compare(left, [comparison], [right]):
                return self._compare(comparison, self.value(left), self.value(right))
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return self._choose(expression, ast.Constant(True), ast.Constant(False))
            case ast.BoolOp(connective, [first, *others]):
                rest = ast.BoolOp(connective, others) if len(others) > 1 else others[0]
                decisive = self.value(first)
                return self._choose(decisive, *((rest, decisive) if type(connective) is ast.And else (decisive, rest)))
            case ast.IfExp(test, yes, no):
                return self._choose(test, yes, no)
            case ast.Tuple(parts):
                return body.packed(tuple, [self.value(part) for part in parts])
        raise TypeError(f"native code cannot hold `{ast.unparse(expression)}`")

    def test(self, test: ast.expr | Value, if_true: str, if_false: str) -> None:
        """Jump to one of two labels, reading no more of the test than Python would."""
        body = self.body
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                self.test(operand, if_false, if_true)
            case ast.BoolOp(connective, operands):
                is_and = isinstance(connective, ast.And)
                for operand in operands:
                    going_on = body.label()
                    self.test(operand, *((going_on, if_false) if is_and else (if_true, going_on)))
                    body.begin(going_on)
                body.jump(if_true if is_and else if_false)
            case ast.Compare(first, operators, others):
                left = self.value(first)
                for operator, other in zip(operators, others, strict=True):
                    right, going_on = self.value(other), body.label()
                    body.branch(self._compare(operator, left, right), going_on, if_false)
                    body.begin(going_on)
                    left = right
                body.jump(if_true)
            case _:
                body.branch(self._truth(self._evaluated(test)), if_true, if_false)

    def arithmetic(self, operator: type, left: Value, right: Value) -> Value:
        if helper := _OPERATOR_HELPERS.get((operator, FLOAT if FLOAT in (left.type, right.type) else INT)):
            return self.apply(helper, left, right)
        return self.body.arithmetic(operator, left, right)

    def item(self, owner: Value, index: Value) -> Value:
        if owner.type.python is tuple:
            return self.body.parts(owner)[int(index.name)]
        return self.apply(owner.type.python.__getitem__, owner, index)

    def apply(self, function: object, /, *arguments: Value, **keywords: Value) -> Value:
        if function in INSTRUCTIONS:
            return INSTRUCTIONS[function](self.body, *arguments)
        if function is len:
            kind = arguments[0].type.python
            return self.apply(arithmetic.range_length if kind is range else kind.__len__, *arguments)
        if function is bool:
            return self._truth(*arguments)
        if isinstance(function, type) and issubclass(function, Ignored):
            return ZERO
        return self.invoke(function, arguments, keywords)

    def _attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner.type.python, ModuleType):
            return constant(getattr(owner.type.python, name))
        return attribute(self.body, owner, name)

    def _call(self, callee: ast.expr, arguments: Sequence[ast.expr], keywords: Sequence[ast.keyword]) -> Value:
        if isinstance(callee, ast.Attribute):
            owner = self.value(callee.value)
            function, given = getattr(owner.type.python, callee.attr), [owner] * isinstance(owner.type.python, type)
        else:
            function, given = self.value(callee).type.python, []
        given += map(self.value, arguments)
        return self.apply(function, *given, **{str(each.arg): self.value(each.value) for each in keywords})

    def _compare(self, operator: ast.cmpop, left: Value, right: Value) -> Value:
        if not isinstance(operator, ast.In | ast.NotIn):
            return self.body.compare(type(operator), left, right)
        is_in = self._truth(self.apply(right.type.python.__contains__, right, left))
        return is_in if isinstance(operator, ast.In) else self.body.compare(ast.Eq, is_in, ZERO)

    def _truth(self, value: Value) -> Value:
        if value.type not in (BOOL, INT, FLOAT):
            value = self.apply(getattr(value.type.python, "__bool__", len), value)
        return self.body.truth(value)

    def _evaluated(self, operand: ast.expr | Value) -> Value:
        return operand if isinstance(operand, Value) else self.value(operand)

    def _choose(self, test: ast.expr | Value, yes: ast.expr | Value, no: ast.expr | Value) -> Value:
        """The first alternative is widened only once the type of the second is known."""
        body = self.body
        if_true, if_false, widening, end = (body.label() for _ in range(4))
        self.test(test, if_true, if_false)
        body.begin(if_true)
        first = self._evaluated(yes)
        body.jump(widening)
        body.begin(if_false)
        second = self._evaluated(no)
        type = common_type(first.type, second.type)
        chosen = body.slot(type)
        body.store(body.widened(second, type), chosen)
        body.jump(end)
        body.begin(widening)
        body.store(body.widened(first, type), chosen)
        body.begin(end)
        return body.load(type, chosen)
