"""What loading a file finds on the disk, kept so that the same loading can be done again without that disk."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

Snapshot = dict[tuple[str, ...], Any]

_open: ContextVar[Snapshot | None] = ContextVar("snapshot", default=None)


@contextmanager
def using(snapshot: Snapshot) -> Iterator[None]:
    token = _open.set(snapshot)
    try:
        yield
    finally:
        _open.reset(token)


def snapshotted(look: Callable[P, T]) -> Callable[P, T]:
    """For a function that looks at the disk. While a snapshot is in use, its answers are taken from it or put on it."""

    @wraps(look)
    def recall(*arguments: P.args, **options: P.kwargs) -> T:
        if (snapshot := _open.get()) is None:
            return look(*arguments, **options)
        if (key := (look.__name__, *map(str, arguments))) not in snapshot:
            snapshot[key] = look(*arguments, **options)
        answer: T = snapshot[key]
        return answer

    return recall
