"""The cells that `consult` asks for, and the questions."""

from prodsys.errors import Diagnostic, InputError
from prodsys.ir.terms import Variable
from prodsys.language import tables
from prodsys.language.cells import check_listable
from prodsys.language.faults import Fault
from prodsys.language.interpret import Interpreter
from prodsys.language.syntax import Expr, For, Index, Name, Statement

Questions = dict[int, str | None]  # by cell; a list is asked for whole, under the cell of its length


def questions(interpreter: Interpreter, asks: list[Statement]) -> Questions:
    """A later question for a cell takes the place of an earlier one. An `ask` without a question leaves it."""
    found: Questions = {}
    for ask in asks:
        variable, index = _target(interpreter, ask.value)
        parts = [index, *(loop.members if isinstance(loop, For) else loop for loop in ask.loops)]
        if stateful := next((each for each in parts if each and interpreter.names.needs(each).state), None):
            raise InputError(Diagnostic("which cells are asked for cannot depend on the state", stateful.span))
        try:
            for environment in interpreter.bindings(ask.loops, {}):
                positions = range(variable.size)
                if index and variable.indices:
                    role = f"the index type of `{variable.name}`"
                    position = tables.code_of(interpreter.value(index, environment), variable.indices, role)
                    positions = range(position, position + 1)
                else:
                    check_listable(variable)
                for cell in (variable.first + each for each in positions):
                    found[cell] = ask.text or found.get(cell)
        except Fault as fault:
            raise InputError(fault.at((index or ask.value).span).diagnostic()) from None
    return found


def _target(interpreter: Interpreter, node: Expr) -> tuple[Variable, Expr | None]:
    name, index = (node.base, node.index) if isinstance(node, Index) else (node, None)
    variable = interpreter.variables.get(name.name) if isinstance(name, Name) else None
    if not isinstance(name, Name) or not variable or not interpreter.names.definition(name, "state"):
        hint = 'write `ask known[Hair], "Has it hair?"`, or `ask age`'
        raise InputError(Diagnostic("`ask` takes a state variable, or a cell of one", node.span, hint))
    if index and not variable.indices:
        raise InputError(Diagnostic(f"`{variable.name}` is not an array", name.span, f"write `ask {variable.name}`"))
    return variable, index
