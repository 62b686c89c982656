"""Which files a piece of work has read, so that no output replaces one and no saved result outlives one."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_recordings: list[dict[str, str]] = []  # the innermost is last


@contextmanager
def recording() -> Iterator[dict[str, str]]:
    """Gives each file that is read meanwhile, with the `version` that it had at first."""
    _recordings.append({})
    try:
        yield _recordings[-1]
    finally:
        _recordings.pop()


def is_recording() -> bool:
    return bool(_recordings)


def note(path: str | os.PathLike[str]) -> None:
    if _recordings:
        _recordings[-1].setdefault(os.fspath(path), version(path))


def recorded() -> list[str]:
    return list(_recordings[-1]) if _recordings else []


def version(path: str | os.PathLike[str]) -> str:
    """A text that changes whenever the file is written, replaced, made or removed."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@cache
def watch_python_code(is_library: Callable[[str], bool]) -> None:
    """From now on, also note what Python code opens. A hook cannot be removed, so wait until a user's code is run."""
    from importlib.util import source_from_cache

    from prodsys.files import cache_folder

    not_inputs = (os.path.join(os.path.abspath(cache_folder()), ""), "/dev/", "/proc/", "/sys/")
    is_library(__file__)  # whatever it imports must be loaded before the hook calls it

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect") or not _recordings or isinstance(arguments[0], int):
            return
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            return
        path = os.fsdecode(arguments[0])
        if path.endswith(f".{sys.implementation.cache_tag}.pyc") and "__pycache__" in path:
            path = source_from_cache(path)
        if not is_library(whole := os.path.abspath(path)) and not whole.startswith(not_inputs):
            note(path)

    sys.addaudithook(hook)
