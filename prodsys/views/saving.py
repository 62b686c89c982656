"""Writing the files that users ask for. A file is replaced whole or not at all, and never if it is an input."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from prodsys import inputs
from prodsys.errors import Diagnostic, InputError, file_errors

_SOURCES = {".rules": "a rule file", ".pddl": "a rule file", ".py": "a Python file"}


def check_target(path: Path, *named: object) -> None:
    """Before the work begins, refuse a file that cannot be written, or that is source text or a `named` input."""
    if str(path) == "-":
        raise InputError("`-` cannot be written to: give the name of a file")
    if not os.path.isdir(path.parent):
        raise InputError(f"cannot write `{path}`: there is no folder `{path.parent}`")
    if os.path.isfile(path):
        _refuse_input(path, *named)
        if source := _SOURCES.get(path.resolve().suffix.lower()):
            raise _refusal(path, source)
        if _holds_rules(path):
            raise _refusal(path, "a rule file")


def check_new_target(path: Path, overwrite: bool, *named: object) -> None:
    """For a file that may have been worked on by hand since it was written."""
    check_target(path, *named)
    if path.is_file() and not overwrite:
        raise InputError(Diagnostic(f"`{path}` exists already", None, "choose another name, or add `--overwrite`"))


def save(path: Path, content: str | bytes) -> None:
    data = content.replace("\n", os.linesep).encode(errors="replace") if isinstance(content, str) else content
    with file_errors("write", path):
        is_stream = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
        if is_stream or (path.exists() and not path.is_file()):  # a device or a pipe cannot be replaced
            path.write_bytes(data)
        else:
            _refuse_input(path)  # the work may have read more than was named
            _replace(Path(os.path.realpath(path)), data)


def _replace(path: Path, data: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = path.with_name(f".prodsys-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # there may be no earlier file, or no permissions on this file system
                draft.chmod(path.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _refuse_input(path: Path, *named: object) -> None:
    for each in (*named, *inputs.recorded()):
        if isinstance(each, str | Path) and os.path.isfile(each) and path.exists() and path.samefile(each):
            raise _refusal(path, "an input of this command")


def _refusal(path: Path, what: str) -> InputError:
    return InputError(Diagnostic(f"`{path}` is {what}, so it is not overwritten", None, "choose another name"))


def _holds_rules(path: Path) -> bool:
    from prodsys.language.parsing.parse import parse_file
    from prodsys.language.text import read_file

    with suppress(InputError), inputs.recording():  # this look does not make it an input
        return any(parse_file(read_file(path)))
    return False
