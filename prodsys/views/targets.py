"""Writing the files that users ask for."""

import os
from contextlib import suppress
from pathlib import Path

from prodsys.errors import Diagnostic, InputError, file_errors


def check_target(path: Path, *inputs: object) -> None:
    """Before the work begins, refuse a file that cannot be written, or that is a rule file or one of the inputs."""
    if str(path) == "-":
        raise InputError("`-` cannot be written to: give the name of a file")
    if not os.path.isdir(path.parent):
        raise InputError(f"cannot write `{path}`: there is no folder `{path.parent}`")
    if os.path.isfile(path):
        is_input = any(isinstance(each, str | Path) and os.path.isfile(each) and path.samefile(each) for each in inputs)
        if is_input or path.resolve().suffix.lower() in (".rules", ".pddl") or _holds_rules(path):
            what = "an input of this command" if is_input else "a rule file"
            raise InputError(Diagnostic(f"`{path}` is {what}, so it is not overwritten", None, "choose another name"))


def _holds_rules(path: Path) -> bool:
    from prodsys.language.parsing.parse import parse_file
    from prodsys.language.text import read_file

    with suppress(InputError):
        return any(parse_file(read_file(path)))
    return False


def save(path: Path, content: str | bytes) -> None:
    with file_errors("write", path):
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        else:
            path.write_bytes(content)
