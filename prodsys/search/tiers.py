"""The one policy for going native: work begins in Python, and goes on there until its machine code is ready."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from prodsys.native.cores import Task, cores
from prodsys.native.resources import why_no_native_tier
from prodsys.search.monitor import Monitor

if TYPE_CHECKING:
    from prodsys.native.toolchain import Compilation

# Seconds of work in Python.
LOADING = 0.02  # until the cache is looked at; loading machine code takes about as long
_COMPILING = 0.1  # until what is missing is compiled
PATIENCE = 0.6  # until it is worth doing more for the native tier, although some code has yet to be compiled

_compiling: WeakValueDictionary[Path, Task[None]] = WeakValueDictionary()  # by entry of the cache


def can_go_native(monitor: Monitor) -> bool:
    """That takes a compiler, and a watcher thread, without which nothing could stop machine code at a limit."""
    return not monitor.needs_polling and not why_no_native_tier()


class NativePolicy:
    """Each of `needs` lists hand-written code that the work needs. Those that are quickest to ask come first.

    Generated code is not waited for, since it compiles in a moment.
    """

    def __init__(self, monitor: Monitor, *needs: Callable[[], Sequence["Compilation"]]) -> None:
        self._monitor, self._needs = monitor, list(needs)
        self._missing: dict[Path, Compilation] = {}
        self._tasks: set[Task[None]] = set()
        self._needs_numba = False

    def is_due(self, spent: float) -> bool:
        """Whether to go native after so many seconds in Python. Raises `Stopped` at a limit."""
        if spent < LOADING or not can_go_native(self._monitor):
            return False
        while self._needs and (self._is_ready() or (spent >= PATIENCE and self._has_spare_core())):
            needed = self._monitor.wait(self._needs.pop(0), abandon=True)  # asking may generate code
            self._missing |= {each.entry: each for each in needed if not each.is_cached()}
        if self._missing and spent >= _COMPILING:
            self._begin_compiling()
        return self._is_ready() and not why_no_native_tier(self._needs_numba)

    def _is_ready(self) -> bool:
        return not self._missing and not any(map(_is_running, self._tasks))

    def _has_spare_core(self) -> bool:
        """A second compiler must not take the core on which Python works."""
        return 1 + len(self._tasks) < cores(within_quota=False)

    def _begin_compiling(self) -> None:
        """Code that an earlier search of this process is still compiling is only waited for."""
        from prodsys.native.background import compile_aside

        running = {entry: task for entry, task in list(_compiling.items()) if _is_running(task)}
        if new := {entry: each for entry, each in self._missing.items() if entry not in running}:
            running |= dict.fromkeys(new, Task(partial(compile_aside, list(new.values())), daemon=True))
            _compiling.update(running)
        self._tasks |= {running[entry] for entry in self._missing}
        self._needs_numba |= any(each.needs_numba for each in self._missing.values())
        self._missing = {}


def _is_running(task: Task[None]) -> bool:
    return task.started and not task.finished.is_set()
