"""The declarations of a file, with those of each problem inside it."""

from typing import NamedTuple

from prodsys.editor.document import Document
from prodsys.editor.text import Range
from prodsys.language.syntax import Declaration, Definition, Rule

_LONGEST_NAME = 50


class Entry(NamedTuple):
    name: str
    keyword: str
    range: Range
    name_range: Range
    children: "list[Entry]"


def outline(document: Document) -> list[Entry]:
    entries = [_entry(document, each) for each in document.syntax.declarations]
    for name, declarations in document.syntax.problems:
        whole = name.span._replace(end=declarations[-1].span.end) if declarations else name.span
        children = [_entry(document, each) for each in declarations]
        entries.append(
            Entry(name.name, "problem", document.text.range(whole), document.text.range(name.span), children)
        )
    return entries


def _entry(document: Document, declaration: Declaration) -> Entry:
    whole = document.text.range(declaration.span)
    keyword = "rule" if isinstance(declaration, Rule) else declaration.keyword
    if isinstance(declaration, Rule | Definition):
        return Entry(declaration.name.name, keyword, whole, document.text.range(declaration.name.span), [])
    return Entry(declaration.span.excerpt(_LONGEST_NAME), keyword, whole, whole, [])
