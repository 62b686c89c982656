"""The matcher on the native tier, its containers, and the templates of its generated code.

The cycle is compiled once for all rule files. It reaches a file's functions through one entry, which picks by number.
"""

from array import array
from collections.abc import Callable, Sequence
from functools import partial
from inspect import get_annotations
from operator import neg
from typing import Any

from prodsys.chaining.cycle import Matcher, recognize_act
from prodsys.chaining.memory import ARGUMENT, FUNCTION, OLD, SLOT_COUNT, SLOTS, STOP
from prodsys.chaining.network import Network
from prodsys.chaining.python import column_of, settings
from prodsys.chaining.working import WorkingMemory
from prodsys.chaining.writing import MatchWriter
from prodsys.compiler.code import Code
from prodsys.compiler.layout import Layout
from prodsys.compiler.native_tier import NativeTier
from prodsys.compiler.runtime import NAMESPACE
from prodsys.compiler.writer import Searches
from prodsys.errors import Mistake
from prodsys.native import toolchain
from prodsys.native.machine import Ints, Record, Routine, call_int, items, load_shared, rarely
from prodsys.native.memory import Memory, Words
from prodsys.search.monitor import Monitor
from prodsys.search.options import UNBOUNDED, Options
from prodsys.search.outcomes import Outcome, Stopped

_ENTRY = 4  # words


def slot_of(slots: Ints, size: int, key: int) -> int:
    """Where a `HashMap` has a key, or would put it. Four keys in a row tend to share a line of the cache."""
    place = (((key >> 2) * 0x2545F4914F6CDD1D >> 24 << 2) + (key & 3)) & (size - 1)
    while slots[2 * place] != 0 and slots[2 * place] != key + 1:
        place = (place + 1) & (size - 1)
    return 2 * place


def fetch(state: Ints, address: int) -> int:
    """From a column of a sparse memory, whose registers come first."""
    slots = state.moved(state[SLOTS])
    return slots[slot_of(slots, state[SLOT_COUNT], ~address) + 1]


_CALLED = {"load_shared": load_shared, "fetch": fetch}


class NativeMatchWriter(MatchWriter, NativeTier):
    """A function that joins counts its moves, and lists in `out` as many as `out[0]` has room for."""

    def __init__(self, name: str) -> None:
        super().__init__(name, Layout(()))

    def definition(self, name: str) -> list[str]:
        return self._define(name, ["out: Ints", "argument: int", "old: int"], "int")

    def search_writer(self) -> Searches:
        from prodsys.compiler.searches.native_tier import NativeSearches

        return NativeSearches(self, lambda term: term)

    def start_finding(self) -> None:
        self.line("records = 0")

    def find_move(self, move: str) -> None:
        self.line("records += 1")
        with self.block("if records <= out[0]"):
            self.line(f"out[records] = {move}")

    def heed_limits(self) -> None:
        self.mistake_if(f"load_shared(state.at({self.memory.registers + STOP})) != 0")

    def loaded(self, address: str) -> str:
        return f"state[{address}]" if self.memory.sparse_start is None else f"fetch(state, {address})"

    def code(self) -> Code:
        definitions = self.definitions()
        self.lines, self.indent = [f"    {line}" for line in self.prologue], 1
        for name, register in ("function", FUNCTION), ("argument", ARGUMENT), ("old", OLD):
            self.line(f"{name} = {self.register(register)}")
        self._dispatch(range(len(self.functions)))
        main = "\n".join(self._define(self.name, ["out: Ints"], "int"))
        source = "\n\n\n".join([*definitions, main]) + "\n"
        return Code(self.name, source, NAMESPACE | _CALLED, self.data or array("q", [0]))

    def _dispatch(self, numbers: range) -> None:
        if len(numbers) > 1:
            middle = len(numbers) // 2
            with self.block(f"if function < {numbers[middle]}"):
                self._dispatch(numbers[:middle])
            self._dispatch(numbers[middle:])
        else:
            self.line(f"return _f{numbers[0]}(data, state, out, argument, old)" if numbers else "return 0")


