"""The files of the page, kept in a folder so that `use` and `read` find them."""

from collections.abc import Mapping
from pathlib import Path

from prodsys.api.loading import load
from prodsys.editor.document import Document
from prodsys.editor.workspace import Workspace
from prodsys.errors import Diagnostic, InputError, file_errors
from prodsys.results.answers import Json
from prodsys.ruleset import RuleSet


class Project:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.workspace = folder.resolve(), Workspace()
        self._texts: dict[str, str] = {}
        self._loaded: dict[tuple[str, str | None], RuleSet] = {}

    def update(self, texts: Mapping[str, str]) -> None:
        """Make these the files, by name."""
        if texts == self._texts:
            return
        for name in self._texts.keys() - texts.keys():
            self.path(name).unlink()
            self.workspace.close(str(self.path(name)))
            del self._texts[name]
        self._loaded.clear()
        self.workspace.refresh()
        for name, text in texts.items():
            if self._texts.get(name) != text:
                with file_errors("store", name):
                    self.path(name).write_bytes(text.encode(errors="replace"))
                self._texts[name] = text

    def path(self, name: str) -> Path:
        if Path(name).name != name or name in ("", ".."):
            raise InputError(f"`{name}` cannot be the name of a file")
        return self.folder / name

    def document(self, name: str) -> Document:
        return self.workspace.open(str(self.path(name)), self._texts[name])

    def rules(self, name: str, problem: str | None) -> RuleSet:
        if (name, problem) not in self._loaded:
            self._loaded[name, problem] = load(self.path(name), problem=problem)
        return self._loaded[name, problem]

    def name_of(self, path: str) -> str | None:
        """None for a file that is not in the project, such as a bundled one."""
        return Path(path).name if Path(path).resolve().parent == self.folder else None

    def message(self, diagnostic: Diagnostic, severity: str = "error") -> Json:
        """A diagnostic, with the piece of source that it is about and, if that is in the project, its range."""
        message, span, hint, notes = diagnostic
        shown: Json = {"severity": severity, "message": message, "notes": notes, "hint": hint}
        if span and span.end and Path(span.source.name).is_file():
            shown["place"] = {"file": Path(span.source.name).name, "line": span.line, "code": span.text[:200]}
            if name := self.name_of(span.source.name):
                shown["place"]["range"] = self.document(name).text.range(span)
        return shown
