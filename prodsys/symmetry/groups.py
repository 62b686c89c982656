"""A group of permutations, and the least state of each class under it.

Interchangeable blocks of cells, such as tubes, are sorted, so their n! orders are never listed. What is listed is one
element for each coset of those orders: the least state is the least of their images, each with its blocks sorted.
"""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from prodsys.language.model import Cells

MOST_LISTED = 5040


class Origin(NamedTuple):
    """A cell of the image takes the code of cell `source`, through the table if there is one."""

    source: int
    table: tuple[int, ...] | None


Permutation = tuple[Origin, ...]  # by cell
Family = list[tuple[int, ...]]  # blocks that may be put in any order
Swap = dict[int, int]  # each cell that moves, and its partner


def origin(source: int, table: Sequence[int]) -> Origin:
    return Origin(source, None if list(table) == sorted(table) else tuple(table))


class Group:
    """What the permutations generate; or, if that is too large to list, what the first few do."""

    def __init__(self, permutations: Sequence[Permutation], cells: int, check: Callable[[], None]) -> None:
        self._check, self._identity = check, tuple(Origin(cell, None) for cell in range(cells))
        self.families = _families(permutations, check)
        self.generators = [self._rotation(blocks) for family in self.families for blocks in (family[:2], family)]
        self.listed, self.is_whole = [self._sorted(self._identity)], True
        known = set(self.listed)
        for permutation in permutations:
            if self._sorted(permutation) in known:
                continue
            listed = self._cosets([*self.generators, permutation])
            if len(listed) > MOST_LISTED:
                self.is_whole = False
                break
            self.generators.append(permutation)
            self.listed, known = listed, set(listed)

    def representative(self) -> Callable[[Cells], Cells]:
        maps, arranged = list(map(_applying, self.listed)), self._sorted
        if self.families:
            return lambda state: min([arranged(image(state)) for image in maps])
        return lambda state: min([image(state) for image in maps])

    def _sorted(self, cells: tuple[Any, ...]) -> tuple[Any, ...]:
        arranged = list(cells)
        for family in self.families:
            for block, contents in zip(family, sorted([[cells[at] for at in block] for block in family]), strict=True):
                for at, content in zip(block, contents, strict=True):
                    arranged[at] = content
        return tuple(arranged)

    def _rotation(self, blocks: Family) -> Permutation:
        sources = dict(zip(sum(blocks, ()), sum(blocks[1:] + blocks[:1], ()), strict=True))
        return tuple(Origin(sources.get(cell, cell), None) for cell, _ in self._identity)

    def _cosets(self, generators: Sequence[Permutation]) -> list[Permutation]:
        listed, known = list(self.listed), set(self.listed)
        for element in listed:
            self._check()
            for generator in generators if len(listed) <= MOST_LISTED else ():
                if (product := self._sorted(_after(element, generator))) not in known:
                    known.add(product)
                    listed.append(product)
        return listed


def _after(second: Permutation, first: Permutation) -> Permutation:
    def joined(source: int, outer: tuple[int, ...]) -> Origin:
        cell, inner = first[source]
        return origin(cell, [outer[code] for code in inner] if inner else outer)

    return tuple([joined(source, table) if table else first[source] for source, table in second])


def _applying(permutation: Permutation) -> Callable[[Cells], Cells]:
    if len(permutation) > 1 and not any(table for _, table in permutation):
        return itemgetter(*(source for source, _ in permutation))
    return lambda state: tuple([table[state[source]] if table else state[source] for source, table in permutation])


def _families(permutations: Sequence[Permutation], check: Callable[[], None]) -> list[Family]:
    swaps = [
        {cell: source for cell, (source, _) in enumerate(each) if source != cell}
        for each in permutations
        if all(not table and each[source].source == cell for cell, (source, table) in enumerate(each))
    ]
    families: list[Family] = []
    taken: set[int] = set()
    for seed in swaps:
        if taken.isdisjoint(seed) and (family := _family(seed, swaps, permutations, taken, check)):
            families.append(family)
            taken.update(*family)
    return families


def _family(
    seed: Swap, swaps: list[Swap], permutations: Sequence[Permutation], taken: set[int], check: Callable[[], None]
) -> Family:
    """The seed exchanges two blocks. Another joins them when the group has a swap between it and one of theirs."""
    pending = [*swaps, *_conjugates(seed, permutations)]
    halves = (seed.keys() & swap.keys() for swap in pending if len(swap) == len(seed))
    half = next((each for each in halves if each and {seed[cell] for cell in each} == seed.keys() - each), None)
    if half is None:
        return []
    family = [tuple(sorted(half)), tuple(seed[cell] for cell in sorted(half))]
    covered = taken | seed.keys()
    for block in family:
        check()
        for swap in pending:
            fits = len(swap) == len(seed) and all(cell in swap and swap[cell] not in covered for cell in block)
            if fits:
                family.append(tuple(swap[cell] for cell in block))
                covered.update(swap)
                pending += [each for each in _conjugates(swap, permutations) if not covered.issuperset(each)]
    return sorted(family) if len(family) > 2 else []


def _conjugates(swap: Swap, permutations: Sequence[Permutation]) -> list[Swap]:
    """The same exchange as each permutation sees it, which is in the group too."""
    return [
        {each[cell].source: each[partner].source for cell, partner in swap.items()}
        for each in permutations
        if all(each[cell].table == each[partner].table for cell, partner in swap.items())
    ]
