"""What may be typed at the cursor. The parser says which keywords fit, and whether a name does."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from prodsys.editor.document import Document
from prodsys.editor.hover import signature
from prodsys.editor.index import FIELD, VALUE, Index
from prodsys.editor.text import Position, Range
from prodsys.editor.workspace import Workspace
from prodsys.errors import InputError, Span, one_line, shortened
from prodsys.files import bundled_rule_sets
from prodsys.language.parsing.builders import BUILDERS
from prodsys.language.parsing.table import JUNK, NAME, NUMBER, PICTURE, STRING, Stuck, Token, run
from prodsys.language.words import built_in_functions, keywords

_LONGEST_DETAIL = 60
_IN_A_USE = re.compile(r"""\s*use\s*["']([^"'\n]*)""")


class Choice(NamedTuple):
    label: str
    kind: str  # "keyword", "built-in", "local", "file", or how the name is declared
    detail: str = ""


class Completion(NamedTuple):
    range: Range  # of what a choice replaces
    choices: list[Choice]


def completion(workspace: Workspace, document: Document, position: Position) -> Completion:
    offset, text = document.text.offset(position), document.source.text
    if in_use := _IN_A_USE.fullmatch(text, text.rfind("\n", 0, offset) + 1, offset):
        start, choices = in_use.start(1), _files(document)
    else:
        start = offset
        while start and f"_{text[start - 1]}".isidentifier():
            start -= 1
        is_number = text[start:offset][:1].isdigit()
        choices = iter(()) if is_number else _words(workspace, document, start)
    distinct: dict[str, Choice] = {}
    for each in choices:
        distinct.setdefault(each.label, each)
    return Completion(document.text.range(Span(document.source, start, offset)), list(distinct.values()))


def _files(document: Document) -> Iterator[Choice]:
    for path in sorted(Path(document.path).parent.glob("*.rules")):
        if path != Path(document.path):
            yield Choice(path.name, "file")
    yield from (Choice(f"{name}.rules", "file", "bundled") for name in bundled_rule_sets())


def _words(workspace: Workspace, document: Document, start: int) -> Iterator[Choice]:
    first, last = document.declaration_around(start)
    tokens = document.tokens(first, last)
    before = [each for each in tokens if each[2] < start]
    if _is_in_text(document, before, first, start):
        return
    parser = _parser_after(document, before, start)
    previous = [word for _, word, _, _ in before[-2:]]
    if previous[-1:] == ["."]:
        yield from _after_a_dot(Index(workspace, document), start, is_goal=previous[0] == "goal")
        return
    takes_a_value = parser is None or parser.would_take(NUMBER)
    if takes_a_value:
        yield from _locals(tokens, start)
        yield from _declared(Index(workspace, document), start, VALUE)
        yield from (Choice(name, "built-in") for name in built_in_functions())
        yield Choice("bool", "type")
    elif parser and _takes_a_variable(document, before, start):
        yield from (each for each in _declared(Index(workspace, document), start, VALUE) if each.kind == "state")
    yield from (Choice(word, "keyword") for word in keywords() if parser is None or parser.would_take(word))


def _is_in_text(document: Document, before: list[Token], first: int, start: int) -> bool:
    """Whether the cursor is in a string, a picture or a comment."""
    kind, word, _, end = before[-1] if before else ("", "", first, first)
    if kind in (STRING, PICTURE) and start < end:
        return True
    if kind == JUNK and word[0] in "\"'“‘" and start <= end:
        return True
    return any(sign in document.source.text[end:start].rpartition("\n")[2] for sign in "#＃")


def _parser_after(document: Document, tokens: list[Token], offset: int) -> Stuck | None:
    """The parser once it has read `tokens`, or None if they have a mistake."""
    end = (JUNK, "", offset, offset)
    try:
        run("file", document.source, [*tokens, end], BUILDERS)
    except Stuck as stuck:
        return stuck if stuck.token == end else None
    except InputError:
        pass
    return None


def _takes_a_variable(document: Document, before: list[Token], offset: int) -> bool:
    """Whether a name here would be given a value by an effect or a start, and would not be a new one."""
    parser = _parser_after(document, [*before, (NAME, "_", offset, offset)], offset)
    return parser is not None and parser.would_take("[") and before[-1][1] not in ("const", "state")


def _locals(tokens: list[Token], cursor: int) -> Iterator[Choice]:
    """From the tokens of the declaration, which seldom parses just now. A `for` may come after its name is used."""
    kinds = [token[0] for token in tokens]
    in_parameters = in_pattern = False
    depth = 0
    for number, (kind, word, start, _) in enumerate(tokens):
        depth += (kind in ("(", "[", "{")) - (kind in (")", "]", "}"))
        opens_parameters = kind == "(" and number >= 2 and kinds[number - 2] in ("rule", "def")
        in_parameters = opens_parameters or (in_parameters and depth > 0)
        in_pattern = kind == "for" or (kind == "let" and start < cursor) or (in_pattern and kind not in ("in", "="))
        is_parameter = in_parameters and depth == 1 and kinds[number - 1] in ("(", ",")
        if kind == NAME and (is_parameter or in_pattern) and start != cursor:
            yield Choice(word, "local")


def _declared(index: Index, offset: int, namespace: str) -> Iterator[Choice]:
    for meaning, found in index.declared(offset).items():
        if meaning.namespace == namespace:
            detail = shortened(one_line(signature(found)), _LONGEST_DETAIL)
            yield Choice(meaning.name, found.kind or "", detail)


def _after_a_dot(index: Index, offset: int, is_goal: bool) -> Iterator[Choice]:
    if is_goal:
        yield from (each for each in _declared(index, offset, VALUE) if each.kind == "state")
    else:
        yield from _declared(index, offset, FIELD)
        yield from (Choice(name, "field") for name in ("row", "col"))
