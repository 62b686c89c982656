"""The built-in functions, the aggregates and the operators, each with what it does to values."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from prodsys.ir.values import Range, Table, Value, key
from prodsys.language import operations, sequences, set_operations, tables
from prodsys.language.data import texts
from prodsys.language.faults import Misuse
from prodsys.language.operations import arithmetic, integer, number


class Function(NamedTuple):
    least: int  # arguments
    most: int | None  # the same, or None if there may be any number
    meaning: Callable[..., Value]


def _combined(name: str, initial: int, values: Iterable[Value]) -> Value:
    result: Value = initial
    for value in values:
        result = arithmetic(name, result, number(value))
    return result


def _distinct(values: Iterable[Value]) -> bool:
    keys = list(map(key, tables.make_list(values)))
    return len(set(keys)) == len(keys)


# What is written `name(value for x in S)`.
AGGREGATES: dict[str, Callable[[Iterable[Value]], Value]] = {
    "all": all,
    "any": any,
    "count": lambda values: sum(map(bool, values)),
    "sum": partial(_combined, "+", 0),
    "product": partial(_combined, "*", 1),
    "min": partial(operations.extreme, "min"),
    "max": partial(operations.extreme, "max"),
    "distinct": _distinct,
}
# What each kind of comprehension makes of its values.
GATHERERS: dict[str, Callable[[Iterable[Value]], Value]] = {"{}": tables.make_set, "[]": tables.make_list, **AGGREGATES}
OF_VALUES = ("sum", "product", "min", "max", "distinct")  # these also take one list or set, or several values


def lone_value(name: str) -> Misuse:
    return Misuse(f"`{name}` needs a `for`, a list or several values", f"write `{name}(... for x in S)`")


def whole_table(name: str) -> Misuse:
    hint = f"write `{name}(t[i] for i in t)` for its entries, or `{name}(i for i in t)` for its indices"
    return Misuse(f"`{name}` of a table needs a `for`", hint)


def _aggregate(name: str, *values: Value) -> Value:
    if len(values) == 1 and type(values[0]) is Table:
        raise whole_table(name)
    if len(values) == 1 and isinstance(values[0], int | Fraction):
        raise lone_value(name)
    return AGGREGATES[name](values if len(values) > 1 else tables.listable(sequences.members(values[0])))


def _columns(*arguments: Value) -> Value:
    from prodsys.language.data.sheets import columns  # few files need it, and it is slow to import

    return columns(*arguments)


# Where their arguments depend on the state, these are worked out in advance for every value.
TABULATED = {
    "lines": Function(1, 1, texts.lines),
    "blocks": Function(1, 1, texts.blocks),
    "words": Function(1, 1, texts.words),
    "split": Function(2, 2, texts.split),
    "numbers": Function(1, 1, texts.numbers),
    "columns": Function(2, None, _columns),
    "picture": Function(1, 1, texts.picture),
    "int": Function(1, 1, texts.whole_number),
    "decimal": Function(1, 1, texts.decimal),
    "ord": Function(1, 1, texts.code_point),
    "chr": Function(1, 1, texts.character),
    "upper": Function(1, 1, texts.upper),
    "lower": Function(1, 1, texts.lower),
    **{name: Function(1, 1, partial(operations.trigonometric, name)) for name in ("sin", "cos", "acos")},
}

# A new function is a line here. If it can read the state, it is also a line in `lowering/operators.py`.
FUNCTIONS: dict[str, Function] = {
    **{name: Function(1, None, partial(_aggregate, name)) for name in OF_VALUES},
    "abs": Function(1, 1, lambda value: abs(number(value))),
    "round": Function(1, 1, lambda value: arithmetic("//", arithmetic("+", number(value), Fraction(1, 2)), 1)),
    "sqrt": Function(1, 1, operations.sqrt),
    "distance": Function(2, 2, operations.distance),
    "where": Function(2, 2, sequences.where),
    "len": Function(1, 1, sequences.length),
    "last": Function(1, 1, sequences.last),
    "reverse": Function(1, 1, sequences.reverse),
    "list": Function(2, 2, sequences.list_type),
    **TABULATED,
    "read": Function(1, 1, texts.text),  # this gives the name; the interpreter knows the folder, and reads the file
}

# These take the name of a `def` as their second argument. `reachability.py` says what they mean.
SEARCHES = ("reachable", "distances")

# The operators and functions that evaluate all their operands. Minus with one operand is "negative".
STRICT: dict[str, Callable[..., Value]] = {
    **{name: function.meaning for name, function in FUNCTIONS.items()},
    **{name: partial(arithmetic, name) for name in ["*", "/", "//", "%", "**"]},
    "+": operations.plus,
    "-": operations.minus,
    "negative": operations.negative,
    "..": lambda low, high: Range(integer(low), integer(high)),
    "|": set_operations.union,
    "&": set_operations.intersection,
    "()": tables.make_tuple,
    "[]": lambda *items: tables.make_list(items),
    "{}": lambda *values: tables.make_set(values),
    "index": sequences.indexed,
    "tuple type": tables.make_product,
    "mapping": lambda *flat: tables.make_table(
        zip(flat[::2], flat[1::2], strict=False), flat[-1] if len(flat) % 2 else None
    ),
}
