"""Teaches Numba the pointers, iterators and instructions of `machine`."""

import operator
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, signature
from numba.extending import lower_builtin, lower_getattr, models, register_model, type_callable

from prodsys.native import machine

WORD, INT32, DOUBLE = ir.IntType(64), ir.IntType(32), ir.DoubleType()
ADDRESS = ir.IntType(8).as_pointer()
INSTRUCTIONS: set[Callable[..., Any]] = {machine.items}


class AddressType(types.Type):
    def __init__(self, python_class: Any) -> None:
        self.python_class = python_class
        super().__init__(python_class.__name__)

    @property
    def key(self) -> Any:
        return self.python_class


class PointerType(AddressType):
    @property
    def item(self) -> Any:
        return types.float64 if self.python_class is machine.Floats else types.int64

    def place(self, builder: Any, pointer: Any, index: Any) -> Any:
        element = DOUBLE if self.item == types.float64 else ir.IntType(8 * self.python_class.width)
        return builder.gep(builder.bitcast(pointer, element.as_pointer()), [index], inbounds=True)


class RecordType(AddressType):
    pass


class ItemsType(types.SimpleIteratorType):
    def __init__(self, function: Any, call: Any) -> None:
        self.function, self.call = function, call
        super().__init__(f"items({function}, {call})", call.return_type)


register_model(PointerType)(models.OpaqueModel)
register_model(RecordType)(models.OpaqueModel)


@register_model(ItemsType)
class _ItemsModel(models.StructModel):
    def __init__(self, manager: Any, kind: ItemsType) -> None:
        members = [("owner", kind.call.args[0]), ("count", types.int64), ("next", types.CPointer(types.int64))]
        super().__init__(manager, kind, members)


class _Ignoring(AbstractTemplate):
    key = "ignored"

    def generic(self, arguments: Any, keywords: Any) -> Any:
        names = [*(f"_{place}" for place in range(len(arguments))), *keywords]
        python = Signature([Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names])
        return signature(types.none, *arguments, *keywords.values()).replace(pysig=python)


_IGNORED = types.Function(_Ignoring)
lower_builtin(_Ignoring.key, types.VarArg(types.Any))(lambda context, *_: context.get_dummy_value())


def numba_type(annotation: Any) -> Any:
    """The native type that an annotation names, or None."""
    if isinstance(annotation, type) and issubclass(annotation, machine.Ignored):
        return _IGNORED
    if isinstance(annotation, type) and issubclass(annotation, machine.Pointer | machine.Record):
        return (PointerType if issubclass(annotation, machine.Pointer) else RecordType)(annotation)
    return {int: types.int64, float: types.float64, bool: types.boolean}.get(annotation)


def apart(access: Any, name: str) -> Any:
    """Tell LLVM that a load or store never touches what one with another name does."""
    module = access.module
    kind = module.add_metadata([name, module.add_metadata(["prodsys"]), WORD(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, WORD(0)]))
    return access


def _instruction(function: Any, result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], None]:
    def define(emit: Callable[..., Any]) -> None:
        def lower(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            value = emit(builder, *arguments)
            return context.get_dummy_value() if result == types.none else value

        INSTRUCTIONS.add(function)
        type_callable(function)(lambda _: lambda a, b=None, c=None: result(*parameters))
        lower_builtin(function, *parameters)(lower)

    return define


_INTS = PointerType(machine.Ints)
_instruction(machine.popcount, types.int64, types.int64)(lambda builder, word: builder.ctpop(word))
_instruction(machine.trailing_zeros, types.int64, types.int64)(lambda b, word: b.cttz(word, cgutils.false_bit))
_instruction(machine.shift_right, types.int64, types.int64, types.int64)(lambda b, word, by: b.lshr(word, by))
_instruction(machine.float_bits, types.int64, types.float64)(lambda builder, number: builder.bitcast(number, WORD))
_instruction(machine.bits_float, types.float64, types.int64)(lambda builder, word: builder.bitcast(word, DOUBLE))
_instruction(machine.load_shared, types.int64, _INTS)(
    lambda builder, place: builder.load_atomic(_INTS.place(builder, place, WORD(0)), "acquire", 8)
)
_instruction(machine.add_shared, types.int64, _INTS, types.int64)(
    lambda builder, place, amount: builder.atomic_rmw("add", _INTS.place(builder, place, WORD(0)), amount, "acq_rel")
)


@_instruction(machine.matches, types.int64, PointerType(machine.Ints32), types.int64, types.int64)
def _matches(builder: Any, items: Any, mask: Any, wanted: Any) -> Any:
    vector = ir.VectorType(INT32, machine.LANES)

    def in_every_lane(word: Any) -> Any:
        first = builder.insert_element(vector(None), builder.trunc(word, INT32), INT32(0))
        return builder.shuffle_vector(first, first, vector(None))

    masked = builder.and_(builder.load(builder.bitcast(items, vector.as_pointer()), align=4), in_every_lane(mask))
    equal = builder.icmp_signed("==", masked, in_every_lane(wanted))
    return builder.zext(builder.bitcast(equal, ir.IntType(machine.LANES)), WORD)


@_instruction(machine.fixed, types.int64, types.int64, types.int64)
def _fixed(builder: Any, number: Any, value: Any) -> Any:
    """A call of a function that is only defined when machine code is made."""
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(WORD, [WORD, WORD]), "fixed")
    function.attributes.update(["readnone", "nounwind"])
    return builder.call(function, [number, value])


