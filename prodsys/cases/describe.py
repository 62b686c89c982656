"""A box in the language's own terms."""

from collections.abc import Iterator, Sequence

from prodsys.cases.case import Box, every, is_single, members, only
from prodsys.ir.terms import Variable
from prodsys.ir.values import Range, show
from prodsys.language.cells import member_cells, notation, place_name, value_at, value_name

_FEW_CELLS = 4  # an array of more is written whole, if all of it is known


def condition(sets: Sequence[int], variables: Sequence[Variable]) -> str:
    """The condition that each cell holds a code of its set."""
    return " and ".join(text for variable in variables for text in _conjuncts(sets, variable)) or "true"


def lacking(sets: Sequence[int], attainable: Box, variables: Sequence[Variable]) -> str | None:
    """The first of the condition's tests that no attainable code passes."""
    for variable in variables:
        for position in range(variable.size):
            if not (codes := sets[variable.first + position]) & attainable[variable.first + position]:
                return _test(place_name(variable, position), codes, variable)
    return None


def _conjuncts(sets: Sequence[int], variable: Variable) -> Iterator[str]:
    if variable.lists or variable.holds_members:
        yield from _list_conjuncts(sets, variable)
        return
    own = sets[variable.first : variable.first + variable.size]
    if variable.size > _FEW_CELLS and variable.codes > 1 and all(map(is_single, own)):
        yield f"{variable.name} == {notation(variable, tuple(map(only, sets)))}"
        return
    for position, codes in enumerate(own):
        if codes != every(variable.codes):
            yield _test(place_name(variable, position), codes, variable)


def _list_conjuncts(sets: Sequence[int], variable: Variable) -> Iterator[str]:
    """A list that is known is written whole. Of any other, what the length implies is left out."""
    if not (members := variable.members):
        return
    nothing = 1 << members.codes - 1
    for position in range(variable.size):
        lengths, cells = sets[variable.first + position], member_cells(variable, position)
        if is_single(lengths) and all(is_single(sets[cell] & ~nothing) for cell in cells[: only(lengths)]):
            codes = [max((each & -each).bit_length() - 1, 0) for each in sets]
            yield f"{value_name(variable, position)} == {show(value_at(variable, position, codes))}"
            continue
        if lengths != every(variable.codes):
            yield _test(place_name(variable, position), lengths, variable)
        for cell in cells[: lengths.bit_length() - 1]:
            if sets[cell] & nothing - 1 not in (0, nothing - 1):
                yield _test(place_name(members, cell - members.first), sets[cell], members)


def _test(name: str, codes: int, variable: Variable) -> str:
    values, allowed, others = variable.values, members(codes), members(every(variable.codes) ^ codes)
    if len(allowed) == 1:
        value = values[allowed[0]]
        if values.kinds == ("bool",):
            return name if value else f"not {name}"
        return f"{name} == {show(value)}"
    if isinstance(values, Range) and allowed[-1] - allowed[0] + 1 == len(allowed):
        low, high = values[allowed[0]], values[allowed[-1]]
        if low == values.low:
            return f"{name} <= {high}"
        return f"{name} >= {low}" if high == values.high else f"{low} <= {name} <= {high}"
    if variable.holds_members and variable.codes - 1 in others:  # a position that is read is inside the list
        others = others[:-1] or others
    if len(others) == 1:
        return f"{name} != {show(values[others[0]])}"
    relation, listed = ("in", allowed) if len(allowed) <= len(others) else ("not in", others)
    return f"{name} {relation} {{{', '.join(show(values[code]) for code in listed)}}}"
