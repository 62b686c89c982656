"""The errors of lowering.

A fault is reported where it arises and its expression becomes `FAILED`, which fits anywhere, so that one run finds
all independent errors. Whether a mistake is an error now or only once it is reached depends on the scope's `reach`.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from prodsys.errors import Diagnostic
from prodsys.ir import build
from prodsys.ir.build import FALSE, TRUE
from prodsys.ir.terms import Term
from prodsys.ir.values import Symbol
from prodsys.language.faults import Echo, Excess, Fault, Misuse, Overflow
from prodsys.language.lowering.shapes import (
    Shape,
)
from prodsys.language.names import Names
from prodsys.language.nodes import children
from prodsys.language.syntax import (
    Expr,
    Literal,
    Name,
)

T = TypeVar("T")
U = TypeVar("U")
NEVER, MAYBE, ALWAYS = range(3)  # whether an expression is reached


class Refusal(Exception):
    """A limit has been passed and reported, and the rest of the file is not worth the time."""


class Scope(NamedTuple):
    locals: Mapping[str, Shape] = {}
    reach: int = ALWAYS
    caller: Name | None = None  # the outermost call, inside a def that is being written out

    def naming(self, name: str, shape: Shape) -> "Scope":
        return self._replace(locals={**self.locals, name: shape})

    def given(self, condition: Term) -> "Scope":
        reach = ALWAYS if condition == TRUE else NEVER if condition == FALSE else MAYBE
        return self.at_most(reach)

    def at_most(self, reach: int) -> "Scope":
        return self if reach >= self.reach else self._replace(reach=reach)


class Reporter:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.errors: dict[tuple[int, int, int], Diagnostic] = {}  # one for each place
        self.context = ""  # begins the message of a mistake that is certain

    def attempt(self, node: Expr, scope: Scope, operation: Callable[[], T], otherwise: U) -> T | U:
        try:
            return operation()
        except Fault as fault:
            self.report(fault, node, scope)
        except (build.TooLarge, OverflowError):
            hint = "the search computes in 64 bits: narrow the types involved, or use `%` or `min` to bound a part"
            self.report(Overflow("this number may be too large for the search", hint), node, scope)
        return otherwise

    def report(self, fault: Fault, node: Expr, scope: Scope) -> None:
        if isinstance(fault, Echo) or not self._is_certain(fault, node, scope):
            return
        diagnostic = fault.at(node.span).diagnostic()
        span = fault.span or node.span
        if type(fault) is Fault:
            diagnostic = diagnostic._replace(message=self.context + diagnostic.message)
        if scope.caller:
            note = f"`{scope.caller.name}` is used like this on line {scope.caller.span.line}"
            diagnostic = diagnostic._replace(notes=(note,))
        self.errors.setdefault((id(span.source), span.start, span.end), diagnostic)
        if isinstance(fault, Excess):
            raise Refusal

    def _is_certain(self, fault: Fault, node: Expr, scope: Scope) -> bool:
        """A symbol or string that a condition guards may be a member of a mixed type, unless it is spelled out."""
        if scope.reach == ALWAYS or (isinstance(fault, Excess | Overflow) and scope.reach == MAYBE):
            return True
        if not isinstance(fault.culprit, Symbol | str):
            return isinstance(fault, Misuse)
        spelled = (
            each.value if isinstance(each, Literal) else self.names.symbols.get(each.name)
            for each in (node, *children(node))
            if isinstance(each, Literal) or (isinstance(each, Name) and each not in self.names.binders)
        )
        return fault.culprit in spelled and (isinstance(fault, Misuse) or scope.reach == MAYBE)
