"""The editor's services over the Language Server Protocol."""

import asyncio
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from prodsys.editor import colouring, completion, diagnostics, hover, index, outline, rename
from prodsys.editor.document import Document
from prodsys.editor.text import Position, Range
from prodsys.editor.workspace import Workspace
from prodsys.errors import InputError
from prodsys.views.tables import fenced

_PAUSE = 0.05  # seconds without a keystroke, after which a file is checked
_BREATH = 0.001  # seconds in which other messages are read
_Item, _Symbol, _Token = lsp.CompletionItemKind, lsp.SymbolKind, lsp.SemanticTokenTypes
# How each kind of word is shown in a completion, in the outline and in the text.
_KINDS = {
    "type": (_Item.Class, _Symbol.Class, _Token.Type),
    "const": (_Item.Constant, _Symbol.Constant, _Token.Variable),
    "state": (_Item.Field, _Symbol.Variable, _Token.Property),
    "def": (_Item.Function, _Symbol.Function, _Token.Function),
    "built-in": (_Item.Function, _Symbol.Function, _Token.Function),
    "heuristic": (_Item.Function, _Symbol.Function, _Token.Function),
    "rule": (_Item.Method, _Symbol.Method, _Token.Method),
    "problem": (_Item.Module, _Symbol.Namespace, _Token.Namespace),
    "symbol": (_Item.EnumMember, _Symbol.EnumMember, _Token.EnumMember),
    "field": (_Item.Property, _Symbol.Field, _Token.Property),
    "parameter": (_Item.Variable, _Symbol.Variable, _Token.Parameter),
    "file": (_Item.File, _Symbol.File, _Token.String),
    "keyword": (_Item.Keyword, _Symbol.Key, _Token.Keyword),
    "number": (_Item.Value, _Symbol.Number, _Token.Number),
    "string": (_Item.Value, _Symbol.String, _Token.String),
    "comment": (_Item.Text, _Symbol.String, _Token.Comment),
}
_OTHER = (_Item.Variable, _Symbol.Key, _Token.Variable)
_TOKEN_TYPES = sorted({each[2].value for each in _KINDS.values()})


class RulesServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__("prodsys", version("prodsys-search"), lsp.TextDocumentSyncKind.Full)
        self.files = Workspace()
        self.uris: dict[str, str] = {}  # of the open files, as the client spells them
        self.changes = 0

    def document(self, uri: str) -> Document:
        with _refusing():
            return self.files.document(_path(uri))

    def place(self, params: lsp.TextDocumentPositionParams) -> tuple[Workspace, Document, Position]:
        position = Position(params.position.line, params.position.character)
        return self.files, self.document(params.text_document.uri), position

    def location(self, found: index.Location) -> lsp.Location:
        return lsp.Location(self.uris.get(found.path) or from_fs_path(found.path) or "", _range(found.range))

    def neighbours(self, document: Document) -> Iterator[Path]:
        """The rule files that might use a document: those beside it, and those in the folders of the workspace."""
        yield from Path(document.path).parent.glob("*.rules")
        for uri in {*self.workspace.folders, *filter(None, [self.workspace.root_uri])}:
            for folder, subfolders, names in os.walk(_path(uri)):
                subfolders[:] = [each for each in subfolders if not each.startswith(".")]
                yield from (Path(folder, name) for name in names if name.endswith(".rules"))

    async def check(self, edit: tuple[Document, Position] | None, change: int) -> None:
        """Check the place of an edit, its file, and then the others, which may use it. Give way to a newer change."""

        async def is_stale_after(pause: float) -> bool:
            await asyncio.sleep(pause)
            return self.changes != change

        if await is_stale_after(_PAUSE):
            return
        if edit and (errors := diagnostics.errors_near(self.files, *edit)):
            self.publish(self.uris[edit[0].path], errors)
        for document in sorted(self.files.opened.values(), key=lambda each: not edit or each is not edit[0]):
            while diagnostics.check_a_little(self.files, document):
                if await is_stale_after(_BREATH):
                    return
            self.publish(self.uris[document.path], diagnostics.diagnostics(self.files, document))
            if await is_stale_after(_BREATH):
                return

    def publish(self, uri: str, marks: Iterable[diagnostics.Mark]) -> None:
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, list(map(_diagnostic, marks))))


