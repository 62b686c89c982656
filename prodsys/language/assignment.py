"""The plain meaning of an effect: which cells it sets, and to which codes."""

from typing import cast

from prodsys.ir.model import Cells
from prodsys.ir.terms import Variable
from prodsys.ir.values import Value, brief
from prodsys.language import limits, sequences
from prodsys.language.cells import Codes, array_codes, codes_at, member_cells, member_code, place_name, value_at
from prodsys.language.faults import Echo, Fault, Misuse
from prodsys.language.interpret import STATE, Environment, Interpreter, code_or_fault
from prodsys.language.syntax import (
    Effect,
    Expr,
)

Writes = dict[int, int]  # codes by cell


def write_effect(interpreter: Interpreter, effect: Effect, environment: Environment, writes: Writes) -> None:
    """Add what an effect assigns to `writes`."""
    if effect.target in interpreter.names.broken or (variable := interpreter.variables.get(effect.target.name)) is None:
        raise Echo
    weight = interpreter.names.needs(effect.value).size + limits.WORK_PER_MEMBER
    for inner in interpreter.bindings(effect.loops, environment, weight) if effect.loops else [environment]:
        codes = _assigned(interpreter, effect, variable, inner)
        if len(codes) > 1 and writes.keys().isdisjoint(codes):
            writes |= codes
            continue
        for cell, code in codes.items():
            if (earlier := writes.setdefault(cell, code)) != code:
                raise _clash(variable, cell, earlier, code).at(effect.span)


def _assigned(interpreter: Interpreter, effect: Effect, variable: Variable, environment: Environment) -> Codes:
    value, position = interpreter.value(effect.value, environment), 0
    index, member, inner = subscripts(effect, variable)
    if index and variable.indices is not None:
        role = f"the index type of `{variable.name}`"
        position = code_or_fault(interpreter.value(index, environment), variable.indices, role, index)
    try:
        if member:
            cell, old = _member(interpreter, variable, position, member, environment)
            value = _replaced(interpreter, old, inner, value, environment) if inner else value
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


def _replaced(interpreter: Interpreter, old: Value, member: Expr, value: Value, environment: Environment) -> Value:
    try:
        members = list[Value](sequences.sequence(old))
        members[sequences.offset(members, interpreter.value(member, environment))] = value
        return members
    except Fault as fault:
        raise fault.at(member.span) from None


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


def _clash(variable: Variable, cell: int, first: int, second: int) -> Fault:
    owner = variable.members if variable.members and cell >= variable.members.first else variable
    both = f"`{brief(owner.values[first])}` and `{brief(owner.values[second])}`"
    hint = "effects are simultaneous, so a later one does not replace an earlier one"
    if owner.holds_members and "list" in owner.values.kinds:
        hint = "`s[i][j] := x` sets all of `s[i]`; in an array of lists, `state s[I]: list(T, N)`, it sets one member"
    return Fault(f"`{place_name(owner, cell - owner.first)}` gets two values, {both}", hint)
