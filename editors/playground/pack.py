"""Runs in Pyodide during the build, and writes the archives that the worker loads.

Compiling Python is the slowest part of starting it in a browser. So the archives hold bytecode for prodsys, and for
every other module that a short session imports. They also hold the parser's table.
"""

import json
import os
import sys
from importlib.util import MAGIC_NUMBER, cache_from_source
from marshal import dumps
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

STAGE, SITE = Path("/stage"), Path("/site")
UNCHECKED = (1).to_bytes(4, "little") + bytes(8)  # the header of bytecode that is not compared with its source


def rehearse() -> None:
    sys.path += [str(STAGE / "prodsys"), str(STAGE / "libraries")]
    sys.dont_write_bytecode = True
    os.environ["PRODSYS_CACHE"] = str(STAGE / "prodsys" / "cache")
    import prodsys.views.picture.page  # noqa: F401
    from prodsys.editor.playground.requests import Requests
    from prodsys.files import RULESETS

    requests = Requests("/project", print)
    files = {"a.rules": (RULESETS / "blocks.rules").read_text("utf-8"), "b.rules": "goal gaol"}
    for method, arguments in [
        ("errors_near", {"file": "b.rules", "cursor": (0, 0)}),
        ("solve", {"file": "a.rules", "problem": None, "options": {}}),
        ("check", {"file": "a.rules", "problem": None, "states": 100}),
    ]:
        answer = requests.answer(json.dumps({"method": method, "arguments": arguments, "files": files}))
        assert "value" in json.loads(answer), answer


def bytecode(name: str, source: bytes) -> bytes:
    return MAGIC_NUMBER + UNCHECKED + dumps(compile(source, name, "exec", dont_inherit=True))


def contents(folder: Path) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def with_imported_compiled(members: dict[str, bytes], origin: str) -> dict[str, bytes]:
    """For an archive that Python imports from. Bytecode takes the place of its source."""
    imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    packed = {}
    for name, content in members.items():
        if name.endswith(".py") and f"{origin}/{name}" in imported:
            packed[f"{name}c"] = bytecode(name, content)
        else:
            packed[name] = content
    return packed


def write(name: str, members: dict[str, bytes]) -> None:
    with ZipFile(SITE / name, "w", ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)


rehearse()
with ZipFile(standard := next(each for each in sys.path if each.endswith(".zip"))) as library:
    members = {name: library.read(name) for name in library.namelist()}
write("python_stdlib.zip", with_imported_compiled(members, standard))
write("libraries.zip", with_imported_compiled(contents(STAGE / "libraries"), str(STAGE / "libraries")))
own = contents(STAGE / "prodsys")
write("prodsys.zip", own | {cache_from_source(name): bytecode(name, own[name]) for name in own if name.endswith(".py")})
