"""The surroundings of a syntax error: the tokens near it, and what the parser had left open."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from prodsys.errors import Diagnostic, Span
from prodsys.language.parsing.spelling import respelled
from prodsys.language.parsing.table import END, NAME, NUMBER, STRING, Scanner, Stuck, Token, table

CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LOOKAHEAD = 2000  # tokens


class Seen(NamedTuple):
    """A `Token` whose parts have names. The scanner makes plain tuples, which is quicker."""

    kind: str
    word: str
    start: int
    end: int


class Place:
    def __init__(self, scanner: Scanner, before: list[Token], stuck: Stuck) -> None:
        self.scanner, self.pending, self.takes = scanner, stuck.pending, stuck.would_take
        self.kind, self.word, self.start, self.end = self.token = Seen(*stuck.token)
        self.before = [Seen(*each) for each in before]
        self.previous = self.before[-1] if before else Seen(END, "", 0, 0)
        self.span = Span(scanner.source, self.start, self.end)
        self.previous_span = Span(scanner.source, self.previous.start, self.previous.end)
        self.begins_line = scanner.begins_line(self.start)
        line_end = scanner.source.text.find("\n", self.start)
        # The kinds of the tokens on the rest of the line.
        self.upcoming = [
            kind for kind, *_ in islice(scanner.tokens(self.start, line_end if line_end >= 0 else None), 200)
        ]
        openers = [*table().openers["file"], *table().openers["clause"]]
        self.is_opener = self.word in openers
        self.keyword = ""  # of the unfinished declaration or clause
        self.inner: list[str] = []  # the keywords and signs that are unfinished inside it
        brackets: list[tuple[str, int, int]] = []
        for word, offset in stuck.pending:
            if word in openers and (word != "goal" or self.keyword in ("", "problem")):
                self.keyword, self.inner = word, []
            elif word in CLOSERS.values():
                del self.inner[brackets.pop()[2] :]
            else:
                if word in CLOSERS:
                    brackets.append((word, offset, len(self.inner)))
                self.inner.append(word)
        self.brackets = [each[:2] for each in brackets]  # those that are open, and where
        self.bracket = self.brackets[-1] if brackets else None
        self._openers = openers

    def unclosed(self) -> tuple[str, int] | None:
        """The innermost open bracket of a kind for which the rest of the declaration has too few closers."""
        counts = Counter(opener for opener, _ in self.brackets)
        for kind, word, start, _ in islice(self.scanner.tokens(self.start), _LOOKAHEAD):
            if kind == END or (word in self._openers and self.scanner.begins_line(start)):
                return next(
                    (each for each in reversed(self.brackets) if counts[each[0]] > counts[CLOSERS[each[0]]]), None
                )
            counts[kind] += 1
        return None

    def say(self, message: str, hint: str | None = None, span: Span | None = None) -> Diagnostic:
        return Diagnostic(message, span or self.span, hint)

    def at(self, offset: int, length: int) -> Span:
        return Span(self.scanner.source, offset, offset + length)

    def sign(self, signs: Iterable[str]) -> Span | None:
        """The place of the first of `signs` that the token is part of."""
        starts = [self.previous.start, self.start] if self.before else [self.start]
        for sign in signs:
            for start in starts:
                span = self.at(start, len(sign))
                if span.end > self.start and respelled(span.text)[0] == sign:
                    return span
        return None

    @property
    def at_boundary(self) -> bool:
        """Whether the text moves on here to another declaration or clause, or ends."""
        return self.kind == END or (self.is_opener and (self.begins_line or self.word in ("when", "then")))


def swallowed_keyword(scanner: Scanner, before: list[Token], stuck: Stuck) -> bool:
    """Whether the last token began a declaration or clause, but was read as the name that the line above lacks."""
    if len(before) < 2 or stuck.token[0] not in (NAME, NUMBER, STRING, "not", "for", "true", "false"):
        return False
    _, word, start, _ = before[-1]
    if not scanner.begins_line(start) or not any(word in words for words in table().openers.values()):
        return False
    return (word, start) not in stuck.pending or (word == "goal" and not stuck.would_take(NAME))
