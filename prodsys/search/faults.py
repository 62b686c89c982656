"""Errors in the functions that users write, shown at their place in the user's file."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import unwrap
from traceback import walk_tb
from types import TracebackType
from typing import Any

from prodsys.errors import Diagnostic, InputError, Mistake, Span, line_span, quoted
from prodsys.files import PACKAGE
from prodsys.search.catalog import Strategy
from prodsys.search.outcomes import Stopped


def unwrapped(function: Any) -> Any:
    """What a partial application, a decorator or a bound method calls."""
    function = unwrap(getattr(function, "func", function))
    return getattr(function, "__func__", function)


def definition(function: Callable[..., Any], word: str | None = None) -> Span | None:
    """The function's `def` line, or a word in its heading."""
    code = getattr(unwrapped(function), "__code__", None)
    span = line_span(code.co_filename, code.co_firstlineno) if code else None
    if span and (heading := re.compile(r"\b(?:def\s+(\w+)|(lambda))").search(span.source.text, span.start)):
        found = re.compile(rf"\b{word}\b").search(span.source.text, heading.end()) if word else None
        return Span(span.source, *(found.span() if found else heading.span(heading.lastindex or 0)))
    return span


def raised(error: BaseException, function: Callable[..., Any] | None, who: str, *notes: str) -> InputError:
    """An exception as an error at the last line of the user's code that it came through."""
    places = _places(error.__traceback__)
    span = line_span(*places[-1]) if places else definition(function) if function else None
    calls = (f"called from {file}:{line}" for file, line in dict.fromkeys(reversed(places[:-1])))
    message = f"{who} raised {type(error).__name__}" + (f": {error}" if str(error) else "")
    return InputError(Diagnostic(message, span, _about_containers(error), (*notes, *calls)[:8]))


def _about_containers(error: BaseException) -> str | None:
    """A hint for those who use a container as they would use a list, or `heapq`."""
    if isinstance(error, AttributeError) and type(error.obj).__module__.startswith(f"{__package__}."):
        return f"it has {quoted(name for name in dir(type(error.obj)) if not name.startswith('_'))}"
    frames = (frame for frame, _ in walk_tb(error.__traceback__) if frame.f_code.co_name == "push")
    if any(isinstance(frame.f_locals.get("priority"), tuple | list) for frame in frames):
        return "a priority is one number; to break ties, write `frontier.push(node, priority, second)`"
    return None


def is_library(file: str) -> bool:
    """Whether a source file belongs to prodsys, to Python or to an installed package."""
    import sysconfig

    folders = (str(PACKAGE), *(sysconfig.get_path(each) for each in ("stdlib", "purelib", "platlib")))
    installed = {"site-packages", "dist-packages"}.intersection(file.split(os.sep))
    return bool(installed) or file.startswith(("<frozen", "<prodsys", *(folder + os.sep for folder in folders)))


def _places(traceback: TracebackType | None) -> list[tuple[str, int]]:
    places = ((frame.f_code.co_filename, line) for frame, line in walk_tb(traceback))
    return [place for place in places if not is_library(place[0])]


@contextmanager
def blaming(strategy: Strategy) -> Iterator[None]:
    """Whatever goes wrong while a user's strategy runs, or is wrong with its answer, is shown in the user's file."""
    try:
        yield
    except (Mistake, Stopped, MemoryError):
        raise
    except InputError as error:
        first = error.diagnostics[0]
        if not strategy.own or error.__cause__ or _places(error.__traceback__):  # not about the strategy's answer
            raise
        notes = (*first.notes, f"the rule file objects at {first.span!r}") if first.span else first.notes
        raise InputError(first._replace(span=definition(strategy.procedure), notes=notes)) from error
    except (Exception, SystemExit) as error:
        if not strategy.own:
            raise
        raise raised(error, strategy.procedure, f"the strategy `{strategy.name}`") from error
