"""The one policy for going native: work begins in Python, and goes on there until its machine code is ready."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from prodsys.native.cores import Task, cores
from prodsys.native.resources import why_no_native_tier
from prodsys.search.monitor import Monitor

if TYPE_CHECKING:
    from prodsys.native.toolchain import Compilation

# Seconds of work in Python.
LOADING = 0.02  # until the cache is looked at; loading machine code takes about as long
_COMPILING = 0.1  # until Numba is started for what is missing
PATIENCE = 0.6  # until it is worth doing more for the native tier, although Numba has yet to do its part


def can_go_native(monitor: Monitor) -> bool:
    """That takes a compiler, and a watcher thread, without which nothing could stop machine code at a limit."""
    return not monitor.needs_polling and not why_no_native_tier()


class NativePolicy:
    """Each of `needs` lists hand-written code that the work needs. Those that are quickest to ask come first.

    Generated code is not waited for, since it compiles in a moment.
    """

    def __init__(self, monitor: Monitor, *needs: Callable[[], Sequence["Compilation"]]) -> None:
        self._monitor, self._needs = monitor, list(needs)
        self._is_possible = can_go_native(monitor)
        self._missing: list[Compilation] = []
        self._begun: set[Path] = set()
        self._tasks: list[Task[None]] = []

    def is_due(self, spent: float) -> bool:
        """Whether to go native after so many seconds in Python. Raises `Stopped` at a limit."""
        if not self._is_possible or spent < LOADING:
            return False
        while self._needs and (self._is_ready() or (spent >= PATIENCE and self._has_spare_core())):
            needed = self._monitor.wait(self._needs.pop(0), abandon=True)  # asking may generate code
            self._missing += [each for each in needed if each.entry not in self._begun and not each.is_cached()]
        if self._missing and spent >= _COMPILING:
            self._begin_compiling()
        return self._is_ready()

    def _is_ready(self) -> bool:
        return not self._missing and all(task.finished.is_set() or not task.started for task in self._tasks)

    def _has_spare_core(self) -> bool:
        """A second compiler must not take the core on which Python works."""
        return 1 + len(self._tasks) < cores(within_quota=False)

    def _begin_compiling(self) -> None:
        from prodsys.native.background import compile_aside

        self._tasks.append(Task(partial(compile_aside, self._missing), daemon=True))
        self._begun |= {each.entry for each in self._missing}
        self._missing = []
