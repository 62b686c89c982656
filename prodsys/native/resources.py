"""The cores and memory that this process may use: in a container or a batch job, far less than the machine has."""

import os
from functools import cache
from math import ceil


@cache
def usable_cores() -> int:
    from proclimits import get_cpu_limit

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, ceil(get_cpu_limit() or allowed))


def free_memory() -> int:
    """In bytes. What the other processes of the same container hold is not free."""
    import psutil
    from proclimits import get_memory_budget

    free, budget = psutil.virtual_memory().available, get_memory_budget()
    return free if budget is None else min(free, budget.available)
