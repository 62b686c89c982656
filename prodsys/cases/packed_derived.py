"""Derived cells on the native tier: bits in further words, after a copy of the state."""

from prodsys.cases.case import only
from prodsys.cases.ground import Ground
from prodsys.compiler.layout import Layout, signed
from prodsys.native.machine import Ints, Record, Routine


class Deriver(Record):
    """An axiom is the word and the bit that it sets, and how many tests it makes; then (word, mask, bits) for each."""

    axioms: Ints
    count: int
    words: int
    all_words: int
    extended: Ints
    inner: Routine

    def __init__(self, ground: Ground, wide: Layout, inner: Routine) -> None:
        """Each box of a derived cell must allow one code for a cell."""
        axioms = []
        for (word, shift, _), boxes in zip(wide.fields[len(ground.sizes) :], ground.derived, strict=True):
            for box in boxes:
                axioms += [word, signed(1 << shift), len(box)]
                for cell, codes in box.items():
                    field = wide.fields[cell]
                    axioms += [field.word, signed(field.mask << field.shift), signed(only(codes) << field.shift)]
        all_words = max([wide.words, *(field.word + 1 for field in wide.fields)])
        super().__init__(axioms=Ints.of(axioms), count=sum(map(len, ground.derived)), words=wide.words, inner=inner)
        self.all_words, self.extended = all_words, Ints.zeros(all_words)

    def extend(self, state: Ints) -> Ints:
        extended, axiom = self.extended, self.axioms
        for word in range(self.all_words):
            extended[word] = state[word] if word < self.words else 0
        for _ in range(self.count):
            difference = 0
            for place in range(3, 3 + 3 * axiom[2], 3):
                difference |= extended[axiom[place]] & axiom[place + 1] ^ axiom[place + 2]
            extended[axiom[0]] |= 0 if difference else axiom[1]
            axiom = axiom.at(3 + 3 * axiom[2])
        return extended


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
