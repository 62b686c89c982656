"""`columns`: the wanted columns of a CSV text, as spreadsheets save it and people type it."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, cast
from unicodedata import normalize

from prodsys.errors import plural, quoted, shortened, similar
from prodsys.ir.values import Value
from prodsys.language import limits
from prodsys.language.data import places, texts
from prodsys.language.faults import Fault
from prodsys.language.tables import too_many

_SEPARATORS = ";\t,"  # a sheet of one column is read with the first, so that it may have decimal commas
_LOOKS_NUMERIC = re.compile(
    rf"{texts.DECIMAL.pattern}|[-+−]?(?:\d*,\d+(?:[eE][-+]?\d+)?|\d+(?:[.,' ’]\d{{3}})+(?:[.,]\d+)?)"
)
_TOTAL = re.compile(r"(grand )?(totals?|sum)\b", re.IGNORECASE)
_MAY_BE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


class _Row(NamedTuple):
    fields: list[str]
    start: int  # offsets in the text
    end: int


class _Sheet:
    def __init__(self, text: str, separator: str) -> None:
        self.text, self.separator = text, separator
        self.rows = self._rows()  # those that are not read yet

    def _rows(self) -> Iterator[_Row]:
        lines = re.findall(r".*\n|.+", self.text)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        start = done = 0
        try:
            for fields in reader:
                own = lines[done : reader.line_num]
                if len(own) > 1:  # a quote that was left open would swallow rows
                    list(csv.reader(own, delimiter=self.separator, skipinitialspace=True, strict=True))
                written = "".join(own)
                if any(stripped := [field.strip() for field in fields]):
                    yield _Row(stripped, start, start + len(written.rstrip()))
                start, done = start + len(written), reader.line_num
        except csv.Error:
            row = _Row([], start, start + len(lines[done].rstrip()))
            hint = 'close it with `"`; inside a quoted field, a quote is written twice'
            raise self.fault(row, "a quote in this row is not closed, or a field is too long", hint) from None

    def fault(self, row: _Row, message: str, hint: str | None = None, field: str = "") -> Fault:
        """It points at the field if that can be told from the others, and else at the row."""
        start, end = row.start, row.end
        if field and self.text.count(field, start, end) == 1:
            start = self.text.index(field, start)
            end = start + len(field)
        place = places.place_of(self.text, start, end)
        line = self.text.count("\n", 0, start) + 1
        fault = Fault(message if place else f"on line {line} of the text, {message}", hint)
        fault.span = place
        return fault


def columns(value: Value, *wanted: Value) -> list[Value]:
    text, names = texts.text(value), [texts.text(name) for name in wanted]
    sheet, header = _find_header(text, names)
    positions = [_position(sheet, header, name) for name in names]
    rows: list[_Row] = []
    for row in sheet.rows:
        if len(rows) == limits.LISTED:
            raise too_many()
        _check_row(sheet, row, len(header.fields), names, positions)
        rows.append(row)
    result: list[Value] = list(zip(*_typed(sheet, rows, names, positions), strict=True))
    _refuse_total(sheet, rows, result)
    places.note_cut(text, [text[row.start : row.end] for row in rows], result)
    return result


def _typed(sheet: _Sheet, rows: list[_Row], names: list[str], positions: list[int]) -> list[Sequence[Value]]:
    """The wanted columns. One whose fields all look like numbers gives numbers."""
    written = [[row.fields[position] for row in rows] for position in positions]
    plain = [[field if field.isascii() else normalize("NFKC", field) for field in column] for column in written]
    are_numeric = [list(map(bool, map(_LOOKS_NUMERIC.fullmatch, column))) for column in plain]
    numbers = [field for column, each in zip(plain, are_numeric, strict=True) if all(each) for field in column]
    has_points = _has_decimal_points(sheet, numbers)
    typed: list[Sequence[Value]] = list(written)
    for n, is_numeric in enumerate(are_numeric):
        if all(is_numeric):
            typed[n] = [_number(sheet, row, field, has_points) for row, field in zip(rows, plain[n], strict=True)]
        elif any(is_numeric):
            odd = is_numeric.index(False)
            why = sheet.fault(rows[odd], f"`{shortened(written[n][odd], 40)}` is not a number", None, written[n][odd])
            where = f" ({why.span!r})" if why.span else ""
            places.note_mixed_column(f"the column `{names[n]}` holds strings, because {why.message}{where}")
    return typed


def _refuse_total(sheet: _Sheet, rows: list[_Row], values: list[Value]) -> None:
    """A last row that is called a total, and is one, would be taken for one more item."""
    if len(rows) > 2 and any(map(_TOTAL.match, rows[-1].fields)):
        for *above, last in zip(*cast(list[tuple[Any, ...]], values), strict=True):
            if not isinstance(last, str) and abs(sum(above) - last) <= abs(last) / 1000:
                raise sheet.fault(rows[-1], "this row is the total of those above it", "remove it, or rename it")


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())


def _find_header(text: str, names: list[str]) -> tuple[_Sheet, _Row]:
    """The first row that has all the names, under whichever separator gives it the most fields."""
    wanted = set(map(_folded, names))
    closest: list[tuple[int, _Sheet, _Row]] = []  # for each separator, the first row with the most of the names
    for separator in _SEPARATORS:
        sheet, most = _Sheet(text, separator), -1
        with suppress(Fault):
            for row in sheet.rows:
                if (count := len(wanted.intersection(map(_folded, row.fields)))) > most:
                    closest.append((most := count, sheet, row))
                if count == len(wanted):
                    break
    if not closest:
        raise Fault(f"this text is empty, so it has no header with {quoted(names)}")
    count, sheet, row = max(closest, key=lambda each: (each[0], -each[2].start, len(each[2].fields)))
    if count == len(wanted):
        return sheet, row
    missing = [name for name in names if _folded(name) not in map(_folded, row.fields)]
    hint = similar(missing[0], row.fields[:100]) or f"a row above the data must name {quoted(names)}"
    raise sheet.fault(row, f"there is no column called {quoted(missing, ' or ')}", hint)


def _position(sheet: _Sheet, header: _Row, name: str) -> int:
    found = [position for position, field in enumerate(header.fields) if _folded(field) == _folded(name)]
    if len(found) > 1:
        raise sheet.fault(header, f"{len(found)} columns are called `{name}`", "rename all but one of them")
    return found[0]


def _check_row(sheet: _Sheet, row: _Row, width: int, names: list[str], positions: list[int]) -> None:
    if any(row.fields[width:]):
        message = f"this row has {plural(len(row.fields), 'field')}, but the header has {width}"
        separator = "a tab" if sheet.separator == "\t" else f"`{sheet.separator}`"
        raise sheet.fault(
            row, message, f"put a field that holds {separator} in quotes, and write decimals with a point"
        )
    for name, position in zip(names, positions, strict=True):
        if position >= len(row.fields) or not row.fields[position]:
            raise sheet.fault(row, f"this row has nothing in the column `{name}`", "fill it in, or remove the row")


def _has_decimal_points(sheet: _Sheet, fields: list[str]) -> bool:
    """Whether `1.234` is a decimal. Where decimal commas are the custom, it may be a thousand and more."""
    if any("," in field for field in fields):
        return False
    return sheet.separator != ";" or any("." in field and not _MAY_BE_THOUSANDS.fullmatch(field) for field in fields)


def _number(sheet: _Sheet, row: _Row, field: str, has_points: bool) -> Value:
    if field.isdecimal():
        return texts.whole_number(field)
    shown = shortened(field, 40)
    if _MAY_BE_THOUSANDS.fullmatch(field) and ("," in field or (not has_points and sheet.separator != ",")):
        whole, fraction = re.sub("[.,]", "", field), field.replace(",", ".") + "0"
        message = f"`{shown}` is ambiguous: its mark may set off thousands or decimals"
        raise sheet.fault(row, message, f"write `{whole}` or `{fraction}`", field)
    plain = field if sheet.separator == "," else field.replace(",", ".")
    if not texts.DECIMAL.fullmatch(plain):
        hint = "write numbers with a decimal point, and with no mark between thousands"
        raise sheet.fault(row, f"`{shown}` is ambiguous as a number", hint, field)
    return texts.decimal(plain)
