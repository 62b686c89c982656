"""Regression on the native tier. It is the same code for every rule set, and reads one array of numbers:

group     its length, and that without its parts; how many (word, written), those; how many (word, box, codes, spare
          bit) of the cells that its box tests, those; its parts
leaf      its length, 0, a case or a box. One of length 0 ends a list of groups and leaves.
case      move, cost; how many (word, written, given), those; its box; how many transfers, those
transfer  its length; a word, the codes of a source in it, and the first of those; then for each code from there on,
          the place of the code that it gives the target, as a word times 64 plus a bit
fact      its length, a list
cell      a field of the packed state, and the cell's first bit
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from prodsys.backward.subgoals import LIMB, CaseBits, Group, Subgoals
from prodsys.cases.case import members, set_of
from prodsys.compiler.layout import Layout
from prodsys.native.machine import Ints, Record, Routine, float_bits, shift_right, trailing_zeros

_END = (0, 0)


class Items(Record):
    code: Ints
    count: int
    words: int
    anything: Ints
    spare: Ints


def regress(cases: Items, subgoal: Ints, out: Ints) -> int:
    leaf, records = _next_leaf(cases.code, subgoal), 0
    while leaf[0]:
        case, record = leaf.at(2), out.at(records * (cases.words + 2))
        if _helps(case.at(2), subgoal) and _regressed(cases, case.at(2), subgoal, record.at(2)):
            record[0], record[1] = case[0], case[1]
            records += 1
        leaf = _next_leaf(leaf.at(leaf[0]), subgoal)
    return records


def _next_leaf(entry: Ints, subgoal: Ints) -> Ints:
    """The first from here on that is in no group which the subgoal rules out."""
    while entry[1]:
        entry = entry.at(entry[1] if _concerns(entry.at(2), subgoal) else entry[0])
    return entry


def _concerns(group: Ints, subgoal: Ints) -> bool:
    matters, test = int(group[0] == 0), group.at(1)
    for _ in range(group[0]):
        matters |= test[1] & ~subgoal[test[0]]
        test = test.at(2)
    carry, count, test = 0, test[0], test.at(1)
    for _ in range(count):
        total = (subgoal[test[0]] & test[1]) + test[2] + carry
        if test[3] & ~total:
            return False
        carry, test = shift_right(total, LIMB), test.at(4)
    return matters != 0


def _helps(writes: Ints, subgoal: Ints) -> bool:
    """Whether it writes a cell that matters, and no constant that is ruled out."""
    matters = 0
    for position in range(writes[0]):
        write = writes.at(1 + 3 * position)
        if write[2] & ~subgoal[write[0]]:
            return False
        matters |= write[1] & ~subgoal[write[0]]
    return matters != 0


def _regressed(cases: Items, writes: Ints, subgoal: Ints, child: Ints) -> bool:
    before = writes.at(1 + 3 * writes[0])
    for word in range(cases.words):
        child[word] = subgoal[word] & before[word]
    for position in range(writes[0]):
        write = writes.at(1 + 3 * position)
        child[write[0]] |= write[1] & before[write[0]]
    if before[cases.words] and not _meet(cases, child, cases.anything):
        return False
    transfer = before.at(cases.words + 1)
    for _ in range(before[cases.words]):
        codes, targets = child[transfer[1]] & transfer[2], transfer.at(4 - transfer[3])
        while codes:
            source = trailing_zeros(codes)
            codes &= codes - 1
            child[transfer[1]] &= ~((~subgoal[targets[source] >> 6] >> (targets[source] & 63) & 1) << source)
        transfer = transfer.at(transfer[0])
    beyond = 0
    for word in range(cases.words):
        beyond |= child[word] & ~subgoal[word]
    return beyond != 0 and _meet(cases, child, cases.anything)


def _meet(items: Items, left: Ints, right: Ints) -> bool:
    carry = 0
    for word in range(items.words):
        total = (left[word] & right[word]) + items.anything[word] + carry
        if items.spare[word] & ~total:
            return False
        carry = shift_right(total, LIMB)
    return True


def meets_all(facts: Items, subgoal: Ints) -> int:
    fact = facts.code
    for _ in range(facts.count):
        leaf = _next_leaf(fact.at(1), subgoal)
        while leaf[0] and not _meet(facts, subgoal, leaf.at(2)):
            leaf = _next_leaf(leaf.at(leaf[0]), subgoal)
        if not leaf[0]:
            return 0
        fact = fact.at(fact[0])
    return 1


def misses_one(facts: Items, subgoal: Ints) -> int:
    return 1 - meets_all(facts, subgoal)


def of_state(cells: Items, state: Ints, out: Ints) -> int:
    for word in range(cells.words):
        out[word] = 0
    for position in range(cells.count):
        cell = cells.code.at(4 * position)
        bit = cell[3] + (state[cell[0]] >> cell[1] & cell[2])
        out[bit // LIMB] |= 1 << bit % LIMB
    return 1


class Assembler:
    """It is used once. Each method gives the function of its name, with its data."""

    def __init__(self, subgoals: Subgoals) -> None:
        self._subgoals = subgoals
        self._code = array("q")
        self._first_bits = {
            offset + size: offset for offset, size in zip(subgoals.offsets, subgoals.sizes, strict=True)
        }

    def regress(self, groups: Sequence[Group], in_bits: Sequence[CaseBits]) -> Routine:
        self._add(groups, lambda leaf: self._case(in_bits[leaf.number]))
        self._code.extend(_END)
        return self._routine(regress, len(in_bits))

    def meets_all(self, facts: Sequence[Sequence[Group]], function: Callable[..., int] = meets_all) -> Routine:
        for fact in facts:
            place = len(self._code)
            self._code.append(0)
            self._add(fact, lambda leaf: self._subgoals.pack(leaf.box))
            self._code.extend(_END)
            self._code[place] = len(self._code) - place
        return self._routine(function, len(facts))

    def misses_one(self, facts: Sequence[Sequence[Group]]) -> Routine:
        return self.meets_all(facts, misses_one)

    def of_state(self, layout: Layout) -> Routine:
        for (word, shift, width), bit in zip(layout.fields, self._subgoals.offsets, strict=True):
            self._code.extend([word, shift, (1 << width) - 1, bit])
        return self._routine(of_state, len(layout.fields))

    def _routine(self, function: Callable[..., int], count: int) -> Routine:
        subgoals = self._subgoals
        anything, spare = Ints.of(subgoals.pack(subgoals.anything)), Ints.of(subgoals.pack(subgoals.spare))
        items = Items(code=Ints.of(self._code), count=count, words=subgoals.words, anything=anything, spare=spare)
        return Routine(function, items, pure=True)

    def _add(self, groups: Sequence[Group], content: Callable[[Group], list[int]]) -> None:
        for group in groups:
            place, head = len(self._code), self._tests(group) if group.parts else content(group)
            self._code.extend([0, 2 + len(head) if group.parts else 0, *head])
            self._add(group.parts, content)
            self._code[place] = len(self._code) - place

    def _tests(self, group: Group) -> list[int]:
        anything = self._subgoals.anything
        spare = (anything ^ group.box) + anything & self._subgoals.spare
        codes = spare - set_of(self._first_bits[bit] for bit in members(spare))
        return [*self._by_word(group.written), *self._by_word(group.box & codes, codes, spare)]

    def _by_word(self, *numbers: int) -> list[int]:
        """How many words any of them has bits in; then each such word, and those bits."""
        rows = [
            (word, *bits) for word, bits in enumerate(zip(*map(self._subgoals.pack, numbers), strict=True)) if any(bits)
        ]
        return [len(rows), *chain.from_iterable(rows)]

    def _case(self, bits: CaseBits) -> list[int]:
        case, transfers = bits.case, list(self._transfers(bits))
        writes, before = self._by_word(bits.written, bits.given), self._subgoals.pack(bits.before)
        return [case.move, float_bits(case.cost), *writes, *before, len(transfers), *chain.from_iterable(transfers)]

    def _transfers(self, bits: CaseBits) -> Iterator[list[int]]:
        offsets = self._subgoals.offsets
        for effect in bits.transfers:
            source, codes = self._subgoals.sources(effect, bits.case.box)
            by_word: dict[int, dict[int, int]] = defaultdict(dict)
            for code in codes:
                (word, bit), target = divmod(offsets[source] + code, LIMB), offsets[effect.cell] + effect.gives(code)
                by_word[word][bit] = target // LIMB * 64 + target % LIMB
            for word, targets in by_word.items():
                places = [targets.get(bit, 0) for bit in range(min(targets), max(targets) + 1)]
                yield [4 + len(places), word, set_of(targets), min(targets), *places]
