"""`prodsys lsp` as a process, through an LSP client. The lines have Chinese names and emoji before the cursor."""

import asyncio
import sys

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

BASE = 'const 图 = "😀🧩" const 层数 = 2 + 1  # <b>高度</b>\r\n'
MAIN = """\
use "底座.rules"
state 位置: 0..层数
rule 上 when 图 != "😀😀" and 位置 < 层数 then 位置 := 位置 + 1
start 位置 = 0
goal 图 != "e\u0301🧩" and 位置 == 层数
"""
UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}


class Editor:
    def __init__(self, folder, encoding):
        self.client, self.encoding, self.published = LanguageClient("test", "1"), encoding, asyncio.Queue()
        self.folder, self.base, self.main = folder, folder / "底座.rules", folder / "塔.rules"
        self.shown = []
        self.base.write_bytes(BASE.encode())
        self.document = lsp.TextDocumentIdentifier(self.main.as_uri())
        self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))

    async def start(self):
        await self.client.start_io(sys.executable, "-m", "prodsys", "lsp")
        capabilities = lsp.ClientCapabilities(general=lsp.GeneralClientCapabilities(position_encodings=[self.encoding]))
        await self.client.initialize_async(lsp.InitializeParams(capabilities, root_uri=self.folder.as_uri()))
        self.client.initialized(lsp.InitializedParams())
        item = lsp.TextDocumentItem(self.document.uri, "prodsys", 1, MAIN)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    async def type(self, text):
        document = lsp.VersionedTextDocumentIdentifier(2, self.document.uri)
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        while (published := list((await self.published.get()).diagnostics)) == self.shown:
            pass
        self.shown = published
        return published

    def range(self, text, line, word):
        """Of the last `word` on a line."""
        codec, size = UNITS[self.encoding]
        before = text.split("\n")[line].rpartition(word)[0]
        return lsp.Range(*(lsp.Position(line, len(each.encode(codec)) // size) for each in (before, before + word)))


async def converse(editor):
    client, document = editor.client, editor.document
    assert not (await editor.published.get()).diagnostics
    on_constant = editor.range(MAIN, 4, "层数")

    shown = await client.text_document_hover_async(lsp.HoverParams(document, on_constant.start))
    assert shown.range == on_constant
    assert shown.contents.value.split("\n\n") == [
        *["```prodsys\nconst 层数 = 2 + 1\n```", "A number: `3`", r"\<b\>高度\</b\>", "From `底座.rules`."]
    ]
    found = await client.text_document_definition_async(lsp.DefinitionParams(document, on_constant.start))
    assert found == lsp.Location(editor.base.as_uri(), editor.range(BASE, 0, "层数"))

    edit = await client.text_document_rename_async(lsp.RenameParams(document, on_constant.start, "高"))
    assert {uri: [each.range for each in edits] for uri, edits in edit.changes.items()} == {
        editor.base.as_uri(): [found.range],
        document.uri: [editor.range(MAIN, line, "层数") for line in (1, 2, 4)],
    }
    with pytest.raises(JsonRpcException, match="`位置` already means something else"):
        await client.text_document_rename_async(lsp.RenameParams(document, on_constant.start, "位置"))

    symbols = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(document))
    assert [(each.name, each.detail) for each in symbols[1:3]] == [("位置", "state"), ("上", "rule")]
    colours = await client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(document))
    assert colours.data[-3] == on_constant.end.character - on_constant.start.character

    half_typed = MAIN.replace("== 层数", "== 层")
    (error,) = await editor.type(half_typed)
    assert error.range == editor.range(half_typed, 4, "层")
    assert error.message == "unknown name `层`\nhint: did you mean `层数`?"
    items = await client.text_document_completion_async(lsp.CompletionParams(document, error.range.end))
    assert lsp.TextEdit(error.range, "层数") in [each.text_edit for each in items]
    assert not await editor.type(MAIN)

    await client.shutdown_async(None)
    client.exit(None)


@pytest.mark.parametrize("encoding", UNITS)
def test_a_session(tmp_path, encoding):
    async def session():
        editor = Editor(tmp_path, encoding)
        await editor.start()
        try:
            await asyncio.wait_for(converse(editor), 120)
        finally:
            editor.client.protocol.writer.close()
            await editor.client.stop()

    asyncio.run(session())
