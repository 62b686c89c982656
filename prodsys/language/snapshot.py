"""What loading a file finds on the disk, kept so that the same loading can be done again without that disk."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

Snapshot = dict[tuple[str, ...], Any]

SNAPSHOT: ContextVar[Snapshot | None] = ContextVar("snapshot", default=None)  # the one in use


def snapshotted(look: Callable[P, T]) -> Callable[P, T]:
    """For a function that looks at the disk. While a snapshot is in use, its answers are taken from it or put on it."""

    @wraps(look)
    def recall(*arguments: P.args, **options: P.kwargs) -> T:
        if (snapshot := SNAPSHOT.get()) is None:
            return look(*arguments, **options)
        if (key := (look.__name__, *map(str, arguments))) not in snapshot:
            snapshot[key] = look(*arguments, **options)
        answer: T = snapshot[key]
        return answer

    return recall
