"""Cases as one array of numbers, and the native code that runs them. It is the same code for every rule set.

The array holds these, where a *field* is a cell's word, shift and mask, and a *place* is an index into the array:

    switch    a field, then for each code the place of the next node
    leaf      -1, the place of the next node or 0, a number, tests
    tests     how many (word, mask, bits), those; how many (field, place of a set), those
    case      move, cost, kind; how many (word, bits to keep, bits to set), those; how many effects, those
    effect    its length, the target's field, the source's field, a code to add, the place of a table or 0, tests

Each node knows which comes next, so the decision tree is walked without a stack.
"""

from array import array
from collections.abc import Iterable, Sequence

from prodsys.cases.case import Case, Effect, is_single, only
from prodsys.cases.index import Node, Test
from prodsys.compiler.layout import Layout, signed
from prodsys.compiler.runtime import read_cell
from prodsys.errors import Mistake
from prodsys.native.machine import Ints, Record, float_bits, trailing_zeros

_LEAF = -1
_SOUND, _MISTAKE_IF_CHANGED, _MISTAKE = range(3)


class Machine(Record):
    code: Ints
    root: int
    cases: Ints  # the place of each
    words: int
    groups: int  # of 4096 cases
    scratch: int  # where in `out` the cases that apply are marked


def any_holds(machine: Machine, state: Ints) -> int:
    return int(_next_leaf(machine.code, machine.root, state) != 0)


def successors(machine: Machine, state: Ints, out: Ints) -> int:
    """The tree gives cases in any order. Marking them in two levels of bits sorts them."""
    code, groups = machine.code, out.at(machine.scratch)
    marks = groups.at(machine.groups)
    for group in range(machine.groups):
        groups[group] = 0
    leaf = _next_leaf(code, machine.root, state)
    while leaf:
        number = code[leaf + 2]
        word = number >> 6
        earlier = marks[word] if groups[word >> 6] >> (word & 63) & 1 else 0
        marks[word] = earlier | 1 << (number & 63)
        groups[word >> 6] |= 1 << (word & 63)
        leaf = _next_leaf(code, code[leaf + 1], state)
    records = 0
    for group in range(machine.groups):
        words = groups[group]
        while words:
            word = group << 6 | trailing_zeros(words)
            words &= words - 1
            numbers = marks[word]
            while numbers:
                case = code.at(machine.cases[word << 6 | trailing_zeros(numbers)])
                numbers &= numbers - 1
                records += _fire(machine, case, state, out.at(records * (machine.words + 2)))
    return records


def _next_leaf(code: Ints, place: int, state: Ints) -> int:
    """The first leaf from here on whose tests hold, or 0."""
    while place:
        node = code.at(place)
        if node[0] != _LEAF:
            place = node[3 + read_cell(node, state)]
        elif _passes(code, node.at(3), state):
            break
        else:
            place = node[1]
    return place


def _passes(code: Ints, tests: Ints, state: Ints) -> bool:
    test = tests.at(1)
    for _ in range(tests[0]):
        if state[test[0]] & test[1] != test[2]:
            return False
        test = test.at(3)
    sets, test = test[0], test.at(1)
    for _ in range(sets):
        value = read_cell(test, state)
        if not code[test[3] + (value >> 6)] >> (value & 63) & 1:
            return False
        test = test.at(4)
    return True


def _fire(machine: Machine, case: Ints, state: Ints, record: Ints) -> int:
    """Write a record, and give 1 if it counts."""
    code, child = machine.code, record.at(2)
    for word in range(machine.words):
        child[word] = state[word]
    write = case.at(4)
    for _ in range(case[3]):
        child[write[0]] = child[write[0]] & write[1] | write[2]
        write = write.at(3)
    effect = write.at(1)
    for _ in range(write[0]):
        if _passes(code, effect.at(9), state):
            value = read_cell(effect.at(4), state) + effect[7]
            if effect[8]:
                value = code[effect[8] + value]
            child[effect[1]] = child[effect[1]] & ~(effect[3] << effect[2]) | value << effect[2]
        effect = effect.at(effect[0])
    difference = 0
    for word in range(machine.words):
        difference |= child[word] ^ state[word]
    if case[2] != _SOUND and (case[2] == _MISTAKE or difference != 0):
        raise Mistake
    record[0], record[1] = case[0], case[1]
    return int(difference != 0)


class Assembler:
    """Lays out a tree and its cases."""

    def __init__(self, sizes: Sequence[int], layout: Layout) -> None:
        self._sizes, self._layout = sizes, layout
        self._fields = [field.place for field in layout.fields]
        self._code = array("q", [0])
        self._shared: dict[object, int] = {}

    def machine(self, tree: Node, cases: Sequence[Case] = ()) -> Machine:
        root, places = self._node(tree, 0), [self._case(case) for case in cases]
        return Machine(
            code=Ints.of(self._code),
            root=root,
            cases=Ints.of(places),
            words=self._layout.words,
            groups=len(cases) // 4096 + 1,
            scratch=len(cases) * (self._layout.words + 2),
        )

    def _add(self, numbers: Iterable[int]) -> int:
        place = len(self._code)
        self._code.extend(numbers)
        return place

    def _node(self, node: Node, after: int) -> int:
        for cell, children in reversed(node.switches):
            places = [after] * self._sizes[cell]
            for code, child in children.items():
                places[code] = self._node(child, after)
            after = self._add([*self._fields[cell], *places])
        for number, tests in reversed(node.entries):
            after = self._add([_LEAF, after, number, *self._tests(reversed(tests))])
        return after

    def _tests(self, tests: Iterable[Test]) -> list[int]:
        equal, sets = [], []
        for cell, codes in tests:
            if is_single(codes):
                equal.append((cell, only(codes)))
            else:
                sets += [*self._fields[cell], self._set(codes, self._sizes[cell])]
        by_word = self._by_word(equal)
        return [len(by_word), *(number for each in by_word for number in each), len(sets) // 4, *sets]

    def _by_word(self, codes: Iterable[tuple[int, int]]) -> list[tuple[int, int, int]]:
        return [(word, signed(mask), signed(bits)) for word, (mask, bits) in self._layout.by_word(codes).items()]

    def _set(self, codes: int, size: int) -> int:
        if (codes, size) not in self._shared:
            self._shared[codes, size] = self._add(signed(codes >> shift) for shift in range(0, size, 64))
        return self._shared[codes, size]

    def _case(self, case: Case) -> int:
        guarded = {effect.cell for effect in case.effects if effect.guard}
        plain, others = [], []
        for effect in case.effects:
            if effect.source is None and effect.cell not in guarded:
                plain.append((effect.cell, effect.code))
            else:
                others.append(self._effect(effect))
        writes = [number for word, mask, bits in self._by_word(plain) for number in (word, ~mask, bits)]
        kind = _SOUND if not case.mistake else _MISTAKE_IF_CHANGED if case.effects else _MISTAKE
        head = [case.move, float_bits(case.cost), kind, len(writes) // 3, *writes, len(others)]
        return self._add([*head, *(number for effect in others for number in effect)])

    def _effect(self, effect: Effect) -> list[int]:
        source = (0, 0, 0, effect.code) if effect.source is None else (*self._fields[effect.source], 0)
        table = 0 if effect.table is None else self._add(effect.table)
        rest = [*self._fields[effect.cell], *source, table, *self._tests(effect.guard.items())]
        return [len(rest) + 1, *rest]