server = RulesServer()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: lsp.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.files.encoding = lsp.PositionEncodingKind(server.workspace.position_encoding).value
    before = server.files.opened.get(os.path.realpath(_path(uri)))
    document = server.files.open(_path(uri), server.workspace.get_text_document(uri).source)
    server.uris[document.path] = uri
    unchanged = os.path.commonprefix([before.source.text if before else "", document.source.text])  # noqa: RUF071
    _check_soon((document, document.text.position(len(unchanged))))


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: lsp.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.files.close(_path(uri))
    server.uris = {path: each for path, each in server.uris.items() if each != uri}
    server.publish(uri, [])
    _check_soon(None)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _disk_changed(_: object) -> None:
    server.files.refresh()
    _check_soon(None)


_checks: set[asyncio.Task[None]] = set()  # the event loop holds its tasks only weakly


def _check_soon(edit: tuple[Document, Position] | None) -> None:
    server.changes += 1
    _checks.add(task := asyncio.create_task(server.check(edit, server.changes)))
    task.add_done_callback(_checks.discard)


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def _hover(params: lsp.TextDocumentPositionParams) -> lsp.Hover | None:
    if not (found := hover.hover(*server.place(params))):
        return None
    text = "\n\n".join(["\n".join(fenced([found.code], "prodsys")), *map(_markdown, found.notes)])
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text), _range(found.range))


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(params: lsp.TextDocumentPositionParams) -> lsp.Location | None:
    found = index.definition(*server.place(params))
    return server.location(found) if found else None


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def _references(params: lsp.TextDocumentPositionParams) -> list[lsp.Location]:
    files, document, position = server.place(params)
    return list(map(server.location, rename.references(files, document, position, server.neighbours(document))))


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=[".", '"']))
def _completion(params: lsp.TextDocumentPositionParams) -> list[lsp.CompletionItem]:
    replaced, choices = completion.completion(*server.place(params))
    return [
        lsp.CompletionItem(
            label,
            kind=_KINDS.get(kind, _OTHER)[0],
            detail=detail or None,
            text_edit=lsp.TextEdit(_range(replaced), label),
        )
        for label, kind, detail in choices
    ]


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(params: lsp.TextDocumentPositionParams) -> lsp.Range:
    with _refusing():
        return _range(rename.renamable(*server.place(params)).range)


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def _rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    files, document, position = server.place(lsp.TextDocumentPositionParams(params.text_document, params.position))
    with _refusing():
        places = rename.rename(files, document, position, params.new_name, server.neighbours(document))
    changes: dict[str, list[lsp.TextEdit]] = {}
    for place in map(server.location, places):
        changes.setdefault(place.uri, []).append(lsp.TextEdit(place.range, params.new_name))
    return lsp.WorkspaceEdit(changes=changes)


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    return list(map(_symbol, outline.outline(server.document(params.text_document.uri))))


@server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, lsp.SemanticTokensLegend(_TOKEN_TYPES, []))
def _colours(params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    """Each token is five numbers, and its place is counted from that of the one before."""
    data, last = list[int](), Position(0, 0)
    for (start, end), kind in colouring.coloured(server.files, server.document(params.text_document.uri)):
        column = start.character - (last.character if start.line == last.line else 0)
        token_type = _TOKEN_TYPES.index(_KINDS.get(kind, _OTHER)[2].value)
        data += [start.line - last.line, column, end.character - start.character, token_type, 0]
        last = start
    return lsp.SemanticTokens(data)


@contextmanager
def _refusing() -> Iterator[None]:
    """The editor shows the reason to its user."""
    try:
        yield
    except InputError as error:
        raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed.value) from None


def _path(uri: str) -> str:
    """A text that has never been saved counts as a file in the current folder."""
    return to_fs_path(uri) or re.sub(r"\W", "-", uri)


def _range(found: Range) -> lsp.Range:
    return lsp.Range(lsp.Position(*found.start), lsp.Position(*found.end))


def _diagnostic(mark: diagnostics.Mark) -> lsp.Diagnostic:
    message = "\n".join([mark.message, *mark.notes, *([f"hint: {mark.hint}"] if mark.hint else [])])
    severity = lsp.DiagnosticSeverity.Error if mark.severity == "error" else lsp.DiagnosticSeverity.Warning
    return lsp.Diagnostic(_range(mark.range), message, severity, source="prodsys")


def _symbol(entry: outline.Entry) -> lsp.DocumentSymbol:
    kind, children = _KINDS.get(entry.keyword, _OTHER)[1], list(map(_symbol, entry.children))
    return lsp.DocumentSymbol(
        entry.name, kind, _range(entry.range), _range(entry.name_range), detail=entry.keyword, children=children
    )


def _markdown(note: str) -> str:
    """Outside its pieces of code a note is plain text, and may be a user's comment."""
    return re.sub(r"(?<!`)(`[^`]+`)(?!`)|([\\`*_\[\]<>!#&|~])", lambda match: match[1] or f"\\{match[2]}", note)
