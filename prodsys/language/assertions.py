"""The error for an `assert` that is false."""

from collections.abc import Iterator
from contextlib import suppress

from prodsys.errors import Diagnostic, Span
from prodsys.ir.values import Value, same
from prodsys.language.data import places
from prodsys.language.explain import causes, reasons
from prodsys.language.faults import Fault
from prodsys.language.interpret import Environment, Interpreter
from prodsys.language.nodes import descendants
from prodsys.language.syntax import Comprehension, Expr, For, Index, Loops, Statement


def failure(interpreter: Interpreter, assertion: Statement) -> Diagnostic:
    """It points at the data that is at fault where that is known, and else at the condition."""
    message = assertion.text or "this `assert` is false"
    notes = reasons(interpreter, assertion.value, {}, holds=False)
    if found := list(_places(interpreter, assertion.value)):
        return Diagnostic(message, found[-1], None, (*notes[:1], f"the `assert` is at {assertion.span!r}"))
    return Diagnostic(message, assertion.value.span, None, notes)


def _places(interpreter: Interpreter, condition: Expr) -> Iterator[Span]:
    """The places of the first binding that makes a condition false, from the outermost loop inward."""
    for node, _, _, witness in causes(interpreter, condition, {}, holds=False):
        if isinstance(node, Comprehension) and witness is not None:
            yield from filter(None, _places_of_binding(interpreter, node.loops, node.value, witness))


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
