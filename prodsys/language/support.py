"""The cells on which the value of an expression rests. A true `or` rests on one operand, and `any` on a witness."""

from collections.abc import Iterator
from typing import cast

from prodsys.ir.model import Cells
from prodsys.language.clauses import watching
from prodsys.language.interpret import STATE, Environment, Interpreter
from prodsys.language.nodes import children
from prodsys.language.syntax import Comprehension, Expr, For, Name, Operation


def support(interpreter: Interpreter, node: Expr, environment: Environment) -> list[int]:
    """In the order in which they are read."""
    state, read = cast(Cells, environment[STATE]), dict[int, int]()

    def look(cell: int) -> int:
        return read.setdefault(cell, state[cell])

    def quietly(node: Expr, environment: Environment) -> object:
        return interpreter.value(node, {**environment, STATE: state})

    def witnesses(node: Comprehension, environment: Environment, value: object) -> Iterator[Environment]:
        bindings = interpreter.bindings(node.loops, {**environment, STATE: state})
        return (watching(each, look) for each in bindings if quietly(node.value, each) is value)

    def visit(node: Expr, environment: Environment) -> None:
        match node:
            case Operation(_, "not", (operand,)):
                visit(operand, environment)
            case Operation(_, "and" | "or" as name, operands):
                decisive = next((each for each in operands if quietly(each, environment) is (name == "or")), None)
                for operand in [decisive] if decisive else operands:
                    visit(operand, environment)
            case Operation(_, "if", (condition, yes, no)):
                visit(condition, environment)
                visit(yes if quietly(condition, environment) else no, environment)
            case Comprehension(_, Name(_, "any" | "all" as name), _, body, loops):
                if witness := next(witnesses(node, environment, name == "any"), None):
                    for loop in loops:
                        visit(loop.members if isinstance(loop, For) else loop, witness)
                    visit(body, witness)
                else:
                    for each in interpreter.bindings(loops, environment):
                        visit(body, each)
            case _ if definition := interpreter.names.def_used(node):
                visit(definition.value, interpreter.arguments(definition, children(node), environment))
            case _:
                interpreter.value(node, environment)

    visit(node, watching(environment, look))
    return list(read)
