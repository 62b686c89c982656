"""Teaches Numba the pointers, iterators and instructions of `machine`.

It is told their types here. Their code is that of `instructions`, in small functions that LLVM inlines.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from inspect import Parameter, Signature, get_annotations
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, signature
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from prodsys.native import machine
from prodsys.native.assembly import Body, Value, arguments_of, type_of
from prodsys.native.instructions import DECLARATIONS, FIXED, INSTRUCTIONS, attribute, set_attribute

WORD = ir.IntType(64)
_NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean}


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
    return _NUMBERS.get(annotation)


def _lower(emit: Callable[..., Value], context: Any, builder: Any, call: Any, arguments: Sequence[Any]) -> Any:
    """Call a function whose body `emit` writes. It is named after its text, so that equal ones become one."""
    classes = {kind: number for number, kind in _NUMBERS.items()}
    body, parameters = Body(), arguments_of([type_of(classes.get(each) or each.python_class) for each in call.args])
    body.give(result := emit(body, *parameters))
    text = f"({', '.join(map(str, parameters))}) alwaysinline nounwind {{\n{body.text()}\n}}"
    name = f"instruction.{sha256(text.encode()).hexdigest()}"
    if name not in builder.module.globals:
        definition = f"{DECLARATIONS}\n{FIXED}\ndefine weak_odr {result.type} @{name}{text}"
        context.active_code_library.add_llvm_module(binding.parse_assembly(definition))
    gives_nothing = call.return_type == types.none
    returned = WORD if gives_nothing else context.get_value_type(call.return_type)
    prototype = ir.FunctionType(returned, [each.type for each in arguments])
    value = builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), arguments)
    return context.get_dummy_value() if gives_nothing else value


def _instruction(function: Any) -> None:
    *parameters, result = map(numba_type, get_annotations(function).values())
    type_callable(function)(lambda _: lambda a, b=None, c=None: result(*parameters))
    lower_builtin(function, *parameters)(partial(_lower, INSTRUCTIONS[function]))


for _function in (
    *(machine.popcount, machine.trailing_zeros, machine.shift_right, machine.float_bits, machine.bits_float),
    *(machine.load_shared, machine.add_shared, machine.matches, machine.fixed),
):
    _instruction(_function)


def _indirect_call(function: Any, result: Any) -> None:
    def typer(entry: Any, a: Any = None, b: Any = None, c: Any = None, d: Any = None) -> Any:
        given = [each for each in (entry, a, b, c, d) if each is not None]
        return result(*(each if isinstance(each, AddressType) else types.int64 for each in given))

    type_callable(function)(lambda _: typer)
    lower_builtin(function, types.VarArg(types.Any))(partial(_lower, INSTRUCTIONS[function]))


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


@infer_getattr
class _PointerAttributes(AttributeTemplate):
    key = PointerType

    def generic_resolve(self, pointer: PointerType, name: str) -> Any:
        calls = {"at": (pointer, types.int64), "moved": (pointer, types.int64), "prefetch": (types.none,)}
        if name not in calls:
            return types.int64 if name in ("address", "width") else None
        members = {"key": f"pointer.{name}", "generic": lambda *_: signature(*calls[name], recvr=pointer)}
        return types.BoundFunction(type(name, (AbstractTemplate,), members), pointer)


for _key, _method in {
    operator.getitem: machine.Pointer.__getitem__,
    operator.setitem: machine.Pointer.__setitem__,
    "pointer.at": machine.Pointer.at,
    "pointer.moved": machine.Pointer.moved,
    "pointer.prefetch": machine.Pointer.prefetch,
}.items():
    lower_builtin(_key, PointerType, types.VarArg(types.Any))(partial(_lower, INSTRUCTIONS[_method]))


@lower_getattr_generic(AddressType)
def _get_attribute(context: Any, builder: Any, owner: AddressType, value: Any, name: str) -> Any:
    call = context.typing_context.resolve_getattr(owner, name)(owner)
    return _lower(partial(attribute, name=name), context, builder, call, [value])


@lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, call: Any, arguments: Any, name: str) -> None:
    def emit(body: Body, record: Value, value: Value) -> Value:
        return set_attribute(body, record, name, value)

    owner, given = call.args
    kind = numba_type(owner.python_class.fields[name])
    value = context.cast(builder, arguments[1], given, kind)
    _lower(emit, context, builder, types.none(owner, kind), [arguments[0], value])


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
