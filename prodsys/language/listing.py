"""Declarations as their author wrote them, but without comments, for showing to others."""

from collections.abc import Sequence
from functools import cache
from itertools import islice

from prodsys.errors import Span
from prodsys.language.parsing.table import END, Scanner
from prodsys.language.syntax import Declaration, Definition


def listing(declarations: Sequence[Declaration]) -> list[tuple[Span, str]]:
    scanner = cache(Scanner)

    def written(span: Span) -> str:
        return _without_comments(span, scanner(span.source))

    def whole(declaration: Declaration) -> str:
        """`--set N=8` leaves out the keyword, and a table that replaces another may leave out its index types."""
        if not isinstance(declaration, Definition):
            return written(declaration.span)
        span = declaration.span
        tokens = list(islice(scanner(span.source).tokens(span.start, span.end), 3))
        equals = next((start for kind, _, start, _ in tokens if kind == "="), None)
        if equals is None:
            return written(span)
        indices = ", ".join(written(index.span) for index in declaration.indices)
        head = f"{declaration.keyword} {declaration.name.name}" + (f"[{indices}]" if indices else "")
        return f"{head} = {written(span._replace(start=equals))[1:].lstrip()}"

    return [(declaration.span, whole(declaration)) for declaration in declarations]


def _without_comments(span: Span, scanner: Scanner) -> str:
    """A comment lies between two tokens and runs to a line end, so of such a gap only the last line is kept."""
    text, parts, done = span.source.text, [], span.start
    for kind, _, start, end in scanner.tokens(span.start, span.end):
        if kind != END:
            _, line_end, space = text[done:start].rpartition("\n")
            parts += [line_end, space, text[start:end]]
            done = end
    line = text[text.rfind("\n", 0, span.start) + 1 : span.start]
    indentation = line.removesuffix(line.lstrip())  # as in a `problem`
    return "".join(parts).replace(f"\n{indentation}", "\n")
