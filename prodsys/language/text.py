"""From the bytes of a file to a `Source`."""

import os
import re
import sys
from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path

from prodsys import inputs
from prodsys.errors import Diagnostic, InputError, Source, Span, file_errors
from prodsys.language.confinement import check_readable
from prodsys.language.snapshot import snapshotted

FILE_LIMIT = 8 << 20
"""Bytes in a rule file."""

UNSAVED: ContextVar[Mapping[str, str] | None] = ContextVar("unsaved", default=None)
"""The texts that are open in an editor, by real path. They are read in place of the files."""


@snapshotted
def read_file(path: str | Path, limit: int = FILE_LIMIT, errors: str = "strict") -> Source:
    """The text of a file, or of standard input for `-`."""
    name = "<stdin>" if path == "-" else str(path)
    if (unsaved := UNSAVED.get()) and (text := unsaved.get(os.path.realpath(path))) is not None:
        return Source(name, text)
    with file_errors("read", name):
        if path == "-":
            content = sys.stdin.buffer.read(limit + 1)
        else:
            check_readable(path)
            inputs.note(path)
            with open(path, "rb") as file:
                content = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"`{name}` is larger than the limit of {limit >> 20} MiB")
    return decode(name, content, errors)


def decode(name: str, content: bytes, errors: str = "strict") -> Source:
    """UTF-8, unless a byte-order mark says UTF-16 or UTF-32, as it does in what Windows PowerShell's `>` writes."""
    encoding = "utf-8"
    if not content[:4].isascii() or 0 in content[:4]:
        from json import detect_encoding  # only here, since importing it takes a millisecond

        encoding = detect_encoding(content)
    try:
        text = content.decode(encoding, errors)
    except UnicodeDecodeError:
        raise _not_text(name, content.decode(encoding, "replace")) from None
    if "\0" in text:
        raise _not_text(name, text)
    return make_source(name, text)


def make_source(name: str, text: str) -> Source:
    """A `Source` of any text, whatever its line ends, byte-order mark and way of writing accents."""
    text = text.removeprefix("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        from unicodedata import normalize

        text = text.encode(errors="replace").decode()  # a command line may hold lone surrogates
        text = normalize("NFC", re.sub("[\x85\u2028\u2029]", "\n", text))
    return Source(name, text)


def _not_text(name: str, text: str) -> InputError:
    """It points at the first character that could not be read."""
    source = make_source(name, text.replace("\0", "\ufffd"))
    start = source.text.index("\ufffd")
    hint = "save it as UTF-8: in most editors, choose Save As and set the encoding"
    return InputError(Diagnostic("this file is not UTF-8 text", Span(source, start, start + 1), hint))
