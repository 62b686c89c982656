"""Everything that a function's machine code depends on, found without compiling it."""

import operator
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from enum import Enum
from types import CodeType, FunctionType, ModuleType
from typing import Any

from prodsys.files import PACKAGE
from prodsys.native.machine import Record

SPECIAL_METHODS: dict[str, Callable[..., Any]] = {
    "__len__": len,
    "__bool__": bool,
    "__contains__": operator.contains,
    "__getitem__": operator.getitem,
    "__setitem__": operator.setitem,
}
_LIBRARIES = sys.stdlib_module_names | {"numba", "numpy"}


def reach(*roots: object) -> list[object]:
    """The roots, and the functions, record classes and constants that they use, directly or not, in a fixed order.

    A string stands for what belongs to a library, and for what has been listed already.
    """
    found = list(roots)
    places = {id(root): place for place, root in enumerate(found)}
    for each in found:
        for used in _uses(each):
            if not isinstance(used, FunctionType | type | ModuleType):
                found.append(used)
            elif _package(used) in _LIBRARIES:
                found.append(f"{_package(used)}: {used.__name__}")
            elif id(used) in places:
                found.append(f"the same as number {places[id(used)]}")
            else:
                places[id(used)] = len(found)
                found.append(used)
    return found


def fingerprint(reached: list[object]) -> bytes:
    """Differs whenever the machine code of what was reached could."""
    return b"\0".join(map(_describe, reached))


def dependencies(value: object) -> list[object]:
    """What a function or record class is, and what it uses directly, in a form that can be compared later."""
    used = list(_uses(value))
    return [*map(_describe, (value, *used)), *filter(callable, used)]


def is_in_package(function: FunctionType) -> bool:
    return function.__code__.co_filename.startswith(f"{PACKAGE}{os.sep}")


def _package(value: FunctionType | type | ModuleType) -> str:
    return (value.__name__ if isinstance(value, ModuleType) else value.__module__ or "").partition(".")[0]


def _uses(value: object) -> Iterator[object]:
    if isinstance(value, FunctionType) and (value.__module__ != Record.__module__ or "." in value.__qualname__):
        names = [name for code in codes(value.__code__) for name in code.co_names]
        used = [value.__globals__[name] for name in names if name in value.__globals__]
        used += [cell.cell_contents for cell in value.__closure__ or ()]
        modules = set()
        for each in used:
            yield each
            if isinstance(each, ModuleType) and _package(each) not in _LIBRARIES and each not in modules:
                modules.add(each)
                used += [vars(each)[name] for name in names if name in vars(each)]
        yield from value.__defaults__ or ()
        yield from (value.__kwdefaults__ or {}).values()
    elif isinstance(value, type) and issubclass(value, Record):
        yield from value.fields.values()
        yield from value.__bases__
        shared = [base for base in value.__bases__ if not issubclass(base, Record)]  # with the Python tier
        for name, member in (each for owner in (value, *shared) for each in vars(owner).items()):
            if isinstance(member, FunctionType) and (name in SPECIAL_METHODS or not name.startswith("__")):
                yield member
    elif hasattr(value, "py_func"):  # already wrapped by Numba
        yield value.py_func
    elif isinstance(value, tuple):
        yield from (each for each in value if callable(each))


def codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


def _describe(value: object) -> bytes:
    if isinstance(value, FunctionType):
        bodies = [
            (code.co_code, code.co_names, code.co_varnames, [c for c in code.co_consts if not isinstance(c, CodeType)])
            for code in codes(value.__code__)
        ]
        return repr((value.__qualname__, bodies, value.__annotations__, hasattr(value, "rarely"))).encode()
    if isinstance(value, type):
        members = list(value) if issubclass(value, Enum) else getattr(value, "fields", getattr(value, "_fields", None))
        return repr((value, members)).encode()
    if isinstance(value, tuple):
        return repr((_describe(type(value)), list(map(_describe, value)))).encode()
    if hasattr(value, "__array__"):
        return _describe_array(value)
    is_constant = isinstance(value, int | float | complex | str | bytes | Enum | None)
    return repr(value if is_constant else getattr(value, "__name__", "")).encode()


def _describe_array(array: Any) -> bytes:
    """Numba copies a small, contiguous array into the code. It refers to any other by its address."""
    is_numpy = hasattr(array, "flags") and hasattr(array, "ctypes")
    by_address = is_numpy and (array.nbytes > 10**6 or not array.flags.forc)
    return pickle.dumps((array, array.ctypes.data if by_address else None))
