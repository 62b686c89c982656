"""How a result displays itself without depending on `views`, which depends on it.

A result asks for a view by name. `prodsys/__init__.py`, which is above both, registers the table of `views`.
"""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` here would slow every start

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

VIEWS: dict[str, str] = {}  # for each name, "module:function"


def view(name: str) -> "Callable[..., Any]":
    """The function that is registered under this name. Its module is imported when it is first asked for."""
    module, function = VIEWS[name].split(":")
    found: Callable[..., Any] = getattr(import_module(module), function)
    return found
