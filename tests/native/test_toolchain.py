import gc
import math
import weakref
from array import array

import pytest

from prodsys.compiler.code import Code
from prodsys.errors import InputError, Mistake
from prodsys.native import machine, toolchain
from prodsys.native.machine import Bytes, Floats, Ints, Ints32, Record, Routine, call_float, call_int, items
from prodsys.native.memory import Memory
from prodsys.native.toolchain import Compilation, link


@pytest.fixture(params=["Numba", "direct"])
def either_translator(request, monkeypatch, tmp_path):
    monkeypatch.setenv("PRODSYS_CACHE", str(tmp_path))
    monkeypatch.setattr(toolchain, "is_in_package", lambda _: request.param == "direct")


class Squares(Record):
    memory: Memory
    values: Ints32
    count: int
    mean: float
    used: bool

    def add(self, number: int, times: int = 1) -> None:
        self.values = self.memory.resized(self.values, self.count + 1)
        self.values[self.count] = number * number * times
        self.count += 1
        self.used = True

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return self.count > 0

    def pairs(self):
        return items(pair, self, self.count)


def pair(squares, position):
    return position, squares.values[position]


def fill(squares: Squares, count: int) -> int:
    while not squares or len(squares) < count:
        squares.add(len(squares))
    squares.add(1, times=-1)
    total = 0
    for position, square in squares.pairs():
        total += position * square
    squares.mean = total / count
    return total


def test_records_behave_alike_compiled_and_not(either_translator):
    compiled, plain = Squares(memory=Memory()), Squares(memory=Memory())
    assert call_int(Compilation(fill).address(), compiled, 4) == fill(plain, 4) == 32
    assert list(compiled.values.read(5)) == list(plain.values.read(5)) == [0, 1, 4, 9, -1]
    assert (compiled.mean, compiled.used) == (8.0, True)


def instructions(word: int, out: Ints, small: Bytes, real: Floats) -> None:
    out.prefetch()
    out[0], out[1], out[2] = machine.popcount(word), machine.trailing_zeros(word), machine.shift_right(word, 3)
    out[2] += machine.add_shared(out.at(3), machine.float_bits(real[0]))
    real[1] = machine.bits_float(machine.load_shared(out.at(3))) + small[0]


@pytest.mark.parametrize("word", [0, 40, -1, -(2**63)])
def test_instructions_behave_alike_compiled_and_not(word, either_translator):
    compiled, plain = ((Ints.zeros(4), Bytes.of([200]), Floats.of([0.5, 0])) for _ in range(2))
    call_int(Compilation(instructions).address(), word, *compiled)
    instructions(word, *plain)
    assert compiled[0].read(4) == plain[0].read(4)
    assert compiled[2][1] == plain[2][1] == 200.5


def lanes(items: Ints32, mask: int, wanted: int) -> int:
    return machine.matches(items.at(1), mask, wanted)


def test_lanes_are_matched_alike_compiled_and_not(either_translator):
    items = Ints32.of([0, 5, 0, -(2**31) + 5, 7, 0, 4, 1, 5, 0])
    for mask, wanted, bits in (-1, 0, 0b00010010), (5, 5, 0b10001101), (2**32 - 8, 2**31, 0b100):
        assert call_int(Compilation(lanes).address(), items, mask, wanted) == lanes(items, mask, wanted) == bits


def root(data: Ints, state: Ints) -> float:
    if state[0] < 0:
        raise Mistake
    return data[0] * math.sqrt(state[0])


def through(routine: Routine, state: Ints) -> float:
    return routine.measure(state)


def test_an_exception_becomes_nan(either_translator):
    outer = Compilation(through).address()
    link(routine := Routine(root, Ints.of([2])))
    assert call_float(outer, routine, Ints.of([9])) == 6
    assert math.isnan(call_float(outer, routine, Ints.of([-9])))


def test_a_change_in_a_callee_or_a_constant_is_a_new_entry():
    def entry(source):
        exec(f"{source}\ndef outer(x: int) -> int: return inner(x)", namespace := {})
        return Compilation(namespace["outer"]).entry

    first = entry("K = 1\ndef inner(x): return x + K")
    assert first == entry("K = 1\ndef inner(x): return x + K")
    assert first != entry("K = 2\ndef inner(x): return x + K")
    assert first != entry("K = 1\ndef inner(x): return x - K")


def with_a_list(count: int) -> int:
    return len([each for each in range(count) if each % 3])


def test_code_that_needs_numbas_runtime_runs_but_is_not_stored():
    compilation = Compilation(with_a_list)
    assert call_int(compilation.address(), 9) == 6
    assert not compilation.entry.exists()


def untypable(count: int) -> int:
    count += 1
    return count.nothing


def test_a_function_that_cannot_be_compiled_is_reported_at_its_line():
    with pytest.raises(InputError) as raised:
        Compilation(untypable).address()
    assert raised.value.diagnostics[0].span.text == "return count.nothing"


def test_generated_code_is_freed_with_its_last_user(monkeypatch, tmp_path):
    monkeypatch.setenv("PRODSYS_CACHE", str(tmp_path))
    monkeypatch.setattr(toolchain, "_loaded", {})
    monkeypatch.setattr(toolchain, "_MOST_LOADED", 1)
    source = "def f(data: Ints, state: Ints) -> int:\n    return state[0] + {}"
    routines = [Code("f", source.format(n), {"Ints": Ints}, array("q")).routine() for n in range(3)]
    link(*routines)
    assert [routine.test(Ints.of([10])) for routine in routines] == [10, 11, 12]
    engines = [weakref.ref(vars(routine)["(code)"].engine) for routine in routines]
    del routines
    gc.collect()
    assert [each() for each in engines[:2]] == [None] * 2
