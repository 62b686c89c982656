"""Limits and progress. A watcher thread looks at the clock and the memory, so that a search need not.

A search only compares its count of expansions with `meter.limit`. To stop it, the watcher lowers that limit.
Where no thread can be started, as in a browser, the work itself calls `poll` to do the watcher's job.
"""

import math
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from prodsys.checkpoints import CHECK
from prodsys.native.cores import Task
from prodsys.native.resources import free_memory
from prodsys.scoped import setting
from prodsys.search.options import UNBOUNDED
from prodsys.search.outcomes import Stopped

T = TypeVar("T")

_TICK = 0.01
_QUIET = 0.3  # seconds before progress is worth showing, or the machine's memory worth asking about
_GRACE = 1.0  # seconds that work around a search may go on past a limit, so that what was found can be reported
_SPARE = 256 << 20


class Limits(NamedTuple):
    seconds: float | None = None
    memory: int | None = None  # bytes that the process may hold; by default, three quarters of what is free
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
        self._must_hurry = False  # whether time or memory has run out, or Ctrl-C was pressed
        self._meter: Meter | None = None
        self._last = Progress(self.phase, 0, Counters())  # as the latest search ended
        self._allowed = 0  # expansions of the current search
        self._gives_way: Callable[[], bool] | None = None
        self._began = perf_counter()
        self._ended = threading.Event()
        self._ticks, self._next_poll, self._next_report = 0, 0.0, _QUIET
        self.needs_polling = False  # whether the watcher got no thread

    def __enter__(self) -> Self:
        self._outer = CURRENT.set(self)
        self._watcher = Task(self._watch, daemon=True)
        self.needs_polling = not self._watcher.started
        return self

    def __exit__(self, *_: object) -> None:
        CURRENT.reset(self._outer)
        self._ended.set()
        self._watcher.result()

    def stop(self, reason: str) -> None:
        self.reason = self.reason or reason
        self._must_hurry = self._must_hurry or reason != "expansions"
        if meter := self._meter:
            meter.limit = -1
        for tell in self.on_stop:
            tell()

    def polling(self, function: Callable[[Any], T]) -> Callable[[Any], T]:
        """A function of a state that also polls, where that is needed."""

        def polled(state: Any) -> T:
            self.poll()
            return function(state)

        return polled if self.needs_polling else function

    def check(self) -> None:
        """For long work that is not a search."""
        self.poll()
        if self.reason:
            raise Stopped

    def poll(self) -> None:
        """Stand in for a watcher that has no thread."""
        if self.needs_polling and perf_counter() >= self._next_poll:
            self._tick()
            self._next_poll = perf_counter() + _TICK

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

    @contextmanager
    def covering(self, phase: str | None = None) -> Iterator[None]:
        """Like `stoppable`, for work that calls `checkpoint`. It is stopped a moment after it meets a limit.

        The limit on expansions does not stop it, so that what is reported does not depend on the machine's speed.
        """
        deadline = math.inf

        def check() -> None:
            nonlocal deadline
            self.poll()
            if self._must_hurry:
                deadline = min(deadline, perf_counter() + _GRACE)
                if perf_counter() >= deadline:
                    raise Stopped

        self.phase = phase or self.phase
        with setting(CHECK, check), self.stoppable():
            yield

    def allows(self, size: int) -> bool:
        """Whether the process may take `size` more bytes."""
        if self.limits.memory is None and 0 < size <= _SPARE // 8:  # asking would take longer than filling them
            return True
        if sys.platform == "emscripten":  # a browser does not tell; its own limit shows as a MemoryError
            return True
        import psutil

        held = psutil.Process().memory_info().rss + size
        if self.limits.memory is not None:
            return bool(held <= self.limits.memory)
        return bool(free_memory() - size > _SPARE + held // 3)  # a dict that grows may take that much in one step

    @contextmanager
    def searching(
        self, meter: Meter, expansions: int = UNBOUNDED, gives_way: Callable[[], bool] | None = None
    ) -> Iterator[None]:
        """Watch a search. Past its own allowance it is stopped, but the job goes on: `reason` stays None.

        A search in Python pauses at each tick to ask `gives_way`, and is stopped likewise once that is true.
        """
        left = UNBOUNDED if self.limits.expansions is None else self.limits.expansions - self.spent
        meter.limit = self._allowed = min(left, expansions)
        self._meter, self._gives_way = meter, gives_way
        try:
            self.check()
            yield
        except Stopped:
            if counters_of(meter).expanded >= left:
                self.stop("expansions")
            raise
        finally:
            self._last = self._progress(meter)
            self._meter, self._gives_way = None, None
            self.spent += counters_of(meter).expanded

    def at_limit(self, meter: Meter) -> None:
        """For a search in Python that has reached `meter.limit`. Raises `Stopped`, unless this was only a pause."""
        if self.reason or counters_of(meter).expanded >= self._allowed or not self._gives_way or self._gives_way():
            raise Stopped
        meter.limit = self._allowed

    def wait(self, work: Callable[[], T], abandon: bool) -> T:
        """Do work that Ctrl-C cannot interrupt in another thread. At a limit, abandon it or let it stop itself."""
        self.check()
        task = Task(work)
        while task.started and not task.finished.is_set():
            try:
                task.finished.wait(_TICK)
                self.poll()
            except KeyboardInterrupt:
                self.stop("interrupted")
            if abandon:
                self.check()
        with self.deferring_ctrl_c():
            return task.result()

    @contextmanager
    def deferring_ctrl_c(self) -> Iterator[None]:
        """Take Ctrl-C for a reason to stop. As an exception, it would be lost if it struck as a callback began."""
        is_main = threading.current_thread() is threading.main_thread()
        if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, lambda *_: self.stop("interrupted"))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _progress(self, meter: Meter | None) -> Progress:
        """The counters of a search stand until the next phase: gathering and freeing what it stored may take long."""
        phase = self.phase
        search_has_ended = meter is None and self._last.phase == phase
        counters = self._last.counters if search_has_ended else counters_of(meter)
        return Progress(phase, perf_counter() - self._began, counters)

    def _watch(self) -> None:
        try:
            while not self._ended.wait(_TICK):
                self._tick()
        except BaseException:  # from `report`, say. The job must not run on unwatched; `__exit__` raises it again.
            self.stop("interrupted")
            raise

    def _tick(self) -> None:
        self._ticks += 1
        seconds, meter = perf_counter() - self._began, self._meter
        if self.limits.seconds is not None and seconds >= self.limits.seconds:
            self.stop("time")
        if meter and (self.reason or self._gives_way):
            meter.limit = -1
        is_long = seconds > _QUIET
        if (self.limits.memory is not None or (is_long and self._ticks % 5 == 0)) and not self.allows(0):
            self.stop("memory")
        if self.report and seconds > self._next_report:
            self._next_report = seconds + 10 * _TICK
            self.report(self._progress(meter))


CURRENT: ContextVar[Monitor | None] = ContextVar("monitor", default=None)  # of the job that is loading a file
