"""Keeping a submitted file to its own folder, and away from the other submissions."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from prodsys.errors import Diagnostic, InputError
from prodsys.files import RULESETS

Identity = tuple[int, int]  # of a file or folder, however its name is spelt or linked


class Confinement(NamedTuple):
    file: str
    others: frozenset[Identity] = frozenset()  # every submitted file, and every folder that holds one

    def check(self, path: str | Path) -> None:
        real, folder = Path(os.path.realpath(path)), Path(os.path.realpath(Path(self.file).parent))
        is_own = real == folder / Path(self.file).name or (not self.others and real == Path(self.file).resolve())
        if is_own or real.is_relative_to(os.path.realpath(RULESETS)):
            return
        if not real.is_relative_to(folder):
            hint = "a file that is being marked may use only the bundled rule sets, and files in or below its folder"
            raise InputError(Diagnostic(f"`{path}` is outside the folder of this file, so it is not read", None, hint))
        below = (each for each in (real, *real.parents) if folder in each.parents)
        if not self.others.isdisjoint(map(_identity, below)):
            raise InputError(f"`{path}` belongs to another submission, so it is not read")


_current: ContextVar[Confinement | None] = ContextVar("confinement", default=None)


def identities(files: Iterable[str]) -> frozenset[Identity]:
    return frozenset(filter(None, (_identity(each) for file in files for each in (file, Path(file).parent))))


def _identity(path: str | Path) -> Identity | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


@contextmanager
def confined(confinement: Confinement | None) -> Iterator[None]:
    token = _current.set(confinement)
    try:
        yield
    finally:
        _current.reset(token)


def check_readable(path: str | Path) -> None:
    if confinement := _current.get():
        confinement.check(path)
