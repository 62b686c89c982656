"""From a user's function, by way of Numba, to optimised LLVM code with one C entry point.

Numba types and lowers each function that is reached, but neither optimises it nor makes machine code: that is done
once, for the whole. Arguments are converted to their annotated types, so that a method is translated only once.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

from llvmlite import binding, ir
from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.core.registry import cpu_target
from numba.core.target_extension import target_override
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, fold_arguments, infer_getattr, infer_global
from numba.extending import lower_builtin, type_callable

from prodsys.errors import InputError
from prodsys.native import llvm
from prodsys.native.assembly import FLOAT, INT, type_of
from prodsys.native.direct import entry_point
from prodsys.native.extensions import WORD, RecordType, numba_type
from prodsys.native.instructions import INSTRUCTIONS
from prodsys.native.reach import SPECIAL_METHODS, dependencies, is_in_package
from prodsys.native.refusals import needs_interpreter, refusal
from prodsys.native.statements import FAILED, Signature

_TYPING, _TARGET = cpu_target.typing_context, cpu_target.target_context
_NUMBA_RUNTIME = ("NRT_", "numba", "Py", "_Py")
_translations: dict[tuple[FunctionType, tuple[Any, ...]], Any] = {}
_dependencies: dict[Any, list[object]] = {}  # of each function and record class, as they were last translated


class Translation(NamedTuple):
    module: Any  # of LLVM; its only public function is `entry`
    is_portable: bool  # whether it needs nothing of this process, so that it may be kept on disk


class _Unoptimised(JITCodeLibrary):
    is_rare = False

    def add_ir_module(self, module: Any) -> None:
        """Numba marks signed overflow as undefined. Hashes and masks need it to wrap."""
        for function in module.functions:
            if self.is_rare and function.blocks:
                function.attributes.update(["noinline", "cold"])
            for block in function.blocks:
                for instruction in block.instructions:
                    if "nsw" in instruction.flags:
                        instruction.flags.remove("nsw")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def translate(function: FunctionType, parameters: Sequence[type], reached: list[object]) -> Translation:
    with global_compiler_lock, target_override("cpu"), _keeping_only_our_own():
        _forget_if_changed(reached)
        called = reached[1:]  # Numba never forgets what is declared to it
        for each in called:
            if isinstance(each, FunctionType) and each not in INSTRUCTIONS:
                _declare(each)
        _TYPING.refresh()
        _TARGET.refresh()
        try:
            result = _translated(function, tuple(map(numba_type, parameters)))
            library = _Unoptimised(_TARGET.codegen(), "entry")
            _add_entry(library, result, parameters)
        except (NumbaError, UnsupportedBytecodeError) as error:
            raise InputError(refusal(function, error)) from error
        library.add_linking_library(result.library)
        library.finalize()
    module = library._final_module
    if any(each.name == "numba_gil_ensure" for each in module.functions):
        raise InputError(needs_interpreter(function, reached)) from NumbaError("the code takes the interpreter's lock")
    llvm.optimise(module)
    uses_runtime = any(each.name.startswith(_NUMBA_RUNTIME) for each in (*module.functions, *module.global_variables))
    calls_jitted = any(hasattr(each, "py_func") for each in reached)  # they keep the globals that they first saw
    return Translation(module, not (uses_runtime or calls_jitted or library.has_dynamic_globals))


@contextmanager
def _keeping_only_our_own() -> Iterator[None]:
    """The containers' methods serve every strategy. Users' code would only pile up."""
    try:
        yield
    finally:
        for key in [key for key in _translations if not is_in_package(key[0])]:
            del _translations[key]
        for each in [each for each in _dependencies if isinstance(each, FunctionType) and not is_in_package(each)]:
            del _dependencies[each]


def _forget_if_changed(reached: list[object]) -> None:
    """A translation holds the values of the globals that it reads, and the translations of the functions it calls."""
    now = {each: dependencies(each) for each in reached if isinstance(each, FunctionType | type)}
    if any(_dependencies.get(each, current) != current for each, current in now.items()):
        _translations.clear()
    _dependencies.update(now)


def _translated(function: FunctionType, argument_types: tuple[Any, ...]) -> Any:
    if (function, argument_types) in _translations:
        return _translations[function, argument_types]
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.nrt = True
    flags.error_model = "numpy" if is_in_package(function) else "python"  # only users' code has its divisors checked
    library = _Unoptimised(_TARGET.codegen(), function.__qualname__)
    library.is_rare = hasattr(function, "rarely")
    flags.forceinline = not library.is_rare
    returns = numba_type(function.__annotations__.get("return"))
    result = compiler.compile_extra(_TYPING, _TARGET, function, argument_types, returns, flags, {}, library=library)
    library.finalize()
    return _translations.setdefault((function, argument_types), result)


def _add_entry(library: Any, result: Any, parameters: Sequence[type]) -> None:
    """`entry` calls `main`, which calls the function, and sets a flag if that raises."""
    call, kinds = result.signature, list(map(type_of, parameters))
    if isinstance(call.return_type, types.Optional):
        raise NumbaError("Can't unify return type: one way through the function gives None")
    returned, type = (types.float64, FLOAT) if call.return_type == types.float64 else (types.int64, INT)
    module, given = (
        library.create_ir_module("main"),
        [ir.IntType(1).as_pointer(), *map(_TARGET.get_value_type, call.args)],
    )
    main = ir.Function(module, ir.FunctionType(_TARGET.get_value_type(returned), given), "main")
    main.attributes.add("alwaysinline")
    builder, (failed, *arguments) = ir.IRBuilder(main.append_basic_block()), main.args
    status, value = _TARGET.call_internal_no_propagate(builder, result.fndesc, call, arguments)
    builder.store(status.is_error, failed)
    builder.ret(WORD(0) if call.return_type == types.none else _TARGET.cast(builder, value, call.return_type, returned))
    library.add_ir_module(module)
    declaration = f"declare {type} @main({', '.join(map(str, [FAILED, *kinds]))})"
    entry = entry_point(Signature("@main", kinds, type, may_fail=True), kinds)
    library.add_llvm_module(binding.parse_assembly(f"{declaration}\n{entry}"))


def _call_signature(function: FunctionType, arguments: Sequence[Any], keywords: Any) -> Any:
    def given(_: int, parameter: inspect.Parameter, kind: Any) -> Any:
        widens = parameter.annotation in (int, float) and isinstance(kind, types.Integer | types.Boolean)
        return numba_type(parameter.annotation) if widens else types.unliteral(kind)

    python = inspect.signature(function)
    kinds = fold_arguments(python, arguments, keywords, given, lambda *both: types.Omitted(both[2]), None)
    return _translated(function, kinds).signature.replace(pysig=python)


def _lower_call(function: FunctionType, context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    result = _translated(function, tuple(call.args))
    context.add_linking_libs([result.library])
    return context.call_internal(builder, result.fndesc, result.signature, arguments)


@cache
def _template(function: FunctionType) -> Any:
    class Template(AbstractTemplate):
        key = f"{function.__qualname__} at {id(function)}"

        def generic(self, arguments: Any, keywords: Any) -> Any:
            if hasattr(self, "this"):
                return _call_signature(function, (self.this, *arguments), keywords).as_method()
            return _call_signature(function, arguments, keywords)

    lower_builtin(Template.key, types.VarArg(types.Any))(lambda *rest: _lower_call(function, *rest))
    _TARGET.refresh()
    return Template


@cache
def _declare(function: FunctionType) -> None:
    if _TYPING._lookup_global(function) is None:
        infer_global(function, types.Function(_template(function)))


@infer_getattr
class _RecordAttributes(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        if name in record.python_class.fields or name == "address":
            return numba_type(record.python_class.fields.get(name, int))
        member = getattr(record.python_class, name, None)
        return types.BoundFunction(_template(member), record) if isinstance(member, FunctionType) else None


def _special_method(builtin: Callable[..., Any], name: str) -> None:
    def typer(record: Any, operand: Any = None, value: Any = None) -> Any:
        if isinstance(record, RecordType) and hasattr(record.python_class, name):
            operands = [each for each in (record, operand, value) if each is not None]
            return _call_signature(getattr(record.python_class, name), operands, {}).replace(pysig=None)
        return None

    def lower(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
        return _lower_call(getattr(call.args[0].python_class, name), context, builder, call, arguments)

    type_callable(builtin)(lambda _: typer)
    lower_builtin(builtin, RecordType, types.VarArg(types.Any))(lower)


for _name, _builtin in SPECIAL_METHODS.items():
    _special_method(_builtin, _name)
