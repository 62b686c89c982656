"""A backtracking strategy with the rules inside it, for a long run.

A strategy is compiled once for all rule files, and calls the rules by their addresses. Backtracking does so little
else that linking the two into one function makes it about a sixth quicker. That takes LLVM a moment, so it is done
beside a search that has proved long, which then begins again. The next run has the code from its start.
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
    if special.is_cached():
        loaded = special.load()
        return search(loaded.address)
    meter, limit, has_ended = context["meter"], context["meter"].limit, Event()
    is_ready = Event()

    def compile_if_long() -> None:
        if not has_ended.wait(LONG) and special.is_possible():
            special.load()
            is_ready.set()
            meter.limit = -1

    compiling = Task(compile_if_long)
    try:
        return search(general)
    except Stopped:
        if context.monitor.reason or not is_ready.is_set():
            raise
    finally:
        has_ended.set()
        if not context.monitor.reason:
            compiling.result()  # so that the code is kept
    _begin_again(context, limit)
    loaded = special.load()
    return search(loaded.address)


def _begin_again(context: Context, limit: int) -> None:
    """With new containers, but for the meter, which the monitor is watching."""
    meter = context["meter"]
    context.made = {"meter": meter}
    link(*(context[name] for name in context.names))
    for counter in Counters._fields:
        setattr(meter, counter, 0)
    meter.stopped, meter.limit = False, limit
    context.monitor.check()
