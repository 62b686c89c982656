"""The brackets and words of a PDDL text, each with its place. What they mean is decided elsewhere."""

from __future__ import annotations

import re
from collections.abc import Iterator

from prodsys.errors import Diagnostic, InputError, Source, Span

DEEPEST = 100  # the translator recurses on brackets

# No name starts with `-`, so `-bulb` is the dash before a type, and the type.
_TOKEN = re.compile(r";.*|[()]|-(?=[A-Za-z])|\??[^\s();?]+|\?")
_FOREIGN = re.compile(r"""[^!-~]|[,@"'{}\[\]]""")


class Word(str):
    """In lower case, since PDDL ignores case."""

    span: Span


class Form(list["Word | Form"]):
    span: Span


Node = Word | Form


def error(message: str, node: Node, hint: str | None = None) -> InputError:
    return InputError(Diagnostic(message, node.span, hint))


def read_forms(source: Source, start: int = 0, end: int | None = None) -> Form:
    """All that stands between two offsets, as if it were in brackets."""
    end = len(source.text) if end is None else end
    whole = Form()
    whole.span = Span(source, start, end)
    opened = [whole]
    for token in _TOKEN.finditer(source.text, start, end):
        text, span = token[0], Span(source, *token.span())
        if text == ")":
            if len(opened) == 1:
                raise _unbalanced("this `)` closes nothing", span, whole)
            closed = opened.pop()
            closed.span = Span(source, closed.span.start, span.end)
        elif text == "(":
            form = Form()
            form.span = span
            opened[-1].append(form)
            opened.append(form)
            if len(opened) > DEEPEST:
                raise InputError(Diagnostic(f"brackets are nested more than {DEEPEST} deep, which is the limit", span))
        elif text[0] != ";":
            if foreign := _FOREIGN.search(text):
                place = Span(source, span.start + foreign.start(), span.start + foreign.end())
                hint = "names are made of ASCII letters, digits, `-` and `_`; a comment starts with `;`"
                raise InputError(Diagnostic(f"`{foreign[0]}` cannot stand in PDDL", place, hint))
            word = Word(text.lower())
            word.span = span
            opened[-1].append(word)
    if len(opened) > 1:
        raise _unbalanced("this `(` is never closed", opened[-1].span, whole)
    return whole


def _unbalanced(message: str, span: Span, whole: Form) -> InputError:
    """Sections stand directly in `define`, so the first that does not shows where the brackets went wrong."""
    for definition in whole:
        if is_section(definition):
            return error("this section stands outside `define`", definition, "there is one `)` too many before it")
        for section in definition:
            if isinstance(section, Form) and is_section(section) and _holds_section(section):
                return error("this section is never closed", section[0], "a `)` is missing in it")
    return InputError(Diagnostic(message, span))


def _holds_section(form: Form) -> bool:
    return any(is_section(inner) for part in form for inner in descendants(part))


def is_section(node: Node) -> bool:
    return head(node).startswith(":")


def head(node: Node) -> str:
    """The word that a form begins with, if any."""
    return node[0] if isinstance(node, Form) and node and isinstance(node[0], Word) else ""


def descendants(node: Node) -> Iterator[Node]:
    """The node and all that are inside it, in the order of the text."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node) if isinstance(node, Form) else ()


def written(node: Node, binding: dict[str, str] | None = None) -> str:
    if isinstance(node, Word):
        return binding.get(node, node) if binding else node
    return f"({' '.join([written(part, binding) for part in node])})"


def conjuncts(node: Node) -> list[Node]:
    """The parts of a condition or effect between its `and`s. An empty form has none."""
    if isinstance(node, Form) and (not node or node[0] == "and"):
        return [each for part in node[1:] for each in conjuncts(part)]
    return [node]
