"""Rows as CSV, for a spreadsheet to open."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from prodsys.views.saving import save


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO()).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def save_csv(path: Path, text: str) -> None:
    """Without a byte-order mark, Excel would read it in a legacy code page."""
    save(path, text.encode("ascii" if text.isascii() else "utf-8-sig", "replace"))


def _cell(value: object) -> object:
    """A text that a spreadsheet would take for a formula gets a quote before it."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")) else value
