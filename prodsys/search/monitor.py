"""Limits and progress. A watcher thread looks at the clock and the memory, so that a search need not.

A search only compares its count of expansions with `meter.limit`. To stop it, the watcher lowers that limit.
"""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, Protocol, Self, TypeVar

from prodsys.search.options import UNBOUNDED
from prodsys.search.outcomes import Stopped

T = TypeVar("T")

_TICK = 0.01
_QUIET = 0.3  # seconds before progress is worth showing, or the machine's memory worth asking about
_SPARE = 256 << 20


class Limits(NamedTuple):
    seconds: float | None = None
    memory: int | None = None  # bytes that the process may hold; by default, nearly all that the machine has free
    expansions: int | None = None


class Counters(NamedTuple):
    expanded: int = 0
    generated: int = 0
    stored: int = 0
    reopened: int = 0
    visited: int = 0
    backtracks: int = 0


class Progress(NamedTuple):
    phase: str
    seconds: float
    counters: Counters


class Meter(Protocol):
    limit: int


def counters_of(meter: Meter | None) -> Counters:
    return Counters(*(getattr(meter, name, 0) for name in Counters._fields))


class Monitor:
    """Holds one job, which may be several searches and compilations, to its limits."""

    def __init__(self, limits: Limits | None = None, report: Callable[[Progress], None] | None = None) -> None:
        self.limits = limits or Limits()
        self.report = report
        self.reason: str | None = None
        self.job = "searching"  # what a search is for
        self.phase = "starting"
        self.spent = 0  # expansions of the searches that have ended
        self.on_stop: list[Callable[[], None]] = []  # for native work that may be long between two expansions
        self._meter: Meter | None = None
        self._last = Progress(self.phase, 0, Counters())  # as the latest search ended
        self._give_up = math.inf
        self._began = perf_counter()
        self._ended = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._outer = CURRENT.set(self)
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        CURRENT.reset(self._outer)
        self._ended.set()
        self._watcher.join()

    def stop(self, reason: str) -> None:
        self.reason = self.reason or reason
        if meter := self._meter:
            meter.limit = -1
        for tell in self.on_stop:
            tell()

    def check(self) -> None:
        """For long work that is not a search."""
        if self.reason:
            raise Stopped

    @contextmanager
    def stoppable(self) -> Iterator[None]:
        """Leave the block quietly at a limit, Ctrl-C or a lack of memory. `reason` then says which."""
        try:
            yield
        except KeyboardInterrupt:
            self.stop("interrupted")
        except MemoryError:
            self.stop("memory")
        except Stopped:
            pass

    def allows(self, size: int) -> bool:
        """Whether the process may take `size` more bytes."""
        if self.limits.memory is None and 0 < size <= _SPARE // 8:  # asking would take longer than filling them
            return True
        import psutil

        held = psutil.Process().memory_info().rss + size
        free = min(psutil.virtual_memory().available - size, _container_memory() - held)
        return bool(free > _SPARE + held // 8 if self.limits.memory is None else held <= self.limits.memory)

    @contextmanager
    def searching(self, meter: Meter, expansions: int = UNBOUNDED, seconds: float = math.inf) -> Iterator[None]:
        """Watch a search. Past its own allowance it is stopped, but the job goes on: `reason` stays None."""
        left = UNBOUNDED if self.limits.expansions is None else self.limits.expansions - self.spent
        meter.limit = min(left, expansions)
        self._meter, self._give_up = meter, perf_counter() + seconds
        try:
            self.check()
            yield
        except Stopped:
            if counters_of(meter).expanded >= left:
                self.stop("expansions")
            raise
        finally:
            self._last = self._progress(meter)
            self._meter, self._give_up = None, math.inf
            self.spent += counters_of(meter).expanded

    def wait(self, task: Callable[[], T], abandon: bool) -> T:
        """Run a task that Ctrl-C cannot interrupt in another thread. At a limit, abandon it or let it stop itself."""
        results: list[T] = []
        errors: list[BaseException] = []
        finished = threading.Event()

        def work() -> None:
            try:
                results.append(task())
            except BaseException as error:
                errors.append(error)
            finished.set()

        self.check()
        threading.Thread(target=work).start()
        while not finished.is_set():
            try:
                finished.wait(_TICK)
            except KeyboardInterrupt:
                self.stop("interrupted")
            if abandon:
                self.check()
        if errors:
            raise errors.pop()
        return results.pop()

    def _progress(self, meter: Meter | None) -> Progress:
        """The counters of a search stand until the next phase: gathering and freeing what it stored may take long."""
        phase = self.phase
        has_ended = meter is None and self._last.phase == phase
        counters = self._last.counters if has_ended else counters_of(meter)
        return Progress(phase, perf_counter() - self._began, counters)

    def _watch(self) -> None:
        ticks = 0
        while not self._ended.wait(_TICK):
            ticks += 1
            seconds, meter = perf_counter() - self._began, self._meter
            if self.limits.seconds is not None and seconds >= self.limits.seconds:
                self.stop("time")
            if meter and (self.reason or perf_counter() >= self._give_up):
                meter.limit = -1
            if (self.limits.memory is not None or (seconds > _QUIET and ticks % 5 == 0)) and not self.allows(0):
                self.stop("memory")
            if self.report and seconds > _QUIET and ticks % 10 == 0:
                self.report(self._progress(meter))


CURRENT: ContextVar[Monitor | None] = ContextVar("monitor", default=None)  # of the job that is loading a file


@cache
def _container_memory() -> float:
    """A Linux container may have far less memory than its machine reports."""
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            return int(Path("/sys/fs/cgroup", name).read_text())
    return math.inf
