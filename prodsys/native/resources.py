"""What this process may use: a compiler, cores and memory. A container may allow far less than its machine has."""

import os
import sys
from functools import cache
from importlib import import_module
from math import ceil


@cache
def why_no_native_tier(needs_numba: bool = False) -> str | None:
    """None if there is one. Only users' code needs Numba. Finding out takes longer than a small search."""
    if os.environ.get("NUMBA_DISABLE_JIT", "").strip("0 "):
        return "`NUMBA_DISABLE_JIT` is set"
    module, name = ("numba", "Numba") if needs_numba else ("llvmlite.binding", "llvmlite")
    try:
        import_module(module)
    except Exception as error:  # a library that does not suit this system may raise anything
        if isinstance(error, ModuleNotFoundError) and (error.name or "").partition(".")[0] == name.lower():
            return f"{name} is not installed"
        first_line = str(error).strip().partition("\n")[0]
        return f"{name} cannot be imported ({type(error).__name__}: {first_line})"
    return None


def visible_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def usable_cores() -> int:
    if sys.platform != "linux":
        return visible_cores()
    from proclimits import get_cpu_limit

    return min(visible_cores(), ceil(get_cpu_limit() or visible_cores()))


def free_memory() -> int:
    """In bytes. What the other processes of the same container hold is not free."""
    import psutil

    free = psutil.virtual_memory().available
    if sys.platform != "linux":
        return free
    from proclimits import get_memory_budget

    budget = get_memory_budget()
    return free if budget is None else min(free, budget.available)
