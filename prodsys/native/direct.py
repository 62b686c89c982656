"""From Python source straight to LLVM's assembly language, many times sooner than through Numba.

It takes the small part of Python in which generated code, and this package's own native code, are written. Values are
numbers, tuples, ranges, and the pointers, records and `items` of `machine`. Functions assign, branch, loop, raise, and
call one another or `INSTRUCTIONS`. Each is translated once for each set of argument types. An argument or result that
is annotated `int` or `float` is widened to that.
"""

import ast
import inspect
import linecache
import math
from collections.abc import Mapping, Sequence
from functools import cache
from types import CodeType, FunctionType

from prodsys.errors import InputError
from prodsys.native.assembly import (
    BOOL,
    FALSE,
    FLOAT,
    INT,
    Body,
    Type,
    Value,
    arguments_of,
    common_type,
    constant,
    type_of,
)
from prodsys.native.instructions import DECLARATIONS, FIXED, attribute, set_attribute
from prodsys.native.machine import Generated, Ints, Pointer, Private
from prodsys.native.reach import codes
from prodsys.native.statements import FAILED, Function, Signature

_ANNOTATIONS = {"bool": BOOL, "int": INT, "float": FLOAT, "None": INT}


def translate_generated(generated: Generated) -> str:
    """A module whose only public function is `entry`. That gives -1, or NaN, where the Python function would raise."""
    definitions = {each.name: each for each in ast.parse(generated.source).body if isinstance(each, ast.FunctionDef)}
    main = definitions[generated.name]
    parameters = [_annotated(each.annotation) or type_of(Ints) for each in main.args.args]
    return _Module().text(main, {**generated.namespace, **definitions}, parameters)


def translate_function(function: FunctionType, parameters: Sequence[type]) -> str:
    """Likewise."""
    return _Module().text(function, {}, [INT if kind is bool else type_of(kind) for kind in parameters])


class _Module:
    def __init__(self) -> None:
        self._signatures: dict[tuple[object, tuple[Type, ...]], Signature] = {}
        self._texts: list[str] = []

    def text(self, main: object, scope: Mapping[str, object], parameters: Sequence[Type]) -> str:
        functions = [entry_point(self._translated(main, scope, parameters), parameters), *self._texts]
        return "\n".join([DECLARATIONS, FIXED * any("@fixed(" in text for text in functions), *functions])

    def _resolve(
        self, function: object, scope: Mapping[str, object], arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> tuple[Signature, list[Value]]:
        if isinstance(function, FunctionType) and (keywords or function.__defaults__ or function.__kwdefaults__):
            bound = inspect.signature(function).bind(*arguments, **keywords)
            bound.apply_defaults()
            arguments = [each if isinstance(each, Value) else constant(each) for each in bound.arguments.values()]
        return self._translated(function, scope, [each.type for each in arguments]), list(arguments)

    def _translated(self, function: object, scope: Mapping[str, object], given: Sequence[Type]) -> Signature:
        definition = function
        if isinstance(function, FunctionType):
            definition, scope = _definition(function), function.__globals__
        if not isinstance(definition, ast.FunctionDef):
            raise TypeError(f"native code cannot call {function!r}")
        parameters = [*definition.args.args, *definition.args.kwonlyargs]
        types = tuple(_widened(type, each.annotation) for type, each in zip(given, parameters, strict=True))
        if (function, types) in self._signatures:
            return self._signatures[function, types]
        symbol, result = f'@"{definition.name}.{len(self._signatures)}"', _annotated(definition.returns)
        self._signatures[function, types] = Signature(symbol, types, result or INT, may_fail=True)  # if it calls itself
        translation, arguments = Function(scope, self._resolve, result), arguments_of(types)
        try:
            translation.translate({each.arg: a for each, a in zip(parameters, arguments, strict=True)}, definition.body)
        except Exception as error:
            error.add_note(f"while translating `{definition.name}`")
            raise
        signature = self._signatures[function, types] = Signature(
            symbol, types, translation.result or INT, translation.may_fail
        )
        heading = f"define internal {signature.result} {symbol}({', '.join(map(str, [FAILED, *arguments]))})"
        self._texts.append(f"{heading} {_inlining(function, definition)} nounwind {{\n{translation.body.text()}\n}}")
        return signature


def entry_point(main: Signature, parameters: Sequence[Type]) -> str:
    """The function `entry`, which calls `main` in the C manner, and with a copy of each `Private` record."""
    body, arguments = Body(), arguments_of(parameters)
    passed = [body.widened(*each) for each in zip(arguments, main.parameters, strict=True)]
    private = [place for place, type in enumerate(parameters) if issubclass(type.python, Private)]
    for place in private:
        words = Type(f"[{len(parameters[place].python.fields)} x i64]", None)
        passed[place] = body.slot(words)._replace(type=parameters[place])
        _copy_record(body, arguments[place], passed[place])
    failed = body.slot(BOOL)
    body.store(FALSE, failed)
    result = body.call(main.result, main.symbol, failed, *passed)
    for place in private:
        _copy_record(body, passed[place], arguments[place])
    result = body.select(body.load(BOOL, failed), constant(math.nan if main.result == FLOAT else -1), result)
    body.give(result)
    heading = [f"ptr noalias {each.name}" if issubclass(each.type.python, Pointer) else str(each) for each in arguments]
    return f"define {result.type} @entry({', '.join(heading)}) nounwind {{\n{body.text()}\n}}"


def _copy_record(body: Body, source: Value, target: Value) -> None:
    for name in source.type.python.fields:
        set_attribute(body, target, name, attribute(body, source, name))


def _annotated(annotation: ast.expr | None) -> Type | None:
    match annotation:
        case ast.Name(name) | ast.Constant(None as name):
            return _ANNOTATIONS.get(str(name))
    return None


def _widened(given: Type, annotation: ast.expr | None) -> Type:
    return common_type(given, INT, _annotated(annotation) or INT) if given in (BOOL, INT) else given


def _inlining(function: object, definition: ast.FunctionDef) -> str:
    if hasattr(function, "rarely"):
        return "noinline cold"
    return "noinline" if "rarely" in map(ast.unparse, definition.decorator_list) else "alwaysinline"


def _definition(function: FunctionType) -> ast.FunctionDef:
    """Machine code is named after the function that was imported, so it must not come from a newer source."""
    code = function.__code__
    if code not in (definitions := _definitions(code.co_filename)):
        raise InputError(f"{code.co_filename} has changed since Python read it; start Python again")
    return definitions[code]


@cache
def _definitions(file: str) -> dict[CodeType, ast.FunctionDef]:
    """The syntax of each function in a file, by its compiled code."""
    tree = ast.parse("".join(linecache.getlines(file)))
    places: list[ast.Module | ast.ClassDef] = [tree, *(each for each in tree.body if isinstance(each, ast.ClassDef))]
    functions = [each for place in places for each in place.body if isinstance(each, ast.FunctionDef)]
    by_line = {(each.name, min([each.lineno, *(d.lineno for d in each.decorator_list)])): each for each in functions}
    compiled = codes(compile(tree, file, "exec", dont_inherit=True))
    return {code: by_line[line] for code in compiled if (line := (code.co_name, code.co_firstlineno)) in by_line}
