"""The keyword-only parameters of a strategy or heuristic, which `--param` sets."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Any

REQUIRED = Parameter.empty


def keywords_of(function: Callable[..., Any]) -> dict[str, Any]:
    """Each with its default, or else REQUIRED."""
    try:
        parameters = signature(function).parameters.values()
    except ValueError:  # as for some built-in functions
        return {}
    return {each.name: each.default for each in parameters if each.kind == each.KEYWORD_ONLY}
