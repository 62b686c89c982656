"""From generated source straight to LLVM's assembly language. The source is already typed, so Numba is not needed.

It is a small part of Python. Functions are annotated with `int`, `float` and `Ints`. They assign, branch, loop with
`while` or over a `range`, raise, and call one another, `assembly.INSTRUCTIONS`, or helpers that keep to the same part.
`and` and `or` give a truth value. A variable has the type of the value that it was last given, and cannot be read where
two paths have given it different types.
"""

import ast
import builtins
import inspect
import math
from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import NamedTuple

from prodsys.native import arithmetic
from prodsys.native.assembly import (
    BOOL,
    DECLARATIONS,
    FALSE,
    FLOAT,
    INSTRUCTIONS,
    INT,
    ONE,
    POINTER,
    TRUE,
    ZERO,
    Body,
    Value,
    common_type,
    constant,
)
from prodsys.native.machine import Generated

_TYPES = {"int": INT, "float": FLOAT, "Ints": POINTER, "None": INT}
_FAILED = Value(POINTER, "%failed")  # every function's first parameter: a flag that it sets in place of raising
_OPERATOR_HELPERS: dict[tuple[type, str], object] = {
    (ast.Mod, FLOAT): arithmetic.float_modulo,
    (ast.FloorDiv, FLOAT): arithmetic.float_floor_quotient,
    (ast.Pow, INT): arithmetic.integer_power,
}


class _Signature(NamedTuple):
    symbol: str
    parameters: list[str]
    result: str


def translate(generated: Generated) -> str:
    """A module whose only public function is `entry`. That gives -1, or NaN, where the Python function would raise."""
    module = _Module()
    definitions = [each for each in ast.parse(generated.source).body if isinstance(each, ast.FunctionDef)]
    scope = {**generated.namespace, **{each.name: each for each in definitions}}
    return module.text(module.signature(scope[generated.name], scope))


class _Module:
    def __init__(self) -> None:
        self._signatures: dict[object, _Signature] = {}
        self._texts: list[str] = []

    def signature(self, function: object, scope: Mapping[str, object]) -> _Signature:
        """Of a generated function or a helper, which is translated when it is first called."""
        if function in self._signatures:
            return self._signatures[function]
        definition = function
        if isinstance(function, FunctionType):
            definition, scope = ast.parse(inspect.getsource(function)).body[0], function.__globals__
        if not isinstance(definition, ast.FunctionDef):
            raise TypeError(f"generated code cannot call {function!r}")
        parameters = [_annotated(each.annotation) for each in definition.args.args]
        signature = _Signature(f"@f{len(self._signatures)}", parameters, _annotated(definition.returns))
        self._signatures[function] = signature
        self._texts.append(_Function(self, scope, signature).text(definition))
        return signature

    def text(self, main: _Signature) -> str:
        body, arguments = Body(), _arguments(main)
        failed = body.slot(BOOL)
        body.store(FALSE, failed)
        result = body.call(main.result, main.symbol, failed, *arguments)
        body.give(body.select(body.load(BOOL, failed), constant(math.nan if main.result == FLOAT else -1), result))
        parameters = [f"ptr noalias {each.name}" if each.type == POINTER else str(each) for each in arguments]
        entry = f"define {main.result} @entry({', '.join(parameters)}) nounwind {{\n{body.text()}\n}}"
        return "\n".join([DECLARATIONS, *self._texts, entry])


def _annotated(annotation: ast.expr | None) -> str:
    return _TYPES[ast.unparse(annotation) if annotation else "None"]


def _arguments(signature: _Signature) -> list[Value]:
    return [Value(type, f"%argument{number}") for number, type in enumerate(signature.parameters)]


