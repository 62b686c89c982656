"""Terms about words and bit masks, which no rule file can write and only the native tier runs."""

from collections.abc import Iterable
from functools import reduce

from prodsys.compiler.layout import signed
from prodsys.ir import build
from prodsys.ir.build import LARGEST
from prodsys.ir.terms import Apply, Const, Fold, Let, Local, Lookup, LookupTable, Number, Term

SMALLEST = -LARGEST - 1


class Bitwise(Apply):
    """`&`, `|`, `^`, `<<`, `>>`, `popcount`, `trailing_zeros`, or `word`: the word of the state with that number."""

    __slots__ = ()
    fails_only_in_parts = True


class Combine(Fold):
    """A fold with `&`, `|` or `first`, which stops at the first value that is not the initial one."""

    __slots__ = ()
    fails_only_in_parts = True


class Usually(Apply):
    """An `if` whose condition nearly always holds."""

    __slots__ = ()
    fails_only_in_parts = True


def constant(bits: int) -> Const:
    return Const(signed(bits), low=signed(bits), high=signed(bits))


def table(name: str, entries: Iterable[int]) -> LookupTable:
    words = tuple(each - 2**64 if each > LARGEST else each for each in entries)
    return LookupTable(name, words, min(words), max(words))


def datum(name: str, bits: int) -> Term:
    """A constant that lies in the data, so that the source is the same whatever its value."""
    return Lookup(table(name, [bits]), build.FALSE, low=SMALLEST, high=LARGEST)


def lookup(name: str, entries: Iterable[int], index: Term) -> Term:
    """The index cannot fail."""
    data = table(name, entries)
    if isinstance(index, Const) or data.low == data.high:
        return constant(int(data.entries[int(index.low)]))
    return build.lookup(data, index)


def word(number: Term) -> Term:
    return Bitwise("word", (number,), low=SMALLEST, high=LARGEST)


def bit_and(left: Term, right: Term) -> Term:
    if isinstance(left, Const) and isinstance(right, Const):
        return constant(int(left.value) & int(right.value))
    highs = [each.high for each in (left, right) if each.low >= 0]
    return _bitwise("&", (left, right), *((0, min(highs)) if highs else (SMALLEST, LARGEST)))


def bit_or(left: Term, right: Term) -> Term:
    return right if left == build.FALSE else _bitwise("|", (left, right), *_bounds_of_or(left, right))


def bit_xor(left: Term, right: Term) -> Term:
    return left if right == build.FALSE else _bitwise("^", (left, right), *_bounds_of_or(left, right))


def shift_right(value: Term, places: Term) -> Term:
    """Copies of the sign come in."""
    return value if places == build.FALSE else _bitwise(">>", (value, places), min(value.low, 0), max(value.high, 0))


def shift_left(value: Term, places: Term) -> Term:
    high = int(value.high) << int(places.high)
    return _bitwise("<<", (value, places), *((0, high) if value.low >= 0 and high <= LARGEST else (SMALLEST, LARGEST)))


def popcount(value: Term, most: int) -> Term:
    return _bitwise("popcount", (value,), 0, most)


def trailing_zeros(value: Term) -> Term:
    return _bitwise("trailing_zeros", (value,), 0, 64)


def combine(name: str, counter: Local, first: Term, last: Term, body: Term, initial: Term) -> Term:
    low: Number
    high: Number
    if name == "&":
        low, high = (0, initial.high) if initial.low >= 0 else (SMALLEST, LARGEST)
    elif name == "|":
        low, high = _bounds_of_or(body, initial)
    else:
        low, high = min(body.low, initial.low), max(body.high, initial.high)
    may_fail = any(each.may_fail for each in (first, last, body, initial))
    return Combine(name, counter, first, last, body, initial, low=low, high=high, may_fail=may_fail)


def over(name: str, counter: Local, body: Term, initial: Term) -> Term:
    """A fold of any kind, over all the values of `counter`."""
    fold = combine if name in ("&", "|", "first") else build.fold
    return fold(name, counter, build.const(counter.low), build.const(counter.high), body, initial)


def usually(condition: Term, yes: Term, no: Term) -> Term:
    low, high = min(yes.low, no.low), max(yes.high, no.high)
    may_fail = any(each.may_fail for each in (condition, yes, no))
    return Usually("if", (condition, yes, no), low=low, high=high, may_fail=may_fail)


def most_set(mask: Term) -> int:
    """How many bits can be set at once."""
    match mask:
        case Const(value):
            return (int(value) % 2**64).bit_count()
        case Lookup(data):
            return max((int(each) % 2**64).bit_count() for each in data.entries)
        case Bitwise("&", operands):
            return min(map(most_set, operands))
        case Combine("&", initial=part) | Let(body=part):
            return most_set(part)
    return int(mask.high).bit_length() if mask.low >= 0 else 64


def branchless(term: Term) -> Term:
    """A condition that cannot fail, with `&` for `and` and `|` for `or`."""
    match term:
        case Apply("and" | "or" as name, operands):
            return reduce(bit_and if name == "and" else bit_or, map(branchless, operands))
    return term


def _bounds_of_or(left: Term, right: Term) -> tuple[int, int]:
    if min(left.low, right.low) < 0:
        return SMALLEST, LARGEST
    return 0, (1 << int(max(left.high, right.high)).bit_length()) - 1


def _bitwise(name: str, operands: tuple[Term, ...], low: float, high: float) -> Term:
    return Bitwise(name, operands, low=low, high=high, may_fail=any(each.may_fail for each in operands))
