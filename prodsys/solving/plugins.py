"""Finding users' functions: `mine.py:search`, `package.module:search`, or the name of an entry point."""

import linecache
import os
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from zlib import crc32

from prodsys import inputs
from prodsys.errors import Diagnostic, InputError, Source, line_span, quoted, similar
from prodsys.language.text import read_file
from prodsys.search.faults import is_library, raised

STRATEGIES, HEURISTICS = "prodsys.strategies", "prodsys.heuristics"  # the groups of entry points


@cache
def installed(group: str) -> dict[str, str]:
    """The entry points of a group: each name, and its `module:function`."""
    from importlib.metadata import entry_points

    return {each.name: f"{each.module}:{each.attr}" for each in entry_points(group=group)}


def find(reference: str, group: str) -> Callable[..., Any] | None:
    """The function, or None for a plain name that no package has registered in the `group`."""
    if reference.endswith(".py"):
        raise InputError(Diagnostic(f"`{reference}` names no function", None, f"write `{reference}:NAME`"))
    if ":" not in reference:
        return find(installed(group)[reference], group) if reference in installed(group) else None
    if inputs.is_recording():
        inputs.watch_python_code(is_library)
    place, _, name = reference.rpartition(":")
    if place.endswith(".py"):
        remember(source := read_file(place))
        folder = os.path.abspath(Path(source.name).parent)
        if folder not in sys.path:
            sys.path.append(folder)  # so that it can import its neighbours, as a script can
        return _member(_module(source), name, place)
    try:
        return _member(import_module(place), name, place)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        first = raised(error, None, f"importing `{place}`").diagnostics[0]
        is_file = not first.span and os.path.isfile(f"{place}.py")
        raise InputError(first._replace(hint=f"write `{place}.py:{name}`" if is_file else None)) from error


def remember(source: Source) -> None:
    """Let tracebacks and diagnostics show this text, whatever is on the disk."""
    linecache.cache[source.name] = (len(source.text), None, source.text.splitlines(keepends=True), source.name)


@cache
def _module(source: Source) -> ModuleType:
    """A file is run once for each text that it has had."""
    module = ModuleType(f"_script_{crc32(repr(source).encode()):08x}")
    module.__file__ = source.name
    sys.modules[module.__name__] = module
    try:
        code = compile(source.text, source.name, "exec", dont_inherit=True)
    except SyntaxError as error:
        span = line_span(source.name, error.lineno or 1)
        raise InputError(Diagnostic(f"Python cannot read this: {error.msg}", span)) from error
    try:
        exec(code, vars(module))
    except (Exception, SystemExit) as error:
        raise raised(error, None, f"loading `{source.name}`") from error
    return module


def _member(module: ModuleType, name: str, place: str) -> Callable[..., Any]:
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        own = [key for key, each in vars(module).items() if getattr(each, "__module__", None) == module.__name__]
        notes = ("it defines " + quoted(own),) if own else ()
        raise InputError(Diagnostic(f"`{place}` has no function called `{name}`", None, similar(name, own), notes))
    return function
