"""Pictures: tables of characters, made from lines of text."""

from collections.abc import Sequence
from os.path import commonprefix

from prodsys.errors import Span
from prodsys.ir.values import Product, Range, Table, Value
from prodsys.language.data import places
from prodsys.language.faults import Excess, Fault

PICTURE_LIMIT = 4_000_000
"""Cells in a picture, once its lines are padded."""


class TabInPicture(Fault):
    def __init__(self, line: int) -> None:
        message = "a tab inside a picture could stand for any number of cells"
        super().__init__(message, "draw with spaces; tabs may only indent every line of the picture alike")
        self.line = line  # counted from 0


def picture_rows(lines: Sequence[str]) -> tuple[str, ...]:
    """Without blank lines at the top and bottom, common indentation and trailing spaces, and padded to one length."""
    lines = [line.rstrip(" \t\r") for line in lines]
    drawn = [number for number, line in enumerate(lines) if line.strip()]
    if not drawn:
        return ()
    margin = len(commonprefix([lines[n].removesuffix(lines[n].lstrip()) for n in drawn]))  # noqa: RUF071
    rows = [line[margin:] for line in lines[drawn[0] : drawn[-1] + 1]]
    for number, row in enumerate(rows, drawn[0]):
        if "\t" in row:
            raise TabInPicture(number)
    width = max(map(len, rows))
    if width * len(rows) > PICTURE_LIMIT:
        size = f"{len(rows):,} rows of {width:,} cells"
        raise Excess(f"this picture has {size}, more than the limit of {PICTURE_LIMIT:,} cells")
    return tuple(row.ljust(width) for row in rows)


def picture_of_rows(rows: Sequence[str], drawn: Span | Sequence[str]) -> Table:
    picture = Table(Product([Range(1, len(rows)), Range(1, len(rows[0]) if rows else 0)]), "".join(rows))
    places.note_picture(picture, rows, drawn)
    return picture


def picture_of_lines(lines: Sequence[str]) -> Table:
    try:
        rows = picture_rows(lines)
    except TabInPicture as fault:
        tab = lines[fault.line].rstrip().rindex("\t")
        fault.span = places.place_of(lines[fault.line], tab, tab + 1)
        raise
    first = next((number for number, line in enumerate(lines) if line.strip()), 0)
    return picture_of_rows(rows, lines[first:])


def text_of_picture(value: Value) -> str | None:
    """The rows of a picture, or of any full grid of characters, without their padding."""
    match value:
        case Table(keys=Product(factors=(Range(), Range(size=width))), entries=cells) if value.default is None:
            if not isinstance(cells, str):
                if not all(isinstance(each, str) and len(each) == 1 for each in cells):
                    return None
                cells = "".join(map(str, cells))
            text = "\n".join(cells[start : start + width].rstrip() for start in range(0, len(cells), width or 1))
            places.note_picture_text(text, value)
            return text
    return None
