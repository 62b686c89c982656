"""The files that are open in an editor, and those that they use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from json import detect_encoding
from pathlib import Path

from prodsys.editor.document import Document
from prodsys.editor.text import Text
from prodsys.errors import InputError, Span, file_errors
from prodsys.language.layers import find_rule_file
from prodsys.language.rulefile import RuleFile, load_source
from prodsys.language.text import FILE_LIMIT, UNSAVED, read_file
from prodsys.results.trees import children_first
from prodsys.scoped import setting


class Workspace:
    """Paths are real paths, so that a file has one name however it is reached."""

    def __init__(self) -> None:
        self.encoding = "utf-16"  # in which the editor counts positions
        self.opened: dict[str, Document] = {}
        self._on_disk: dict[str, Document] = {}
        self._loaded: dict[tuple[str, str | None], RuleFile | InputError] = {}

    def open(self, path: str, typed: str) -> Document:
        """Take `typed` as the text of a file, until it is closed."""
        path = os.path.realpath(path)
        if path not in self.opened or self.opened[path].text.typed != typed:
            self.opened[path] = Document(Text(path, typed, self.encoding))
            self.refresh()
        return self.opened[path]

    def close(self, path: str) -> None:
        self.opened.pop(os.path.realpath(path), None)
        self.refresh()

    def refresh(self) -> None:
        """Forget what was loaded, since a file has changed."""
        self._loaded.clear()

    def document(self, path: str | Path) -> Document:
        """An open file, or else the file as it is now on the disk."""
        path = os.path.realpath(path)
        if path in self.opened:
            return self.opened[path]
        read_file(path)  # which refuses what is too large, or is no text
        with file_errors("read", path):
            content = Path(path).read_bytes()
        typed = content.decode(detect_encoding(content))  # with its accents as they are, since positions count them
        if path not in self._on_disk or self._on_disk[path].text.typed != typed:
            self._on_disk[path] = Document(Text(path, typed, self.encoding))
        return self._on_disk[path]

    def used_by(self, document: Document) -> Iterator[tuple[Document, Span]]:
        """Each file that `document` names in a `use` and that can be read, with the place of that name."""
        for name, span in document.uses():
            with suppress(InputError):
                yield self.document(find_rule_file(name, Path(document.path).parent, span)), span

    def layers(self, document: Document) -> list[Document]:
        """The document and all that it uses, the highest layer first."""
        lowest_first = children_first(document, lambda each: [used for used, _ in self.used_by(each)])
        return list(lowest_first)[::-1]

    def has_loaded(self, document: Document, problem: str | None) -> bool:
        return (document.path, problem) in self._loaded

    def load(self, document: Document, problem: str | None = None) -> RuleFile | InputError:
        """The checked file, or what is wrong with it."""
        if (document.path, problem) not in self._loaded:
            self._loaded[document.path, problem] = self._check(document, problem)
        return self._loaded[document.path, problem]

    def _check(self, document: Document, problem: str | None) -> RuleFile | InputError:
        if len(document.source.text) > FILE_LIMIT:
            return InputError(f"this file is larger than the limit of {FILE_LIMIT >> 20} MiB")
        try:
            with setting(UNSAVED, {path: each.source.text for path, each in self.opened.items()}):
                return load_source(document.source, problem)
        except InputError as error:
            return error
