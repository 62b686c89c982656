"""The one policy for going native: work begins in Python, and moves once it has taken as long as moving would."""

import math
from collections.abc import Callable

from prodsys.native.resources import why_no_native_tier
from prodsys.search.monitor import Monitor

# Seconds that it takes, roughly, to load machine code from the cache, and to compile some.
_LOADING, _COMPILING = 0.02, 0.6


def can_go_native(monitor: Monitor) -> bool:
    """That takes a compiler, and a watcher thread, without which nothing could stop machine code at a limit."""
    return not monitor.needs_polling and not why_no_native_tier()


class NativePolicy:
    """`allowance` is how many seconds Python may have. It grows if the machine code turns out not to be cached."""

    def __init__(self, monitor: Monitor, is_cached: Callable[[], bool] | None = None) -> None:
        self._monitor, self._is_cached = monitor, is_cached
        self.allowance = (_LOADING if is_cached else _COMPILING) if can_go_native(monitor) else math.inf

    def is_due(self, spent: float) -> bool:
        """Whether to go native after so many seconds in Python. Raises `Stopped` at a limit."""
        if spent >= self.allowance and self._is_cached:
            if not self._monitor.wait(self._is_cached, abandon=True):  # asking generates code, which may take long
                self.allowance = _COMPILING
            self._is_cached = None
        return spent >= self.allowance