class _Function:
    def __init__(self, module: _Module, scope: Mapping[str, object], signature: _Signature) -> None:
        self._module, self._scope, self._signature = module, scope, signature
        self._body = Body()
        self._slots: dict[tuple[str, str], Value] = {}  # one for each name and type
        self._types: dict[str, str | None] = {}  # of each variable at this point; None where paths disagree
        self._loops: list[tuple[str, str]] = []  # where `continue` and `break` go

    def text(self, definition: ast.FunctionDef) -> str:
        symbol, _, result = self._signature
        arguments = _arguments(self._signature)
        for parameter, argument in zip(definition.args.args, arguments, strict=True):
            self._assign(ast.Name(parameter.arg), argument)
        self._statements(definition.body)
        self._return(ZERO)
        parameters = ", ".join(map(str, [_FAILED, *arguments]))
        inlining = "noinline" if "rarely" in map(ast.unparse, definition.decorator_list) else "alwaysinline"
        return f"define internal {result} {symbol}({parameters}) {inlining} nounwind {{\n{self._body.text()}\n}}"

    def _statements(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                for target, each in zip(targets, [self._value(value) for value in values], strict=True):
                    self._assign(target, each)
            case ast.Assign(targets, value):
                assigned = self._value(value)
                for target in targets:
                    self._assign(target, assigned)
            case ast.AugAssign(target, operator, value):
                self._assign(target, self._arithmetic(type(operator), self._value(target), self._value(value)))
            case ast.If(test, yes, no):
                self._if(test, yes, no)
            case ast.While(test, inside, []):
                self._while(test, inside)
            case ast.For(target, ast.Call(ast.Name("range"), arguments), inside, []):
                self._for(target, [self._body.widened(self._value(each), INT) for each in arguments], inside)
            case ast.Continue():
                self._body.jump(self._loops[-1][0])
            case ast.Break():
                self._body.jump(self._loops[-1][1])
            case ast.Return(result):
                self._return(self._value(result) if result else ZERO)
            case ast.Raise():
                self._body.store(TRUE, _FAILED)
                self._return(ZERO)
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(call):
                self._value(call)
            case _:
                raise TypeError(f"generated code cannot hold `{ast.unparse(statement)}`")

    def _return(self, result: Value) -> None:
        self._body.give(self._body.widened(result, self._signature.result))

    def _assign(self, target: ast.expr, value: Value) -> None:
        value = self._body.widened(value, INT) if value.type == BOOL else value
        if isinstance(target, ast.Name):
            self._types[target.id] = value.type
            if (target.id, value.type) not in self._slots:
                self._slots[target.id, value.type] = self._body.slot(value.type)
            self._body.store(value, self._slots[target.id, value.type])
        else:
            assert isinstance(target, ast.Subscript)
            self._body.store(self._body.widened(value, INT), self._place(target))

    def _join(self, other: Mapping[str, str | None]) -> None:
        """Another path arrives here, with those types for its variables."""
        for name, type in other.items() - self._types.items():
            self._types[name] = None if name in self._types else type

    def _if(self, test: ast.expr, yes: Sequence[ast.stmt], no: Sequence[ast.stmt]) -> None:
        body, before = self._body, dict(self._types)
        if_true, if_false, end = body.label(), body.label(), body.label()
        self._test(test, if_true, if_false)
        body.begin(if_true)
        self._statements(yes)
        body.jump(end)
        after_yes, self._types = self._types, before
        body.begin(if_false)
        self._statements(no)
        body.begin(end)
        self._join(after_yes)

    def _while(self, test: ast.expr, inside: Sequence[ast.stmt]) -> None:
        body, before = self._body, dict(self._types)
        head, start, end = body.label(), body.label(), body.label()
        body.begin(head)
        self._test(test, start, end)
        body.begin(start)
        self._loop(inside, head, end)
        self._join(before)

    def _for(self, target: ast.expr, arguments: list[Value], inside: Sequence[ast.stmt]) -> None:
        """Over `range(*arguments)`, whose step is positive."""
        first, stop, step = (ZERO, *arguments, ONE) if len(arguments) == 1 else (*arguments, ONE)[:3]
        body, before = self._body, dict(self._types)
        head, start, end = body.label(), body.label(), body.label()
        counter = body.slot(INT)
        body.store(first, counter)
        body.begin(head)
        current = body.load(INT, counter)
        body.branch(body.compare(ast.Lt, current, stop), start, end)
        body.begin(start)
        body.store(body.arithmetic(ast.Add, current, step), counter)
        self._assign(target, current)
        self._loop(inside, head, end)
        self._join(before)

    def _loop(self, inside: Sequence[ast.stmt], head: str, end: str) -> None:
        self._loops.append((head, end))
        self._statements(inside)
        self._loops.pop()
        self._body.jump(head)
        self._body.begin(end)

    def _test(self, test: ast.expr, if_true: str, if_false: str) -> None:
        """Jump to one of two labels, reading no more of the test than Python would."""
        body = self._body
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                self._test(operand, if_false, if_true)
            case ast.BoolOp(connective, operands):
                is_and = isinstance(connective, ast.And)
                for operand in operands:
                    going_on = body.label()
                    self._test(operand, *((going_on, if_false) if is_and else (if_true, going_on)))
                    body.begin(going_on)
                body.jump(if_true if is_and else if_false)
            case ast.Compare(first, operators, others):
                left = self._value(first)
                for operator, other in zip(operators, others, strict=True):
                    right, going_on = self._value(other), body.label()
                    body.branch(body.compare(type(operator), left, right), going_on, if_false)
                    body.begin(going_on)
                    left = right
                body.jump(if_true)
            case _:
                body.branch(body.truth(self._value(test)), if_true, if_false)

    def _value(self, expression: ast.expr) -> Value:
        body = self._body
        match expression:
            case ast.Constant(int() | float() as number):
                return constant(number)
            case ast.Name(name):
                return self._variable(name)
            case ast.BinOp(left, operator, right):
                return self._arithmetic(type(operator), self._value(left), self._value(right))
            case ast.Subscript():
                return body.load(INT, self._place(expression))
            case ast.UnaryOp(ast.USub(), operand):
                return body.negative(self._value(operand))
            case ast.UnaryOp(ast.Invert(), operand):
                return body.arithmetic(ast.BitXor, self._value(operand), constant(-1))
            case ast.Compare(left, [comparison], [right]):
                return body.compare(type(comparison), self._value(left), self._value(right))
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
                return self._choose(expression, ast.Constant(True), ast.Constant(False))
            case ast.IfExp(test, yes, no):
                return self._choose(test, yes, no)
            case ast.Call(ast.Attribute(pointer, "at"), [index], []):
                return body.element(self._value(pointer), self._value(index))
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(self._global(name), [self._value(each) for each in arguments])
        raise TypeError(f"generated code cannot hold `{ast.unparse(expression)}`")

    def _variable(self, name: str) -> Value:
        if name not in self._types and isinstance(number := self._global(name), int | float):
            return constant(number)
        if (type := self._types.get(name)) is None:
            raise TypeError(f"generated code reads `{name}` where it has no single type")
        return self._body.load(type, self._slots[name, type])

    def _global(self, name: str) -> object:
        return self._scope[name] if name in self._scope else vars(builtins)[name]

    def _place(self, subscript: ast.Subscript) -> Value:
        return self._body.element(self._value(subscript.value), self._value(subscript.slice))

    def _choose(self, test: ast.expr, yes: ast.expr, no: ast.expr) -> Value:
        """The first alternative is widened only once the type of the second is known."""
        body = self._body
        if_true, if_false, widening, end = (body.label() for _ in range(4))
        self._test(test, if_true, if_false)
        body.begin(if_true)
        first = self._value(yes)
        body.jump(widening)
        body.begin(if_false)
        second = self._value(no)
        type = common_type(first, second)
        chosen = body.slot(type)
        body.store(body.widened(second, type), chosen)
        body.jump(end)
        body.begin(widening)
        body.store(body.widened(first, type), chosen)
        body.begin(end)
        return body.load(type, chosen)

    def _arithmetic(self, operator: type, left: Value, right: Value) -> Value:
        if helper := _OPERATOR_HELPERS.get((operator, common_type(left, right, ZERO))):
            return self._call(helper, [left, right])
        return self._body.arithmetic(operator, left, right)

    def _call(self, function: object, arguments: list[Value]) -> Value:
        body = self._body
        if function in INSTRUCTIONS:
            return INSTRUCTIONS[function](body, *arguments)
        symbol, parameters, type = self._module.signature(function, self._scope)
        result = body.call(
            type, symbol, _FAILED, *(body.widened(*each) for each in zip(arguments, parameters, strict=True))
        )
        if_failed, going_on = body.label(), body.label()
        body.branch(body.load(BOOL, _FAILED), if_failed, going_on)
        body.begin(if_failed)
        self._return(ZERO)
        body.begin(going_on)
        return result
