"""Users' functions, packed with the source of their own modules for a process that may not see the same disk."""

import ast
import hashlib
import io
import linecache
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from importlib.machinery import ModuleSpec
from importlib.util import resolve_name
from pickle import Unpickler
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from prodsys.errors import InputError, Source
from prodsys.search.faults import is_library
from prodsys.solving.plugins import remember

_FILE_NAME = re.compile(r"[^\n\0]{1,300}\.\w{1,12}")


class Module(NamedTuple):
    source: Source
    folders: list[str] | None  # if it is a package


class Parcel(NamedTuple):
    pickled: bytes
    modules: dict[str, Module]
    scripts: list[Source]  # of the functions that are pickled whole: lambdas, and those of a script or notebook
    digest: str  # differs whenever its behaviour could
    has_code: bool = False  # whether it holds something to call, and not just a name or data
    file_names: tuple[str, ...] = ()  # the strings in it that may name a file


def digest(*parts: object) -> str:
    """Of texts, numbers and lists of them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def pack(value: object, what: str) -> Parcel:
    from cloudpickle import Pickler

    module_names: set[str] = set()
    scripts: dict[str, int] = {}
    strings: set[str] = set()
    labels: list[str] = []  # the random ones that cloudpickle gives to classes

    class Packer(Pickler):  # type: ignore[misc]
        def persistent_id(self, part: Any) -> int | None:
            if isinstance(part, str | os.PathLike):
                strings.add(os.fsdecode(part))
            return int(part) if type(part) is _Script else None

        def reducer_override(self, part: Any) -> Any:
            home = part.__name__ if isinstance(part, ModuleType) else getattr(part, "__module__", None)
            module_names.update([home] if isinstance(home, str) else [])
            if isinstance(part, CodeType):  # cloudpickle forgets its file
                script = _Script(scripts.setdefault(part.co_filename, len(scripts)))
                return _code_with_file, (*self.dispatch_table[CodeType](part), script)
            if isinstance(reduced := super().reducer_override(part), tuple) and isinstance(part, type):
                labels.extend(x for x in reduced[1] if isinstance(x, str) and re.fullmatch("[0-9a-f]{32}", x))
            return reduced

    try:
        Packer(stream := io.BytesIO()).dump(value)
    except Exception as error:
        raise InputError(f"{what} cannot be sent to another process: {error}") from error
    pickled, modules = stream.getvalue(), _own_modules(module_names)
    without_labels = reduce(lambda rest, label: rest.replace(label.encode(), b""), labels, pickled)
    texts = [each.source.text for each in modules.values()]
    sources, names = list(map(_source, scripts)), _file_names(strings, modules, scripts)
    return Parcel(pickled, modules, sources, digest(without_labels, texts), callable(value), names)


def _file_names(strings: set[str], modules: dict[str, Module], scripts: Iterable[str]) -> tuple[str, ...]:
    """Python does not see what a C library opens, so these files count as read. A name may be beside the code."""
    sources = [each.source for each in modules.values()]
    for source in sources:
        with suppress(SyntaxError):
            constants = (node.value for node in ast.walk(ast.parse(source.text)) if isinstance(node, ast.Constant))
            strings |= {each for each in constants if isinstance(each, str)}
    folders = {"", *map(os.path.dirname, [*scripts, *(each.name for each in sources)])}
    return tuple(os.path.join(folder, name) for name in filter(_FILE_NAME.fullmatch, strings) for folder in folders)


class _Script(int):
    """The number of a script, which is pickled in place of its name, since that may change."""


def _code_with_file(make: Callable[..., CodeType], arguments: tuple[Any, ...], script: Source) -> CodeType:
    remember(script)
    return make(*arguments).replace(co_filename=script.name)


class _Unpacker(Unpickler):
    def __init__(self, parcel: Parcel) -> None:
        super().__init__(io.BytesIO(parcel.pickled))
        self.scripts = parcel.scripts

    def persistent_load(self, number: int) -> Source:
        return self.scripts[number]


def _source(file: str) -> Source:
    linecache.checkcache(file)
    return Source(file, "".join(linecache.getlines(file)))


def _own_modules(names: set[str]) -> dict[str, Module]:
    """The user's own modules among these, and the user's modules that they import."""
    found: dict[str, Module] = {}
    while names:
        module = sys.modules.get(name := names.pop())
        if name in found or name == "__main__" or module is None:
            continue
        file, folders = vars(module).get("__file__") or "", vars(module).get("__path__")
        if not (file.endswith(".py") or (folders and not file)) or is_library(file or next(iter(folders or ()))):
            continue
        found[name] = Module(_source(file), None if folders is None else list(folders))
        names |= {name.rpartition(".")[0], *_imports(found[name].source.text, module.__package__)}
    return dict(sorted(found.items()))


def _imports(text: str, package: str | None) -> Iterator[str]:
    with suppress(SyntaxError, ImportError):  # edited since it was imported; each run will say so
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                yield from (each.name for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield (home := resolve_name("." * node.level + (node.module or ""), package))
                yield from (f"{home}.{each.name}" for each in node.names)


class _Importer:
    def __init__(self, modules: dict[str, Module]) -> None:
        self.modules = modules

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        spec = ModuleSpec(name, self, origin=self.modules[name].source.name)  # type: ignore[arg-type]
        spec.submodule_search_locations, spec.has_location = self.modules[name].folders, True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        remember(source := self.modules[module.__name__].source)
        exec(compile(source.text, source.name, "exec", dont_inherit=True), vars(module))


@contextmanager
def unpacked(*parcels: Parcel) -> Iterator[list[Any]]:
    """The modules are run anew and forgotten afterwards, so that no run sees what another left in them."""
    importer: Any = _Importer({name: module for parcel in parcels for name, module in parcel.modules.items()})
    sys.meta_path.insert(0, importer)
    try:
        yield [_Unpacker(parcel).load() for parcel in parcels]
    finally:
        sys.meta_path.remove(importer)
        for name in importer.modules:
            sys.modules.pop(name, None)
