"""Choosing patterns, from the rules and the goal alone.

Two features belong together if their joint table says more than their own two tables do; where that is too much
to measure, or says nothing, if the moves of one depend on the other. Patterns grow greedily by that affinity.

Tables may be added if each move is paid for in only one of them: the one that owns the move's subject. Otherwise
the greatest counts. A trial with small tables decides between the recipes, by the mean of the entries.
"""

from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache
from itertools import combinations
from math import log2, prod
from typing import NamedTuple

from prodsys.compiler.cases.case import set_of
from prodsys.heuristics.patterns.table import Pattern, Table, build
from prodsys.heuristics.patterns.task import Task
from prodsys.search.monitor import Monitor

Together = Counter[tuple[int, int]]  # in how many earlier patterns two features have met

_TRIAL = 16  # how many times smaller the tables of a trial are
_FAINT = 1e-3  # the weight of dependence beside measured gain
_SEEN = 0.25  # the weight of two features that have met before
_LEAST_PAIR_WORK = 300_000


class Budget(NamedTuple):
    entries: int  # of one table
    total: int  # of the tables of one sum
    sums: int


class Recipe(Enum):
    """A *helper* may serve in many patterns of a sum: the goal does not name it, or no move is about it."""

    ADD = auto()
    ADD_WITH_HELPERS = auto()  # a pattern takes the helpers that it depends on before anything else
    GREATEST = auto()