class Agenda(Words):
    """A binary heap. Entries that are pushed in order stay in order."""

    def entry(self, place: int) -> tuple[int, int, int, int]:
        words = self.words.at(_ENTRY * place)
        return words[0], words[1], words[2], words[3]

    def put(self, place: int, entry: tuple[int, int, int, int]) -> None:
        words = self.words.at(_ENTRY * place)
        words[0], words[1], words[2], words[3] = entry

    def push(self, priority: int, rank: int, move: int, rule: int) -> None:
        if _ENTRY * self.count == self.room:
            self.grow(2 * self.room + 1024)
        self.count += 1
        self.rise(self.count - 1, (priority, rank, move, rule))

    def rise(self, place: int, entry: tuple[int, int, int, int]) -> None:
        while place > 0 and _precedes(entry, self.entry((place - 1) >> 1)):
            self.put(place, self.entry((place - 1) >> 1))
            place = (place - 1) >> 1
        self.put(place, entry)

    def pop(self) -> tuple[int, int, int, int]:
        """The gap sinks to the bottom, and the last entry rises from there."""
        first = self.entry(0)
        self.count -= 1
        place, child = 0, 1
        while child < self.count:
            child += int(_precedes(self.entry(child + 1), self.entry(child)))
            self.put(place, self.entry(child))
            place, child = child, 2 * child + 1
        if place < self.count:
            self.rise(place, self.entry(self.count))
        return first


class Changes(Words):
    """Triples."""

    def entry(self, place: int) -> tuple[int, int, int]:
        words = self.words.at(3 * place)
        return words[0], words[1], words[2]

    def put(self, place: int, variable: int, cell: int, old: int) -> None:
        words = self.words.at(3 * place)
        words[0], words[1], words[2] = variable, cell, old

    def add(self, variable: int, cell: int, old: int) -> None:
        if 3 * self.count == self.room:
            self.grow(2 * self.room + 3072)
        self.count += 1
        self.put(self.count - 1, variable, cell, old)

    def take(self) -> tuple[int, int, int]:
        self.count -= 1
        return self.entry(self.count)

    def shorten(self, count: int) -> None:
        self.count = count


def _precedes(left: tuple[int, int, int, int], right: tuple[int, int, int, int]) -> bool:
    if left[0] != right[0]:
        return left[0] < right[0]
    if left[1] != right[1]:
        return left[1] < right[1]
    return left[2] < right[2]


class HashMap(Record):
    """Numbers by keys that are not negative. A slot holds its key plus one, and then the number."""

    memory: Memory
    slots: Ints
    spare: Ints
    size: int
    count: int

    def slot(self, key: int) -> Ints:
        return self.slots.at(slot_of(self.slots, self.size, key))

    def get(self, key: int, default: int) -> int:
        return default if self.size == 0 or self.slot(key)[0] == 0 else self.slot(key)[1]

    def put(self, key: int, number: int) -> None:
        if 2 * self.count >= self.size:
            self.grow()
        slot = self.slot(key)
        self.count += int(slot[0] == 0)
        slot[0], slot[1] = key + 1, number

    @rarely
    def grow(self) -> None:
        old, old_size = self.slots, self.size
        self.size = max(2 * old_size, 1024)
        self.slots = self.memory.zeroed(self.spare, 2 * self.size)
        for place in range(0, 2 * old_size, 2):
            if old[place] != 0:
                slot = self.slot(old[place] - 1)
                slot[0], slot[1] = old[place], old[place + 1]
        self.spare = self.memory.resized(old, 1)


def _field_types() -> dict[str, type]:
    """`limit` is the first, so its address is the record's."""
    annotated = get_annotations(Matcher) | get_annotations(WorkingMemory)
    kinds: dict[str, type] = {name: kind if kind in (int, bool) else Ints for name, kind in annotated.items()}
    kinds |= dict.fromkeys(["agenda", "automatic", "spare"], Agenda) | dict.fromkeys(
        ["noted", "digests", "firings"], HashMap
    )
    return kinds | {"changes": Changes, "plan": Words}


def _pointer(numbers: "array[int]") -> Ints:
    return Ints(numbers.buffer_info()[0], numbers)


def _found(matcher: "NativeMatcher", place: int) -> int:
    return matcher.found.words[place + 1]


