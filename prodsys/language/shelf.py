"""What loading a file finds on the disk, kept so that the same loading can be done again without that disk."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

Shelf = dict[tuple[str, ...], Any]

_open: ContextVar[Shelf | None] = ContextVar("shelf", default=None)


@contextmanager
def using(shelf: Shelf) -> Iterator[None]:
    token = _open.set(shelf)
    try:
        yield
    finally:
        _open.reset(token)


def shelved(look: Callable[P, T]) -> Callable[P, T]:
    """For a function that looks at the disk. While a shelf is in use, its answers are taken from it or put on it."""

    @wraps(look)
    def recall(*arguments: P.args, **options: P.kwargs) -> T:
        if (shelf := _open.get()) is None:
            return look(*arguments, **options)
        if (key := (look.__name__, *map(str, arguments))) not in shelf:
            shelf[key] = look(*arguments, **options)
        answer: T = shelf[key]
        return answer

    return recall
