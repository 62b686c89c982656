"""What the tables are made from. Of the starts it keeps next to nothing, so instances of one puzzle share tables."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from prodsys.cases.case import Box, Case, box_of, members, set_of
from prodsys.cases.flatten import Flattener
from prodsys.heuristics.patterns.tokens import Tokens, find_tokens
from prodsys.ir.model import Cells, Model

MOST_DIGITS = 1024  # a feature with more is dropped
_MOST_WORK = 2_000_000  # a cell is dropped if its codes, times the cases that use it, are more
_MOST_PASSES = 64


class Feature(NamedTuple):
    """A cell, or the place of a token. Its values are *digits*."""

    digits: int
    cell: int  # for a token, the first of its array
    code: int | None = None  # which token


class Source(NamedTuple):
    sizes: Sequence[int]
    tokens: Sequence[Tokens]
    features: Sequence[Feature]
    cases: Sequence[Case]
    goals: Sequence[Box]
    mistakes: Sequence[Box]  # they count as goals, so that the tables hide none
    backward: bool = False  # distances are from the goals, not to them

    def from_start(self, start: Cells) -> "Source":
        return self._replace(goals=[box_of(start)], mistakes=[], backward=True)


def source_of(model: Model, steps: int, check: Callable[[], None]) -> Source:
    """Raises `TooManyCases`. Dead ends are not heeded, which can only make distances less."""
    flattener = Flattener(model, overlap=True, steps=steps, check=check)
    goals, mistakes = flattener.goal()
    flat, sizes = flattener.cases(ranks=False), flattener.sizes
    for deadend in model.deadends:
        if deadend.term.may_fail:
            mistakes += flattener.cover([deadend], True, "`deadend`").mistakes
    mistakes += [case.box for case in flat if case.mistake]
    cases = [case for case in flat if not case.mistake]
    tokens = find_tokens(model.variables, cases, model.starts)
    # A box that leaves some token no place holds no reachable state.
    mistakes = [box for box in mistakes if all(places for each in tokens for places in each.possible_places(box))]
    if mistakes:
        attainable = _attainable(cases, model.starts, check)
        mistakes = [box for box in mistakes if attainable is None or _meets(box, attainable)]
    return Source(sizes, tokens, _features(sizes, tokens, cases), cases, goals, mistakes)


def _features(sizes: Sequence[int], tokens: Sequence[Tokens], cases: Sequence[Case]) -> list[Feature]:
    replaced = {cell for each in tokens for cell in each.replaced}
    uses = Counter(cell for case in cases for cell in {*case.box, *(each.cell for each in case.effects)})
    kept = (cell for cell, size in enumerate(sizes) if cell not in replaced and size * uses[cell] <= _MOST_WORK)
    places = [Feature(each.places * each.turns, each.first, code) for each in tokens for code in each.codes]
    cells = [Feature(sizes[cell], cell) for cell in kept]
    return [feature for feature in cells + places if 1 < feature.digits <= MOST_DIGITS]


def _attainable(cases: Sequence[Case], starts: Sequence[Cells], check: Callable[[], None]) -> list[int] | None:
    """For each cell, a set that holds every code that it can come to have. None if that is slow to work out."""
    codes = [set_of(column) for column in zip(*starts, strict=True)]
    for _ in range(_MOST_PASSES if starts else 0):
        check()
        before = list(codes)
        for case in cases:
            for effect in case.effects if _meets(case.box, codes) else ():
                if effect.source is None:
                    codes[effect.cell] |= 1 << effect.code
                else:
                    olds = codes[effect.source] & case.box.get(effect.source, -1)
                    codes[effect.cell] |= set_of(map(effect.gives, members(olds)))
        if codes == before:
            return codes
    return None


def _meets(box: Box, codes: Sequence[int]) -> bool:
    return all(codes[cell] & allowed for cell, allowed in box.items())