class Chooser:
    def __init__(self, task: Task, monitor: Monitor) -> None:
        self.task, self._monitor = task, monitor
        self._mean = cache(lambda pattern: build(task, pattern, monitor).mean)
        self._changing = [set_of(labels) for labels in task.changers]
        self._involving = [set_of(column) for column in task.columns]
        self._dependence, self._affinities = cache(self._dependence_of), cache(self._affinities_of)
        self._gains: dict[int, dict[int, float]] = {}

    def tables(self, budget: Budget, last: Budget) -> tuple[list[list[Table]], bool]:
        """The sums, and whether the `last` budget would make their tables no larger."""
        if self._size(everything := self._relevant()) <= budget.entries:
            return [[build(self.task, Pattern(everything), self._monitor)]], True
        self._measure_pairs(max(budget.entries // 2, _LEAST_PAIR_WORK))
        trial = Budget(budget.entries // _TRIAL, budget.total // _TRIAL, 1)
        recipe = max(Recipe, key=lambda each: self._worth(each, trial))
        sums: dict[frozenset[Pattern], list[Pattern]] = {}
        together: Together = Counter()
        for _ in range(1 if recipe is Recipe.GREATEST else budget.sums):
            patterns = self._fitting(recipe, budget, together)
            together.update(pair for each in patterns for pair in combinations(each.features, 2))
            for each in [[pattern] for pattern in patterns] if recipe is Recipe.GREATEST else [patterns]:
                sums.setdefault(frozenset(each), each)
        sizes = [[self._size(each.features) for each in self._fitting(recipe, b, Counter())] for b in (budget, last)]
        is_final = max(sizes[0], default=0) >= max(sizes[1], default=0) and self._size(everything) > last.entries
        return [[build(self.task, each, self._monitor) for each in patterns] for patterns in sums.values()], is_final

    def _worth(self, recipe: Recipe, budget: Budget) -> float:
        means = [self._mean(pattern) for pattern in self._fitting(recipe, budget, Counter())]
        return round(max(means, default=0) if recipe is Recipe.GREATEST else sum(means), 6)

    def _relevant(self) -> tuple[int, ...]:
        """The features that the goal names, and all that those depend on."""
        found = sorted({feature for region in self.task.goals for feature in region})
        for feature in found:
            found += sorted(self._dependence(feature).keys() - found)
        return tuple(sorted(found))

    def _size(self, features: Iterable[int]) -> int:
        return prod(self.task.features[each].digits for each in features)

    def _dependence_of(self, feature: int) -> dict[int, float]:
        """The share of the feature's moves in which each other feature has a part."""
        self._monitor.check()
        moves = self._changing[feature]
        shared = {other: (moves & labels).bit_count() for other, labels in enumerate(self._involving)}
        return {other: count / moves.bit_count() for other, count in shared.items() if count and other != feature}

    def _measure_pairs(self, allowed: int) -> None:
        task, self._gains = self.task, {}
        self._affinities.cache_clear()
        pairs = {(min(a, b), max(a, b)) for a in task.wanted for b in self._dependence(a)}
        work = sum(200 + len(task.changers[a]) + len(task.changers[b]) + self._size((a, b)) // 8 for a, b in pairs)
        for a, b in sorted(pairs) if work <= allowed else ():
            alone = sum(self._mean(Pattern((each,), frozenset([each]))) for each in (a, b))
            gain = max(round(self._mean(Pattern((a, b), frozenset([a, b]))) - alone, 6), 0)
            self._gains.setdefault(a, {})[b] = self._gains.setdefault(b, {})[a] = gain

    def _affinities_of(self, feature: int) -> dict[int, float]:
        found = {other: _FAINT * share for other, share in self._dependence(feature).items()}
        for other in self.task.wanted:
            if share := self._dependence(other).get(feature):
                found[other] = max(found.get(other, 0), _FAINT * share / 2)
        for other, gain in self._gains.get(feature, {}).items():
            found[other] = found.get(other, 0) + gain
        return found

    def _fitting(self, recipe: Recipe, budget: Budget, together: Together) -> list[Pattern]:
        """Many patterns must be smaller than a few."""
        limit = budget.entries
        while True:
            patterns = self._partition(recipe, limit, together)
            excess = sum(self._size(each.features) for each in patterns) / budget.total
            if excess <= 1 or limit <= 1:
                return patterns
            limit = int(limit / max(excess, 2))

    def _partition(self, recipe: Recipe, limit: int, together: Together) -> list[Pattern]:
        """Every feature of the goal that is no helper goes into a pattern. The most isolated one begins the next."""
        is_sum, wanted = recipe is not Recipe.GREATEST, set(self.task.wanted)
        pending = {each for each in wanted if each in self.task.busy or not is_sum or not self._changing[each]}
        helpers, used, patterns = set(range(len(self.task.features))) - pending, set[int](), []
        while pending:
            seed = min(pending, key=lambda a: (self._total_gain(a, pending), -a))
            first = helpers & self._dependence(seed).keys() if recipe is Recipe.ADD_WITH_HELPERS else set()
            tiers = [first, pending | helpers] if is_sum else [pending | helpers, wanted]
            features = self._grown(seed, limit, tiers, together)
            patterns.append(Pattern(features, frozenset(features) - used if is_sum else None))
            pending -= set(features)
            used |= set(features)
        return patterns

    def _total_gain(self, feature: int, others: set[int]) -> float:
        return round(sum(gain for other, gain in self._gains.get(feature, {}).items() if other in others), 6)

    def _grown(self, seed: int, limit: int, tiers: list[set[int]], together: Together) -> tuple[int, ...]:
        """Each new feature comes from the first tier that has one to offer. Of equals, the nearest in order wins."""
        features, pull = [seed], dict[int, float]()
        for last in features:
            for other, affinity in self._affinities(last).items():
                pull[other] = pull.get(other, 0) + affinity * _SEEN ** together[min(last, other), max(last, other)]
            room = limit // self._size(features)
            fitting = {each for each in pull.keys() - features if self.task.features[each].digits <= room}
            if offered := next(filter(None, (tier & fitting for tier in tiers)), None):
                merits = ((round(pull[b] / log2(self._size([b])), 9), -abs(b - last), b) for b in offered)
                features.append(max(merits)[-1])
        return tuple(sorted(features))
