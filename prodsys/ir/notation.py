"""Values as the rule language writes them."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import islice

from prodsys.errors import shortened
from prodsys.ir.values import EMPTY, MOST_LISTED, Domain, Lists, Product, Range, Table, Union, Value, as_shown


def show(value: Value, most: int | None = None) -> str:
    """A value in the language's notation, with at `most` so many members of any set, list or table."""
    inner = None if most is None else most // 2

    def some(texts: Iterable[str], size: int, separator: str = ", ") -> str:
        return separator.join([*islice(texts, most), *(["..."] if most is not None and size > most else [])])

    match value := as_shown(value):
        case bool():
            return "true" if value else "false"
        case str():
            return '"' + "".join(map(_escaped, value)) + '"'
        case Fraction():
            return _decimal(value)
        case tuple():
            return "(" + ", ".join(show(part, most) for part in value) + ("," if len(value) == 1 else "") + ")"
        case list():
            return "[" + some((show(item, inner) for item in value), len(value)) + "]"
        case Range():
            return "{}" if value is EMPTY else f"{value.low}..{value.high}"
        case Lists():
            return f"list({value.items.name or show(value.items, most)}, {value.most})"
        case Product() if most is not None or value.size > MOST_LISTED:
            return show(value.factors, most)
        case Union():
            return some((show(part, most) for part in value.parts), len(value.parts), " | ")
        case Domain():
            return "{" + some((show(member, inner) for member in value), value.size) + "}"
        case Table():
            pairs = (f"{show(k, inner)}: {show(v, inner)}" for k, v in zip(value.keys, value.entries, strict=True))
            rest = "" if value.default is None else f"else: {show(value.default, inner)}"
            return "{" + ", ".join(filter(None, [some(pairs, value.keys.size), rest])) + "}"
    return repr(value)


def brief(value: Value) -> str:
    """`show`, cut to a length that suits a message."""
    return shortened(show(value, 12), 200)


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() or character > "\uffff" else f"\\u{ord(character):04x}"


def _decimal(number: Fraction) -> str:
    places = next((n for n in range(1, 31) if 10**n % number.denominator == 0), None)
    if places is None:
        return f"{number.numerator} / {number.denominator}"
    whole, rest = divmod(int(abs(number) * 10**places), 10**places)
    return f"{'-' if number < 0 else ''}{whole}.{rest:0{places}}"
