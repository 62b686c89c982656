"""Where each cell lies in a packed state: a few signed 64-bit words whose unused bits are zero.

A variable that fits in one word lies in one word. A larger one starts a word of its own and fills as many as it needs.
Either way its cells follow one another from the low bits up, and none straddles two words.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from prodsys.ir.model import Cells
from prodsys.ir.terms import Variable

WORD = 64


class Field(NamedTuple):
    word: int
    shift: int
    width: int  # 0 for a cell that has only one code

    @property
    def mask(self) -> int:
        return (1 << self.width) - 1

    @property
    def place(self) -> tuple[int, int, int]:
        """The three numbers by which native code reads the cell: see `runtime.read_cell`."""
        return self.word, self.shift, self.mask


def signed(bits: int) -> int:
    """The int64 with these low 64 bits."""
    return (bits + 2**63) % 2**64 - 2**63


class Layout:
    def __init__(self, variables: Sequence[Variable]) -> None:
        self.fields: list[Field] = []  # by cell number
        used = [0]
        for variable in variables:
            width = max(variable.codes - 1, 0).bit_length()
            if width * variable.size == 0:
                self.fields += [Field(0, 0, 0)] * variable.size
                continue
            needed = min(width * variable.size, WORD)
            recent = range(max(len(used) - 8, 0), len(used))
            word = next((each for each in recent if used[each] + needed <= WORD), len(used))
            for _ in range(variable.size):
                if word < len(used) and used[word] + width > WORD:
                    word += 1
                if word == len(used):
                    used.append(0)
                self.fields.append(Field(word, used[word], width))
                used[word] += width
        self.words = len(used)
        self.bits = WORD * (self.words - 1) + used[-1]

    def of(self, variable: Variable) -> list[Field]:
        return self.fields[variable.first : variable.first + variable.size]

    def by_word(self, codes: Iterable[tuple[int, int]]) -> dict[int, tuple[int, int]]:
        """For some cells, each with a code: the words that they lie in, each with their mask and their bits."""
        words: dict[int, tuple[int, int]] = {}
        for cell, code in codes:
            word, shift, width = self.fields[cell]
            mask, bits = words.get(word, (0, 0))
            words[word] = mask | ((1 << width) - 1) << shift, bits | code << shift
        return words

    def pack(self, cells: Cells) -> tuple[int, ...]:
        words = [0] * self.words
        for (word, shift, _), code in zip(self.fields, cells, strict=True):
            words[word] |= code << shift
        return tuple(map(signed, words))

    def unpack(self, words: Sequence[int]) -> Cells:
        return tuple([words[word] >> shift & (1 << width) - 1 for word, shift, width in self.fields])
