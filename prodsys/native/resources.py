"""What this process may use: a compiler, cores and memory. A container may allow far less than its machine has."""

import os
import sys
from functools import cache
from importlib.util import find_spec
from math import ceil


@cache
def why_no_native_tier() -> str | None:
    """None if there is one. This imports neither library, since that takes longer than a small search."""
    for module, name in (("numba", "Numba"), ("llvmlite", "llvmlite")):
        if find_spec(module) is None:
            return f"{name} is not installed"
    return "`NUMBA_DISABLE_JIT` is set" if os.environ.get("NUMBA_DISABLE_JIT", "").strip("0 ") else None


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