class NativeMatcher(Matcher, WorkingMemory, Record):
    fields = _field_types()
    memory: Ints
    arrays: Memory
    far: HashMap  # what lies at the negative addresses
    unsaved: Ints  # the `singles` of the layout, until they are saved
    unsaved_count: int
    found: Words
    functions: Routine
    entry: int  # of the compiled cycle
    has_stopped: bool

    def __init__(self, network: Network, functions: Routine, entry: int, monitor: Monitor, options: Options) -> None:
        layout, store = network.layout, Memory(monitor.allows)
        Record.__init__(
            self,
            **settings(network, options, _pointer),
            arrays=store,
            functions=functions,
            entry=entry,
            limit=UNBOUNDED,
        )
        self._monitor = monitor
        for name, kind in self.fields.items():
            if kind in (Agenda, Changes, Words, HashMap):
                setattr(self, name, kind(memory=store))
        self.found.grow(1024)
        self.far.grow()
        memory = array("q", [0]) * layout.size
        for address, numbers in layout.runs:
            memory[address : address + len(numbers)] = array("q", numbers)
        self.memory = _pointer(memory)
        self.unsaved, self.unsaved_count = _pointer(layout.singles), len(layout.singles)

    def fill(self) -> None:
        """Machine code saves the many single numbers much sooner than Python could."""
        for place in range(0, self.unsaved_count, 2):
            self.save(self.unsaved[place], self.unsaved[place + 1])
        self.unsaved_count = 0

    def load(self, address: int) -> int:
        return self.memory[address] if address >= 0 else self.far.slot(~address)[1]

    def save(self, address: int, number: int) -> None:
        if address >= 0:
            self.memory[address] = number
        elif number != 0 or self.far.slot(~address)[0] != 0:
            self.far.put(~address, number)

    def call(self, function: int, argument: int) -> int:
        self.memory[self.registers + FUNCTION] = function
        self.memory[self.registers + ARGUMENT] = argument
        self.memory[self.registers + SLOTS] = self.far.slots.address
        self.memory[self.registers + SLOT_COUNT] = self.far.size
        answer = self.functions.fill(self.memory, self.found.words)
        if answer < 0:
            raise Mistake
        return answer

    def find(self, function: int, cell: int, old: int) -> Any:
        self.memory[self.registers + OLD] = old
        self.found.words[0] = self.found.room - 1
        count = self.call(function, cell)
        if count >= self.found.room:
            self.found.grow(2 * count)
            self.found.words[0] = self.found.room - 1
            self.call(function, cell)
        return items(_found, self, count)

    def count_cycle(self) -> None:
        if self.expanded >= load_shared(self.memory.moved(self.address)):
            self.has_stopped = True
            raise Stopped
        self.expanded += 1

    def resume(self) -> Outcome:
        def stop() -> None:
            self.memory[self.registers + STOP] = 1

        self._monitor.on_stop.append(stop)
        try:
            outcome = self._monitor.wait(lambda: call_int(self.entry, self), abandon=False)
        finally:
            self._monitor.on_stop.remove(stop)
        if outcome != -1:
            return Outcome(outcome)
        if self.has_stopped or self.memory[self.registers + STOP]:
            raise Stopped
        raise MemoryError if self.arrays.exhausted else Mistake

    def column(self, address: int, count: int) -> dict[int, int]:
        if address >= 0:
            return column_of(enumerate(self.memory.at(address).read(count), address), address, count)
        slots = self.far.slots.view(2 * self.far.size)
        return column_of(zip(map(neg, slots[::2]), slots[1::2], strict=True), address, count)

    def moves(self, first: int = 0) -> Sequence[int]:
        return self.plan.words.at(first).read(self.fired - first) if self.fired else ()


def _resumed(matcher: NativeMatcher) -> Outcome:
    matcher.fill()
    return recognize_act(matcher)


def compiled_cycle() -> toolchain.Compilation:
    return toolchain.Compilation(_resumed, [NativeMatcher])


def native_matchers(network: Network, monitor: Monitor) -> Callable[[Options], Matcher]:
    toolchain.link(functions := network.code.routine())
    return partial(NativeMatcher, network, functions, compiled_cycle().address(), monitor)
