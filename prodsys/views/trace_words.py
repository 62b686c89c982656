"""The short forms that the tables of all notations share."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from prodsys.search.events import Event

T = TypeVar("T")

MOST_LISTED = 30  # entries of one list in one cell


def number(value: float | None) -> str:
    return "" if value is None else str(value) if isinstance(value, int) else f"{value:.10g}"


def listing(items: Sequence[T], shown: Callable[[T], str] = str, gap: str = " ", from_end: bool = False) -> str:
    """A long list loses its end, or its beginning."""
    words = list(map(shown, items[-MOST_LISTED:] if from_end else items[:MOST_LISTED]))
    if len(items) > MOST_LISTED:
        words.insert(0 if from_end else MOST_LISTED, f"({len(items) - MOST_LISTED:,} more)")
    return gap.join(words)


def remarks(step: Iterable[Event], names: Sequence[str]) -> list[str]:
    return [remark for event in step if (remark := event.remark(names))]
