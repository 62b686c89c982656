"""A rule file as it was written. Every node knows its place in the source."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from attrs import frozen

from prodsys.errors import Span


@frozen(eq=False, repr=False)
class Literal:
    span: Span
    value: bool | int | Fraction | str


@frozen(eq=False, repr=False)
class Picture:
    span: Span
    rows: tuple[str, ...]  # dedented, and padded to one length


@frozen(eq=False, repr=False)
class Name:
    span: Span
    name: str


@frozen(eq=False, repr=False)
class Pattern(Name):
    """`(a, b)` after `let` or `for`. Its text is a name for the whole value, which no expression can use."""

    parts: tuple[Name, ...]


@frozen(eq=False, repr=False)
class Operation:
    """`and`, `or`, `|`, `&` (two or more operands); `not`, `-` (one); `if` (condition, yes, no);
    `+ - * / // % ** ..` (two); `()`, `[]` and `{}` (a tuple, list or set of the operands)."""

    span: Span
    operator: str
    operands: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Comparison:
    """A chain such as `a < b <= c`. The operators are `== != < <= > >= in` and `not in`."""

    span: Span
    operators: tuple[str, ...]
    operands: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Call:
    span: Span
    function: Name
    arguments: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Index:
    """`a[i]`. The parser writes `a[r, c]` as `a[(r, c)]`."""

    span: Span
    base: Expr
    index: Expr


@frozen(eq=False, repr=False)
class Field:
    """`c.row`, or `goal.x`, whose base is the name `goal`."""

    span: Span
    base: Expr
    field: Name


@frozen(eq=False, repr=False)
class TupleType:
    span: Span
    fields: tuple[Parameter, ...]


@frozen(eq=False, repr=False)
class Mapping:
    span: Span
    entries: tuple[tuple[Expr, Expr], ...]
    default: Expr | None


@frozen(eq=False, repr=False)
class Comprehension:
    """`f(value for …)`; without a function, `{value for …}` or `{key: value for …}`.

    `[value for …]` has the function `[]`.
    """

    span: Span
    function: Name | None
    key: Expr | None
    value: Expr
    loops: Loops


Expr = Literal | Picture | Name | Operation | Comparison | Call | Index | Field | TupleType | Mapping | Comprehension


class Parameter(NamedTuple):
    name: Name
    type: Expr | None


class For(NamedTuple):
    name: Name
    members: Expr


Loops = tuple[For | Expr, ...]  # each `for`, and the condition of each `if`, as written


class Effect(NamedTuple):
    """`target := value`, or `target = value` in a `start`, with its own trailing loops."""

    span: Span
    target: Name
    subscript: Expr | None
    value: Expr
    loops: Loops
    position: Expr | None = None  # the second subscript, in `a[i][position] := value`


@frozen(eq=False, repr=False)
class Effects:
    """A `then`, `split` or `outcome` clause, or a `start` or `symmetry` declaration."""

    span: Span
    keyword: str
    prefix: Loops
    effects: tuple[Effect, ...]


@frozen(eq=False, repr=False)
class Statement:
    """A keyword and an expression: the clauses `when`, `cost` and `rank`, and the declarations `goal`,
    `deadend`, `invariant`, `maximize`, `payoff`, `use`, and `show` and `ask`, which alone may have loops."""

    span: Span
    keyword: str
    value: Expr
    loops: Loops = ()
    text: str | None = None  # the message of an `assert`, or the question of an `ask`


@frozen(eq=False, repr=False)
class Definition:
    """`type`, `const`, `state` (the value is its type), `def` and `heuristic`, or the clause `let`."""

    span: Span
    keyword: str
    name: Name
    value: Expr
    indices: tuple[Expr, ...] = ()
    parameters: tuple[Parameter, ...] = ()


@frozen(eq=False, repr=False)
class Rule:
    span: Span
    name: Name
    parameters: tuple[Parameter, ...]
    clauses: tuple[Definition | Statement | Effects, ...]
    is_automatic: bool = False


Declaration = Definition | Rule | Statement | Effects


class Merged(NamedTuple):
    """What is left once `use`, `problem` and `--set` have been stacked."""

    declarations: tuple[Declaration, ...]
    problems: tuple[str, ...]  # the names that the main file offers
    span: Span  # the start of the main file, for errors about something that is missing


class Problem(NamedTuple):
    name: Name
    declarations: tuple[Declaration, ...]


class File(NamedTuple):
    """One text, before any layers are stacked."""

    declarations: tuple[Declaration, ...]
    problems: tuple[Problem, ...]
