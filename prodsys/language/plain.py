"""The language's values as Python code sees them."""

from fractions import Fraction
from typing import Any

from prodsys.ir.values import Domain, Range, Symbol, Table


def plain(value: object) -> Any:
    """Symbols appear as strings, sets as tuples or ranges, tables as dicts and decimals as floats."""
    match value:
        case Symbol():
            return value.name
        case Range():
            return range(value.low, value.high + 1)
        case tuple() | list() | Domain():
            return tuple(map(plain, value))
        case Table():
            return dict(zip(map(plain, value.keys), map(plain, value.entries), strict=True))
    return float(value) if isinstance(value, Fraction) else value
