"""A backtracking strategy with the rules inside it, for a long run.

A strategy is compiled once for all rule files, and calls the rules by their addresses. Backtracking does so little
else that linking the two into one function makes it up to a fifth quicker. That takes LLVM a tenth of a second, so it
is done only for a search that proves long, which then begins again. The next run has the code from its start.
"""

from collections.abc import Callable
from threading import Event

from prodsys.native.cores import Task
from prodsys.native.toolchain import Compilation, MachineCode, Specialisation, link
from prodsys.search.context import Context
from prodsys.search.monitor import Counters
from prodsys.search.native.basics import DEADEND, GOAL, HEURISTIC, SUCCESSORS, WORDS
from prodsys.search.outcomes import Stopped

LONG = 0.05  # seconds


def tailored(strategy: Compilation, context: Context) -> Specialisation:
    """The routines must have been linked."""
    meter = context["meter"]
    routines = {SUCCESSORS: meter.successors, GOAL: meter.goal, DEADEND: meter.deadend, HEURISTIC: meter.heuristic}
    constants: dict[int, int | MachineCode] = {WORDS: meter.words}
    for number, routine in routines.items():
        if routine.code or not routine:
            constants[number] = routine.code or 0
    return Specialisation(strategy, constants)


def search_with_best_code(search: Callable[[int], int], general: int, special: Specialisation, context: Context) -> int:
    """`search` takes the address of the code to run."""
    if not special.is_cached():
        limit = context["meter"].limit
        if (outcome := _unless_long(search, general, special, context)) is not None:
            return outcome
        special.load()
        context.monitor.check()  # at a limit, what was found so far is kept
        _begin_again(context, limit)
    loaded = special.load()
    return search(loaded.address)


def _unless_long(search: Callable[[int], int], general: int, special: Specialisation, context: Context) -> int | None:
    has_ended, is_long = Event(), Event()

    def stop_if_long() -> None:
        if not has_ended.wait(LONG) and special.is_possible():
            is_long.set()
            context["meter"].limit = -1

    timer = Task(stop_if_long)
    try:
        return search(general)
    except Stopped:
        if context.monitor.reason or not is_long.is_set():
            raise
        return None
    finally:
        has_ended.set()
        timer.result()


def _begin_again(context: Context, limit: int) -> None:
    """With new containers, but for the meter, which the monitor is watching."""
    meter = context["meter"]
    context.made = {"meter": meter}
    link(*(context[name] for name in context.names))
    for counter in Counters._fields:
        setattr(meter, counter, 0)
    meter.stopped, meter.limit = False, limit
    context.monitor.check()
