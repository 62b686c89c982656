"""Running a strategy as machine code."""

from collections.abc import Callable
from functools import partial
from typing import Any

from prodsys.errors import InputError, Mistake
from prodsys.native import toolchain
from prodsys.native.machine import call_int
from prodsys.search.context import Context
from prodsys.search.outcomes import Stopped
from prodsys.search.parameters import keywords_of


def strategy_code(function: Callable[..., Any], context: Context) -> toolchain.Compilation:
    """It depends only on the kinds of the containers and parameters, so a sweep of their values compiles once."""
    kinds = [*map(context.kind, context.names), *map(type, _arguments(function, context))]
    return toolchain.Compilation(function, kinds)


def _arguments(function: Callable[..., Any], context: Context) -> list[float]:
    """The values of the keyword-only parameters, in their order."""
    return list((keywords_of(function) | dict(context.options.param)).values())


def space_code(context: Context) -> list[toolchain.Compilation]:
    """The hand-written routines that the containers call."""
    return toolchain.hand_written(*(context[name] for name in context.names))


def prepare(function: Callable[..., Any], context: Context) -> Callable[[], int]:
    """Compile the strategy and the space, and give the call that runs them."""

    def compile_all() -> tuple[toolchain.Compilation, int]:
        containers = [context[name] for name in context.names]
        toolchain.link(*containers)
        code = strategy_code(function, context)
        return code, code.address()

    if context.monitor.needs_polling and context.monitor.limits.seconds is not None:
        raise InputError("no thread can be started to hold machine code to the time limit; leave out `--engine native`")
    context.monitor.phase = "compiling"
    code, general = context.monitor.wait(compile_all, abandon=True)

    def run(entry: int, context: Context) -> int:
        containers, meter = [context[name] for name in context.names], context["meter"]
        outcome = call_int(entry, *containers, *_arguments(function, context))
        if outcome != -1:
            return outcome
        if meter.stopped:
            raise Stopped
        if meter.memory.exhausted:
            raise MemoryError
        if meter.culprit.address:
            raise Mistake(meter.unpack(meter.culprit))
        raise InputError(
            f"`{function.__name__}` divided by zero, raised an exception, took from an empty container or nested two "
            "loops over successors on the native tier; `--engine python` will show where"
        )

    def search(entry: int) -> int:
        if context.names[:1] == ("path",):
            from prodsys.search.native import parallel

            if (workers := parallel.size(function, context)) > 1:
                return parallel.WorkerPool(function, context, workers).search(partial(run, entry))
        return run(entry, context)

    work = partial(search, general)
    if "path" in context.names and context.space.opposite is None:
        from prodsys.search.native.tailoring import search_with_best_code, tailored

        work = partial(search_with_best_code, search, general, tailored(code, context), context)
    return lambda: context.monitor.wait(work, abandon=False)
