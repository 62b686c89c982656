"""Writing the body of one function in LLVM's assembly language, with Python's meaning for each operation.

This is text and not `llvmlite.ir`, whose objects would take longer to build than LLVM takes to compile them.
"""

import ast
from collections.abc import Sequence
from typing import Any, NamedTuple

from prodsys.native.machine import float_bits


class Type(NamedTuple):
    text: str  # LLVM's name for it
    python: Any  # its class. A function or a string is known while translating, so it is a type of its own
    parts: tuple["Type", ...] = ()

    def __str__(self) -> str:
        return self.text


BOOL, INT, FLOAT = _NUMBERS = Type("i1", bool), Type("i64", int), Type("double", float)
ADDRESS = Type("ptr", None)


def type_of(kind: type) -> Type:
    """Of a number, pointer or record."""
    return next((each for each in _NUMBERS if issubclass(kind, each.python)), Type("ptr", kind))


class Value(NamedTuple):
    type: Type
    name: str  # a register or a literal

    def __str__(self) -> str:
        return f"{self.type.text} {self.name}"


def arguments_of(types: Sequence[Type]) -> list[Value]:
    return [Value(type, f"%argument{number}") for number, type in enumerate(types)]


def constant(value: object) -> Value:
    if isinstance(value, bool):
        return Value(BOOL, str(value).lower())
    if isinstance(value, int):
        return Value(INT, str(int(value)))
    if isinstance(value, float):
        return Value(FLOAT, f"0x{float_bits(value) % 2**64:016X}")
    return Value(Type("{}", value), "undef")


ZERO, ONE, TRUE, FALSE = constant(0), constant(1), constant(True), constant(False)

_ON_INTEGERS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.LShift: "shl", ast.RShift: "ashr"},
    **{ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"},
}
_ON_FLOATS: dict[type, str] = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_COMPARISONS: dict[type, tuple[str, str]] = {  # of integers, and of floats
    **{ast.Eq: ("eq", "oeq"), ast.NotEq: ("ne", "une")},
    **{ast.Lt: ("slt", "olt"), ast.LtE: ("sle", "ole"), ast.Gt: ("sgt", "ogt"), ast.GtE: ("sge", "oge")},
}
_WIDENINGS = {(BOOL, INT): "zext", (BOOL, FLOAT): "uitofp", (INT, FLOAT): "sitofp"}
_UNLIKELY = ', !prof !{!"branch_weights", i32 1, i32 2000}'


def common_type(first: Type, *others: Type) -> Type:
    """The type to which they can all be widened, if there is one."""
    return max((each for each in (first, *others) if each in _NUMBERS), key=_NUMBERS.index, default=first)


def _alias_metadata(region: str | None) -> str:
    """Tells LLVM that a load or store never touches what one in another region does."""
    kind = f'!{{!"{region}", !{{!"prodsys"}}, i64 0}}'
    return f", !tbaa !{{{kind}, {kind}, i64 0}}" if region else ""


