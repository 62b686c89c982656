"""Machine code is never stale, and nothing that goes wrong in it passes unseen."""

import threading
from types import ModuleType

import numpy as np
import pytest

from prodsys import InputError, explore, solve
from prodsys.native import toolchain
from prodsys.native.cores import side_by_side
from prodsys.native.machine import Callback, call_int
from prodsys.search import FAIL, strategy

# A function `f`, and an edit after which it gives another value. Each is a way in which code depends on its context.
EDITS = {
    "a global": ("W = 2\ndef f(n: int): return n * W", "W = 3"),
    "a helper's global": ("W = 2\ndef g(n): return n * W\ndef f(n: int): return g(n)", "W = 3"),
    "a helper": ("def g(n): return n\ndef f(n: int): return g(n)", "def g(n): return n + 1"),
    "a closure": ("def make(w): return lambda n: n * w\ng = make(2)\ndef f(n: int): return g(n)", "g = make(3)"),
    "a default": ("def g(n, w=2): return n * w\ndef f(n: int): return g(n)", "g.__defaults__ = (3,)"),
    "an alias": ("def g(n): return 1\ndef h(n): return 2\nk = g\ndef f(n: int): return g(n) + h(n) + k(n)", "k = h"),
    "a type": ("kind = int\ndef f(n: int): return int(4 * kind(n / 2))", "kind = float"),
    "a submodule": ("a = Module('a'); a.b = Module('b'); a.b.W = 2\ndef f(n: int): return a.b.W", "a.b.W = 3"),
    "an array": ("A = np.arange(9)\ndef f(n: int): return A[n]", "A[5] = 0"),
    "an array in a tuple": ("T = (np.arange(5000), 1)\ndef f(n: int): return T[0][500 * n]", "T[0][2500] = 0"),
    "a large array": ("A = np.arange(200_000)\ndef f(n: int): return A[n]", "A = A + 1"),
}


@pytest.mark.parametrize(("source", "edit"), EDITS.values(), ids=EDITS)
def test_machine_code_follows_an_edit_in_memory_and_on_disk(source, edit, tmp_path, monkeypatch):
    monkeypatch.setenv("PRODSYS_CACHE", str(tmp_path))
    namespace, seen = {"__name__": "edited", "np": np, "Module": ModuleType}, set()
    for text in (source, edit):
        exec(text, namespace)
        for _ in ("compiled", "from the disk"):
            monkeypatch.setattr(toolchain, "_loaded", {})
            assert call_int(toolchain.Compilation(namespace["f"]).address(), 5) == namespace["f"](5)
        seen.add(namespace["f"](5))
    assert len(seen) == 2


def test_code_that_holds_an_address_stays_off_the_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("PRODSYS_CACHE", str(tmp_path))
    for size, is_kept in ((10, True), (200_000, False)):
        exec("def f(n: int): return A[n]", namespace := {"__name__": "edited", "A": np.arange(size) + 7})
        compilation = toolchain.Compilation(namespace["f"])
        assert call_int(compilation.address(), 5) == 12
        assert compilation.entry.exists() == is_kept


def calling_back(address: int) -> int:
    return call_int(address, 0) + 1


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt, MemoryError])
def test_an_exception_in_a_callback_reaches_the_caller_of_the_machine_code(error):
    def fail(_):
        raise error

    entry, failing, working = toolchain.Compilation(calling_back).address(), Callback(fail), Callback(lambda _: 4)
    with pytest.raises(error):
        call_int(entry, failing.address)
    assert call_int(entry, working.address) == 5


def test_an_exception_in_another_thread_is_not_lost():
    with pytest.raises(ZeroDivisionError):
        side_by_side(lambda part: 1 // (part - 1), 2)


@pytest.mark.parametrize("most", [0, 1, 2, 3])
def test_threads_that_cannot_start_change_no_answer(most, monkeypatch):
    def answers():
        counted = solve("queens", set="N=9", strategy="backtrack", count=True, engine="native")
        return explore("textbook/eight", engine="native").states, counted.solutions, counted.expanded

    monkeypatch.setenv("PRODSYS_THREADS", "4")
    expected, start, others = answers(), threading.Thread.start, threading.active_count()

    def limited(thread):
        if threading.active_count() - others >= most:
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", limited)
    assert answers() == expected
    assert expected[:2] == (181_440, 352)


@strategy(native=True)
def dividing(tree):
    for start in tree.starts():
        if 1 / start > 5:
            return FAIL
    return FAIL


@strategy(native=True)
def printing(tree):
    for start in tree.starts():
        print(start)
    return FAIL


def test_division_by_zero_is_an_error_on_the_native_tier_too():
    with pytest.raises(InputError, match="divided by zero"):
        solve("textbook/eight", strategy=dividing, engine="native")


def test_print_is_refused_at_its_line():
    with pytest.raises(InputError, match="cannot `print`") as refusal:
        solve("textbook/eight", strategy=printing, engine="native")
    assert refusal.value.diagnostics[0].span.text == "print(start)"
