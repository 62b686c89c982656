"""The expressions of the typed model: pure terms over numbers.

Checking has turned every symbol, string, tuple and truth value into an integer, so only arithmetic is left.
A cell holds the *code* of its value: its position in the cell's type. Conditions are 0 or 1.

Every term knows the bounds of its value, and whether evaluating it `may_fail` with a run-time mistake. With each
local inside its own bounds, a term either fails or gives a value inside its bounds, wherever it is evaluated.
Terms are made by the functions of `build`, which keep that promise.

A new kind of term is a frozen subclass of `Term`, and is walked and rewritten by its fields alone. Its *parts* are the
fields that hold a term or a tuple of terms; it may evaluate each any number of times. A field whose name ends in
`local` is no part, but a name that the term binds. It reads the state only through `Read` and `Where` in its parts.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any, ClassVar

from attrs import field, frozen

from prodsys.ir.values import Domain

Number = int | float


@frozen(eq=False)
class Variable:
    """A state variable: the `size` cells from number `first` on, each holding a code below `codes`."""

    name: str
    first: int = field(repr=False)
    size: int = field(repr=False)
    codes: int = field(repr=False)
    indices: Domain | None = field(repr=False)  # None for a variable that is not an array
    values: Domain = field(repr=False)


@frozen(cache_hash=True)
class LookupTable:
    """Constant data: all integers or all floats. The name only labels generated code."""

    name: str = field(eq=False)
    entries: tuple[Number, ...] = field(repr=False)
    low: Number = field(eq=type, repr=False)
    high: Number = field(eq=False, repr=False)

    def position(self, key: Number) -> int:
        """Of a key among ascending entries, or -1."""
        position = bisect_left(self.entries, key)
        return position if position < len(self.entries) and self.entries[position] == key else -1


@frozen(eq=False, repr=False)
class Term:
    """A term whose bounds are floats has a float value. All others are 64-bit integers."""

    low: Number = field(kw_only=True, repr=False)
    high: Number = field(kw_only=True, repr=False)
    may_fail: bool = field(kw_only=True, default=False, eq=False, repr=False)

    fails_only_in_parts: ClassVar[bool] = False  # lets a rewritten term drop `may_fail` once its parts have

    @property
    def is_float(self) -> bool:
        return isinstance(self.low, float)


@frozen
class Const(Term):
    value: Number = field(eq=repr)  # 1 and 1.0 are different terms


@frozen(eq=False)
class Local(Term):
    """A parameter, loop variable or `let`. Two locals of one name are distinct."""

    name: str


@frozen(cache_hash=True)
class Read(Term):
    """The code in cell `index` of a variable: in the state or, in a heuristic's `goal.x`, in the goal."""

    variable: Variable
    index: Term
    in_goal: bool


@frozen(cache_hash=True)
class Where(Term):
    """The first index of a variable whose cell holds `code`, or -1."""

    variable: Variable
    code: Term
    in_goal: bool


@frozen(cache_hash=True)
class Lookup(Term):
    table: LookupTable
    index: Term


@frozen(cache_hash=True)
class Find(Term):
    """The position of `key` in an ascending table, or -1: how a sparse table or set is indexed."""

    table: LookupTable
    key: Term


@frozen(cache_hash=True)
class Apply(Term):
    """An operator of `build.OPERATORS`, or one of the short-circuit `and`, `or` and `if` (condition, yes, no)."""

    operator: str
    operands: tuple[Term, ...]


@frozen(cache_hash=True)
class Checked(Term):
    """`value` if it lies within this term's bounds, and a run-time mistake otherwise."""

    value: Term


@frozen(cache_hash=True)
class Let(Term):
    """`body`, once `value` has been evaluated, which may fail, and named `local`."""

    local: Local
    value: Term
    body: Term


@frozen(cache_hash=True)
class Fold(Term):
    """Starting from `initial`, combine `body` for each `local` from `first` to `last`, both included.

    The operator is `+`, `min`, `max`, or one of `and` and `or`, which stop as soon as the answer is known.
    """

    operator: str
    local: Local
    first: Term
    last: Term
    body: Term
    initial: Term


CORE = frozenset({Const, Local, Read, Where, Lookup, Find, Apply, Checked, Let, Fold})  # what every analysis knows


@cache
def _field_names(kind: Any, binding: bool) -> tuple[str, ...]:
    return tuple(name for name in kind.__match_args__ if name.endswith("local") == binding)


def parts(node: Any) -> list[Term]:
    """The terms that a term, step or effect evaluates itself, in the order of its fields."""
    found: list[Term] = []
    for name in _field_names(node.__class__, False):
        value = getattr(node, name)
        if isinstance(value, Term):
            found.append(value)
        elif type(value) is tuple and value and isinstance(value[0], Term):
            found += value
    return found


def fields_with_parts(node: Any, new: Iterable[object]) -> dict[str, Any]:
    """The fields of a node, other than the names that it binds, with `new` in place of its `parts`."""
    fields, rest = {}, iter(new)
    for name in _field_names(node.__class__, False):
        value = getattr(node, name)
        if isinstance(value, Term):
            value = next(rest)
        elif type(value) is tuple and value and isinstance(value[0], Term):
            value = tuple(islice(rest, len(value)))
        fields[name] = value
    return fields


def bound_locals(node: Any) -> list[Local]:
    """The names that a term, step or effect binds itself."""
    return [getattr(node, name) for name in _field_names(node.__class__, True)]


def subterms(term: Term) -> Iterator[Term]:
    pending = [term]
    while pending:
        yield (term := pending.pop())
        pending += reversed(parts(term))


def uses(term: Term, local: Local) -> bool:
    return any(each is local for each in subterms(term))


def free_locals(term: Term) -> list[Local]:
    """The names that the term uses and does not bind, in order of first use."""
    inner = list(subterms(term))
    bound = {local for each in inner for local in bound_locals(each)}
    return list(dict.fromkeys(each for each in inner if isinstance(each, Local) and each not in bound))


def range_size(term: Term) -> int:
    """How many values an integer term can have."""
    return int(term.high - term.low) + 1


def most_rounds(first: Term, last: Term) -> int:
    """The most times that a loop can run."""
    return max(int(last.high - first.low) + 1, 0)
