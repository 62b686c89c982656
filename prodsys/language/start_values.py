"""From the values of variables, as Python code writes them, to the cells of a state."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from prodsys.errors import Diagnostic, InputError
from prodsys.ir.model import Cells
from prodsys.ir.sparse import as_state, editable
from prodsys.ir.terms import Variable
from prodsys.ir.values import Domain, Symbol, Value
from prodsys.language import cells, tables
from prodsys.language.faults import Fault, Misuse


def cells_with(
    values: Mapping[str, object], state: Cells, variables: Iterable[Variable], symbols: Mapping[str, Symbol]
) -> Cells:
    """`state`, with new values for some variables. An array takes a dictionary, a list, a set or one value."""
    codes = editable(state)
    for variable in variables:
        if variable.name in values:
            try:
                for cell, code in _codes(variable, values[variable.name], symbols).items():
                    codes[cell] = code
            except Fault as fault:
                raise InputError(Diagnostic(f"in `start`: {fault.message}", None, fault.hint)) from None
    return as_state(codes)


def _codes(variable: Variable, given: object, symbols: Mapping[str, Symbol]) -> dict[int, int]:
    indices, given = variable.indices, given.tolist() if hasattr(given, "tolist") else given

    def entries(data: object) -> Value:
        value = _member(data, variable.type, symbols)
        return list(map(entries, data)) if isinstance(data, list | tuple) and value not in variable.type else value

    if indices is None:
        return cells.codes_at(variable, 0, _member(given, variable.type, symbols))
    if isinstance(given, set | frozenset):
        return cells.array_codes(variable, tables.make_set(_member(each, indices, symbols) for each in given))
    if isinstance(given, Mapping):
        pairs = (
            (_member(index, indices, symbols), _member(each, variable.type, symbols)) for index, each in given.items()
        )
        return cells.array_codes(variable, tables.make_table(pairs))
    return cells.array_codes(variable, list(map(entries, given)) if isinstance(given, list) else entries(given))


def _member(data: object, domain: Domain, symbols: Mapping[str, Symbol]) -> Value:
    """A string stands for the symbol of that name or for itself, whichever the domain holds."""
    if isinstance(data, tuple) and "list" in domain.kinds:
        data = list(data)
    with_symbols = _value(data, symbols)
    return with_symbols if with_symbols in domain or (plain := _value(data, {})) not in domain else plain


def _value(data: object, symbols: Mapping[str, Symbol]) -> Value:
    match data.tolist() if hasattr(data, "tolist") else data:
        case str(text):
            return symbols.get(text, text)
        case int() | float() | Fraction() as number:
            return number
        case tuple(parts):
            return tuple(_value(each, symbols) for each in parts)
        case list(items):
            return [_value(each, symbols) for each in items]
    raise Misuse(f"a state cannot hold a {type(data).__name__}")
