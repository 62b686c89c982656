"""Writing the body of one function in LLVM's assembly language, with Python's meaning for each operation.

This is text and not `llvmlite.ir`, whose objects would take longer to build than LLVM takes to compile them.
"""

import ast
import math
from collections.abc import Callable
from typing import NamedTuple

from prodsys.native import machine

# The types. A pointer is always one to 64-bit integers.
BOOL, INT, FLOAT, POINTER = "i1", "i64", "double", "ptr"


class Value(NamedTuple):
    type: str
    name: str  # a register or a literal

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def constant(number: bool | int | float) -> Value:
    if isinstance(number, bool):
        return Value(BOOL, str(number).lower())
    if isinstance(number, int):
        return Value(INT, str(number))
    return Value(FLOAT, f"0x{machine.float_bits(number) % 2**64:016X}")


ZERO, ONE, TRUE, FALSE = constant(0), constant(1), constant(True), constant(False)

DECLARATIONS = """
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.cttz.i64(i64, i1)
declare i64 @llvm.abs.i64(i64, i1)
declare double @llvm.fabs.f64(double)
declare double @llvm.sqrt.f64(double)
declare double @llvm.floor.f64(double)
declare double @llvm.pow.f64(double, double)
"""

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


def common_type(*values: Value) -> str:
    """The type to which all the values can be widened."""
    return max((value.type for value in values), key=(BOOL, INT, FLOAT, POINTER).index)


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

    def emit(self, type: str, instruction: str) -> Value:
        value = Value(type, f"%{self.label()}")
        self._lines.append(f"{value.name} = {instruction}")
        return value

    def slot(self, type: str) -> Value:
        slot = Value(POINTER, f"%{self.label()}")
        self._slots.append(f"{slot.name} = alloca {type}")
        return slot

    def load(self, type: str, place: Value) -> Value:
        return self.emit(type, f"load {type}, {place}")

    def store(self, value: Value, place: Value) -> None:
        self._lines.append(f"store {value}, {place}")

    def element(self, pointer: Value, index: Value) -> Value:
        return self.emit(POINTER, f"getelementptr inbounds i64, {pointer}, {self.widened(index, INT)}")

    def call(self, type: str, function: str, *arguments: Value) -> Value:
        return self.emit(type, f"call {type} {function}({', '.join(map(str, arguments))})")

    # Each of the next three ends a block. What follows it cannot be reached, until the next `begin`.

    def jump(self, label: str) -> None:
        self._lines.append(f"br label %{label}\n{self.label()}:")

    def branch(self, condition: Value, yes: str, no: str) -> None:
        self._lines.append(f"br {condition}, label %{yes}, label %{no}\n{self.label()}:")

    def give(self, value: Value) -> None:
        self._lines.append(f"ret {value}\n{self.label()}:")

    def begin(self, label: str) -> None:
        """Start a block. The one before it falls through into it."""
        self._lines.append(f"br label %{label}\n{label}:")

    def widened(self, value: Value, type: str) -> Value:
        if value.type == type:
            return value
        if (value.type, type) not in _WIDENINGS:
            raise TypeError(f"generated code has a value of type {value.type} where {type} is needed")
        return self.emit(type, f"{_WIDENINGS[value.type, type]} {value} to {type}")

    def truth(self, value: Value) -> Value:
        return value if value.type == BOOL else self.compare(ast.NotEq, value, ZERO)

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        type = common_type(yes, no)
        return self.emit(type, f"select {condition}, {self.widened(yes, type)}, {self.widened(no, type)}")

    def compare(self, operator: type, left: Value, right: Value) -> Value:
        of_integers, of_floats = _COMPARISONS[operator]
        if common_type(left, right) == FLOAT:
            return self._binary(f"fcmp {of_floats}", FLOAT, left, right)._replace(type=BOOL)
        return self._binary(f"icmp {of_integers}", INT, left, right)._replace(type=BOOL)

    def arithmetic(self, operator: type, left: Value, right: Value) -> Value:
        """Any operator but `**` on integers, and `//` and `%` on floats. Integers wrap."""
        if operator is ast.Pow:
            return self.call(FLOAT, "@llvm.pow.f64", self.widened(left, FLOAT), self.widened(right, FLOAT))
        if operator is ast.Div or common_type(left, right) == FLOAT:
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

    def _binary(self, instruction: str, type: str, left: Value, right: Value) -> Value:
        return self.emit(type, f"{instruction} {self.widened(left, type)}, {self.widened(right, type).name}")

    def negative(self, value: Value) -> Value:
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


# The functions that become instructions. Each takes the body, and the values of its arguments.
INSTRUCTIONS: dict[object, Callable[..., Value]] = {
    abs: Body.absolute,
    int: Body.integer,
    float: lambda body, number: body.widened(number, FLOAT),
    min: lambda body, *numbers: body.extreme(ast.Lt, *numbers),
    max: lambda body, *numbers: body.extreme(ast.Gt, *numbers),
    math.sqrt: lambda body, number: body.call(FLOAT, "@llvm.sqrt.f64", body.widened(number, FLOAT)),
    math.floor: lambda body, number: body.call(FLOAT, "@llvm.floor.f64", number),  # a float: it may not fit in a word
    math.fmod: lambda body, left, right: body.emit(FLOAT, f"frem {left}, {right.name}"),
    machine.load_shared: lambda body, place: body.emit(INT, f"load atomic i64, {place} acquire, align 8"),
    machine.popcount: lambda body, word: body.call(INT, "@llvm.ctpop.i64", word),
    machine.trailing_zeros: lambda body, word: body.call(INT, "@llvm.cttz.i64", word, FALSE),
    machine.shift_right: lambda body, word, places: body.emit(INT, f"lshr {word}, {places.name}"),
    machine.float_bits: lambda body, number: body.emit(INT, f"bitcast {body.widened(number, FLOAT)} to i64"),
    machine.bits_float: lambda body, word: body.emit(FLOAT, f"bitcast {word} to double"),
}
