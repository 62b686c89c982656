"""Gains as costs that are not negative, by Johnson's reweighting.

Each case that gains is given to a cell that it moves on for good, such as a clock or a flag that is never cleared. The
*potential* of a digit is the most that its cell's cases can still gain from there. A case then costs what it gives up:
the fall in the potentials, less its gain. A plan ends by moving each such cell to one more digit, *closed*, at the cost
of the potential that it leaves unused. So the gain still to come is the potentials less the cost still to come.
Backward, the gain so far is the fall in the potentials since the start, less the cost so far.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, reduce
from math import inf
from operator import or_

from prodsys.cases.case import Case, Effect, allowed, every, members, set_of
from prodsys.heuristics.abstraction.abstraction import Abstraction
from prodsys.heuristics.abstraction.closing import with_closed_digits
from prodsys.ir.model import Cells

Arcs = dict[int, int]  # for each old digit of a cell, the set of its new ones
Potentials = Mapping[int, Sequence[float]]  # by cell, then digit


class Unbounded(Exception):
    """Nothing in the abstraction limits what this move gains in all."""

    def __init__(self, move: int) -> None:
        self.move = move


def without_gains(abstraction: Abstraction, check: Callable[[], None]) -> Abstraction:
    """It lacks the moves that close: see `with_closing` and `since_starts`. Raises `Unbounded`."""
    arcs = [_arcs(case, abstraction.sizes, check) for case in abstraction.cases]
    changers = Counter(cell for by_cell in arcs for cell in by_cell)

    @cache
    def reach(cell: int) -> list[int]:
        return _reach([each[cell] for each in arcs if cell in each], abstraction.sizes[cell], check)

    gains: dict[int, list[tuple[Arcs, float]]] = defaultdict(list)
    for case, by_cell in zip(abstraction.cases, arcs, strict=True):
        if case.cost < 0:
            owners = [cell for cell, own in by_cell.items() if _is_for_good(own, reach(cell))]
            if not owners or case.cost == -inf:
                raise Unbounded(case.move)
            owner = min(owners, key=lambda cell: (changers[cell], cell))
            gains[owner].append((by_cell[owner], -case.cost))
    potentials = {cell: _potential(own, reach(cell), check) for cell, own in gains.items()}
    cases = [part for pair in zip(abstraction.cases, arcs, strict=True) for part in _reweighted(*pair, potentials)]
    return abstraction._replace(cases=cases, potentials=potentials)


def _arcs(case: Case, sizes: Sequence[int], check: Callable[[], None]) -> dict[int, Arcs]:
    """For each cell that it writes. If there is only one, to leave that as it is would be no move."""
    check()
    by_cell: dict[int, Arcs] = {}
    for effect in case.effects:
        own = by_cell.setdefault(effect.cell, dict.fromkeys(members(allowed(case.box, effect.cell, sizes)), 0))
        if effect.source is None:
            new = 1 << effect.code
        else:
            new = set_of(map(effect.gives, members(allowed(case.box, effect.source, sizes))))
        for old in own:
            own[old] |= 1 << effect.gives(old) if effect.source == effect.cell else new
    if len(by_cell) == 1 and len(case.effects) == 1:
        ((cell, own),) = by_cell.items()
        return {cell: {old: new & ~(1 << old) for old, new in own.items() if new != 1 << old}}
    return by_cell


def _reach(arcs: Sequence[Arcs], size: int, check: Callable[[], None]) -> list[int]:
    """For each digit, the set of those that the cell can come to from there, by Warshall's algorithm."""
    reach = [1 << digit for digit in range(size)]
    for each in arcs:
        for old, new in each.items():
            reach[old] |= new
    for via in range(size):
        check()
        reach = [digits | reach[via] if digits >> via & 1 else digits for digits in reach]
    return reach


def _is_for_good(arcs: Arcs, reach: Sequence[int]) -> bool:
    return not any(reach[new] >> old & 1 for old, new_digits in arcs.items() for new in members(new_digits))


def _potential(gains: Sequence[tuple[Arcs, float]], reach: Sequence[int], check: Callable[[], None]) -> list[float]:
    """Digits that reach fewer others come first, so all that lies ahead of a digit is known when its turn comes."""
    leaving: dict[int, list[tuple[int, float]]] = defaultdict(list)  # by the reach of the old digit
    for arcs, gain in gains:
        for old, new_digits in arcs.items():
            leaving[reach[old]] += [(new, gain) for new in members(new_digits)]
    best: dict[int, float] = {}
    for digits in sorted(set(reach), key=int.bit_count):
        check()
        later = [best.get(reach[digit], 0) for digit in members(digits)]
        best[digits] = max([*later, *(gain + best[reach[new]] for new, gain in leaving[digits])])
    return [best[digits] for digits in reach]


def _reweighted(case: Case, arcs: Mapping[int, Arcs], potentials: Potentials) -> Iterator[Case]:
    """The case is split by the cell whose potential falls in the most ways. Of any other, the least fall counts."""
    falls: dict[int, dict[float, int]] = {}  # by cell and fall, the set of the old digits
    for cell in sorted(arcs.keys() & potentials.keys()):
        falls[cell], potential = defaultdict(int), potentials[cell]
        for old, new_digits in arcs[cell].items():
            falls[cell][potential[old] - max(potential[new] for new in members(new_digits))] |= 1 << old
    if not all(arcs.values()):
        return
    if not falls:
        yield case
        return
    chosen = max(falls, key=lambda cell: len(falls[cell]))
    cost = case.cost + sum(min(own) for cell, own in falls.items() if cell != chosen)
    for fall, old_digits in falls[chosen].items():
        yield case._replace(box={**case.box, chosen: old_digits}, cost=max(cost + fall, 0))


def with_closing(abstraction: Abstraction) -> Abstraction:
    """The goal asks for each cell with a potential to be closed, which it can be from any digit that a goal has."""
    potentials, sizes = abstraction.potentials, abstraction.sizes
    if not potentials:
        return abstraction
    closing = []
    for cell, potential in potentials.items():
        final, by_cost = every(sizes[cell]), defaultdict[float, int](int)
        for cover in abstraction.goal:
            final &= reduce(or_, (allowed(box, cell, sizes) for box in cover), 0)
        for digit in members(final):
            by_cost[potential[digit]] |= 1 << digit
        closing += [Case(-1, {cell: digits}, (Effect(cell, sizes[cell]),), cost) for cost, digits in by_cost.items()]
    return with_closed_digits(abstraction, potentials, closing)


def since_starts(abstraction: Abstraction, starts: Sequence[Cells]) -> Abstraction:
    """For estimates of the way from a start. The potential of a digit is then the most that was gained up to it."""
    digits, since = list(map(abstraction.intervals.of_state, starts)), {}
    for cell, potential in abstraction.potentials.items():
        at_start = max((potential[each[cell]] for each in digits), default=0)
        since[cell] = [at_start - each for each in potential]
    return abstraction._replace(potentials=since)
