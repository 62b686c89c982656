"""Colours, in two forms: a TextMate grammar, which needs no Python where it is used, and the tokens of a document.

VS Code and the playground read the grammar, so its patterns keep to what Oniguruma and JavaScript have in common.
`python -m prodsys.editor.colouring` prints it.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from prodsys.editor.document import Document
from prodsys.editor.index import BUILT_IN, FIELD, Index
from prodsys.editor.text import Range
from prodsys.editor.workspace import Workspace
from prodsys.errors import Span
from prodsys.language.parsing.table import NAME, NUMBER, PICTURE, STRING, table
from prodsys.language.words import built_in_functions, is_name, keywords

_LETTER = r"[\p{L}\p{M}\p{N}_]"
_NAME = rf"[\p{{L}}_]{_LETTER}*"
_LITERALS = {NUMBER: "number", STRING: "string", PICTURE: "string"}


def textmate_grammar() -> dict[str, Any]:
    def whole(words: list[str]) -> str:
        return f"(?:{'|'.join(words)})(?!{_LETTER})"

    reserved = [each for each in keywords() if not is_name(each)]
    free = whole([each for each in keywords() if is_name(each)])
    # A keyword that is free as a name is a keyword if a value follows it. After a name, that would be a syntax error.
    joins = whole(["and", "or", "in", "else", "then", "when", r"not\s+in"])
    starts_a_line = rf"""(?<![^\s])(?<![^\s]\s){free}(?=\s+(?!{joins})(?:{_LETTER}|["'“‘({{]|-\S)|\s*$)"""
    signs = "|".join(
        re.sub(r"[.*+|]", r"\\\g<0>", each) for each in table().fixed if re.fullmatch(r"[-+*/%|&<>=!:.]+", each)
    )
    matches = [
        ("comment.line.number-sign", "[#＃].*"),
        ("string.quoted", r""""(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|[“”][^“”"]*[“”"]?|[‘’][^‘’']*[‘’']?"""),
        ("constant.numeric", r"[0-9]+(?:\.[0-9]+)?"),
        ("constant.language", whole(["true", "false"])),
        ("keyword.control", whole(reserved)),
        ("keyword.control", starts_a_line),
        ("keyword.control", rf"{free}(?=\s+(?!{whole(reserved)}){_LETTER})"),
        ("entity.name.function", rf"(?<=rule ){_NAME}"),
        ("support.function", rf"{whole(built_in_functions())}(?=\()"),
        ("entity.name.function", rf"{_NAME}(?=\()"),
        ("entity.name.type", rf"{whole(['bool'])}|\p{{Lu}}{_LETTER}*"),
        ("variable.other", _NAME),
        ("keyword.operator", signs),
    ]
    picture = {"name": "string.quoted.triple.prodsys", "begin": '["“”]{3}', "end": '["“”]{3}'}
    patterns = [picture, *({"name": f"{scope}.prodsys", "match": pattern} for scope, pattern in matches)]
    return {"name": "prodsys", "scopeName": "source.prodsys", "patterns": patterns}


def coloured(workspace: Workspace, document: Document) -> Iterator[tuple[Range, str]]:
    """Each word and comment, line by line, and what it is: how its name is declared, "keyword", "string" and so on."""
    text, index = document.source.text, Index(workspace, document)
    declared = index.declared(0)
    kinds = {}
    for each in (each for each in index.occurrences if each.document is document):
        found, namespace = declared.get(each.meaning), each.meaning.namespace
        kinds[each.span.start] = found.kind if found else namespace if namespace in (BUILT_IN, FIELD) else "type"
    words, done = keywords(), 0
    for token, word, start, end in document.scanner.tokens():
        pieces = [(match.span(), "comment") for match in re.compile("[#＃].*").finditer(text, done, start)]
        kind = kinds.get(start) if token == NAME else _LITERALS.get(token)
        if kind := kind or ("keyword" if word in words else None):
            pieces += [(match.span(), kind) for match in re.compile(".+").finditer(text, start, end)]
        yield from ((document.text.range(Span(document.source, *span)), kind) for span, kind in pieces)
        done = end


if __name__ == "__main__":
    print(json.dumps(textmate_grammar(), indent=2))
