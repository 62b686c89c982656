"""The language's values as Python code sees them."""

from typing import Any

from prodsys.language.values import Symbol


def plain(value: object) -> Any:
    """Symbols appear as strings."""
    return value.name if isinstance(value, Symbol) else tuple(map(plain, value)) if isinstance(value, tuple) else value
