"""A search in Python goes on while its machine code is made, and only users' own code needs Numba."""

import subprocess
import sys
from threading import Event

import prodsys
from prodsys.native import background, toolchain
from prodsys.native.machine import Ints, call_int
from prodsys.native.toolchain import Compilation
from prodsys.search import tiers
from prodsys.search.native.basics import same

WALK = """
state x: 0..{0} state y: 0..{0}
rule EAST when x < {0} then x := x + 1
rule NORTH when y < {0} then y := y + 1
start x = 0, y = 0 goal x == {0} and y == {0}
"""


def test_a_search_that_ends_before_its_compilation_is_not_dropped(monkeypatch):
    asked, released = [], Event()
    monkeypatch.setattr(tiers, "_COMPILING", 0)
    monkeypatch.setattr(Compilation, "is_cached", lambda _: False)
    monkeypatch.setattr(background, "compile_aside", lambda missing: (asked.extend(missing), released.wait()))
    result = prodsys.solve(prodsys.loads(WALK.format(400)), strategy="bfs")
    prodsys.solve(prodsys.loads(WALK.format(300)), strategy="bfs")
    released.set()
    assert (result.engine, result.cost, result.stored) == ("python", 800, 401 * 401)
    assert [each.function.__name__ for each in asked].count("bfs") == 1


def test_a_search_goes_native_once_its_code_is_ready(monkeypatch):
    monkeypatch.setattr(tiers, "_COMPILING", 0)
    monkeypatch.setattr(Compilation, "is_cached", lambda _: False)
    monkeypatch.setattr(background, "compile_aside", lambda missing: None)
    result = prodsys.solve(prodsys.loads(WALK.format(1000)), strategy="bfs")
    assert (result.engine, result.cost, result.stored) == ("native", 2000, 1001 * 1001)


def test_another_process_compiles_for_this_one_and_for_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("PRODSYS_CACHE", str(tmp_path))
    monkeypatch.setattr(toolchain, "_loaded", {})
    monkeypatch.setattr(Compilation, "_compile", None)  # so that nothing can be compiled here
    background.compile_aside([compilation := Compilation(same)])
    assert set(tmp_path.iterdir()) == {compilation.entry, compilation.bitcode_entry}
    compilation.entry.unlink()
    left, right = (Ints.of([1, number]) for number in (2, 3))
    assert [call_int(compilation.address(), left, right, words) for words in (1, 2)] == [1, 0]


def test_a_first_run_reaches_machine_code_without_numba(monkeypatch, tmp_path):
    monkeypatch.setenv("PRODSYS_CACHE", str(tmp_path))
    text = WALK.format(4) + "rule JUMP when x == 0 then x := 4"
    solving = f"prodsys.solve(prodsys.loads({text!r}), strategy='bfs', engine='native').cost"
    script = f"import sys, prodsys; print({solving}, 'numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "5 False\n"
