"""The rules as *labels*, each of which acts on every *feature* of the state separately.

What a label does to a feature is a *relation*: for each old digit, the set of possible new ones. To drop a feature
is then to ignore a column of relations.

Every move of the rules is a move of some label, so distances here are never too great.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from itertools import product, zip_longest
from statistics import median_low

from prodsys.cases.case import Box, Case, allowed, every, members, set_of
from prodsys.heuristics.patterns.source import MOST_DIGITS, Source
from prodsys.heuristics.patterns.tokens import Tokens

Relation = tuple[int, ...]
PartialFunction = tuple[list[int], list[int]]  # the digits that it applies to, and what it adds to each digit
Region = dict[int, int]  # a box over features

MOST_BRANCHING = 256  # operators of one label, past which a pattern stops growing
_MOST_PARTS = 64  # of one case; past that, what it copies becomes a free choice
_MOST_LABELS = 50_000  # the same limit, on the parts of all cases together
_MOST_COST_UNITS = 4096  # costs are rounded down to whole units, at most so many


class Task:
    def __init__(self, source: Source, check: Callable[[], None]) -> None:
        self.features = source.features
        self.relations: list[Relation] = [()]  # number 0 leaves any feature as it is
        self.function_table: dict[int, PartialFunction] = {}  # and so does function 0, which is not listed
        self._source, self._numbers = source, dict[Relation, int]()
        self._feature = {(each.cell, each.code): number for number, each in enumerate(self.features)}
        self._cell_relation, self.functions = cache(self._new_cell_relation), cache(self._functions)
        self._cached_ways = cache(self._ways)
        self.goal = [[region for region in map(self._region, cover) if region is not None] for cover in source.goal]
        self.wanted = _named(self.goal)

        labels: list[dict[int, int]] = []
        costs: list[float] = []
        for case in source.cases:
            check()
            for part in self._separable(case, min(_MOST_PARTS, _MOST_LABELS // len(source.cases))):
                labels += self._labels(part)
            costs += [case.cost] * (len(labels) - len(costs))
        self.unit = _unit(costs)
        self.costs = [int(cost // self.unit) for cost in costs]
        self.usual_cost = median_low([cost for cost in self.costs if cost] or [1])
        self.columns: list[dict[int, int]] = [{} for _ in self.features]  # by label, the relations other than 0
        for number, label in enumerate(labels):
            for feature, relation in label.items():
                if relation:
                    self.columns[feature][number] = relation
        self._changes = [
            any(new_digits & ~(1 << old) for old, new_digits in enumerate(each)) for each in self.relations
        ]
        self.changers = [[label for label, each in column.items() if self._changes[each]] for column in self.columns]
        self.subjects = self._subjects()

    def alternatives(self) -> Iterator["Task"]:
        """The same task, towards each region of the goal's first cover."""
        for region in self.goal[0]:
            task = copy(self)
            task.goal = [[region], *self.goal[1:]]
            task.wanted = _named(task.goal)
            task.subjects = task._subjects()
            yield task

    def size(self, features: Iterable[int]) -> int:
        return math.prod(self.features[each].digits for each in features)

    def _ways(self, feature: int) -> dict[int, int]:
        """How many functions each label takes on this feature, where that is more than one."""
        counts = ((label, len(self.functions(relation))) for label, relation in self.columns[feature].items())
        return {label: count for label, count in counts if count > 1}

    def branching(self, features: Iterable[int]) -> int:
        """The most operators that one label becomes in the table of these features."""
        products = dict[int, int]()
        for feature in features:
            for label, count in self._cached_ways(feature).items():
                products[label] = products.get(label, 1) * count
        return max(products.values(), default=1)

    def _functions(self, relation: int) -> Sequence[int]:
        """The relation as the search from the goal follows it: the numbers of functions that together make it up."""
        if not relation:
            return [0]
        nexts: list[list[int]] = [[] for _ in self.relations[relation]]
        for old, new_digits in enumerate(self.relations[relation]):
            for new in members(new_digits):
                earlier, later = (old, new) if self._source.backward else (new, old)
                nexts[earlier].append(later)
        first = relation * MOST_DIGITS
        for number, layer in enumerate(zip_longest(*nexts), first):
            changes = [0 if following is None else following - digit for digit, following in enumerate(layer)]
            self.function_table[number] = [digit for digit, each in enumerate(layer) if each is not None], changes
        return range(first, first + max(map(len, nexts)))

    def _subjects(self) -> list[int]:
        """For each label, the one feature that it is most about, or -1.

        That is a feature that it is sure to change, that the goal names, and that few other labels change.
        """
        is_sure = [not any(new_digits >> old & 1 for old, new_digits in enumerate(each)) for each in self.relations]
        changes = [(f, label, is_sure[self.columns[f][label]]) for f, own in enumerate(self.changers) for label in own]
        busy, wanted = Counter(feature for feature, _, sure in changes if sure), set(self.wanted)
        subjects = [-1] * len(self.costs)

        def merit(change: tuple[int, int, bool]) -> tuple[bool, bool, int]:
            feature, _, sure = change
            return sure, feature in wanted, -busy[feature]

        for feature, label, _ in sorted(changes, key=merit):  # the best is written last
            subjects[label] = feature
        return subjects

    def _separable(self, case: Case, most: int) -> Iterator[Case]:
        """The case, cut so that no effect on a feature depends on another cell, if that makes few parts."""
        copies = (each for each in case.effects if (each.cell, None) in self._feature and each.source != each.cell)
        sources = sorted({each.source for each in copies if each.source is not None})
        choices = [members(allowed(case.box, cell, self._source.sizes)) for cell in sources]
        if math.prod(map(len, choices)) > most:
            yield case
            return
        for codes in product(*choices):
            yield case._replace(box={**case.box, **{c: 1 << code for c, code in zip(sources, codes, strict=True)}})

    def _labels(self, case: Case) -> Iterator[dict[int, int]]:
        """A case that moves whichever token lies in some place gives a label for each, so that it has a subject."""
        label = {}
        for cell in {*case.box, *(each.cell for each in case.effects)}:
            if (cell, None) in self._feature:
                label[self._feature[cell, None]] = self._on_cell(cell, case)
        at: dict[int, int] = {}  # for each token, its relation if it is the one in that place, and if it is not
        elsewhere: dict[int, int] = {}
        is_full = False
        for tokens in self._source.tokens:
            moves = self._on_tokens(tokens, case)
            if not all(map(any, moves.values())):
                return
            label |= {feature: self._number(relation) for feature, relation in moves.items()}
            sources = [each.source for each in tokens.effects(case, tokens.first).values() if each.source is not None]
            if sources and not at:
                place, is_full = min(sources) - tokens.first, bool(tokens.replaced)
                for feature, relation in moves.items():
                    here = [
                        new_digits if old // tokens.turns == place else 0 for old, new_digits in enumerate(relation)
                    ]
                    if any(here):
                        at[feature] = self._number(tuple(here))
                        elsewhere[feature] = self._number(tuple(map(int.__sub__, relation, here)))
        for feature, relation_there in at.items():
            yield label | elsewhere | {feature: relation_there}
        if not (at and is_full):
            yield label | elsewhere

    def _on_cell(self, cell: int, case: Case) -> int:
        size, own = self._source.sizes[cell], [each for each in case.effects if each.cell == cell]
        old_codes, stays = case.box.get(cell, every(size)), not own
        tables, new_digits = [], 0
        for effect in own:
            if effect.source is None:
                new_digits |= 1 << effect.code
            elif effect.source == cell:
                tables.append(tuple(map(effect.gives, range(size))))
            else:
                codes = allowed(case.box, effect.source, self._source.sizes)
                new_digits |= set_of(map(effect.gives, members(codes)))
        return self._cell_relation(size, old_codes, stays, new_digits, tuple(tables))

    def _new_cell_relation(
        self, size: int, old_codes: int, stays: bool, new_digits: int, tables: Iterable[Sequence[int]]
    ) -> int:
        relation = [0] * size
        for old in members(old_codes):
            relation[old] = new_digits | (1 << old if stays else 0) | set_of(table[old] for table in tables)
        return self._number(tuple(relation))

    def _on_tokens(self, tokens: Tokens, case: Case) -> dict[int, Relation]:
        turning = {} if tokens.companion is None else tokens.effects(case, tokens.companion)
        relations = {}
        for code, new_places in zip(tokens.codes, tokens.destinations(case), strict=True):
            assert new_places is not None
            relation = [0] * (tokens.places * tokens.turns)
            for origin, place in new_places.items():
                effect = turning.get(place)
                for turn in (0,) if tokens.companion is None else members(_turns(tokens, origin, case.box)):
                    new = turn if effect is None else effect.code if effect.source is None else effect.gives(turn)
                    relation[origin * tokens.turns + turn] = 1 << place * tokens.turns + new
            if (tokens.first, code) in self._feature:
                relations[self._feature[tokens.first, code]] = tuple(relation)
        return relations

    def _number(self, relation: Relation) -> int:
        if relation not in self._numbers:
            if all(new_digits == 1 << old for old, new_digits in enumerate(relation)):
                self._numbers[relation] = 0
            else:
                self._numbers[relation] = len(self.relations)
                self.relations.append(relation)
        return self._numbers[relation]

    def _region(self, box: Box) -> Region | None:
        region = {self._feature[cell, None]: codes for cell, codes in box.items() if (cell, None) in self._feature}
        for tokens in self._source.tokens:
            for code, places in zip(tokens.codes, tokens.possible_places(box), strict=True):
                digits = sum(_turns(tokens, place, box) << place * tokens.turns for place in members(places))
                if not digits:
                    return None
                if (tokens.first, code) in self._feature:
                    region[self._feature[tokens.first, code]] = digits
        return {each: digits for each, digits in region.items() if digits != every(self.features[each].digits)}


def _named(goal: Iterable[Iterable[Region]]) -> list[int]:
    return sorted({feature for cover in goal for region in cover for feature in region})


def _turns(tokens: Tokens, place: int, box: Box) -> int:
    return 1 if tokens.companion is None else box.get(tokens.companion + place, every(tokens.turns))


def _unit(costs: Sequence[float]) -> float:
    """What the costs are whole multiples of; or else a power of two, so that sums of it are exact."""
    highest = max(costs, default=0)
    if not highest:
        return 1
    if all(cost == int(cost) for cost in costs) and highest <= _MOST_COST_UNITS * (unit := math.gcd(*map(int, costs))):
        return unit
    return math.ldexp(1, math.frexp(highest)[1]) / _MOST_COST_UNITS
