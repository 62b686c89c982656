"""Derived cells on the native tier: bits in further words, after a copy of the state."""

from itertools import accumulate

from prodsys.cases.case import only
from prodsys.cases.ground import Ground
from prodsys.compiler.layout import Layout, signed
from prodsys.native.machine import Ints, Record, Routine

_HEAD = 5  # the numbers of an axiom that come before its tests


class Deriver(Record):
    """The same as `Ground.extended`.

    An axiom is the word and the bit that it sets, how many tests it makes, and where its cell's part of `waiting`
    begins and ends; then (word, mask, bits) for each test.
    """

    axioms: Ints
    size: int
    waiting: Ints  # places in `axioms`
    pending: Ints
    words: int
    all_words: int
    extended: Ints
    inner: Routine

    def __init__(self, ground: Ground, wide: Layout, inner: Routine) -> None:
        """Each box of a derived cell must allow one code for a cell."""
        places = list(accumulate((_HEAD + 3 * len(box) for _, box in ground.axioms), initial=0))
        axioms, waiting, parts = list[int](), list[int](), dict[int, tuple[int, int]]()
        for cell, numbers in ground.waiting.items():
            parts[cell] = len(waiting), len(waiting) + len(numbers)
            waiting += [places[number] for number in numbers]
        for cell, box in ground.axioms:
            axioms += [wide.fields[cell].word, signed(1 << wide.fields[cell].shift), len(box), *parts.get(cell, (0, 0))]
            for tested, codes in box.items():
                field = wide.fields[tested]
                axioms += [field.word, signed(field.mask << field.shift), signed(only(codes) << field.shift)]
        all_words = max([wide.words, *(field.word + 1 for field in wide.fields)])
        super().__init__(axioms=Ints.of(axioms), size=len(axioms), words=wide.words, inner=inner)
        self.waiting, self.pending = Ints.of(waiting), Ints.zeros(len(waiting) + 1)
        self.all_words, self.extended = all_words, Ints.zeros(all_words)

    def extend(self, state: Ints) -> Ints:
        for word in range(self.all_words):
            self.extended[word] = state[word] if word < self.words else 0
        place = 0
        while place < self.size:
            pending = self.try_axiom(place, 0)
            while pending:
                pending = self.try_axiom(self.pending[pending - 1], pending - 1)
            place += _HEAD + 3 * self.axioms[place + 2]
        return self.extended

    def try_axiom(self, place: int, pending: int) -> int:
        """If it sets its cell, the axioms that wait for that join the `pending` ones. Gives their new number."""
        extended, axiom = self.extended, self.axioms.at(place)
        difference = extended[axiom[0]] & axiom[1]
        for test in range(_HEAD, _HEAD + 3 * axiom[2], 3):
            difference |= extended[axiom[test]] & axiom[test + 1] ^ axiom[test + 2]
        if difference == 0:
            extended[axiom[0]] |= axiom[1]
            for number in range(axiom[3], axiom[4]):
                self.pending[pending] = self.waiting[number]
                pending += 1
        return pending


def holds(deriver: Deriver, state: Ints) -> int:
    return deriver.inner.test(deriver.extend(state))


def successors(deriver: Deriver, state: Ints, out: Ints) -> int:
    """Of neighbouring records with one move, the first is kept."""
    size, kept = deriver.words + 2, 0
    for number in range(deriver.inner.fill(deriver.extend(state), out)):
        if kept == 0 or out[number * size] != out[(kept - 1) * size]:
            for word in range(size):
                out[kept * size + word] = out[number * size + word]
            kept += 1
    return kept
