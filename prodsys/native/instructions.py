"""What `direct` makes of the pointers, records and instructions of `machine`, and of Python's built-in functions."""

import ast
import math
from collections.abc import Callable
from functools import partial

from prodsys.native import machine
from prodsys.native.assembly import ADDRESS, BOOL, FALSE, FLOAT, INT, ONE, ZERO, Body, Type, Value, constant, type_of
from prodsys.native.machine import LANES, Bytes, Floats, Ints, Ints32, Pointer

DECLARATIONS = """
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.cttz.i64(i64, i1)
declare i64 @llvm.abs.i64(i64, i1)
declare double @llvm.fabs.f64(double)
declare double @llvm.sqrt.f64(double)
declare double @llvm.exp.f64(double)
declare double @llvm.log.f64(double)
declare double @llvm.floor.f64(double)
declare double @llvm.pow.f64(double, double)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
"""
FIXED = "declare i64 @fixed(i64, i64) readnone nounwind"  # it is only defined when machine code is made

_ITEMS = {Ints: INT, Floats: FLOAT, Ints32: Type("i32", int), Bytes: Type("i8", int)}


def attribute(body: Body, owner: Value, name: str) -> Value:
    kind = owner.type.python
    if kind is range:
        return body.parts(owner)[("start", "stop", "step").index(name)]
    if name in getattr(kind, "fields", ()):
        type = type_of(kind.fields[name])
        word = body.load(INT if type == BOOL else type, _field(body, owner, name), f"field {name}")
        return body.truth(word) if type == BOOL else word
    return body.emit(INT, f"ptrtoint {owner} to i64") if name == "address" else constant(getattr(kind, name))


def set_attribute(body: Body, record: Value, name: str, value: Value) -> Value:
    type = type_of(record.type.python.fields[name])
    word = body.widened(body.truth(value), INT) if type == BOOL else body.widened(value, type)
    return body.store(word, _field(body, record, name), f"field {name}")


def _field(body: Body, record: Value, name: str) -> Value:
    return body.element(INT, record._replace(type=ADDRESS), constant(list(record.type.python.fields).index(name)))


def _at(body: Body, pointer: Value, index: Value) -> Value:
    return body.element(_ITEMS[pointer.type.python], pointer, index)


def _item(body: Body, pointer: Value, index: Value) -> Value:
    item = body.load(_ITEMS[pointer.type.python], _at(body, pointer, index), "item")
    if item.type in (INT, FLOAT):
        return item
    return body.emit(INT, f"{'zext' if pointer.type.python is Bytes else 'sext'} {item} to i64")


def _set_item(body: Body, pointer: Value, index: Value, item: Value) -> Value:
    type = _ITEMS[pointer.type.python]
    item = body.widened(item, FLOAT if type == FLOAT else INT)
    if item.type != type:
        item = body.emit(type, f"trunc {item} to {type}")
    return body.store(item, _at(body, pointer, index), "item")


def bounds_of_range(body: Body, *arguments: Value) -> list[Value]:
    """Its start, stop and step."""
    bounds = (ZERO, *arguments, ONE) if len(arguments) == 1 else (*arguments, ONE)[:3]
    return [body.widened(each, INT) for each in bounds]


def _call_address(result: Type, body: Body, entry: Value, *arguments: Value) -> Value:
    words = [body.widened(each, INT) if each.type == BOOL else each for each in arguments]
    return body.call(result, body.emit(ADDRESS, f"inttoptr {entry} to ptr").name, *words)


def _matches(body: Body, items: Value, mask: Value, wanted: Value) -> Value:
    half, vector, bits = _ITEMS[Ints32], Type(f"<{LANES} x i32>", None), Type(f"i{LANES}", None)

    def in_every_lane(word: Value) -> str:
        first = body.emit(vector, f"insertelement {vector} undef, {body.emit(half, f'trunc {word} to i32')}, i32 0")
        return body.emit(vector, f"shufflevector {first}, {vector} undef, {vector} zeroinitializer").name

    masked = body.emit(vector, f"and {body.emit(vector, f'load {vector}, {items}, align 4')}, {in_every_lane(mask)}")
    equal = body.emit(Type(f"<{LANES} x i1>", None), f"icmp eq {masked}, {in_every_lane(wanted)}")
    return body.emit(INT, f"zext {body.emit(bits, f'bitcast {equal} to {bits}')} to i64")


def _on_float(name: str) -> Callable[[Body, Value], Value]:
    return lambda body, number: body.call(FLOAT, f"@llvm.{name}.f64", body.widened(number, FLOAT))


# The functions that become instructions. Each takes the body, and the values of its arguments.
INSTRUCTIONS: dict[object, Callable[..., Value]] = {
    abs: Body.absolute,
    int: Body.integer,
    float: lambda body, number: body.widened(number, FLOAT),
    min: lambda body, *numbers: body.extreme(ast.Lt, *numbers),
    max: lambda body, *numbers: body.extreme(ast.Gt, *numbers),
    range: lambda body, *arguments: body.packed(range, bounds_of_range(body, *arguments)),
    math.sqrt: _on_float("sqrt"),
    math.exp: _on_float("exp"),
    math.log: _on_float("log"),
    math.floor: _on_float("floor"),  # a float: it may not fit in a word
    math.fmod: lambda body, left, right: body.emit(FLOAT, f"frem {left}, {right.name}"),
    math.isnan: lambda body, number: body.compare(ast.NotEq, number, number),
    Pointer.at: _at,
    Pointer.__getitem__: _item,
    Pointer.__setitem__: _set_item,
    Pointer.moved: lambda body, pointer, address: body.emit(pointer.type, f"inttoptr {address} to ptr"),
    Pointer.prefetch: lambda body, pointer: body.do(f"call void @llvm.prefetch.p0({pointer}, i32 0, i32 3, i32 1)"),
    machine.items: lambda body, *parts: body.packed(machine.items, parts),
    machine.call_int: partial(_call_address, INT),
    machine.call_float: partial(_call_address, FLOAT),
    machine.fixed: lambda body, number, value: body.call(INT, "@fixed", number, body.widened(value, INT)),
    machine.load_shared: lambda body, place: body.emit(INT, f"load atomic i64, {place} acquire, align 8"),
    machine.add_shared: lambda body, place, amount: body.emit(INT, f"atomicrmw add {place}, {amount} acq_rel"),
    machine.matches: _matches,
    machine.popcount: lambda body, word: body.call(INT, "@llvm.ctpop.i64", word),
    machine.trailing_zeros: lambda body, word: body.call(INT, "@llvm.cttz.i64", word, FALSE),
    machine.shift_right: lambda body, word, places: body.emit(INT, f"lshr {word}, {body.widened(places, INT).name}"),
    machine.float_bits: lambda body, number: body.emit(INT, f"bitcast {body.widened(number, FLOAT)} to i64"),
    machine.bits_float: lambda body, word: body.emit(FLOAT, f"bitcast {word} to double"),
}
