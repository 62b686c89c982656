"""Where a piece of text came from, so that an error can point into the user's data.

Texts are plain strings, which know nothing of their origin. So while a rule file is checked, each text that is read
and each list that is cut from a text is noted on a `Trail`. Only an error follows the notes back, by identity.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import NamedTuple

from prodsys.errors import Diagnostic, Source, Span
from prodsys.ir.values import Table, Value

_MOST_NOTED = 2_000_000  # pieces; the trail keeps them all in memory


class _Cut(NamedTuple):
    whole: str
    pieces: Sequence[str]  # as they stand in the whole, in order
    values: Sequence[Value]  # what each became


class Trail:
    def __init__(self, sources: list[Source]) -> None:
        self.sources = sources  # at first, the texts that were read before the check began
        self.cuts: list[_Cut] = []
        self.pictures: list[tuple[Table, Sequence[str], Span | Sequence[str]]] = []  # its rows, and what drew them
        self.picture_texts: list[tuple[str, Table]] = []
        self.mixed_columns: dict[str, None] = {}  # why each holds strings, though some of its fields are numbers
        self.noted = 0

    def has_room(self, pieces: int) -> bool:
        self.noted += pieces + 1
        return self.noted <= _MOST_NOTED

    def explained(self, error: Diagnostic) -> Diagnostic:
        """An error about a string may come from one stray field in a column of numbers."""
        is_about_string = "string" in error.message or '`"' in error.message
        return error._replace(notes=(*error.notes, *self.mixed_columns)) if is_about_string else error


TRAIL: ContextVar[Trail | None] = ContextVar("trail", default=None)


def note_source(source: Source) -> None:
    if trail := TRAIL.get():
        trail.sources.append(source)


def note_cut(whole: str, pieces: Sequence[str], values: Sequence[Value]) -> None:
    if (trail := TRAIL.get()) and trail.has_room(len(pieces) + len(whole) // 100):
        trail.cuts.append(_Cut(whole, pieces, values))


def note_mixed_column(why: str) -> None:
    if (trail := TRAIL.get()) and len(trail.mixed_columns) < 3:
        trail.mixed_columns[why] = None


def note_picture(picture: Table, rows: Sequence[str], drawn: Span | Sequence[str]) -> None:
    """`drawn` is the picture in the rule file, or the line that each row was made of."""
    if (trail := TRAIL.get()) and trail.has_room(len(picture.entries) // 10):
        trail.pictures.append((picture, rows, drawn))


def note_picture_text(text: str, picture: Table) -> None:
    if (trail := TRAIL.get()) and trail.has_room(len(text) // 100):
        trail.picture_texts.append((text, picture))


def place_of(value: Value, start: int = 0, end: int | None = None) -> Span | None:
    """Where a text stands, or the part of it between two offsets; or a row of a sheet, or a list cut from a text."""
    trail = TRAIL.get()
    if trail and isinstance(value, list):
        return next((place_of(cut.whole) for cut in trail.cuts if cut.values is value), None)
    if trail is None or not (isinstance(value, tuple) or (isinstance(value, str) and len(value) > 1)):
        return None  # Python shares equal numbers and characters, so their identity says nothing
    if isinstance(value, str):
        end = len(value) if end is None else end
        for source in trail.sources:
            if source.text is value:
                return Span(source, start, end)
        for text, picture in trail.picture_texts:
            if text is value:
                cell = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
                return _place_of_cells(picture, *cell, len(text[start:end].partition("\n")[0]))
    for cut in trail.cuts:
        for position, each in enumerate(cut.values):
            if each is value and cut.whole is not value:
                return _place_of_piece(cut, position, start, end)
    return None


def place_within(collection: Value, index: Value) -> Span | None:
    """Where the cell of a picture stands, or the member of a list or string at a position."""
    match collection, index:
        case Table(), (int(row), int(column)):
            return _place_of_cells(collection, row, column, 1)
        case str(), int(position):
            return place_of(collection, position - 1, position)
        case list(), int(position) if (trail := TRAIL.get()) and 1 <= position <= len(collection):
            cut = next((each for each in trail.cuts if each.values is collection), None)
            return _place_of_piece(cut, position - 1, 0, None) if cut else place_of(collection[position - 1])
    return None


def _place_of_piece(cut: _Cut, position: int, start: int, end: int | None) -> Span | None:
    offset = 0
    for piece in cut.pieces[:position]:
        offset = cut.whole.find(piece, offset) + len(piece)
    piece = cut.pieces[position]
    offset = cut.whole.find(piece, offset)
    return place_of(cut.whole, offset + start, offset + (len(piece) if end is None else end))


def _place_of_cells(picture: Table, row: int, column: int, count: int) -> Span | None:
    trail = TRAIL.get()
    for known, rows, drawn in trail.pictures if trail else ():
        if known is picture and 1 <= row <= len(rows):
            line = _line_of_picture(drawn, row) if isinstance(drawn, Span) else place_of(drawn[row - 1])
            if line is None:
                return None
            margin = _indentation(line.text) - _indentation(rows[row - 1]) if rows[row - 1].strip() else 0
            start = min(line.start + margin + column - 1, line.end)
            return Span(line.source, start, min(start + count, line.end))
    return None


def _line_of_picture(picture: Span, row: int) -> Span:
    lines = picture.text[3:-3].split("\n")
    number = next(n for n, line in enumerate(lines) if line.strip()) + row - 1
    start = picture.start + 3 + sum(len(line) + 1 for line in lines[:number])
    return Span(picture.source, start, start + len(lines[number]))


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
