"""Regression on the native tier. It is the same code for every rule set, and reads one array of numbers:

case      its length, move, cost; how many (word, written, given), those; its box; how many transfers, those
transfer  its length; a word, the codes of a source in it, and the first of those; then for each code from there on,
          the place of the code that it gives the target, as a word times 64 plus a bit
fact      how many boxes, those
cell      a field of the packed state, and the cell's first bit
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from prodsys.compiler.cases.case import set_of
from prodsys.compiler.cases.regress import LIMB, Regression, Subgoals
from prodsys.compiler.layout import Layout
from prodsys.native.machine import Ints, Record, Routine, float_bits, shift_right, trailing_zeros


class Items(Record):
    code: Ints
    count: int
    words: int
    anything: Ints
    spare: Ints


def regress(cases: Items, subgoal: Ints, out: Ints) -> int:
    case, records = cases.code, 0
    for _ in range(cases.count):
        record = out.at(records * (cases.words + 2))
        if _helps(case, subgoal) and _regressed(cases, case, subgoal, record.at(2)):
            record[0], record[1] = case[1], case[2]
            records += 1
        case = case.at(case[0])
    return records


def _helps(case: Ints, subgoal: Ints) -> bool:
    """Whether it writes a cell that matters, and no constant that is ruled out."""
    matters = 0
    for position in range(case[3]):
        write = case.at(4 + 3 * position)
        if write[2] & ~subgoal[write[0]]:
            return False
        matters |= write[1] & ~subgoal[write[0]]
    return matters != 0


def _regressed(cases: Items, case: Ints, subgoal: Ints, child: Ints) -> bool:
    before = case.at(4 + 3 * case[3])
    for word in range(cases.words):
        child[word] = subgoal[word] & before[word]
    for position in range(case[3]):
        write = case.at(4 + 3 * position)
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
        box = 0
        while box < fact[0] and not _meet(facts, subgoal, fact.at(1 + box * facts.words)):
            box += 1
        if box == fact[0]:
            return 0
        fact = fact.at(1 + fact[0] * facts.words)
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
    """Each method gives the function of its name, with its data."""

    def __init__(self, subgoals: Subgoals) -> None:
        self._subgoals = subgoals

    def regress(self, regressions: Sequence[Regression]) -> Routine:
        return self._routine(regress, map(self._case, regressions))

    def meets_all(self, facts: Sequence[Sequence[int]]) -> Routine:
        return self._routine(meets_all, map(self._fact, facts))

    def misses_one(self, facts: Sequence[Sequence[int]]) -> Routine:
        return self._routine(misses_one, map(self._fact, facts))

    def of_state(self, layout: Layout) -> Routine:
        cells = zip(layout.fields, self._subgoals.offsets, strict=True)
        return self._routine(of_state, ([word, shift, (1 << width) - 1, bit] for (word, shift, width), bit in cells))

    def _routine(self, function: Callable[..., int], parts: Iterable[list[int]]) -> Routine:
        subgoals, code, count = self._subgoals, array("q"), 0
        for part in parts:
            code.extend(part)
            count += 1
        anything, spare = Ints.of(subgoals.pack(subgoals.anything)), Ints.of(subgoals.pack(subgoals.spare))
        items = Items(code=Ints.of(code), count=count, words=subgoals.words, anything=anything, spare=spare)
        return Routine(function, items, pure=True)

    def _fact(self, boxes: Sequence[int]) -> list[int]:
        return [len(boxes), *(word for box in boxes for word in self._subgoals.pack(box))]

    def _case(self, regression: Regression) -> list[int]:
        pack, case = self._subgoals.pack, regression.case
        words = enumerate(zip(pack(regression.written), pack(regression.given), strict=True))
        writes = [number for word, (written, given) in words if written for number in (word, written, given)]
        transfers = list(self._transfers(regression))
        rest = [case.move, float_bits(case.cost), len(writes) // 3, *writes, *pack(regression.before), len(transfers)]
        rest += chain.from_iterable(transfers)
        return [1 + len(rest), *rest]

    def _transfers(self, regression: Regression) -> Iterator[list[int]]:
        offsets = self._subgoals.offsets
        for effect in regression.transfers:
            source, codes = self._subgoals.sources(effect, regression.case.box)
            by_word: dict[int, dict[int, int]] = defaultdict(dict)
            for code in codes:
                (word, bit), target = divmod(offsets[source] + code, LIMB), offsets[effect.cell] + effect.gives(code)
                by_word[word][bit] = target // LIMB * 64 + target % LIMB
            for word, targets in by_word.items():
                places = [targets.get(bit, 0) for bit in range(min(targets), max(targets) + 1)]
                yield [4 + len(places), word, set_of(targets), min(targets), *places]
