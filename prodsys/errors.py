"""Bad input as data: what is wrong, where, and what to try; and the words that messages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Source(NamedTuple):
    """A text that a user wrote: a file, a `--set` layer or a typed expression. Lines end in a line feed."""

    name: str
    text: str


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def excerpt(self, most: int) -> str:
        """The text on one line, shortened to so many characters."""
        return shortened(one_line(self.text), most)

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def __repr__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


class Diagnostic(NamedTuple):
    message: str
    span: Span | None = None
    hint: str | None = None
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        place = f"{self.span!r}: " if self.span else ""
        return "\n".join([place + self.message, *self.notes, *([f"hint: {self.hint}"] if self.hint else [])])


class InputError(Exception):
    """Something that the user must change: one diagnostic for each independent mistake."""

    def __init__(self, *diagnostics: Diagnostic | str) -> None:
        self.diagnostics = tuple(Diagnostic(each) if isinstance(each, str) else each for each in diagnostics)
        super().__init__(*self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Mistake(Exception):
    """Raised by generated code on a run-time mistake. Whoever called it replays the state to find out which."""


@contextmanager
def file_errors(verb: str, path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {verb} `{path}`: {(error.strerror or str(error)).lower()}") from None


def does_not_work(why: Diagnostic, answer: str = "plan") -> InputError:
    notes = (why.message, *why.notes)
    return InputError(Diagnostic(f"the strategy reported a {answer} that does not work", why.span, None, notes))


def missing_extra(message: str, extra: str) -> Diagnostic:
    return Diagnostic(message, None, f'in the checkout of prodsys, run `pip install ".[{extra}]"`')


def plural(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def quoted(names: Iterable[str], between: str = ", ") -> str:
    return between.join(f"`{name}`" for name in names)


def shortened(text: str, most: int) -> str:
    """At most so many characters, the last three of them dots if some are left out."""
    return text if len(text) <= most else text[: most - 3] + "..."


def one_line(text: str) -> str:
    return " ".join(text.split())


def similar(name: str, known: "list[str] | tuple[str, ...]") -> str | None:
    """A hint that names the closest of the `known` names, if one is close."""
    from difflib import get_close_matches

    by_folded = {each.casefold(): each for each in known}
    matches = get_close_matches(name.casefold().replace("*", "star"), by_folded, n=1)  # as in A*
    return f"did you mean `{by_folded[matches[0]]}`?" if matches else None


def line_span(file: str, line: int) -> Span | None:
    """A line of a Python file, without its indentation."""
    import linecache

    lines = linecache.getlines(file)
    if not 0 < line <= len(lines):
        return None
    end = sum(map(len, lines[: line - 1])) + len(lines[line - 1].rstrip())
    return Span(Source(file, "".join(lines)), end - len(lines[line - 1].strip()), end)
