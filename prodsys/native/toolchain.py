"""Machine code for plain Python functions: compiled by Numba once, then loaded from the cache without it.

The code is self-contained and named by a fingerprint of all that went into it, so an entry cannot be stale, two
processes cannot mix theirs up, and a warm start imports neither Numba nor NumPy.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from inspect import get_annotations
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple, cast

from prodsys.errors import Diagnostic, InputError
from prodsys.files import cache_entry, read_cached, write_cached
from prodsys.native.machine import Record, Routine
from prodsys.native.reach import fingerprint, reach
from prodsys.native.resources import why_no_native_tier

_MOST_LOADED = 128


class _Loaded(NamedTuple):
    """Machine code, which lives as long as this does."""

    address: int
    engine: Any
    reached: list[object]  # new code may point to arrays among these


_loaded: dict[Path, _Loaded] = {}  # the latest to be used is last
_permanent: dict[int, _Loaded] = {}  # by address


class Compilation:
    """A function, and the types of its parameters: by default, their annotations."""

    def __init__(self, function: Callable[..., Any], parameters: Sequence[type] | None = None) -> None:
        if why := why_no_native_tier():
            raise InputError(Diagnostic(f"there is no native tier here: {why}", None, "leave out `--engine native`"))
        if parameters is None:
            parameters = [kind for name, kind in get_annotations(function, eval_str=True).items() if name != "return"]
        self.function, self.parameters = cast(FunctionType, function), parameters
        self.reached = reach(function, *parameters)
        self.entry = cache_entry("code", _toolchain(), fingerprint(self.reached))

    def is_cached(self) -> bool:
        return self.entry in _loaded or os.path.exists(self.entry)

    def address(self) -> int:
        """Of a C function that gives -1 (NaN for a float) where the Python function would raise. It is never freed."""
        loaded = self.load()
        return _permanent.setdefault(loaded.address, loaded).address

    def load(self) -> _Loaded:
        if loaded := _loaded.get(self.entry):
            return self._remember(loaded)
        if code := read_cached(self.entry):
            return self._remember(_load(code, []))
        return self._compile()

    def _remember(self, loaded: _Loaded) -> _Loaded:
        _loaded.pop(self.entry, None)
        _loaded[self.entry] = loaded
        for entry in list(_loaded)[:-_MOST_LOADED]:
            _loaded.pop(entry, None)
        return loaded

    def _compile(self) -> _Loaded:
        from prodsys.native.translate import translate

        machine = _target_machine()
        module, is_portable = translate(self.function, self.parameters, self.reached, machine)
        code: bytes = machine.emit_object(module)
        loaded = _load(code, [] if is_portable else self.reached)
        # A compilation that was abandoned at a limit goes on, and meanwhile its caller may change a global.
        if Compilation(self.function, self.parameters).entry == self.entry:
            self._remember(loaded)
            if is_portable:
                write_cached(self.entry, code)
        return loaded


def compile_native(*functions: Callable[..., Any]) -> list[int]:
    return [Compilation(function).address() for function in functions]


def link(*records: Record) -> None:
    """Compile every routine that the records hold, directly or not."""
    for routine, compilation in _unlinked(records):
        vars(routine)["(code)"] = loaded = compilation.load()  # keeps it alive
        routine.entry = loaded.address


def is_cached(*records: Record) -> bool:
    """Whether `link` would have nothing to compile."""
    return all(compilation.is_cached() for _, compilation in _unlinked(records))


def _unlinked(records: Sequence[Record]) -> Iterator[tuple[Routine, Compilation]]:
    found = {id(record): record for record in records}
    pending = list(found.values())
    for record in pending:
        if isinstance(record, Routine) and record.function and not record.entry:
            yield record, Compilation(record.function)
        for held in vars(record).values():
            if isinstance(held, Record) and id(held) not in found:
                pending.append(found.setdefault(id(held), held))


@cache
def load_llvm() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


@cache
def _processor() -> dict[str, str]:
    return {"cpu": load_llvm().get_host_cpu_name(), "features": load_llvm().get_host_cpu_features().flatten()}


@cache
def _toolchain() -> str:
    sources = [Path(__file__).with_name(f"{name}.py").read_bytes() for name in ("machine", "extensions", "translate")]
    return repr((sources, sys.version, load_llvm().llvm_version_info, load_llvm().get_process_triple(), _processor()))


def _target_machine() -> Any:
    target = load_llvm().Target.from_triple(load_llvm().get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(opt=3, reloc=relocation, codemodel="jitdefault", jit=True, **_processor())


def _load(code: bytes, reached: list[object]) -> _Loaded:
    llvm = load_llvm()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return _Loaded(int(engine.get_function_address("entry")), engine, reached)
