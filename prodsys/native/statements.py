"""The statements that `direct` translates, and the types of variables.

A variable has the type of the value that it was last given. If it is read where one path has given it an integer and
another a float, it is a float throughout. That may come out late, and then the function is translated again.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from prodsys.native import machine
from prodsys.native.assembly import ADDRESS, BOOL, FALSE, FLOAT, INT, ONE, TRUE, ZERO, Body, Type, Value
from prodsys.native.expressions import Expressions
from prodsys.native.instructions import attribute, bounds_of_range, set_attribute

FAILED = Value(ADDRESS, "%failed")  # every function's first parameter: a flag that it sets in place of raising

_Types = dict[str, frozenset[Type]]  # that each variable may have at some point


class Signature(NamedTuple):
    symbol: str
    parameters: Sequence[Type]
    result: Type
    may_fail: bool


# Gives a function's translation for some arguments, and those in the order of its parameters.
Resolver = Callable[[object, Mapping[str, object], Sequence[Value], Mapping[str, Value]], tuple[Signature, list[Value]]]


class _LateDiscoveryError(Exception):
    """Something has come out about a variable that changes what has been written already."""


class Function(Expressions):
    """Without a `result`, that is the type of what is first returned."""

    def __init__(self, scope: Mapping[str, object], resolve: Resolver, result: Type | None) -> None:
        super().__init__(scope)
        self._resolve, self._declared = resolve, result
        self._floats: set[str] = set()
        self._repeating: dict[ast.stmt, _Types] = defaultdict(dict)  # the further types that a loop brings round

    def translate(self, parameters: Mapping[str, Value], statements: Sequence[ast.stmt]) -> None:
        self.body, self.result, self.may_fail = Body(), self._declared, False
        self._slots: dict[tuple[str, Type], Value] = {}
        self._types: _Types = {}
        self._is_reached = True
        self._arriving: dict[str, _Types] = {}  # at each label
        self._loops: list[tuple[str, str]] = []  # where `continue` and `break` go
        try:
            for name, argument in parameters.items():
                self._assign(ast.Name(name), argument)
            self._statements(statements)
        except _LateDiscoveryError:
            return self.translate(parameters, statements)
        nothing = Value(self.result or INT, "zeroinitializer")
        self.body.give(nothing)
        self.body.begin("raise")
        self.body.store(TRUE, FAILED)
        self.body.give(nothing)

    def variable(self, name: str) -> Value | None:
        if name not in self._types:
            return None
        type, *others = self._types[name]
        if not others:
            return self.body.load(type, self._slots[name, type])
        if self._types[name] != {INT, FLOAT}:
            raise TypeError(f"`{name}` is read where it has no single type")
        self._floats.add(name)
        self._repeating.clear()
        raise _LateDiscoveryError

    def invoke(self, function: object, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        body = self.body
        callee, arguments = self._resolve(function, self.scope, arguments, keywords)
        arguments = [body.widened(*each) for each in zip(arguments, callee.parameters, strict=True)]
        if not callee.may_fail:
            return body.call(callee.result, callee.symbol, Value(ADDRESS, "null"), *arguments)
        failed, going_on, self.may_fail = body.slot(BOOL), body.label(), True
        body.store(FALSE, failed)
        result = body.call(callee.result, callee.symbol, failed, *arguments)
        body.branch(body.load(BOOL, failed), "raise", going_on, is_likely=False)
        body.begin(going_on)
        return result

    def _statements(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            if self._is_reached:
                self._statement(statement)

    def _statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                for target, each in zip(targets, [self.value(value) for value in values], strict=True):
                    self._assign(target, each)
            case ast.Assign(targets, value):
                assigned = self.value(value)
                for target in targets:
                    self._assign(target, assigned)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, self.value(value))
            case ast.AugAssign(target, operator, value):
                self._update(target, lambda old: self.arithmetic(type(operator), old, self.value(value)))
            case ast.If(test, yes, no):
                self._if(test, yes, no)
            case ast.While():
                self._loop(statement, lambda start, end: self.test(statement.test, start, end))
            case ast.For():
                self._for(statement)
            case ast.Continue():
                self._jump(self._loops[-1][0])
            case ast.Break():
                self._jump(self._loops[-1][1])
            case ast.Return(result):
                self._return(self.value(result) if result else ZERO)
            case ast.Raise():
                self.may_fail = True
                self._jump("raise")
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(call):
                self.value(call)
            case _:
                raise TypeError(f"native code cannot hold `{ast.unparse(statement)}`")

    def _return(self, result: Value) -> None:
        self.result = self.result or (INT if result.type == BOOL else result.type)
        self.body.give(self.body.truth(result) if self.result == BOOL else self.body.widened(result, self.result))
        self._is_reached = False

    def _assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                if value.type in (BOOL, INT):
                    value = self.body.widened(value, FLOAT if name in self._floats else INT)
                self._types[name] = frozenset([value.type])
                if (name, value.type) not in self._slots:
                    self._slots[name, value.type] = self.body.slot(value.type)
                self.body.store(value, self._slots[name, value.type])
            case ast.Tuple(targets):
                for each, part in zip(targets, self.body.parts(value), strict=True):
                    self._assign(each, part)
            case ast.Attribute(record, name):
                set_attribute(self.body, self.value(record), name, value)
            case ast.Subscript(owner, index):
                array = self.value(owner)
                self.apply(array.type.python.__setitem__, array, self.value(index), value)
            case _:
                raise TypeError(f"native code cannot assign to `{ast.unparse(target)}`")

    def _update(self, target: ast.expr, change: Callable[[Value], Value]) -> None:
        """The parts of the target are evaluated once."""
        match target:
            case ast.Attribute(owner, name):
                record = self.value(owner)
                set_attribute(self.body, record, name, change(attribute(self.body, record, name)))
            case ast.Subscript(owner, index):
                array, place = self.value(owner), self.value(index)
                self.apply(array.type.python.__setitem__, array, place, change(self.item(array, place)))
            case _:
                self._assign(target, change(self.value(target)))

    def _lead_to(self, label: str) -> None:
        """Note that a path from here arrives there."""
        if self._is_reached:
            self._arriving[label] = _joined(self._arriving.get(label, {}), self._types)

    def _jump(self, label: str) -> None:
        self._lead_to(label)
        self.body.jump(label)
        self._is_reached = False

    def _begin(self, label: str) -> None:
        self._lead_to(label)
        self.body.begin(label)
        self._is_reached = label in self._arriving
        self._types = self._arriving.pop(label, {})

    def _if(self, test: ast.expr, yes: Sequence[ast.stmt], no: Sequence[ast.stmt]) -> None:
        if_true, if_false, end = self.body.label(), self.body.label(), self.body.label()
        self.test(test, if_true, if_false)
        self._lead_to(if_false)
        self.body.begin(if_true)
        self._statements(yes)
        self._jump(end)
        self._begin(if_false)
        self._statements(no)
        self._begin(end)

    def _for(self, loop: ast.For) -> None:
        match loop.iter:
            case ast.Call(ast.Name("range"), arguments):
                self._count(loop, *bounds_of_range(self.body, *map(self.value, arguments)))
                return
        iterable = self.value(loop.iter)
        if iterable.type.python is range:
            self._count(loop, *self.body.parts(iterable))
        elif iterable.type.python is machine.items:
            item, owner, count = self.body.parts(iterable)
            self._count(loop, ZERO, count, ONE, item=lambda position: self.apply(item.type.python, owner, position))
        else:
            raise TypeError(f"native code cannot loop over `{ast.unparse(loop.iter)}`")

    def _count(self, loop: ast.For, *bounds: Value, item: Callable[[Value], Value] = lambda number: number) -> None:
        body, (first, stop, step) = self.body, bounds
        counter = body.slot(INT)
        body.store(first, counter)

        def advance(start: str, end: str) -> None:
            current, going_on = body.load(INT, counter), body.label()
            is_within = body.compare(ast.Lt, current, stop)
            if not step.name.isdecimal():
                is_within = body.select(
                    body.compare(ast.Gt, step, ZERO), is_within, body.compare(ast.Gt, current, stop)
                )
            body.branch(is_within, going_on, end)
            body.begin(going_on)
            body.store(body.arithmetic(ast.Add, current, step), counter)
            self._assign(loop.target, item(current))

        self._loop(loop, advance)

    def _loop(self, loop: ast.For | ast.While, advance: Callable[[str, str], None]) -> None:
        """`advance` goes to one of two labels: to the loop's inside, into which it may also fall, or past it."""
        head, start, otherwise, end = (self.body.label() for _ in range(4))
        self._types = _joined(self._types, self._repeating[loop])
        before = dict(self._types)
        self.body.begin(head)
        advance(start, otherwise)
        self.body.begin(start)
        self._loops.append((head, end))
        self._statements(loop.body)
        self._loops.pop()
        self._jump(head)
        after = self._arriving.pop(head, {})
        if changed := {name: types for name, types in after.items() if not types <= before.get(name, types)}:
            self._repeating[loop] = _joined(self._repeating[loop], changed)
            raise _LateDiscoveryError
        self._arriving[otherwise] = _joined(before, after)
        self._begin(otherwise)
        self._statements(loop.orelse)
        self._begin(end)


def _joined(one: _Types, other: _Types) -> _Types:
    if not one:
        return dict(other)
    return one | {name: types | one.get(name, types) for name, types in other.items() - one.items()}
