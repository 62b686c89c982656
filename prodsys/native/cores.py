"""Using more than one core. Native code holds no lock of the interpreter, so plain threads do."""

import ctypes
import os
from collections.abc import Callable
from threading import Thread


def cores() -> int:
    """Those that this process may use, or `PRODSYS_THREADS`."""
    if (asked := os.environ.get("PRODSYS_THREADS", "")).isdecimal():
        return max(int(asked), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def side_by_side(work: Callable[[int], object], parts: int) -> int:
    """`work(0)`, `work(1)` and so on, each in a thread of its own."""
    threads = [Thread(target=work, args=(part,)) for part in range(1, parts)]
    for thread in threads:
        thread.start()
    work(0)
    for thread in threads:
        thread.join()
    return parts


class Callback:
    """A Python function of integers, which native code can reach with `call_int` for as long as this is kept."""

    def __init__(self, function: Callable[..., int], parameters: int = 1) -> None:
        self._function = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * parameters)(function)
        self.address = ctypes.cast(self._function, ctypes.c_void_p).value or 0
