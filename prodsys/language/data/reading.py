"""`read`: the text of a file in or below the folder of the rule file that asks for it."""

import os
from pathlib import Path

from prodsys.errors import InputError, Source, shortened, similar
from prodsys.ir.values import Value
from prodsys.language.data import places
from prodsys.language.faults import Excess, Fault, Misuse, wrong
from prodsys.language.parsing.spelling import as_seen
from prodsys.language.snapshot import snapshotted
from prodsys.language.text import read_file

DATA_LIMIT = 64 << 20
"""Characters in all the files that one rule set reads."""

_ELSEWHERE = "copy the file there, or give it with `--input FILE` and use the constant `input`"


def as_data(source: Source) -> Source:
    """A text without the differences that its author cannot see, as in a string or picture."""
    return source._replace(text=as_seen(source.text))


class DataFiles:
    """The files of one rule set. They are read while it is loaded, so a plan or a typed expression reads none."""

    def __init__(self) -> None:
        self.is_loading = True
        self._found: dict[tuple[str, str], str | Fault] = {}
        self._size = 0

    def read(self, asker: Source, name: Value) -> str:
        if not isinstance(name, str):
            raise wrong("the name of a file", name)
        if (asker.name, name) not in self._found:
            if not self.is_loading:
                raise Misuse("files are read only while a rule file is loaded", "give the text a name with `const`")
            try:
                self._found[asker.name, name] = self._text(asker.name, name)
            except Fault as fault:
                self._found[asker.name, name] = fault
        if isinstance(found := self._found[asker.name, name], Fault):
            raise found
        return found

    def _text(self, asker: str, name: str) -> str:
        try:
            source = as_data(read_file(_confined(asker, name)))
        except InputError as error:
            fault = Fault(error.diagnostics[0].message, error.diagnostics[0].hint)
            fault.span = error.diagnostics[0].span
            raise fault from None
        self._size += len(source.text)
        if self._size > DATA_LIMIT:
            raise Excess(f"the files that are read have more than {DATA_LIMIT >> 20} MiB together, which is the limit")
        places.note_source(source)
        return source.text


@snapshotted
def _confined(asker: str, name: str) -> str:
    """The path of a file that `asker` may read. For `--set`, the folder is the current one."""
    shown = shortened(name, 200)
    if asker != "--set" and (asker.startswith(("<", "/dev/", "/proc/")) or not os.path.isdir(Path(asker).parent)):
        hint = "save the rules in a file, or give the data with `--input FILE` and use the constant `input`"
        raise Misuse("these rules are not in a file, so they have no folder to read from", hint)
    folder = Path(asker).parent
    path = folder / name
    if "\0" in name or os.path.isabs(name) or not _is_within(path, folder):
        raise Misuse(f"`{shown}` is outside the folder of this rule file, so it is not read", _ELSEWHERE)
    if not os.path.isfile(path):
        neighbours = os.listdir(path.parent) if os.path.isdir(path.parent) and _is_within(path.parent, folder) else []
        close = similar(path.name, neighbours[:1000]) if len(name) < 200 else None
        raise Fault(f"there is no file `{shown}` beside this rule file", close or _ELSEWHERE)
    return os.path.join(os.curdir, path) if path == Path("-") else str(path)  # `-` alone is standard input


def _is_within(path: Path, folder: Path) -> bool:
    """Both as it is written, and once its links are followed."""
    return all(Path(full(path)).is_relative_to(full(folder)) for full in (os.path.abspath, os.path.realpath))
