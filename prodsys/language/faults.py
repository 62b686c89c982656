"""What can be wrong with a value, in the words that the checker and the interpreter share."""

from collections.abc import Iterable
from fractions import Fraction

from prodsys.errors import Diagnostic, Span
from prodsys.ir.notation import brief
from prodsys.ir.values import Array, Domain, Kind, Symbol, Table, Value, kind, may_be_equal


class Fault(Exception):
    """A mistake that counts only if it is reached, such as a division by zero. Whoever knows where sets `span`."""

    def __init__(self, message: str, hint: str | None = None, culprit: Value | None = None) -> None:
        self.message, self.hint, self.culprit = message, hint, culprit
        self.span: Span | None = None

    def at(self, span: Span) -> "Fault":
        self.span = self.span or span
        return self

    def diagnostic(self) -> Diagnostic:
        return Diagnostic(self.message, self.span, self.hint)


class Misuse(Fault):
    """A value of the wrong kind: an error even where it is never reached."""


class Excess(Fault):
    """A stated limit is passed."""


class Overflow(Fault):
    """The bounds of a number do not fit in 64 bits."""


class Echo(Fault):
    """Follows from an error that has been reported already."""

    def __init__(self) -> None:
        super().__init__("")


_NOUNS: dict[Kind, str] = {"bool": "a truth value", "array": "a whole array", 2: "a pair"}


def noun(kinds: Iterable[Kind]) -> str:
    return " or ".join(_NOUNS.get(k) or (f"a tuple of {k}" if isinstance(k, int) else f"a {k}") for k in kinds)


def called(value: Value) -> str:
    """Such as "the symbol `A`"."""
    if isinstance(value, Domain | Table) and value.name:
        return f"the {kind(value)} `{value.name}`"
    return f"the {noun([kind(value)]).removeprefix('a ').partition(' of ')[0]} `{brief(value)}`"


def titled(domain: Domain) -> str:
    if domain.name and domain.name != "bool":
        return f"`{domain.name}` ({brief(domain)})"
    return f"`{domain.name or brief(domain)}`"


DIGITS_HINT = "texts and pictures hold strings: `int(c)` makes a number of a digit"
_HINTS = {
    ("a condition", "number"): "compare it with something, as in `x != 0`",
    ("a condition", "symbol"): "compare it with something, using `==`",
    ("a condition", "array"): "test one cell, as in `a[i]`, or all of them, as in `a == true`",
    ("a number", "bool"): "`count(...)` counts what is true, and `1 if c else 0` makes a number of a condition",
    ("a number", "string"): "`int(t)` reads a number from a text; `columns` does if the whole column is numbers",
    ("a text", "list"): "take its members one by one, as in `[numbers(line) for line in lines(t)]`",
    ("a number", "array"): "name one cell, as in `a[i]`",
    ("a number", "symbol"): "rule a symbol out first with `!=`, or number symbols in a table such as `{A: 1, B: 2}`",
    ("a set", "list"): "write a set in braces: `{1, 2, 3}`, or `{x for x in s}`",
    ("a list", "set"): "make a list of its members: `[x for x in S]`",
    ("a list", "array"): "make a list of its cells: `[a[i] for i in T]`",
    ("a set", "tuple"): "write a set in braces: `{1, 2, 3}`",
    ("a position", "tuple"): "a list in a list takes two pairs of brackets: `s[i][j]`",
    ("a set", "number"): "write a range such as `1..N`, or a set such as `{1, 2}`",
    ("a set", "symbol"): "put it in braces to make a set of one",
    ("a set", "array"): "go through its index type, as in `any(a[i] == x for i in T)`",
    ("a table", "number"): "two indices go in one pair of brackets: `a[row, col]`",
    ("a table", "set"): "`x in S` tests whether `x` is a member",
}


def expected(wanted: str, found: str, kinds: Iterable[Kind], culprit: Value | None = None) -> Misuse:
    names = ("tuple" if isinstance(each, int) else each for each in kinds)
    hint = next(filter(None, (_HINTS.get((wanted, each)) for each in names)), None)
    return Misuse(f"expected {wanted}, found {found}", hint, culprit)


def wrong(wanted: str, value: Value) -> Misuse:
    if isinstance(value, Array):
        return expected(wanted, f"the state array `{value.name}`", ["array"])
    return expected(wanted, called(value), [kind(value)], value)


def outside(value: Value, domain: Domain, role: str) -> Fault:
    """`role` says what the domain is, such as "the type of `x`"."""
    fault = Fault if may_be_equal([kind(value)], domain.kinds) or not domain.size else Misuse
    hint = None
    if isinstance(value, str | Symbol) and domain.size <= 1000:
        lookalike = next((each for each in domain if str(each) == str(value)), None)
        hint = None if lookalike is None else f"did you mean `{brief(lookalike)}`?"
        hint = DIGITS_HINT if isinstance(lookalike, int) else hint
    elif isinstance(value, Fraction | float) and value % 1:
        hint = "`//` keeps numbers whole"
    return fault(f"`{brief(value)}` is outside {titled(domain)}, {role}", hint, value)
