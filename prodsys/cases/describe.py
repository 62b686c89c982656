"""A box in the language's own terms."""

from collections.abc import Iterator, Sequence

from prodsys.cases.case import every
from prodsys.cases.regions import Codes, Region, common, listed
from prodsys.ir.notation import show
from prodsys.ir.terms import Variable
from prodsys.ir.values import Range, Value
from prodsys.language.cells import member_cells, notation, place_name, value_at, value_name

_FEW_CELLS = 4  # an array of more is written whole, if all of it is known
_LONG_RUN = 12


def condition(sets: Sequence[Codes], variables: Sequence[Variable]) -> str:
    """The condition that each cell holds a code of its set."""
    return " and ".join(text for variable in variables for text in _conjuncts(sets, variable)) or "true"


def lacking(sets: Sequence[Codes], attainable: Region, variables: Sequence[Variable]) -> str | None:
    """The first of the condition's tests that no attainable code passes."""
    for variable in variables:
        for position in range(variable.size):
            if not common(codes := sets[variable.first + position], attainable[variable.first + position]):
                return _test(place_name(variable, position), codes, variable)
    return None


def _is_single(codes: Codes) -> bool:
    return len(listed(codes)) == 1


def _firsts(sets: Sequence[Codes]) -> list[int]:
    return [listed(codes)[0] if codes else 0 for codes in sets]


def _as_bits(codes: Codes) -> int:
    return every(len(codes)) << codes.start if isinstance(codes, range) else int(codes)


def _conjuncts(sets: Sequence[Codes], variable: Variable) -> Iterator[str]:
    if variable.lists or variable.holds_members:
        yield from _list_conjuncts(sets, variable)
        return
    own = sets[variable.first : variable.first + variable.size]
    if variable.size > _FEW_CELLS and variable.codes > 1 and all(map(_is_single, own)):
        yield f"{variable.name} == {notation(variable, _firsts(sets))}"
        return
    for position, codes in enumerate(own):
        if len(listed(codes)) < variable.codes:
            yield _test(place_name(variable, position), codes, variable)


def _list_conjuncts(sets: Sequence[Codes], variable: Variable) -> Iterator[str]:
    """A list that is known is written whole. Of any other, what the length implies is left out."""
    if not (members := variable.members):
        return
    nothing = 1 << members.codes - 1
    for position in range(variable.size):
        lengths, cells = _as_bits(sets[variable.first + position]), member_cells(variable, position)
        items = [_as_bits(sets[cell]) & nothing - 1 for cell in cells[: lengths.bit_length() - 1]]
        if _is_single(lengths) and all(map(_is_single, items)):
            yield f"{value_name(variable, position)} == {show(value_at(variable, position, _firsts(sets)))}"
            continue
        if lengths != every(variable.codes):
            yield _test(place_name(variable, position), lengths, variable)
        for cell, codes in zip(cells, items, strict=False):
            if codes not in (0, nothing - 1):
                yield _test(place_name(members, cell - members.first), sets[cell], members)


def _test(name: str, codes: Codes, variable: Variable) -> str:
    values, allowed = variable.values, listed(codes)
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
    others = listed(every(variable.codes) ^ _as_bits(codes))
    if variable.holds_members and variable.codes - 1 in others:  # a position that is read is inside the list
        others = others[:-1] or others
    if len(others) == 1:
        return f"{name} != {show(values[others[0]])}"
    relation, named = ("in", allowed) if len(allowed) <= len(others) else ("not in", others)
    return f"{name} {relation} {_set_of([values[code] for code in named])}"


def _set_of(values: Sequence[Value]) -> str:
    """A long run of integers at the front is written as a range."""
    first = values[0]
    if type(first) is int and len(values) > _LONG_RUN:
        run = next((n for n, each in enumerate(values) if each != first + n), len(values))
        if run > _LONG_RUN:
            return f"{first}..{first + run - 1}" + (f" | {_set_of(values[run:])}" if values[run:] else "")
    return f"{{{', '.join(map(show, values))}}}"
