"""Generated source means the same as machine code and in CPython."""

import math
import runpy
from array import array
from functools import cache

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from prodsys.compiler.code import Code
from prodsys.compiler.runtime import NAMESPACE
from prodsys.errors import InputError
from prodsys.native.direct import translate_function
from prodsys.native.machine import Ints, float_bits
from prodsys.native.toolchain import link

OF_ANY = [
    *(f"a {operator} b" for operator in ("+", "-", "*", "/", "//", "%", "<", "<=", "==", "!=", ">=", ">")),
    *("-a", "abs(a)", "min(a, b, 3)", "max(a, b)", "sqrt(abs(a))", "int(a)", "not a", "-2 < a <= b"),
    *("a if a < b else 0.5", "a > 0 and b > 0 or a == b", "int(a < b) + (b < a)", "a < inf"),
]
OF_INTEGERS = ["a & b", "a | b", "a ^ ~b", "a << (b & 7)", "a >> (b & 63)", "(a % 9 - 4) ** (b & 7)", "popcount(a)"]
OF_FLOATS = ["abs(a) ** (b % 3)", "a ** 2"]


@cache
def both_ways(body):
    code = Code("f", f"def f(data: Ints, state: Ints) -> float:\n{body}", NAMESPACE, array("q", [0]))
    link(routine := code.routine())
    return lambda *words: (routine.measure(Ints.of(words)), code.python()(None, Ints.of(words)))


@given(st.integers(-(2**25), 2**25), st.integers(-(2**25), 2**25) | st.integers(-5, 5))
@example(-7, 2)
@example(7, -2)
@example(-6, -3)
def test_operations_on_integers(a, b):
    assume(b)
    for expression in OF_ANY + OF_INTEGERS:
        native, plain = both_ways(f"  a, b = state[0], state[1]\n  return {expression}")(a, b)
        assert native == plain, expression


@given(st.floats(-1e6, 1e6), st.floats(-1e6, 1e6))
@example(1.0, 0.1)
@example(-7.5, 2.0)
def test_operations_on_floats(a, b):
    assume(abs(b) > 1e-6)
    for expression in OF_ANY + OF_FLOATS:
        body = f"  a, b = bits_float(state[0]), bits_float(state[1])\n  return {expression}"
        native, plain = both_ways(body)(float_bits(a), float_bits(b))
        assert native == plain, expression


LOOPS = """
  total = count = 0
  for i in range(state[0], state[1], 3):
    if i & 1:
      continue
    rest = i
    while rest > 0:
      rest >>= 1
      count += 1
      if rest == 5:
        break
    state.at(1)[1] += i
    total, count = count, total
  return total * 1000 + count + state[2]
"""


@given(st.integers(-20, 60), st.integers(-20, 60))
def test_loops(first, stop):
    native, plain = both_ways(LOOPS)(first, stop, 0)
    assert native == plain


def test_a_mistake_in_a_callee_ends_the_caller():
    source = """
def inner(x: int) -> int:
  if x < 0:
    raise Mistake
  return x
def f(data: Ints, state: Ints) -> float:
  state[1] = inner(state[0]) + 1
  return 2
"""
    link(routine := Code("f", source, NAMESPACE, array("q", [0])).routine())
    assert (routine.measure(fine := Ints.of([4, 0])), fine[1]) == (2, 5)
    assert math.isnan(routine.measure(mistaken := Ints.of([-4, 0])))
    assert mistaken[1] == 0


@pytest.mark.parametrize(
    "body",
    [
        "  x = 1\n  if state[0]:\n    x = 0.5\n  return x",
        "  x = y = 0\n  for i in range(state[0]):\n    y += x\n    x += 0.25\n  return y",
        "  x = 1\n  while x < 3:\n    if state[0]:\n      x = 2.5\n      break\n    x += 1\n  return x",
        "  x = 2**60 + 1\n  y = x & 3\n  x = 0.5\n  return x + y",
        "  for i in range(9, state[0], -2):\n    if i == 3:\n      break\n  else:\n    return -1\n  return i",
        "  r = range(state[0], 7, state[0] - 2)\n  return len(r) + r.stop",
        "  pair = (state[0] or 7, state[0] and 0.5)\n  a, b = pair\n  return a + b + pair[0]",
    ],
)
@pytest.mark.parametrize("word", [0, 1, 4])
def test_variables_loops_and_tuples(body, word):
    native, plain = both_ways(body)(word)
    assert native == plain


def test_a_variable_that_may_be_a_number_or_a_pointer_is_refused():
    with pytest.raises(TypeError, match="no single type"):
        both_ways("  x = 1\n  if state[0]:\n    x = state\n  return x")


def test_a_source_that_has_changed_since_it_was_imported_is_refused(tmp_path):
    (path := tmp_path / "edited.py").write_text("def f(x: int) -> int:\n    return x + 1\n")
    function = runpy.run_path(str(path))["f"]
    path.write_text("def f(x: int) -> int:\n    return x + 2\n")
    with pytest.raises(InputError, match="has changed"):
        translate_function(function, [int])
