"""Imports point one way, and a command loads only what it needs."""

import ast
import subprocess
import sys

import pytest

from prodsys.files import PACKAGE

# A package imports only from the layers before its own.
LAYERS = [
    {"checkpoints", "collector", "display", "errors", "files", "scoped"},
    {"inputs"},
    {"ir"},
    {"language", "native"},
    {"search"},
    {"compiler", "staging", "arguments"},
    {"cases", "blame", "chaining"},
    {"spaces"},
    {"backward"},
    {"heuristics", "symmetry"},
    {"ruleset"},
    {"pddl", "analysis", "results"},
    {"solving"},
    {"views"},
    {"api"},
    {"session", "experiments", "testing"},
    {"editor"},
    {"cli"},
    {"__init__", "__main__"},
]
LEVELS = {package: level for level, layer in enumerate(LAYERS) for package in layer}


def imports():
    """Each file, its package, and a module that it imports, even inside a function."""
    for path in sorted(PACKAGE.rglob("*.py")):
        package = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path, package, (prefix + name.name).split(".")) for name in node.names)


def test_imports_point_one_way():
    for path, package, module in imports():
        if module[0] == "prodsys" and module[1] != package:
            assert LEVELS[module[1]] < LEVELS[package], (path, module)
            assert (package, module[1]) != ("search", "language"), path
        assert module[0] not in ("numba", "llvmlite") or package == "native", (path, module)


def loaded_by(*words):
    script = f"import sys; from prodsys.cli import run; assert run({list(words)}) == 0; print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    return {name.partition(".")[0] for name in printed.splitlines()[-1].split()}


@pytest.mark.parametrize("words", [["solve", "blocks"], ["solve", "tiles", "--json"], ["explore", "jugs"]])
def test_a_small_puzzle_loads_no_compiler(words):
    assert not loaded_by(*words) & {"numpy", "numba", "llvmlite", "pygments"}


def test_machine_code_comes_from_the_cache_without_numba():
    loaded_by("explore", "jugs", "--engine", "native")
    assert loaded_by("explore", "jugs", "--engine", "native") & {"numpy", "numba", "llvmlite"} == {"llvmlite"}
