"""Using more than one core. Native code holds no lock of the interpreter, so plain threads do."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from math import inf
from threading import Event, Thread
from time import perf_counter
from typing import Generic, TypeVar

from prodsys.native.resources import usable_cores, visible_cores

T = TypeVar("T")

_QUOTA_PERIOD = 0.1  # seconds over which Linux usually measures a container's use of the processors


def cores(within_quota: bool = True) -> int:
    """Those that this process may use, or `PRODSYS_THREADS`. Reading a container's quota takes some milliseconds."""
    if (asked := os.environ.get("PRODSYS_THREADS", "")).isdecimal():
        return max(int(asked), 1)
    return usable_cores() if within_quota else visible_cores()


class Task(Generic[T]):
    """A call in a thread of its own. The system may refuse a thread, and in a browser there are none: see `started`."""

    def __init__(self, work: Callable[[], T], daemon: bool = False) -> None:
        self._work: Callable[[], T] | None = work
        self._results: list[T] = []
        self._errors: list[BaseException] = []
        self.finished = Event()
        try:
            Thread(target=self._run, daemon=daemon).start()
            self.started = True
        except RuntimeError:
            self.started = False

    def result(self) -> T:
        """Wait for the call, or make it here if it got no thread. Gives or raises what it did, once."""
        if not self.started:
            self._run()
        self.finished.wait()
        if self._errors:
            raise self._errors.pop()
        return self._results.pop()

    def _run(self) -> None:
        assert self._work is not None
        try:
            self._results.append(self._work())
        except BaseException as error:
            self._errors.append(error)
        self._work = None  # it may hold the memory of a whole search
        self.finished.set()


def side_by_side(work: Callable[[int], object], parts: int, since: float = -inf) -> int:
    """`work(0)`, `work(1)` and so on, shared among as many threads as there are cores and can be had.

    `since` is the `perf_counter` at which the whole job began. A quota is not read for a job that it cannot yet bind.
    """
    threads = min(parts, cores(within_quota=perf_counter() - since > _QUOTA_PERIOD))

    def share(first: int) -> None:
        for part in range(first, parts, threads):
            work(part)

    with ExitStack() as others:
        for first in range(1, threads):
            others.callback(Task(partial(share, first)).result)
        share(0)
    return parts
