"""Finding interchangeable objects, such as tubes or pegs: those that a group can put in any order.

An object is the cells that belong to it, and the codes by which other cells name it.
"""

from collections.abc import Callable, Sequence

from prodsys.ir.model import Cells
from prodsys.symmetry.permutations import WHOLE, Permutation, Point, source_of

Family = list[tuple[Point, ...]]  # its objects, whose points correspond
Swap = dict[Point, Point]  # each point that moves, and its partner


def families(permutations: Sequence[Permutation], check: Callable[[], None]) -> list[Family]:
    """No two share a cell."""
    swaps = list(filter(None, map(_as_swap, permutations)))
    found: list[Family] = []
    taken: set[int] = set()
    for seed in swaps:
        if taken.isdisjoint(cell for cell, _ in seed):
            family = _family(seed, swaps, permutations, check)
            if len(family) > 2 and taken.isdisjoint(cells := {cell for each in family for cell, _ in each}):
                found.append(family)
                taken |= cells
    return found


def in_order(state: Cells, families: Sequence[Family]) -> Cells:
    """The one state that stands for all orders of the objects."""
    arranged = list(state)
    for family in families:
        objects = [[state[cell] if code == WHOLE else state[cell] != code for cell, code in each] for each in family]
        for points, readings in zip(family, sorted(objects), strict=True):
            for (cell, code), reading in zip(points, readings, strict=True):
                if code == WHOLE:
                    arranged[cell] = reading
                elif not reading:
                    arranged[cell] = code
    return tuple(arranged)


def _as_swap(permutation: Permutation) -> Swap | None:
    swap: Swap = {}
    for cell, (source, table) in enumerate(permutation):
        if source != cell and table:
            return None
        if source != cell:
            swap[cell, WHOLE] = source, WHOLE
        swap |= {(cell, new): (cell, old) for old, new in enumerate(table or ()) if old != new}
    return swap if all(swap[partner] == point for point, partner in swap.items()) else None


def _family(seed: Swap, swaps: list[Swap], permutations: Sequence[Permutation], check: Callable[[], None]) -> Family:
    """The seed exchanges two objects. Another joins them when the group has a swap between it and one of theirs."""
    pending = [*swaps, *_conjugates(seed, permutations)]
    halves = (seed.keys() & swap.keys() for swap in pending if len(swap) == len(seed))
    half = next((each for each in halves if each and {seed[point] for point in each} == seed.keys() - each), None)
    if half is None:
        return []
    family, covered = [tuple(sorted(half)), tuple(seed[point] for point in sorted(half))], set(seed)
    for points in family:
        check()
        for swap in pending:
            if len(swap) == len(seed) and all(point in swap and swap[point] not in covered for point in points):
                family.append(tuple(swap[point] for point in points))
                covered.update(swap)
                pending += [each for each in _conjugates(swap, permutations) if not covered.issuperset(each)]
    owned = {cell for cell, code in covered if code == WHOLE}
    return sorted(family) if all(code == WHOLE or cell not in owned for cell, code in covered) else []


def _conjugates(swap: Swap, permutations: Sequence[Permutation]) -> list[Swap]:
    """The same exchange as each permutation sees it, which is in the group too."""
    return [
        {source_of(point, each): source_of(partner, each) for point, partner in swap.items()}
        for each in permutations
        if all(each[point[0]].table == each[partner[0]].table for point, partner in swap.items())
    ]
