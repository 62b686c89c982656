"""Making and reading `Open` values: the short sets and intervals by which a partly known value is known."""

from collections.abc import Collection, Iterable, Sequence

from prodsys.cases.partial import (
    Open,
    Value,
    Varying,
    bounds,
)
from prodsys.cases.regions import Codes, holding, interval
from prodsys.ir.terms import Number

MOST_VALUES = 256  # of an open value that lists them


def possible(value: Value) -> Collection[Number] | None:
    """All that it may be, unless that is long or not known."""
    if isinstance(value, Varying):
        return set(value.values)
    if not isinstance(value, Open):
        return (value,)
    if value.among is None and not isinstance(value.low, float) and value.high - value.low < MOST_VALUES:
        return range(value.low, int(value.high) + 1)
    return value.among


def codes_of(value: Value, size: int) -> Codes:
    """The codes that a value may give to a cell of this size."""
    if (values := possible(value)) is not None:
        return holding(map(int, values), size)
    low, high = bounds(value)
    return interval(int(low), int(high), size)


def one_of(values: Iterable[Number], cause: Varying) -> Value:
    among = frozenset(values)
    if len(among) == 1:
        return min(among)
    return Open(min(among), max(among), cause, among if len(among) <= MOST_VALUES else None)


def between(low: Number, high: Number, cause: Varying) -> Value:
    return low if low == high else Open(low, high, cause)


def either(values: Sequence[Value], cause: Varying) -> Value:
    """One of these values, and the cause decides which."""
    if values.count(values[0]) == len(values):
        return values[0]
    sets = list(map(possible, values))
    if None not in sets:
        return one_of((value for each in sets for value in each or ()), cause)
    limits = [bound for each in values for bound in bounds(each)]
    return between(min(limits), max(limits), cause)


def unrelated(value: Value, cause: Varying) -> Value:
    """With the same possible values, but no longer tied to a cell."""
    if isinstance(value, Varying):
        return one_of(value.values, cause)
    return value._replace(cause=cause, line=None) if isinstance(value, Open) else value
