"""The one policy for going native: work begins in Python, and moves once it has taken as long as moving would."""

import math
from collections.abc import Callable

from prodsys.search.monitor import Monitor

# Seconds that it takes, roughly, to load machine code from the cache, and to compile some.
_LOADING, _COMPILING = 0.02, 0.6


class NativePolicy:
    """`allowance` is how many seconds Python may have. It grows if the machine code turns out not to be cached.

    Without a watcher thread nothing could stop machine code at a limit, so the work stays in Python.
    """

    def __init__(self, monitor: Monitor, is_cached: Callable[[], bool] | None = None) -> None:
        self._monitor, self._is_cached = monitor, is_cached
        self.allowance = math.inf if monitor.needs_polling else _LOADING if is_cached else _COMPILING

    def is_due(self, spent: float) -> bool:
        """Whether to go native after so many seconds in Python. Raises `Stopped` at a limit."""
        if spent >= self.allowance and self._is_cached:
            if not self._monitor.wait(self._is_cached, abandon=True):  # asking generates code, which may take long
                self.allowance = _COMPILING
            self._is_cached = None
        return spent >= self.allowance
