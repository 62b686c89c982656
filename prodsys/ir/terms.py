"""The expressions of the typed model: pure terms over numbers.

Checking has turned every symbol, string, tuple and truth value into an integer, so only arithmetic is left.
A cell holds the *code* of its value: its position in the cell's type. Conditions are 0 or 1.

Every term knows the bounds of its value, and whether evaluating it `may_fail` with a run-time mistake. With each
local inside its own bounds, a term either fails or gives a value inside its bounds, wherever it is evaluated.
Terms are made by the functions of `build`, which keep that promise. `walk` says what a new kind must look like.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from typing import ClassVar

from attrs import field, frozen

from prodsys.ir.values import Domain, Lists

Number = int | float


@frozen(eq=False)
class Variable:
    """A state variable: the `size` cells from number `first` on, each holding a code below `codes`."""

    name: str
    first: int = field(repr=False)
    size: int = field(repr=False)
    codes: int = field(repr=False)
    indices: Domain | None = field(repr=False)  # None for a variable that is not an array
    values: Domain = field(repr=False)  # what the codes stand for
    # The cells of a variable of lists hold their lengths. Their members are in a second variable of the same name.
    lists: Lists | None = field(default=None, repr=False)
    members: Variable | None = field(default=None, repr=False)
    holds_members: bool = field(default=False, repr=False)

    @property
    def type(self) -> Domain:
        """The type of a cell, as it was declared."""
        return self.lists or self.values


@frozen(cache_hash=True)
class LookupTable:
    """Constant data: all integers or all floats. The name only labels generated code."""

    name: str = field(eq=False)
    entries: tuple[Number, ...] = field(repr=False)
    low: Number = field(eq=type, repr=False)
    high: Number = field(eq=False, repr=False)

    def position(self, key: Number) -> int:
        """The position of a key among ascending entries, or -1."""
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


def range_size(term: Term) -> int:
    """How many values an integer term can have."""
    return int(term.high - term.low) + 1


def most_rounds(first: Term, last: Term) -> int:
    """The most times that a loop can run."""
    return max(int(last.high - first.low) + 1, 0)


def may_differ(terms: Iterable[Term]) -> bool:
    """Whether the terms may have different values: that is, unless all are the same constant."""
    distinct = set(terms)
    return len(distinct) > 1 or not all(isinstance(term, Const) for term in distinct)
