"""Optimised native source, kept in the cache, so that a warm start neither runs the passes nor imports them."""

import marshal
import os
import pickle
from array import array
from collections.abc import Callable
from functools import cache
from io import BytesIO
from pathlib import Path

from prodsys.compiler.code import Code
from prodsys.compiler.runtime import NAMESPACE
from prodsys.errors import Span
from prodsys.files import PACKAGE, cache_entry, read_cached, write_cached
from prodsys.ir.terms import Variable


def stored(make: Callable[[], Code], *inputs: object) -> Code:
    """`inputs` are the terms, nests and options that `make` depends on."""
    try:
        entry = entry_for("source", *inputs)
    except RecursionError:
        return make()
    if content := read_cached(entry):
        name, source, data, capacity, is_pure = marshal.loads(content)
        return Code(name, source, NAMESPACE, array("q", data), capacity, is_pure)
    code = make()
    write_cached(entry, marshal.dumps((code.name, code.source, code.data.tobytes(), code.capacity, code.is_pure)))
    return code


def entry_for(kind: str, *inputs: object) -> Path:
    """The place in the cache for what is derived from these parts of a model. Raises `RecursionError` if too deep."""
    return cache_entry(kind, _installation(), _described(inputs))


def _described(inputs: object) -> bytes:
    """Never read back. It leaves out what generated code does not depend on."""
    pickler = pickle.Pickler(description := BytesIO())
    pickler.dispatch_table = {
        Span: lambda _: (tuple, ()),
        Variable: lambda each: (tuple, ((each.name, each.first, each.size, each.codes),)),
    }
    pickler.dump(inputs)
    return description.getvalue()


@cache
def _installation() -> str:
    """Changes with any source file of the package, so no list of the compiler's files can go out of date.

    Like Python's own bytecode cache, it goes by sizes and times, which is quicker than reading the files.
    """
    stamps = []
    for folder, subfolders, names in os.walk(PACKAGE):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        for path in (os.path.join(folder, name) for name in names if name.endswith(".py")):
            status = os.stat(path)
            stamps.append((path, status.st_size, status.st_mtime_ns))
    return repr(sorted(stamps))
