"""Cases that lead from a state to its predecessors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from prodsys.cases.case import Box, Case, Effect, TooManyCases, allowed, every, members, set_of


def inverted(cases: Iterable[Case], sizes: Sequence[int], most: int) -> list[Case]:
    """A case that forgets a value has an inverse for each value that it might have been.

    The cases have no guards and no mistakes.
    """
    inverses = list(islice((each for case in cases for each in _inverses(case, sizes)), most + 1))
    if len(inverses) > most:
        raise TooManyCases  # the rules forget too much
    return inverses


def _inverses(case: Case, sizes: Sequence[int]) -> Iterator[Case]:
    for box, effects in _unrelated(case, sizes):
        after = {**box, **{effect.cell: 1 << effect.code for effect in effects}}
        heirs = {effect.source: effect for effect in effects}
        ways = [_ways_back(each.cell, heirs.get(each.cell), box, sizes) for each in effects]
        for way in product(*ways):
            where = {**after, **{undo.source: codes for undo, codes in way if undo.source is not None}}
            undoing = [undo for undo, _ in way if undo.source is not None or where[undo.cell] != 1 << undo.code]
            if undoing:
                tests = {cell: codes for cell, codes in where.items() if codes != every(sizes[cell])}
                yield Case(case.move, tests, tuple(undoing), case.cost)


def _unrelated(case: Case, sizes: Sequence[int]) -> Iterator[tuple[Box, list[Effect]]]:
    """The case, cut so that the states after it make a box: no old value lives on in two cells."""
    movable = {effect.cell for effect in case.effects}
    kept, pinned = [], defaultdict(list)
    for effect in case.effects:
        if effect.source is None or effect.source in movable:
            kept.append(effect)
            movable -= {effect.source}
        else:
            pinned[effect.source].append(effect)
    cuts = []
    for source, effects in pinned.items():
        groups = defaultdict(list)
        for code in members(allowed(case.box, source, sizes)):
            groups[tuple((effect.cell, effect.gives(code)) for effect in effects)].append(code)
        cuts.append([(source, codes, constants) for constants, codes in groups.items()])
    for cut in product(*cuts):
        box = {**case.box, **{source: set_of(codes) for source, codes, _ in cut}}
        yield box, [*kept, *(Effect(*constant) for _, _, constants in cut for constant in constants)]


def _ways_back(cell: int, heir: Effect | None, box: Box, sizes: Sequence[int]) -> list[tuple[Effect, int]]:
    """Effects that restore a cell, each with the codes that its source may hold. `heir` carried the old value on."""
    codes = allowed(box, cell, sizes)
    if heir is None:
        return [(Effect(cell, code), 0) for code in members(codes)]
    if heir.table is None:
        return [(Effect(cell, source=heir.cell), codes)]
    origins = defaultdict(list)
    for code in reversed(members(codes)):
        origins[heir.table[code]].append(code)
    ways = []
    while origins:
        table = [0] * sizes[heir.cell]
        for code, old in origins.items():
            table[code] = old.pop()
        ways.append((Effect(cell, source=heir.cell, table=tuple(table)), set_of(origins)))
        origins = defaultdict(list, {code: old for code, old in origins.items() if old})
    return ways
