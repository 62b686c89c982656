"""What the tables are made from. Of the starts it keeps next to nothing, so instances of one puzzle share tables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from prodsys.cases.case import Case, box_of
from prodsys.heuristics.abstraction.abstraction import Abstraction
from prodsys.heuristics.abstraction.goal import Cover, multiplied
from prodsys.heuristics.patterns.tokens import Tokens, find_tokens
from prodsys.ir.model import Cells, Model

MOST_DIGITS = 1024  # a feature with more is dropped
_MOST_WORK = 2_000_000  # a cell is dropped if its digits, times the cases that use it, are more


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
    goal: Sequence[Cover]
    backward: bool = False  # distances are from the goal, not to it

    def from_starts(self, starts: Iterable[Cells]) -> "Source":
        """For the distances from the nearest of these states, which are given in digits."""
        return self._replace(goal=[list(map(box_of, starts))], backward=True)


def source_of(abstraction: Abstraction, model: Model) -> Source:
    sizes, cases = abstraction.sizes, abstraction.cases
    changed = {*abstraction.intervals.starts, *abstraction.potentials, *abstraction.times}
    plain = [each for each in model.variables if changed.isdisjoint(range(each.first, each.first + each.size))]
    tokens = find_tokens(plain, cases, model.starts)
    return Source(sizes, tokens, _features(sizes, tokens, cases), cases, multiplied(abstraction.goal))


def _features(sizes: Sequence[int], tokens: Sequence[Tokens], cases: Sequence[Case]) -> list[Feature]:
    replaced = {cell for each in tokens for cell in each.replaced}
    uses = Counter(cell for case in cases for cell in {*case.box, *(each.cell for each in case.effects)})
    kept = (cell for cell, size in enumerate(sizes) if cell not in replaced and size * uses[cell] <= _MOST_WORK)
    places = [Feature(each.places * each.turns, each.first, code) for each in tokens for code in each.codes]
    cells = [Feature(sizes[cell], cell) for cell in kept]
    return [feature for feature in cells + places if 1 < feature.digits <= MOST_DIGITS]
