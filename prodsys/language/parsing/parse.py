"""From text to syntax, or to one diagnostic for each independent mistake."""

from collections import deque
from collections.abc import Iterable
from itertools import chain, islice, takewhile
from typing import Any, cast

from prodsys.collector import collector_paused
from prodsys.errors import Diagnostic, InputError, Source, Span
from prodsys.language import syntax as s
from prodsys.language.parsing.builders import BUILDERS, NESTING_LIMIT, nesting
from prodsys.language.parsing.table import JUNK, NAME, NUMBER, PICTURE, STRING, Scanner, Stuck, Token, run, table

ERROR_LIMIT = 50
"""Syntax errors reported for one text."""

_LEAVES = {s.Name, s.Literal, s.Picture, Span, str, bool, type(None)}
_CONTEXT = 200  # tokens before a mistake that its explanation may look at
_FREE_BEFORE_A_NAME = {"type", "state", "heuristic", "problem"}
_AFTER_A_KEYWORD = {NAME, NUMBER, STRING, PICTURE, JUNK, "not", "true", "false", "for", "if", "(", "{"}


@collector_paused()
def parse_file(source: Source) -> s.File:
    scanner = Scanner(source)
    mistakes: list[Diagnostic] = []
    lead_in: list[Token] = []  # made-up tokens that are read first, when reading resumes inside a rule
    start = 0
    while len(mistakes) < ERROR_LIMIT:
        try:
            file: s.File = run("file", source, chain(lead_in, scanner.tokens(start)), BUILDERS)
        except Stuck as stuck:
            mistake, stop = _explain("file", scanner, lead_in, start, stuck)
        except InputError as error:
            mistake, stop = error.diagnostics[0], cast("Span", error.diagnostics[0].span).end
        else:
            for declarations in (file.declarations, *(each.declarations for each in file.problems)):
                mistakes += filter(None, map(_too_deep, declarations))
            if not mistakes:
                return file
            break
        if mistake not in mistakes[-1:]:  # reading may resume at the very word at fault
            mistakes.append(mistake)
        resumed = _resume(scanner, stop, start)
        if resumed is None:
            break
        start, lead_in = resumed
    raise InputError(*mistakes)


def parse_expression(source: Source, start: int = 0) -> s.Expr:
    """The expression that runs from the offset `start` to the end of `source`."""
    scanner = Scanner(source)
    return parse_tokens(scanner, scanner.tokens(start), start)


def parse_tokens(scanner: Scanner, tokens: Iterable[Token], start: int) -> s.Expr:
    """The expression in `tokens`, which `scanner` found from the offset `start`."""
    try:
        expression: s.Expr = run("expr", scanner.source, tokens, BUILDERS)
    except Stuck as stuck:
        raise InputError(_explain("expr", scanner, [], start, stuck)[0]) from None
    if mistake := _too_deep(expression):
        raise InputError(mistake)
    return expression


def _explain(symbol: str, scanner: Scanner, lead_in: list[Token], start: int, stuck: Stuck) -> tuple[Diagnostic, int]:
    """The diagnostic, and the offset from which the text is unread."""
    from prodsys.language.parsing.place import Place, swallowed_keyword
    from prodsys.language.parsing.syntax_errors import explain

    if stuck.too_deep:
        return nesting(Span(scanner.source, *stuck.token[2:])), stuck.token[3]
    before = list(deque(chain(lead_in, scanner.tokens(start, stuck.token[2])), maxlen=_CONTEXT))[:-1]
    stuck = _stop_before(stuck.token, symbol, scanner, lead_in, start)
    if swallowed_keyword(scanner, before, stuck):
        stuck = _stop_before(before.pop(), symbol, scanner, lead_in, start)
    return explain(Place(scanner, before, stuck)), stuck.token[2]


def _stop_before(token: Token, symbol: str, scanner: Scanner, lead_in: list[Token], start: int) -> Stuck:
    """The parser as it was on reaching `token`. An LALR parser may close constructs before it refuses a token."""
    tokens = takewhile(lambda each: each[2] < token[2], scanner.tokens(start))
    try:
        run(symbol, scanner.source, chain(lead_in, tokens, [(JUNK, *token[1:])]), BUILDERS)
    except Stuck as stuck:
        stuck.token = token
        return stuck
    raise AssertionError("the grammar took junk")


def _resume(scanner: Scanner, offset: int, tried: int) -> tuple[int, list[Token]] | None:
    """The next line that starts a declaration or a clause, and the tokens that stand in for a clause's rule."""
    clauses = table().openers["clause"]
    for start in scanner.lines_starting([*table().openers["file"], *clauses], offset):
        (kind, word, *_), (following, *_) = islice(scanner.tokens(start), 2)
        if word.lower() in _FREE_BEFORE_A_NAME:
            likely = following in (NAME, JUNK)
        elif word.lower() == "auto":
            likely = following == "rule"
        else:
            likely = following in _AFTER_A_KEYWORD or (kind != NAME and following not in (".", ",", "}", ")"))
        if likely and start > tried:
            return start, [("rule", "rule", start, start), (NAME, "_", start, start)] if word.lower() in clauses else []
    return None


def _too_deep(root: s.Declaration | s.Expr) -> Diagnostic | None:
    """Each loop counts as a level."""
    if type(root) in _LEAVES or root.span.end - root.span.start <= NESTING_LIMIT:
        return None
    waiting: list[tuple[Any, int]] = [(root, 0)]
    while waiting:
        node, depth = waiting.pop()
        if type(node) in (tuple, s.For, s.Parameter):
            parts = node
        else:
            depth += 1 + len(getattr(node, "loops", ())) + len(getattr(node, "prefix", ()))
            if depth > NESTING_LIMIT:
                return nesting(node.span)
            parts = [getattr(node, name) for name in node.__match_args__]
        waiting += [(part, depth) for part in parts if type(part) not in _LEAVES]
    return None
