"""Checking the arguments that several commands share. Messages name them as the command line does."""

import math
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from prodsys.errors import Diagnostic, InputError, quoted, similar
from prodsys.search.monitor import Limits, Monitor, Progress
from prodsys.search.options import UNBOUNDED

Report = Callable[[Progress], None]

DIRECTIONS = ("forward", "backward", "both")
NAMES = ("numbers", "letters")  # of the nodes of a trace
TRACE_FORMATS = ("text", "markdown", "latex", "jsonl")


def choice(what: str, given: str, known: Collection[str]) -> int:
    """The position of `given` among the `known`."""
    names = list(known)
    if given not in names:
        offer = "the choices are " + quoted(names)
        raise InputError(Diagnostic(f"there is no {what} called `{given}`", None, similar(str(given), names), (offer,)))
    return names.index(given)


def several(given: object) -> tuple[Any, ...]:
    """For an option that may be repeated: one value, or any number."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def whole(option: str, given: int, least: int = 0) -> int:
    if not isinstance(given, int) or given < least:
        raise InputError(f"`--{option}` must be a whole number of at least {least}, not {given!r}")
    return min(given, UNBOUNDED - 1)


def positive(option: str, given: float) -> float:
    if not isinstance(given, int | float) or not 0 < given < math.inf:
        raise InputError(f"`--{option}` must be a number above 0, not {given!r}")
    return float(given)


def monitor_for(
    time_limit: float | None, memory_limit: int | str | None, max_expansions: int | None, progress: Report | None
) -> Monitor:
    limits = Limits(
        None if time_limit is None else positive("time-limit", time_limit),
        None if memory_limit is None else _size(memory_limit),
        None if max_expansions is None else whole("max-expansions", max_expansions),
    )
    return Monitor(limits, progress)


def _size(given: int | str) -> int:
    match = re.fullmatch(r"\s*(\d{1,18}(?:\.\d+)?)\s*(?:([KMGT])I?)?B?\s*", str(given).upper())
    size = int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " ")) if match else 0
    if size < 1 << 20:
        raise InputError(f"`--memory-limit` must be a size such as 500M or 2G, not {given!r}")
    return size
