"""Recognising an array that stands for stacks.

Types alone cannot tell blocks on blocks from queens in columns, or discs on pegs from counters. So they only make an
array a candidate, and it is drawn as stacks if it also behaves like them in a sample of moves near the start.
"""

from collections.abc import Callable, Sequence

from prodsys.ir.model import Cells
from prodsys.ir.terms import Variable
from prodsys.ir.values import BOOL, Value
from prodsys.views.drawing import Base, Stacks

Sample = Sequence[tuple[Cells, Cells]]  # the states before and after some moves
Stacker = Callable[[Cells], Stacks | None]  # None for a state that is not a set of stacks

_MOST_THINGS, _MOST_BASES = 200, 12
_FEWEST_MOVES = 4  # that show a pattern


def stacker(variable: Variable, sample: Callable[[], Sample], word: Callable[[Value], str]) -> Stacker | None:
    indices, values = variable.indices, variable.values
    if indices is None or indices.is_grid or values is BOOL or not 0 < indices.size <= _MOST_THINGS:
        return None
    if not 2 <= values.size <= indices.size + _MOST_BASES:
        return None
    things, places = list(map(word, indices)), list(map(word, values))
    cells = slice(variable.first, variable.first + variable.size)
    moves = [(before[cells], after[cells]) for before, after in sample() if before[cells] != after[cells]]
    if not moves:
        return None
    if values.size > indices.size and all(thing in values for thing in indices):
        towers = _towers(things, places, [indices.code(place) for place in values])
        if all(towers(before) and towers(after) for before, after in moves):
            return lambda state: towers(state[cells])
    for order in (range(indices.size), range(indices.size - 1, -1, -1)):
        if values.size <= _MOST_BASES and _only_tops_move(moves, order):
            pegs = _pegs(things, places, order)
            return lambda state: pegs(state[cells])
    return None


def _towers(things: list[str], places: list[str], thing_at: list[int | None]) -> Stacker:
    """Each thing stands on another, or on a base: a place that is not a thing."""
    code_of = {thing: code for code, thing in enumerate(thing_at) if thing is not None}
    bases = [code for code, thing in enumerate(thing_at) if thing is None]

    def draw(on: Cells) -> Stacks | None:
        above = {code: thing for thing, code in enumerate(on)}
        piles: dict[int, list[tuple[str, ...]]] = {base: [] for base in bases}
        placed = 0
        for bottom, code in enumerate(on):
            if code in piles:
                pile = [bottom]
                while (thing := above.get(code_of[pile[-1]])) is not None:
                    pile.append(thing)
                piles[code].append(tuple(things[thing] for thing in pile))
                placed += len(pile)
        if placed < len(on):  # a cycle, or two things on one
            return None
        return Stacks("", tuple(Base(places[base], tuple(piles[base])) for base in bases))

    return draw


def _only_tops_move(moves: Sample, from_top: range) -> bool:
    """Whether one thing moves at a time, from the top of one pile to the top of another, and piles occur at all."""
    for before, after in moves:
        moved = [thing for thing in from_top if before[thing] != after[thing]]
        higher = from_top[: from_top.index(moved[0])]
        if len(moved) > 1 or any(before[thing] in (before[moved[0]], after[moved[0]]) for thing in higher):
            return False
    return any(len(set(before)) < len(before) for before, _ in moves) and len(set(moves)) >= _FEWEST_MOVES


def _pegs(things: list[str], places: list[str], from_top: range) -> Stacker:
    sizes = tuple(things[thing] for thing in from_top)

    def draw(peg: Cells) -> Stacks:
        piles: list[list[str]] = [[] for _ in places]
        for thing in reversed(from_top):
            piles[peg[thing]].append(things[thing])
        return Stacks("", tuple([Base(name, (tuple(pile),)) for name, pile in zip(places, piles, strict=True)]), sizes)

    return draw
