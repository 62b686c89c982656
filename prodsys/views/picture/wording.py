"""Short forms that sentences, cards and labels share."""

from collections.abc import Sequence
from typing import Any

from prodsys.views.picture.shapes import clipped
from prodsys.views.trace.words import number


def label(move: Any) -> str:
    return "" if move is None else clipped(str(move), 48)


def priced(move: str, cost: float | None) -> str:
    return move if cost is None else f"{move} {'+' if cost >= 0 else ''}{figure(cost)}"


def series(words: Sequence[str], most: int = 5) -> str:
    """As in "A, B and C"."""
    words = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def is_or_are(count: int) -> str:
    return "is" if count == 1 else "are"


def equations(**values: float | None) -> str:
    return "  ".join(f"{name}={figure(value)}" for name, value in values.items() if value is not None)


def figure(value: float) -> str:
    """To three decimals, or three digits if it is small."""
    return number(round(value, 3) if abs(value) >= 1 else float(f"{value:.3g}")).replace("inf", "∞")


def signed(added: Sequence[str], removed: Sequence[str], most: int) -> list[str]:
    """A line for each fact that a firing removes or adds, up to so many of each."""
    found = []
    for sign, facts in ("\N{MINUS SIGN}", removed), ("+", added):
        found += [f"{sign} {label(fact)}" for fact in facts[:most]]
        found += [f"{sign} {len(facts) - most:,} more"] if facts[most:] else []
    return found
