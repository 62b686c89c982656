"""Seeded random numbers. The generator is xoshiro128** (Blackman and Vigna), whose 32-bit words suit both tiers."""

from hashlib import sha256
from struct import unpack_from

from prodsys.search.context import Context

_WORD = 2**32 - 1


class Generator:
    """What both tiers' containers do. The methods mean what they do in Python's `random`."""

    s0: int
    s1: int
    s2: int
    s3: int

    def random(self) -> float:
        """At least 0, and below 1."""
        high = self.next_word() >> 5
        return (high << 26 | self.next_word() >> 6) / 9007199254740992.0  # 53 bits

    def randrange(self, count: int) -> int:
        """One of 0, 1, …, count - 1."""
        if count <= 0:
            raise ValueError("`randrange` needs a count of at least 1")
        return int(self.random() * count)

    def next_word(self) -> int:
        word, shifted = _rotated(self.s1 * 5 & _WORD, 7) * 9 & _WORD, self.s1 << 9 & _WORD
        self.s2 ^= self.s0
        self.s3 ^= self.s1
        self.s1 ^= self.s2
        self.s0 ^= self.s3
        self.s2 ^= shifted
        self.s3 = _rotated(self.s3, 11)
        return word


class Random(Generator):
    def __init__(self, context: Context) -> None:
        self.s0, self.s1, self.s2, self.s3 = first_words(context.options.seed)


def first_words(seed: int) -> tuple[int, ...]:
    """Hashing keeps neighbouring seeds from giving related numbers."""
    return unpack_from("<4I", sha256(str(seed).encode()).digest())


def _rotated(word: int, places: int) -> int:
    return (word << places | word >> 32 - places) & _WORD
