"""Between a state's cells and the values of its variables.

A variable of the type `list(T, N)` has one cell for the length of each list, and a second `Variable`, its `members`,
has `N` more. Those past the end hold `NOTHING`, so that each list has just one encoding.
"""

from collections.abc import Sequence
from functools import partial
from typing import cast

from prodsys.errors import plural
from prodsys.ir.notation import brief, show
from prodsys.ir.sparse import SparseCells, sparse
from prodsys.ir.terms import Variable
from prodsys.ir.values import BOOL, Array, Domain, Listed, Lists, Product, Range, Symbol, Table, Union, Value
from prodsys.language import limits, tables
from prodsys.language.faults import Excess, Fault, outside, titled

Codes = dict[int, int]  # by cell
NOTHING = Listed([Symbol("nothing", -1)])


def declare(name: str, first: int, indices: Domain | None, values: Domain) -> Variable:
    size = indices.size if indices else 1
    if not isinstance(values, Lists):
        return Variable(name, first, size, max(1, values.size), indices, values)
    positions, codes = Range(1, values.most), Union([values.items, NOTHING]) if values.items.size else NOTHING
    places = Product([indices, positions]) if indices else positions
    members = Variable(name, first + size, places.size, codes.size, places, codes, holds_members=True)
    return Variable(name, first, size, values.most + 1, indices, Range(0, values.most), values, members)


def member_cells(variable: Variable, position: int) -> range:
    """The cells for the members of one of a variable's lists."""
    assert variable.members and variable.lists
    first = variable.members.first + position * variable.lists.most
    return range(first, first + variable.lists.most)


def value_at(variable: Variable, position: int, cells: Sequence[int]) -> Value:
    code = cells[variable.first + position]
    if not variable.lists:
        return variable.values[code]
    items, own = variable.lists.items, member_cells(variable, position)
    return variable.lists.of(items[each] for each in cells[own.start : own.start + code] if each < items.size)


def read(variable: Variable, cells: Sequence[int]) -> Value:
    if variable.indices is None:
        return value_at(variable, 0, cells)
    check_listable(variable)
    if variable.lists:
        entries = [value_at(variable, position, cells) for position in range(variable.size)]
    else:
        entries = list(map(variable.values.__getitem__, cells[variable.first : variable.first + variable.size]))
    return Array(variable.name, variable.indices, variable.type, entries)


def codes_at(variable: Variable, position: int, value: Value) -> Codes:
    """The codes that put a value at one position of a variable."""
    role = f"the type of `{variable.name}`"
    if not (lists := variable.lists):
        return {variable.first + position: tables.code_of(value, variable.values, role)}
    if not isinstance(value, str | list):
        fault = outside(tables.single(value), lists, role)
        fault.hint = f"write `[{brief(value)}]` for a list of one member" if value in lists.items else None
        raise fault
    if len(value) > lists.most:
        message = f"`{brief(value)}` has {plural(len(value), 'member')}, too many for {titled(lists)}, {role}"
        raise Fault(message, None, value)
    codes = [member_code(variable, each) for each in value] + [lists.items.size] * (lists.most - len(value))
    return {variable.first + position: len(value), **dict(zip(member_cells(variable, position), codes, strict=True))}


def member_role(variable: Variable) -> str:
    return f"the type of the members of `{variable.name}`"


def member_code(variable: Variable, value: Value) -> int:
    assert variable.lists
    return tables.code_of(value, variable.lists.items, member_role(variable))


def array_codes(variable: Variable, value: Value) -> Codes:
    """The codes that an array value gives to a state array."""
    assert variable.indices is not None
    check_listable(variable)
    owner = f"`{variable.name}`"
    if not variable.lists:
        codes = tables.cell_codes(value, variable.indices, variable.values, owner)
        return {variable.first + position: code for position, code in codes.items()} if variable.first else codes
    entries = enumerate(tables.cell_values(value, variable.indices, variable.lists, owner))
    every = (codes_at(variable, position, entry) for position, entry in entries if entry is not None)
    return {cell: code for codes in every for cell, code in codes.items()}


def filling(variable: Variable, value: Value) -> tuple[int, Codes] | None:
    """An array value as one code for most cells, and the codes of the others; unless it lists them all."""
    if variable.indices is None or variable.lists or (isinstance(value, Domain) and "bool" not in variable.type.kinds):
        return None
    owner, indices = f"`{variable.name}`", variable.indices
    if isinstance(value, list) or (table := tables.fitted(value, indices, owner)).default is None:
        return None
    code_of = partial(tables.code_of, domain=variable.values, role=f"the type of {owner}")
    cells = (variable.first + cast(int, indices.code(index)) for index in table.keys)
    return code_of(table.default), dict(zip(cells, map(code_of, table.entries), strict=True))


def check_listable(variable: Variable) -> None:
    if variable.size > limits.CELLS:
        message = f"this goes through every cell of `{variable.name}`, and the limit for that is {limits.CELLS:,} cells"
        raise Excess(message, "use its cells one by one; in a `start`, give it a set, one value or a table with `else`")


def notation(variable: Variable, state: Sequence[int]) -> str:
    """A variable's value, as it would be written in a `start`."""
    if variable.size > limits.CELLS and (large := sparse(state)):
        return show(_without_background(variable, large))
    value = read(variable, state)
    if not isinstance(value, Table):
        return show(value)
    indices, entries = value.keys, list(value.entries)
    if variable.values is BOOL:
        return show(Listed([index for index, entry in zip(indices, entries, strict=True) if entry]))
    if isinstance(indices, Product) and variable.size:
        if tables.holds_lists(variable.type) and any(isinstance(each, Product) for each in indices.factors):
            return show(value)
        for factor in reversed(indices.factors[1:]):
            entries = [entries[n : n + factor.size] for n in range(0, len(entries), factor.size)]
    return show(entries if isinstance(indices, Range | Product) or not entries else value)


def _without_background(variable: Variable, state: SparseCells) -> Value:
    assert variable.indices is not None
    positions, background = state.exceptions(variable), variable.values[state.background(variable.first)]
    keys = Listed([variable.indices[each] for each in positions])
    if variable.values is BOOL and not background:
        return keys
    return Table(keys, [variable.values[state[variable.first + each]] for each in positions], background)


def cell_name(array: str, index: Value) -> str:
    return f"{array}[{brief(index)[1:-1] if isinstance(index, tuple) else brief(index)}]"


def value_name(variable: Variable, position: int) -> str:
    """What a rule file calls the value at a position of a declared variable."""
    return variable.name if variable.indices is None else cell_name(variable.name, variable.indices[position])


def place_name(variable: Variable, position: int) -> str:
    """An expression for what one cell holds."""
    if variable.holds_members and isinstance(variable.indices, Product):
        arrays, positions = variable.indices.factors
        return f"{cell_name(variable.name, arrays[position // positions.size])}[{position % positions.size + 1}]"
    return f"len({value_name(variable, position)})" if variable.lists else value_name(variable, position)
