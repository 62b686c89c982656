"""The plain meaning of an effect: which cells it sets, and to which codes."""

from typing import NamedTuple, cast

from prodsys.errors import Span
from prodsys.ir.model import Cells
from prodsys.ir.notation import brief
from prodsys.ir.terms import Variable
from prodsys.ir.values import Value, same
from prodsys.language import limits, sequences
from prodsys.language.cells import Codes, array_codes, codes_at, member_cells, member_code, place_name, value_at
from prodsys.language.faults import Echo, Fault, Misuse
from prodsys.language.interpret import STATE, Environment, Interpreter, code_or_fault
from prodsys.language.syntax import (
    Effect,
    Expr,
)

Writes = dict[int, int]  # codes by cell
_EDITED = -1  # the key, which is no cell, under which edited lists wait until the writes are `merged`


class _Edited(NamedTuple):
    """A list in a list. It is one cell, so all the effects `s[i][j] := x` on it make one write."""

    variable: Variable
    span: Span
    members: list[Value]
    offsets: set[int]  # of those that have been replaced


def write_effect(interpreter: Interpreter, effect: Effect, environment: Environment, writes: Writes) -> None:
    """Add what an effect assigns to `writes`."""
    if effect.target in interpreter.names.broken or (variable := interpreter.variables.get(effect.target.name)) is None:
        raise Echo
    weight = interpreter.names.needs(effect.value).size + limits.WORK_PER_MEMBER
    for inner in interpreter.bindings(effect.loops, environment, weight) if effect.loops else [environment]:
        if effect.position and variable.indices is None:
            _edit(interpreter, effect, variable, inner, writes)
        else:
            _add(_assigned(interpreter, effect, variable, inner), variable, effect.span, writes)


def merged(writes: Writes) -> Writes:
    """To be called once all the effects that make one state have been written."""
    for cell, (variable, span, members, _) in cast(dict[int, _Edited], writes.pop(_EDITED, {})).items():
        try:
            _add({cell: member_code(variable, members)}, variable, span, writes)
        except Fault as fault:
            raise fault.at(span) from None
    return writes


def _add(codes: Codes, variable: Variable, span: Span, writes: Writes) -> None:
    if len(codes) > 1 and writes.keys().isdisjoint(codes):
        writes |= codes
        return
    for cell, code in codes.items():
        if (earlier := writes.setdefault(cell, code)) != code:
            owner = variable.members if variable.members and cell >= variable.members.first else variable
            raise _clash(place_name(owner, cell - owner.first), owner.values[earlier], owner.values[code]).at(span)


def _assigned(interpreter: Interpreter, effect: Effect, variable: Variable, environment: Environment) -> Codes:
    value, position = interpreter.value(effect.value, environment), 0
    index, member, _ = subscripts(effect, variable)
    if index and variable.indices is not None:
        role = f"the index type of `{variable.name}`"
        position = code_or_fault(interpreter.value(index, environment), variable.indices, role, index)
    try:
        if member:
            cell, _ = _member(interpreter, variable, position, member, environment)
            return {cell: member_code(variable, value)}
        if index or variable.indices is None:
            return codes_at(variable, position, value)
        interpreter.meter.spent += (variable.members or variable).size
        return array_codes(variable, value)
    except Fault as fault:
        raise fault.at(effect.value.span) from None


def _member(
    interpreter: Interpreter, variable: Variable, position: int, member: Expr, environment: Environment
) -> tuple[int, Value]:
    """The cell of a list's member, and what it holds."""
    try:
        if STATE not in environment:
            raise Misuse("a `start` gives a list its whole value", f"write `{variable.name} = [...]`")
        old = sequences.sequence(value_at(variable, position, cast(Cells, environment[STATE])))
        offset = sequences.offset(old, interpreter.value(member, environment))
        return member_cells(variable, position)[offset], old[offset]
    except Fault as fault:
        raise fault.at(member.span) from None


def _edit(
    interpreter: Interpreter, effect: Effect, variable: Variable, environment: Environment, writes: Writes
) -> None:
    value = interpreter.value(effect.value, environment)
    _, member, inner = cast(tuple[None, Expr, Expr], subscripts(effect, variable))
    cell, old = _member(interpreter, variable, 0, member, environment)
    try:
        members = list[Value](sequences.sequence(old))
        offset = sequences.offset(members, interpreter.value(inner, environment))
    except Fault as fault:
        raise fault.at(inner.span) from None
    waiting = cast(dict[int, dict[int, _Edited]], writes).setdefault(_EDITED, {})
    edited = waiting.setdefault(cell, _Edited(variable, effect.span, members, set()))
    if offset in edited.offsets and not same(edited.members[offset], value):
        place = f"{variable.name}[{cell - member_cells(variable, 0)[0] + 1}][{offset + 1}]"
        raise _clash(place, edited.members[offset], value).at(effect.span)
    edited.members[offset] = value
    edited.offsets.add(offset)


def not_an_array(variable: Variable) -> Misuse:
    name, is_tuple = variable.name, all(isinstance(kind, int) for kind in variable.values.kinds)
    hint = (
        f"an effect sets a whole tuple, as in `{name} := ({name}[1] + 1, {name}[2])`"
        if is_tuple
        else f"an array is declared as `state {name}[I]: T`"
    )
    return Misuse(f"`{name}` is not an array", hint)


def subscripts(effect: Effect, variable: Variable) -> tuple[Expr | None, Expr | None, Expr | None]:
    """Those that an effect has of: the index of an array's cell, a position in a list, and one in a list in that."""
    given = list(filter(None, [effect.subscript, effect.position]))
    index = given.pop(0) if given and variable.indices is not None else None
    position = given.pop(0) if given and variable.lists else None
    is_nested = variable.lists and not {"list", "string"}.isdisjoint(variable.lists.items.kinds)
    inner = given.pop(0) if given and is_nested else None
    if not given:
        return index, position, inner
    if position or "list" in variable.type.kinds or "string" in variable.type.kinds:
        hint = "give it a whole new value, as in `s[1..i - 1] + [x] + s[i + 1..len(s)]`"
        raise Misuse("only a variable or cell of the type `list(T, N)` can have one member replaced", hint).at(
            given[0].span
        )
    if index:
        hint = "write `on[b]` or `board[row, col]`"
        raise Misuse("a cell is named with one pair of square brackets", hint).at(given[0].span)
    raise not_an_array(variable).at(effect.target.span)


def _clash(place: str, first: Value, second: Value) -> Fault:
    hint = "effects are simultaneous, so a later one does not replace an earlier one"
    return Fault(f"`{place}` gets two values, `{brief(first)}` and `{brief(second)}`", hint)
