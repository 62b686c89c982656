"""No file imports itself by any route, and every view that a result asks for exists."""

import ast
from graphlib import CycleError, TopologicalSorter

import pytest

from prodsys import display
from prodsys.files import PACKAGE

SOURCES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path.read_text("utf-8")
    for path in PACKAGE.rglob("*.py")
}


def imported(source, modules):
    """The modules that a source imports anywhere: at its top, inside a function, or only for annotations."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would escape this test"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in modules else node.module


def sort_by_imports(sources):
    """Raises `CycleError`, which lists the modules on a cycle."""
    TopologicalSorter({module: set(imported(source, sources)) for module, source in sources.items()}).prepare()


def test_there_is_no_import_cycle():
    assert "prodsys.api.solve" in SOURCES
    sort_by_imports(SOURCES)


@pytest.mark.parametrize("way_back", ["import p.a", "def f():\n from p import a", "if False:\n from p.a import A"])
def test_a_cycle_is_found_however_it_is_closed(way_back):
    with pytest.raises(CycleError):
        sort_by_imports({"p": "", "p.a": "from p.b import B", "p.b": way_back})


def test_the_views_that_are_asked_for_are_those_that_are_registered():
    asked = {
        node.args[0].value
        for source in SOURCES.values()
        if "from prodsys.display import view" in source
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "view"
    }
    assert asked == display.VIEWS.keys()
    assert all(callable(display.view(name)) for name in asked)
