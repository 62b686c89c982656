"""Machine code for Python functions: compiled once, then loaded from the cache with llvmlite alone.

Generated code and this package's own go to LLVM through `direct`. Users' code may use all that Numba has, and goes
through `translate`.

The code is self-contained and named by a fingerprint of all that went into it, so an entry cannot be stale, two
processes cannot mix theirs up, and a warm start imports neither Numba nor NumPy.
"""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from inspect import get_annotations
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple, cast

from prodsys.errors import Diagnostic, InputError
from prodsys.files import cache_entry, read_cached, write_cached
from prodsys.native import llvm
from prodsys.native.machine import Generated, Record, Routine
from prodsys.native.reach import fingerprint, is_in_package, reach
from prodsys.native.resources import why_no_native_tier

_TRANSLATORS = (
    *("machine", "llvm", "translate", "extensions"),
    *("direct", "statements", "expressions", "instructions", "arithmetic", "assembly"),
)
_MOST_LOADED = 128
_LARGEST_INLINED = 16_000  # bytes of bitcode. Beside a longer routine, a call costs next to nothing


class _Loaded(NamedTuple):
    """Machine code, which lives as long as this does."""

    address: int
    engine: Any
    reached: list[object]  # new code may point to arrays among these


_loaded: dict[Path, _Loaded] = {}  # the latest to be used is last
_permanent: dict[int, _Loaded] = {}  # by address


class MachineCode(ABC):
    """The machine code of one function, which may have yet to be made. `sources` are all that it depends on."""

    def __init__(self, *sources: str | bytes) -> None:
        _require_compiler()
        self.entry = cache_entry("code", _toolchain(), *sources)
        self.bitcode_entry = self.entry.with_suffix(".bitcode")  # the module, for a `Specialisation`

    @abstractmethod
    def _compile(self) -> _Loaded: ...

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
            return self.adopt(code)
        return self._compile()

    def adopt(self, code: bytes) -> _Loaded:
        """Load code that needs nothing of the process that made it."""
        return self._remember(_Loaded(*llvm.load(code), []))

    def _from_assembly(self, assembly: str) -> bytes:
        """Compile, and keep the code in the cache."""
        module = llvm.parse(assembly)
        if not llvm.uses_fixed(module):  # otherwise it is optimised once that is defined
            llvm.optimise(module)
        bitcode, code = module.as_bitcode(), llvm.machine_code(module)
        self._write(code, bitcode)
        return code

    def _write(self, code: bytes, bitcode: bytes) -> None:
        write_cached(self.bitcode_entry, bitcode)
        write_cached(self.entry, code)

    def _remember(self, loaded: _Loaded) -> _Loaded:
        _loaded.pop(self.entry, None)
        _loaded[self.entry] = loaded
        for entry in list(_loaded)[:-_MOST_LOADED]:
            _loaded.pop(entry, None)
        return loaded


class GeneratedCompilation(MachineCode):
    """Of generated source."""

    def __init__(self, generated: Generated) -> None:
        self.generated = generated
        called = [each for name, each in generated.namespace.items() if f"{name}(" in generated.source]
        super().__init__(generated.name, generated.source, fingerprint(reach(*called)))

    def _compile(self) -> _Loaded:
        from prodsys.native.direct import translate_generated

        return self.adopt(self._from_assembly(translate_generated(self.generated)))


class Compilation(MachineCode):
    """Of a function. The types of its parameters are by default their annotations."""

    def __init__(self, function: Callable[..., Any], parameters: Sequence[type] | None = None) -> None:
        if parameters is None:
            parameters = [kind for name, kind in get_annotations(function, eval_str=True).items() if name != "return"]
        self.function, self.parameters = cast(FunctionType, function), parameters
        self.reached, self.needs_numba = reach(function, *parameters), not is_in_package(self.function)
        super().__init__(fingerprint(self.reached))

    def compile_directly(self) -> bytes:
        from prodsys.native.direct import translate_function

        return self._from_assembly(translate_function(self.function, self.parameters))

    def _compile(self) -> _Loaded:
        return self._compile_with_numba() if self.needs_numba else self.adopt(self.compile_directly())

    def _compile_with_numba(self) -> _Loaded:
        _require_compiler(needs_numba=True)
        from prodsys.native.translate import translate

        module, is_portable = translate(self.function, self.parameters, self.reached)
        bitcode, code = module.as_bitcode(), llvm.machine_code(module)
        loaded = _Loaded(*llvm.load(code), [] if is_portable else self.reached)
        # A compilation that was abandoned at a limit goes on, and meanwhile its caller may change a global.
        if Compilation(self.function, self.parameters).entry == self.entry:
            self._remember(loaded)
            if is_portable:
                self._write(code, bitcode)
        return loaded


class Specialisation(MachineCode):
    """Of compiled code, with constants for some numbers of `machine.fixed`. Other code stands for its address."""

    def __init__(self, general: MachineCode, constants: Mapping[int, int | MachineCode]) -> None:
        self.general, self.constants = general, constants
        names = {number: each if isinstance(each, int) else each.entry.name for number, each in constants.items()}
        super().__init__(general.entry.name, repr(names))

    def is_possible(self) -> bool:
        return os.path.exists(self.general.bitcode_entry)

    def _compile(self) -> _Loaded:
        if (general := read_cached(self.general.bitcode_entry)) is None:
            return self.general.load()
        constants: dict[int, int | bytes] = {}
        for number, each in self.constants.items():
            if isinstance(each, int):
                constants[number] = each
            elif (bitcode := read_cached(each.bitcode_entry)) and len(bitcode) <= _LARGEST_INLINED:
                constants[number] = bitcode
        code = llvm.machine_code(llvm.with_fixed(general, constants))
        write_cached(self.entry, code)
        return self.adopt(code)


def link(*records: Record) -> None:
    """Compile every routine that the records hold, directly or not."""
    for routine, function in _unlinked(records):
        compilation = GeneratedCompilation(function) if isinstance(function, Generated) else Compilation(function)
        vars(routine)["(code)"] = loaded = compilation.load()  # keeps it alive
        routine.entry, routine.code = loaded.address, compilation


def hand_written(*records: Record) -> list[Compilation]:
    """The part of `link`'s work that takes more than a moment, unless it is cached."""
    functions = dict.fromkeys(function for _, function in _unlinked(records) if not isinstance(function, Generated))
    return [Compilation(function) for function in functions]


def _unlinked(records: Sequence[Record]) -> Iterator[tuple[Routine, Callable[..., Any] | Generated]]:
    found = {id(record): record for record in records}
    pending = list(found.values())
    for record in pending:
        if isinstance(record, Routine) and record.function and not record.entry:
            yield record, record.function
        for held in vars(record).values():
            if isinstance(held, Record) and id(held) not in found:
                pending.append(found.setdefault(id(held), held))


def _require_compiler(needs_numba: bool = False) -> None:
    if why := why_no_native_tier(needs_numba):
        whose = " for your own code" if needs_numba else ""
        raise InputError(Diagnostic(f"there is no native tier here{whose}: {why}", None, "leave out `--engine native`"))


@cache
def _toolchain() -> bytes:
    sources = [Path(__file__).with_name(f"{name}.py").read_bytes() for name in _TRANSLATORS]
    return b"\0".join([*sources, repr((sys.version, llvm.identity())).encode()])
