"""How the user's limits reach long work that knows no monitor: loading a file, replaying a plan, drawing a picture."""

from collections.abc import Callable
from contextvars import ContextVar

CHECK: ContextVar[Callable[[], None] | None] = ContextVar("check", default=None)  # set by `Monitor.covering`


def checkpoint() -> None:
    """Call it often in long work. It raises if the work is to stop."""
    if check := CHECK.get():
        check()
