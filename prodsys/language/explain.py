"""Why a condition has the value it has."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from prodsys.ir.notation import brief
from prodsys.ir.values import Array, Value, key, same
from prodsys.language.cells import cell_name
from prodsys.language.interpret import STATE, Environment, Interpreter
from prodsys.language.nodes import children
from prodsys.language.operations import COMPARISONS
from prodsys.language.syntax import Call, Comparison, Comprehension, Expr, For, Loops, Name, Operation
from prodsys.language.tables import cell_values

_MOST_NOTES = 8


class Cause(NamedTuple):
    """A part of a condition that helps to decide it."""

    node: Expr
    environment: Environment
    holds: bool
    inside: Environment | None = None  # the witness of `all` or `any`, or the arguments of a def


def causes(interpreter: Interpreter, node: Expr, environment: Environment, holds: bool) -> Iterator[Cause]:
    """The parts that give a condition the value `holds`. A quantifier or a def comes before its own parts."""
    truth = interpreter.holds
    match node:
        case Operation(_, "not", (operand,)):
            yield from causes(interpreter, operand, environment, not holds)
        case Operation(_, "and" | "or" as name, operands):
            if holds == (name == "or"):
                operands = (next(each for each in operands if truth(each, environment) == holds),)
            for operand in operands:
                yield from causes(interpreter, operand, environment, holds)
        case Operation(_, "if", (condition, yes, no)):
            yield from causes(interpreter, condition, environment, chosen := truth(condition, environment))
            yield from causes(interpreter, yes if chosen else no, environment, holds)
        case Comprehension(_, Name(_, "all" | "any" as name), _, body, loops) if holds == (name == "any"):
            witness = next(each for each in interpreter.bindings(loops, environment) if truth(body, each) == holds)
            yield Cause(node, environment, holds, witness)
            yield from causes(interpreter, body, witness, holds)
        case _ if definition := interpreter.names.def_used(node):
            arguments = interpreter.arguments(definition, children(node), environment)
            yield Cause(node, environment, holds, arguments)
            yield from causes(interpreter, definition.value, arguments, holds)
        case _:
            yield Cause(node, environment, holds)


def reasons(interpreter: Interpreter, node: Expr, environment: Environment, holds: bool) -> tuple[str, ...]:
    """Notes on the parts that make a condition true or false."""
    notes = chain.from_iterable(map(_Explainer(interpreter).notes, causes(interpreter, node, environment, holds)))
    return tuple(dict.fromkeys(islice(notes, 4 * _MOST_NOTES)))[:_MOST_NOTES]


def _quoted(node: Expr) -> str:
    return f"`{node.span.excerpt(70)}`"


class _Explainer:
    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter, self.names = interpreter, interpreter.names
        self._said: dict[str, str] = {}  # the value last given for each local name

    def _naming(self, names: Iterable[str], environment: Environment) -> str:
        values = {name: brief(environment[name]) for name in names}
        self._said |= values
        return ", ".join(f"{name} = {value}" for name, value in values.items())

    def notes(self, cause: Cause) -> Iterator[str]:
        node, environment, holds, inside = cause
        match node:
            case Comprehension(value=body, loops=loops) if inside is not None:
                where = self._naming((loop.name.name for loop in loops if isinstance(loop, For)), inside)
                yield f"{_quoted(body)} is {brief(holds)} for {where}"
            case _ if inside is not None:
                where = self._naming((name for name in inside if name != STATE), inside)
                yield f"{_quoted(node)} is {brief(holds)}{', with ' if where else ''}{where}"
            case Comparison():
                yield from self._comparison(node, environment)
            case Comprehension(_, Name(_, "distinct"), _, body, loops):
                if not holds:
                    yield from self._repeat(body, loops, environment)
            case Comprehension():
                yield f"{_quoted(node.value)} is {brief(holds)} every time"
            case _:
                yield from self._values(node, environment)

    def _repeat(self, body: Expr, loops: Loops, environment: Environment) -> Iterator[str]:
        """The first two bindings that give one value."""
        seen: dict[Hashable, str] = {}
        for each in self.interpreter.bindings(loops, environment):
            value = self.interpreter.value(body, each)
            where = self._naming((loop.name.name for loop in loops if isinstance(loop, For)), each)
            if key(value) in seen:
                yield f"{_quoted(body)} is {brief(value)} for {seen[key(value)]} and for {where}"
                return
            seen[key(value)] = where

    def _comparison(self, node: Comparison, environment: Environment) -> Iterator[str]:
        for name, left, right in zip(node.operators, node.operands, node.operands[1:], strict=False):
            a, b = self.interpreter.value(left, environment), self.interpreter.value(right, environment)
            holds = COMPARISONS[name](a, b)
            if isinstance(a, Array) or isinstance(b, Array):
                yield from islice(_differences(a, b), 3)
            else:
                yield from self._values(left, environment)
                yield from self._values(right, environment)
            if not holds:
                return

    def _values(self, node: Expr, environment: Environment) -> Iterator[str]:
        """The value of an expression, unless it is plain to see, and of the local names in it."""
        needs = self.names.needs(node)
        if needs.state or needs.locals or isinstance(node, Name | Call):
            text, said = brief(self.interpreter.value(node, environment)), self._said.get(node.span.text)
            if text not in (node.span.text, said):
                yield f"{_quoted(node)} is {text}"
        for name in sorted(needs.locals):
            if (text := brief(environment[name])) != self._said.get(name):
                yield f"`{name}` is {text}"


def _differences(left: Value, right: Value) -> Iterator[str]:
    array, other = (left, right) if isinstance(left, Array) else (right, left)
    assert isinstance(array, Array)
    wanted = cell_values(other, array.keys, array.values, "")
    for index, old, new in zip(array.keys, array.entries, wanted, strict=True):
        if new is not None and not same(old, new):
            yield f"`{cell_name(array.name or '', index)}` is {brief(old)}, not {brief(new)}"
