"""Keeping a submitted file to its own folder, and away from the other submissions."""

import os
from collections.abc import Iterable
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from prodsys.errors import Diagnostic, InputError
from prodsys.files import RULESETS

Identity = tuple[int, int]  # of a file or folder, however its name is spelt or linked

HANDOUT = "handout"  # what the name of a file or folder for all the students begins with
_HOW_TO_SHARE = f"to share a file, begin its name with `{HANDOUT}`, or let the reference `use` or `read` it"


class Confinement(NamedTuple):
    """A neighbour that is not being marked may be a submission too. So in a shared folder only handouts are read."""

    file: str
    others: frozenset[Identity] = frozenset()  # every submitted file, and every folder that holds one
    handouts: frozenset[Identity] | None = None  # the reference's files. None if the folder is the file's own

    def check(self, path: str | Path) -> None:
        real, folder = Path(os.path.realpath(path)), Path(os.path.realpath(Path(self.file).parent))
        is_own = real == folder / Path(self.file).name or (not self.others and real == Path(self.file).resolve())
        if is_own or real.is_relative_to(os.path.realpath(RULESETS)):
            return
        if not real.is_relative_to(folder):
            hint = "a file that is being marked may use only the bundled rule sets, and files in or below its folder"
            raise InputError(Diagnostic(f"`{path}` is outside the folder of this file, so it is not read", None, hint))
        if _identity(real) in (self.handouts or ()) or real.relative_to(folder).as_posix().startswith(HANDOUT):
            return
        below = (each for each in (real, *real.parents) if folder in each.parents)
        if not self.others.isdisjoint(map(_identity, below)):
            raise InputError(f"`{path}` belongs to another submission, so it is not read")
        if self.handouts is not None:
            message = f"`{path}` may belong to another submission, so it is not read"
            raise InputError(Diagnostic(message, None, _HOW_TO_SHARE))


CONFINEMENT: ContextVar[Confinement | None] = ContextVar("confinement", default=None)


def identities(paths: Iterable[str | Path]) -> frozenset[Identity]:
    return frozenset(filter(None, map(_identity, paths)))


def _identity(path: str | Path) -> Identity | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def check_readable(path: str | Path) -> None:
    if confinement := CONFINEMENT.get():
        confinement.check(path)
