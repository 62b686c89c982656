"""Pausing Python's garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

loads_once = False  # set by a command that loads one file, and keeps it until the process ends


def spare_what_is_loaded() -> None:
    """Looking through a large file for cycles, even once, would take a fifth as long as loading it."""
    if loads_once:
        gc.freeze()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Building a large tree makes no cycles, but would spend half its time while Python looked for them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
