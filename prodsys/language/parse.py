"""From text to syntax."""

from prodsys.errors import Diagnostic, InputError, Source, Span
from prodsys.language.parse_nodes import BUILDERS
from prodsys.language.parse_table import Scanner, Stuck, run
from prodsys.language.syntax import Expr, File


def parse_file(source: Source) -> File:
    return _parse("file", source)


def parse_expression(source: Source, start: int = 0) -> Expr:
    return _parse("expr", source, start)


def _parse(start, source, at=0):
    try:
        return run(start, source, Scanner(source).tokens(at), BUILDERS)
    except Stuck as stuck:
        raise InputError(Diagnostic("unexpected text", Span(source, *stuck.token[2:]))) from None
