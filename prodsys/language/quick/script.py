"""The lines of one Python function, each with the place in the rule file that is to blame if it fails."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from prodsys.errors import Span
from prodsys.ir.values import Value
from prodsys.language.faults import Fault
from prodsys.language.interpret import Code, Environment
from prodsys.language.quick.value_types import Type, type_of


class Operand(NamedTuple):
    """A Python expression that cannot fail. What can is a line of its own."""

    text: str
    type: Type = None
    known: Value | None = None  # its value, if that is constant


class Line(NamedTuple):
    depth: int
    text: str
    span: Span


class Script:
    """Of the user's values only numbers and truth values are written in the text. The others are globals."""

    def __init__(self, span: Span) -> None:
        self.span = span  # of what is being written
        self.lines = [Line(0, "def evaluate(environment):", span)]
        self._depth, self._names = 1, 0
        self._globals: dict[str, object] = {}

    def fresh(self) -> str:
        self._names += 1
        return f"v{self._names}"

    def named(self, thing: object) -> str:
        self._globals[name := self.fresh()] = thing
        return name

    def constant(self, value: Value) -> Operand:
        is_short = isinstance(value, int) and abs(value) < 2**64
        return Operand(f"({value})" if is_short else self.named(value), type_of(value), value)

    def line(self, text: str) -> None:
        self.lines.append(Line(self._depth, text, self.span))

    def store(self, text: str, kind: Type = None) -> Operand:
        self.line(f"{(name := self.fresh())} = {text}")
        return Operand(name, kind)

    def held(self, operand: Operand) -> Operand:
        """The operand in a form that costs nothing to use again."""
        is_simple = operand.known is not None or operand.text.isidentifier()
        return operand if is_simple else self.store(operand.text, operand.type)

    def call(self, function: Callable[..., object], *arguments: Operand) -> str:
        return f"{self.named(function)}({', '.join(each.text for each in arguments)})"

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        self.line(f"{head}:")
        self._depth += 1
        yield
        self._depth -= 1

    @contextmanager
    def at(self, span: Span) -> Iterator[None]:
        outer, self.span = self.span, span
        yield
        self.span = outer

    def function(self) -> Code:
        source = "\n".join(" " * line.depth + line.text for line in self.lines)
        exec(compile(source, "<prodsys expression>", "exec", dont_inherit=True), self._globals)
        evaluate, spans = self._globals["evaluate"], [line.span for line in self.lines]
        assert callable(evaluate)

        def located(environment: Environment) -> Value:
            try:
                value: Value = evaluate(environment)
            except (Fault, ZeroDivisionError) as error:
                assert error.__traceback__ and error.__traceback__.tb_next
                fault = error if isinstance(error, Fault) else Fault("division by zero")
                raise fault.at(spans[error.__traceback__.tb_next.tb_lineno - 1]) from None
            return value

        return located
