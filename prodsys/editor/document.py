"""One rule file as an editor sees it: readable even while it is being typed."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from prodsys.editor.text import Text
from prodsys.errors import InputError, Source, Span
from prodsys.language.parsing.parse import parse_file
from prodsys.language.parsing.table import END, Scanner, Token, table
from prodsys.language.syntax import Declaration, File, Literal, Problem, Statement
from prodsys.language.text import FILE_LIMIT

_SALVAGE_ROUNDS = 4


class Document:
    def __init__(self, text: Text) -> None:
        self.text, self.source, self.path = text, text.source, text.source.name

    @cached_property
    def scanner(self) -> Scanner:
        return Scanner(self.source)

    @cached_property
    def _parsed(self) -> tuple[File, bool]:
        """The syntax, and whether it is all of the file. Declarations with a syntax error are blanked out."""
        readable = self.source.text if len(self.source.text) <= FILE_LIMIT else ""
        for _ in range(_SALVAGE_ROUNDS):
            try:
                return parse_file(Source(self.path, readable)), readable == self.source.text
            except InputError as error:
                for span in filter(None, (each.span for each in error.diagnostics)):
                    readable = self._without_declaration(readable, span.start)
        return File((), ()), False

    def _without_declaration(self, readable: str, offset: int) -> str:
        """An error at the first word of a declaration is the fault of the unfinished one before it."""
        start, end = self.declaration_around(len(readable[:offset].rstrip()))
        if not readable[start:end].strip() or self.declaration_around(offset + 1)[0] != offset:
            start, end = self.declaration_around(offset + 1)
        return readable[:start] + " " * (end - start) + readable[end:]

    @property
    def syntax(self) -> File:
        return self._parsed[0]

    @property
    def is_well_formed(self) -> bool:
        return self._parsed[1]

    def declarations(self) -> Iterator[Declaration]:
        """Those of the file, and then those of its problems."""
        yield from self.syntax.declarations
        for problem in self.syntax.problems:
            yield from problem.declarations

    def uses(self) -> Iterator[tuple[str, Span]]:
        """The name in each `use`, and its place."""
        for declaration in self.declarations():
            match declaration:
                case Statement(keyword="use", value=Literal(span, str(name))):
                    yield name, span

    def problem_at(self, offset: int) -> Problem | None:
        return next((each for each in reversed(self.syntax.problems) if each.name.span.start <= offset), None)

    @cached_property
    def _declaration_starts(self) -> list[int]:
        """Found by the first words of lines, so that it needs no parse. `start := 1` only looks like a declaration."""
        starts = self.scanner.lines_starting(table().openers["file"], 0)
        return [start for start in starts if list(islice(self.scanner.tokens(start), 2))[-1][0] not in (":=", "=", ".")]

    def declaration_around(self, offset: int) -> tuple[int, int]:
        """The start and end of the declaration that the character before `offset` belongs to."""
        starts = self._declaration_starts
        start = max((each for each in starts if each < offset), default=0)
        return start, min((each for each in starts if each > start), default=len(self.source.text))

    def tokens(self, start: int, end: int) -> list[Token]:
        return [token for token in self.scanner.tokens(start, end) if token[0] != END]

    def comment_on(self, span: Span) -> str:
        """The comment at the end of the first line of `span`, or else the comment lines just above it."""
        text = self.source.text
        line_start, line_end = text.rfind("\n", 0, span.start) + 1, (text + "\n").index("\n", span.start)
        code_end = max((token[3] for token in self.tokens(span.start, line_end)), default=line_end)
        if trailing := text[code_end:line_end].strip():
            return trailing.lstrip("#＃ ")
        above = map(str.strip, reversed(text[:line_start].split("\n")[:-1]))
        comments = takewhile(lambda line: line.startswith("#"), above)
        return " ".join(reversed([line.lstrip("# ") for line in comments]))