class Body:
    """Variables are slots in memory, which LLVM turns into registers."""

    def __init__(self) -> None:
        self._slots: list[str] = []
        self._lines: list[str] = []
        self._names = 0

    def text(self) -> str:
        return "\n".join([*self._slots, *self._lines, "unreachable"])

    def label(self) -> str:
        self._names += 1
        return f"n{self._names}"

    def emit(self, type: Type, instruction: str) -> Value:
        value = Value(type, f"%{self.label()}")
        self._lines.append(f"{value.name} = {instruction}")
        return value

    def slot(self, type: Type) -> Value:
        slot = Value(ADDRESS, f"%{self.label()}")
        self._slots.append(f"{slot.name} = alloca {type}")
        return slot

    def do(self, instruction: str) -> Value:
        """One that has no result."""
        self._lines.append(instruction)
        return ZERO

    def load(self, type: Type, place: Value, region: str | None = None) -> Value:
        return self.emit(type, f"load {type}, {place}{_alias_metadata(region)}")

    def store(self, value: Value, place: Value, region: str | None = None) -> Value:
        return self.do(f"store {value}, {place}{_alias_metadata(region)}")

    def element(self, type: Type, pointer: Value, index: Value) -> Value:
        return self.emit(pointer.type, f"getelementptr inbounds {type}, {pointer}, {self.widened(index, INT)}")

    def packed(self, kind: object, parts: Sequence[Value]) -> Value:
        """A tuple, or anything else that is made of parts."""
        types = tuple(part.type for part in parts)
        whole = Value(Type(f"{{{', '.join(map(str, types))}}}", kind, types), "undef")
        for position, part in enumerate(parts):
            whole = self.emit(whole.type, f"insertvalue {whole}, {part}, {position}")
        return whole

    def parts(self, whole: Value) -> list[Value]:
        return [self.emit(type, f"extractvalue {whole}, {place}") for place, type in enumerate(whole.type.parts)]

    def call(self, type: Type, function: str, *arguments: Value) -> Value:
        return self.emit(type, f"call {type} {function}({', '.join(map(str, arguments))})")

    # Each of the next three ends a block. What follows it cannot be reached, until the next `begin`.

    def jump(self, label: str) -> None:
        self._lines.append(f"br label %{label}\n{self.label()}:")

    def branch(self, condition: Value, yes: str, no: str, is_likely: bool = True) -> None:
        self._lines.append(
            f"br {condition}, label %{yes}, label %{no}{'' if is_likely else _UNLIKELY}\n{self.label()}:"
        )

    def give(self, value: Value) -> None:
        self._lines.append(f"ret {value}\n{self.label()}:")

    def begin(self, label: str) -> None:
        """Start a block. The one before it falls through into it."""
        self._lines.append(f"br label %{label}\n{label}:")

    def widened(self, value: Value, type: Type) -> Value:
        if value.type == type:
            return value
        if (value.type, type) not in _WIDENINGS:
            raise TypeError(f"{value.type.python} is given where {type.python} is needed")
        return self.emit(type, f"{_WIDENINGS[value.type, type]} {value} to {type}")

    def truth(self, value: Value) -> Value:
        return value if value.type == BOOL else self.compare(ast.NotEq, value, ZERO)

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        type = common_type(yes.type, no.type)
        return self.emit(type, f"select {condition}, {self.widened(yes, type)}, {self.widened(no, type)}")

    def compare(self, operator: type, left: Value, right: Value) -> Value:
        of_integers, of_floats = _COMPARISONS[operator]
        if common_type(left.type, right.type) == FLOAT:
            return self._binary(f"fcmp {of_floats}", FLOAT, left, right)._replace(type=BOOL)
        return self._binary(f"icmp {of_integers}", INT, left, right)._replace(type=BOOL)

    def arithmetic(self, operator: type, left: Value, right: Value) -> Value:
        """Any operator but `**` on integers, and `//` and `%` on floats. Integers wrap."""
        if operator is ast.Pow:
            return self.call(FLOAT, "@llvm.pow.f64", self.widened(left, FLOAT), self.widened(right, FLOAT))
        if operator is ast.Div or common_type(left.type, right.type) == FLOAT:
            return self._binary(_ON_FLOATS[operator], FLOAT, left, right)
        if operator in (ast.FloorDiv, ast.Mod):
            return self._divide(operator, left, right)
        return self._binary(_ON_INTEGERS[operator], INT, left, right)

    def _divide(self, operator: type, left: Value, right: Value) -> Value:
        """The processor rounds a quotient towards zero, and Python rounds it down."""
        remainder = self._binary("srem", INT, left, right)
        signs_differ = self.compare(ast.Lt, self._binary("xor", INT, remainder, right), ZERO)
        was_rounded_up = self._binary("and", BOOL, self.truth(remainder), signs_differ)
        if operator is ast.Mod:
            return self.select(was_rounded_up, self._binary("add", INT, remainder, right), remainder)
        return self._binary("sub", INT, self._binary("sdiv", INT, left, right), was_rounded_up)

    def _binary(self, instruction: str, type: Type, left: Value, right: Value) -> Value:
        return self.emit(type, f"{instruction} {self.widened(left, type)}, {self.widened(right, type).name}")

    def negative(self, value: Value) -> Value:
        if value.type == INT and value.name.isdecimal():
            return constant(-int(value.name))
        return self.emit(FLOAT, f"fneg {value}") if value.type == FLOAT else self.arithmetic(ast.Sub, ZERO, value)

    def absolute(self, value: Value) -> Value:
        if value.type == FLOAT:
            return self.call(FLOAT, "@llvm.fabs.f64", value)
        return self.call(INT, "@llvm.abs.i64", self.widened(value, INT), FALSE)

    def integer(self, value: Value) -> Value:
        return self.emit(INT, f"fptosi {value} to i64") if value.type == FLOAT else self.widened(value, INT)

    def extreme(self, better: type, best: Value, *others: Value) -> Value:
        for other in others:
            best = self.select(self.compare(better, other, best), other, best)
        return best
