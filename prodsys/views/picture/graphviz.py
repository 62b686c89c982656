"""The one way in to Graphviz. Where PyGraphviz cannot run, as in a browser, another build of it can lay graphs out."""

from collections.abc import Callable
from contextlib import redirect_stderr
from io import StringIO
from typing import Any

from prodsys.errors import InputError, missing_extra

LayoutFunction = Callable[[str, str], str]
"""From a graph in DOT and the name of a program, such as "dot", to Graphviz's output in the format `json0`."""

_replacement: LayoutFunction | None = None


def pygraphviz() -> Any:
    try:
        import pygraphviz
    except ImportError:
        raise InputError(missing_extra("pictures of a search need PyGraphviz", "pictures")) from None
    return pygraphviz


def use_layout(function: LayoutFunction | None) -> None:
    global _replacement
    _replacement = function


def check_installed() -> None:
    if _replacement is None:
        pygraphviz()


def run_layout(dot: str, program: str) -> str:
    if _replacement is not None:
        return _replacement(dot, program)
    with redirect_stderr(StringIO()):  # it warns that a graph of over 1,000 nodes may be slow
        output: bytes = pygraphviz().AGraph(string=dot).draw(format="json0", prog=program)
    return output.decode()