def _indirect_call(function: Any, result: Any) -> None:
    def typer(entry: Any, a: Any = None, b: Any = None, c: Any = None, d: Any = None) -> Any:
        given = [each for each in (entry, a, b, c, d) if each is not None]
        return result(*(each if isinstance(each, AddressType) else types.int64 for each in given))

    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        prototype = ir.FunctionType(context.get_value_type(result), [each.type for each in arguments[1:]])
        return builder.call(builder.inttoptr(arguments[0], prototype.as_pointer()), arguments[1:])

    INSTRUCTIONS.add(function)
    type_callable(function)(lambda _: typer)
    lower_builtin(function, types.VarArg(types.Any))(lower)


_indirect_call(machine.call_int, types.int64)
_indirect_call(machine.call_float, types.float64)


@type_callable(operator.getitem)
def _type_load(_: Any) -> Any:
    return lambda pointer, index: pointer.item(pointer, types.int64) if isinstance(pointer, PointerType) else None


@type_callable(operator.setitem)
def _type_store(_: Any) -> Any:
    def typer(pointer: Any, index: Any, item: Any) -> Any:
        fits = isinstance(pointer, PointerType) and (pointer.item == types.float64 or not isinstance(item, types.Float))
        return types.none(pointer, types.int64, pointer.item) if fits else None

    return typer


@lower_builtin(operator.getitem, PointerType, types.int64)
def _load(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    item = apart(builder.load(call.args[0].place(builder, *arguments)), "item")
    if item.type in (WORD, DOUBLE):
        return item
    return builder.sext(item, WORD) if item.type == INT32 else builder.zext(item, WORD)


@lower_builtin(operator.setitem, PointerType, types.int64, types.Any)
def _store(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    place, item = call.args[0].place(builder, *arguments[:2]), arguments[2]
    item = item if call.args[0].python_class.width == 8 else builder.trunc(item, place.type.pointee)
    apart(builder.store(item, place), "item")
    return context.get_dummy_value()


@infer_getattr
class _PointerAttributes(AttributeTemplate):
    key = PointerType

    def generic_resolve(self, pointer: PointerType, name: str) -> Any:
        calls = {"at": (pointer, types.int64), "moved": (pointer, types.int64), "prefetch": (types.none,)}
        if name not in calls:
            return types.int64 if name in ("address", "width") else None
        members = {"key": f"pointer.{name}", "generic": lambda *_: signature(*calls[name], recvr=pointer)}
        return types.BoundFunction(type(name, (AbstractTemplate,), members), pointer)


lower_getattr(AddressType, "address")(lambda context, builder, kind, value: builder.ptrtoint(value, WORD))
lower_getattr(PointerType, "width")(lambda context, builder, kind, value: WORD(kind.python_class.width))


@lower_builtin("pointer.at", PointerType, types.int64)
def _at(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    return builder.bitcast(call.args[0].place(builder, *arguments), ADDRESS)


@lower_builtin("pointer.moved", PointerType, types.int64)
def _moved(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    return builder.inttoptr(arguments[1], ADDRESS)


@lower_builtin("pointer.prefetch", PointerType)
def _prefetch(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    prototype = ir.FunctionType(ir.VoidType(), [ADDRESS, INT32, INT32, INT32])
    function = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
    builder.call(function, [arguments[0], INT32(0), INT32(3), INT32(1)])  # to read, keep close, as data
    return context.get_dummy_value()


@type_callable(machine.items)
def _type_items(context: Any) -> Any:
    def typer(item: Any, owner: Any, count: Any) -> Any:
        return ItemsType(item, context.resolve_function_type(item, (owner, types.int64), {}))(item, owner, types.int64)

    return typer


@lower_builtin(machine.items, types.Any, types.Any, types.int64)
def _items(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    iterator = context.make_helper(builder, call.return_type)
    iterator.owner, iterator.count = arguments[1:]
    return iterator._getvalue()


@lower_builtin("getiter", ItemsType)
def _start_items(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    # The position must live in the frame that loops, not in the one that returned the iterator.
    iterator = context.make_helper(builder, call.return_type, arguments[0])
    iterator.next = cgutils.alloca_once_value(builder, WORD(0))
    return iterator._getvalue()


@lower_builtin("iternext", ItemsType)
@iternext_impl(RefType.NEW)
def _next_item(context: Any, builder: Any, call: Any, arguments: Any, result: Any) -> None:
    kind = call.args[0]
    iterator = context.make_helper(builder, kind, arguments[0])
    position = builder.load(iterator.next)
    more = builder.icmp_signed("<", position, iterator.count)
    result.set_valid(more)
    with builder.if_then(more):
        builder.store(builder.add(position, WORD(1)), iterator.next)
        result.yield_(context.get_function(kind.function, kind.call)(builder, [iterator.owner, position]))
