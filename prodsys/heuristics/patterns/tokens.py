"""Tokens: values that an array holds exactly once in every reachable state, such as tiles and pancakes.

The place of a token is a feature of the state, just as a cell is. To keep the places of some tokens and drop the
rest is to merge all the other values into one, so a single kind of abstraction serves both purposes.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from prodsys.cases.case import Box, Case, Effect, every, is_single, members, only
from prodsys.ir.model import Cells
from prodsys.ir.terms import Variable

_MOST_WORK = 4_000_000  # cases × places × values


class Tokens(NamedTuple):
    """The tokens of one array. A token's *digit* is its place, times `turns`, plus its companion's code there.

    A companion is a second array whose cells travel with those of the first, as the twist of a cube's corner does.
    """

    first: int
    places: int
    values: int
    codes: tuple[int, ...]
    companion: int | None = None  # its first cell
    turns: int = 1

    @property
    def replaced(self) -> list[int]:
        """The cells that say nothing more than the tokens do."""
        if len(self.codes) < self.places:
            return []
        firsts = [self.first] if self.companion is None else [self.first, self.companion]
        return [first + place for first in firsts for place in range(self.places)]

    def possible_places(self, box: Box) -> list[int]:
        """For each token, the set of places where a state of the box may have it."""
        found, pinned = dict.fromkeys(self.codes, every(self.places)), []
        for cell, codes in box.items():
            if 0 <= (place := cell - self.first) < self.places:
                for code in members(every(self.values) & ~codes):
                    if code in found:
                        found[code] &= ~(1 << place)
                if is_single(codes):
                    pinned.append((only(codes), place))
        for code, place in pinned:
            if code in found:
                found[code] &= 1 << place
        return list(found.values())

    def destinations(self, case: Case) -> Iterator[dict[int, int] | None]:
        """For each token, where the case takes it from each place; None if it may be lost or doubled."""
        effects = self.effects(case, self.first)
        by_source: dict[int | None, list[Effect]] = {}
        for effect in effects.values():
            by_source.setdefault(effect.source, []).append(effect)
        touched = {*effects, *(source - self.first for source in by_source if source is not None)}
        for code, places in zip(self.codes, self.possible_places(case.box), strict=True):
            written = [each.cell - self.first for each in by_source.get(None, ()) if each.code == code]
            new_places = {place: place for place in members(places)}
            is_kept = not (new_places and any(self._may_create(each, code, case.box) for each in effects.values()))
            for place in list(new_places) if written else new_places.keys() & touched:
                copies = [
                    each.cell - self.first for each in by_source.get(self.first + place, ()) if each.gives(code) == code
                ]
                after = written + copies + ([] if place in effects else [place])
                is_kept = is_kept and len(after) == 1
                new_places[place] = after[0] if after else place
            yield new_places if is_kept else None

    def effects(self, case: Case, first: int) -> dict[int, Effect]:
        """By place, on the array that begins at `first`."""
        return {each.cell - first: each for each in case.effects if 0 <= each.cell - first < self.places}

    def is_loose(self, case: Case, first: int) -> bool:
        """Whether some cell of the array that begins at `first` has a choice of effects."""
        return sum(0 <= each.cell - first < self.places for each in case.effects) > len(self.effects(case, first))

    def _may_create(self, effect: Effect, code: int, box: Box) -> bool:
        """Whether it may make the token out of anything else."""
        if effect.source is None:
            return False
        if not 0 <= effect.source - self.first < self.places:
            return True
        old_codes = members(box.get(effect.source, every(self.values))) if effect.table else ()
        return any(old != code and effect.gives(old) == code for old in old_codes)


def held_once(variable: Variable, starts: Sequence[Cells]) -> tuple[int, ...]:
    """The codes that an array holds exactly once at every start. Tables depend on nothing else about the starts."""
    counts = [Counter(start[variable.first : variable.first + variable.size]) for start in starts]
    codes = sorted(counts[0]) if starts and variable.size > 1 else []
    return tuple(code for code in codes if all(each[code] == 1 for each in counts))


def find_tokens(variables: Sequence[Variable], cases: Sequence[Case], starts: Sequence[Cells]) -> list[Tokens]:
    """Proved by induction: each is there once at every start, and every case keeps it so."""
    found: list[Tokens] = []
    for variable in variables:
        first, places = variable.first, variable.size
        if places < 2 or len(cases) * places * min(places, variable.codes) > _MOST_WORK:
            continue
        tokens = Tokens(first, places, variable.codes, held_once(variable, starts))
        moving = [case for case in cases if tokens.effects(case, first)]
        if any(tokens.is_loose(case, first) for case in moving):
            continue
        for case in moving:
            if tokens.codes:
                kept = zip(tokens.codes, tokens.destinations(case), strict=True)
                tokens = tokens._replace(codes=tuple(code for code, new_places in kept if new_places is not None))
        if tokens.codes and moving:
            found.append(tokens)
    taken = {each.first for each in found}
    for number, tokens in enumerate(found):
        for other in variables if tokens.replaced else ():
            if other.first not in taken and other.size == tokens.places and _travels_with(tokens, other.first, cases):
                found[number] = tokens._replace(companion=other.first, turns=other.codes)
                taken.add(other.first)
                break
    return found


def _travels_with(tokens: Tokens, first: int, cases: Sequence[Case]) -> bool:
    """Whether each cell of this array gets a constant, or a function of what lay beside the token that arrives."""
    for case in cases:
        if tokens.is_loose(case, first):
            return False
        effects = tokens.effects(case, first)
        for new_places in tokens.destinations(case):
            for origin, place in (new_places or {}).items():
                effect = effects.get(place, Effect(first + place, source=first + place))
                if effect.source not in (None, first + origin):
                    return False
    return True
