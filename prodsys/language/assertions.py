"""`assert`: which definitions one needs, and the error for one that is false."""

from collections.abc import Iterator
from contextlib import suppress

from prodsys.errors import Diagnostic, Span
from prodsys.ir.values import Value, same
from prodsys.language.data import places
from prodsys.language.explain import reasons
from prodsys.language.faults import Fault
from prodsys.language.interpret import Environment, Interpreter
from prodsys.language.nodes import children, descendants
from prodsys.language.syntax import Call, Comprehension, Expr, For, Index, Loops, Name, Operation, Statement


def failure(interpreter: Interpreter, assertion: Statement) -> Diagnostic:
    """It points at the data that is at fault where that is known, and else at the condition."""
    message = assertion.text or "this `assert` is false"
    notes = reasons(interpreter, assertion.value, {}, holds=False)
    if found := list(_places(interpreter, assertion.value, {}, holds=False)):
        return Diagnostic(message, found[-1], None, (*notes[:1], f"the `assert` is at {assertion.span!r}"))
    return Diagnostic(message, assertion.value.span, None, notes)


def _places(interpreter: Interpreter, node: Expr, environment: Environment, holds: bool) -> Iterator[Span]:
    """The places of the first binding that decides a condition, from the outermost loop inward."""
    match node:
        case Operation(_, "not", (operand,)):
            yield from _places(interpreter, operand, environment, not holds)
        case Operation(_, "and" | "or", operands):
            deciding = (each for each in operands if interpreter.holds(each, environment) == holds)
            for operand in [next(deciding)] if holds == (node.operator == "or") else operands:
                yield from _places(interpreter, operand, environment, holds)
        case Comprehension(_, Name(_, "all" | "any" as name), _, body, loops) if holds == (name == "any"):
            bindings = interpreter.bindings(loops, environment)
            witness = next(dict(each) for each in bindings if interpreter.holds(body, each) == holds)
            yield from filter(None, _places_of_binding(interpreter, loops, body, witness))
            yield from _places(interpreter, body, witness, holds)
        case Call() | Name():
            names = interpreter.names
            if definition := names.function(node) if isinstance(node, Call) else names.definition(node, "def"):
                inner = interpreter.arguments(definition, children(node), environment)
                yield from _places(interpreter, definition.value, inner, holds)


def _places_of_binding(
    interpreter: Interpreter, loops: Loops, body: Expr, witness: Environment
) -> Iterator[Span | None]:
    """What a loop takes from a text has a place. So has what the body looks up with it, as in `map[c]`."""
    innermost = None
    for loop in loops:
        if isinstance(loop, For):
            innermost = None
            with suppress(Fault):  # a later loop may have hidden a name that this one reads
                innermost = _place_of_member(interpreter.value(loop.members, witness), witness[loop.name.name])
            yield innermost
    if innermost:
        return
    for node in reversed(list(descendants(body))):
        if isinstance(node, Index) and (needed := interpreter.names.needs(node).locals) and needed <= witness.keys():
            with suppress(Fault):
                yield places.place_within(*(interpreter.value(each, witness) for each in (node.base, node.index)))


def _place_of_member(collection: Value, member: Value) -> Span | None:
    if isinstance(collection, str | list):
        position = next((n for n, each in enumerate(collection, 1) if same(each, member)), 0)
        return places.place_within(collection, position)
    return places.place_within(collection, member) or places.place_of(member)
