"""Choosing patterns, from the rules and the goal alone. They grow greedily, by affinity.

Tables may be added if each move is paid for in only one of them: the one that owns the move's subject. Or each passes
on to the next the costs that it does not need, which is saturated cost partitioning. Otherwise the greatest counts.
A trial with small tables decides between the recipes, by the mean of the entries.
"""

from collections import Counter
from functools import cache
from itertools import combinations
from math import log2
from operator import itemgetter
from typing import NamedTuple

from prodsys.heuristics.patterns.affinity import Affinity, dependence, gain, nearness
from prodsys.heuristics.patterns.projection import Pattern
from prodsys.heuristics.patterns.table import PatternTable, build, build_saturated, is_worth_building
from prodsys.heuristics.patterns.task import MOST_BRANCHING, Task
from prodsys.ir.walk import closure
from prodsys.native.cores import side_by_side
from prodsys.search.monitor import Monitor

Sums = list[list[PatternTable]]  # of which the greatest counts
Together = Counter[tuple[int, int]]  # in how many earlier patterns two features have met

_TRIAL_DIVISOR = 16  # how many times smaller the tables of a trial are
_SMALL_TRIAL = 1 << 16  # entries
_DEPENDENCE_WEIGHT = 1e-3  # the weight of dependence beside affinity
_REPEAT_WEIGHT = 0.6  # the weight of two features that have met before
LEAST_USEFUL_MEAN = 0.5  # moves: where a trial's mean is less, larger tables are not worth building
_LEAST_SHARE_OF_TRIAL = 0.95  # larger patterns may be worse ones: below this share of its mean, the trial's stay too
_LEAST_PAIR_WORK = 300_000
_MOST_IN_ALL = 4096  # operators of one label in the table of all features, which is worth more than others
# How many times greater the mean of saturated tables must be than that of the best plain recipe, since they take longer
# to build. Patterns that were chosen for their greatest need more: they are all large, and the mean of the best of them
# is less than the mean of their greatest.
_MARGIN_BETWEEN_SUMS, _MARGIN_OTHERWISE = 1.05, 1.3


class SizeLimits(NamedTuple):
    entries: int  # of one table
    total: int  # of the tables of one sum
    sums: int

    def divided(self, parts: int) -> "SizeLimits":
        return SizeLimits(max(self.entries // parts, 1), max(self.total // parts, 1), self.sums)


class Recipe(NamedTuple):
    """A *helper* may serve in many patterns of a sum: the goal does not name it, or no move is about it."""

    affinity: Affinity
    is_sum: bool
    helpers_first: bool = False  # a pattern takes those that it depends on before anything else
    saturates: bool = False  # its tables are then added, even if its patterns were chosen for their greatest


class Chooser:
    def __init__(self, task: Task, monitor: Monitor) -> None:
        self.task, self._monitor = task, monitor
        self._mean = cache(lambda pattern: build(task, pattern, monitor).mean)
        self._best_recipe = cache(self._tried)
        self._depends = dependence(task, monitor.check)
        self._links = {feature: dict(others) for feature, others in self._depends.items()}
        for feature in task.wanted:
            for other, share in self._depends[feature].items():
                self._links[other].setdefault(feature, share / 2)

    def tables(self, budget: SizeLimits, last: SizeLimits) -> tuple[Sums, bool]:
        """The sums, and whether the `last` budget would make their tables no larger."""
        task = self.task
        if self._fits(everything := self._relevant(), budget):
            return _telling([[build(task, Pattern(everything), self._monitor)]]), True
        # Small tables come in greater numbers, so a trial has more room for them.
        trial = SizeLimits(budget.entries, 2 * budget.total, 1).divided(_TRIAL_DIVISOR)
        recipe, mean = self._best_recipe(trial)
        if mean < LEAST_USEFUL_MEAN * task.usual_cost:
            budget = trial
        sums = self._sums(recipe, budget)
        if greatest_mean(sums) < mean * _LEAST_SHARE_OF_TRIAL:
            sums += self._sums(recipe, trial)
        sizes = [[task.size(each.features) for each in self._fitting(recipe, b, Counter())] for b in (budget, last)]
        return sums, max(sizes[0], default=0) >= max(sizes[1], default=0) and not self._fits(everything, last)

    def _sums(self, recipe: Recipe, budget: SizeLimits) -> Sums:
        is_added = recipe.is_sum or recipe.saturates
        sums: dict[frozenset[Pattern], list[Pattern]] = {}
        together: Together = Counter()
        for _ in range(budget.sums if is_added else 1):
            patterns = self._fitting(recipe, budget, together)
            together.update(pair for each in patterns for pair in combinations(each.features, 2))
            for each in [patterns] if is_added else [[pattern] for pattern in patterns]:
                sums.setdefault(frozenset(each), each)
        chosen, built = list(sums.values()), dict[int, list[PatternTable]]()

        def build_sum(number: int) -> None:
            built[number] = self._built(recipe, chosen[number])

        with self._monitor.deferring_ctrl_c():
            side_by_side(build_sum, len(chosen))
        return _telling([built[number] for number in range(len(chosen))])

    def _fits(self, features: tuple[int, ...], budget: SizeLimits) -> bool:
        return self.task.size(features) <= budget.entries and self.task.branching(features) <= _MOST_IN_ALL

    def _built(self, recipe: Recipe, patterns: list[Pattern]) -> list[PatternTable]:
        if recipe.saturates:
            return build_saturated(self.task, patterns, self._monitor)
        paid = (each for each in patterns if is_worth_building(self.task, each, self.task.costs))
        return [build(self.task, each, self._monitor) for each in paid]

    def _relevant(self) -> tuple[int, ...]:
        """The features that the goal names, and all that those depend on."""
        return tuple(sorted(closure(self.task.wanted, self._depends.__getitem__)))

    def _tried(self, trial: SizeLimits) -> tuple[Recipe, float]:
        """The best recipe, and its mean. Saturation is tried on the best patterns for a sum, and for the greatest.

        That is dear for large tables, so it must first have won with smaller ones.
        """
        near, work_allowed = nearness(self.task, self._monitor.check), trial.entries * _TRIAL_DIVISOR
        gained = gain(self.task, self._depends, self._mean, max(work_allowed // 2, _LEAST_PAIR_WORK))
        variants = ((True, True), (True, False), (False, False))
        recipes = [Recipe(affinity, *variant) for variant in variants for affinity in (gained, near)]
        tried = [(recipe, self._fitting(recipe, trial, Counter())) for recipe in recipes]
        scores = [(self._trial_mean(recipe, patterns), recipe, patterns) for recipe, patterns in tried]
        best_mean, best, _ = max(scores, key=itemgetter(0))
        if trial.entries > _SMALL_TRIAL and not self._best_recipe(trial.divided(_TRIAL_DIVISOR))[0].saturates:
            return best, best_mean
        plain_mean, plain = best_mean, best
        for is_sum in (True, False):
            _, recipe, patterns = max((each for each in scores if each[1].is_sum == is_sum), key=itemgetter(0))
            work = sum(len(self.task.changers[feature]) for each in patterns for feature in each.features)
            if len(patterns) > 1 and work <= work_allowed:
                mean = sum(table.mean for table in build_saturated(self.task, patterns, self._monitor))
                margin = _MARGIN_BETWEEN_SUMS if plain.is_sum and is_sum else _MARGIN_OTHERWISE
                if mean > max(plain_mean * margin, best_mean):
                    best, best_mean = recipe._replace(saturates=True), mean
        return best, best_mean

    def _trial_mean(self, recipe: Recipe, patterns: list[Pattern]) -> float:
        means = list(map(self._mean, patterns))
        return round(sum(means) if recipe.is_sum else max(means, default=0), 6)

    def _fitting(self, recipe: Recipe, budget: SizeLimits, together: Together) -> list[Pattern]:
        """The patterns, each made smaller until together they fit the budget."""
        limit = budget.entries
        while True:
            patterns = self._partition(recipe, limit, together)
            excess = sum(self.task.size(each.features) for each in patterns) / budget.total
            if excess <= 1 or limit <= 1:
                return patterns
            limit = int(limit / max(excess, 2))

    def _partition(self, recipe: Recipe, limit: int, together: Together) -> list[Pattern]:
        """Every feature of the goal that is no helper goes into a pattern. The most isolated one begins the next."""
        task, wanted, subjects = self.task, set(self.task.wanted), set(self.task.subjects)
        pending = {each for each in wanted if each in subjects or not recipe.is_sum or not task.changers[each]}
        helpers = set(range(len(task.features))) - pending
        used: set[int] = set()
        patterns = []
        ties = {a: sum(amount for b, amount in recipe.affinity[a].items() if b in pending) for a in pending}
        while pending:
            self._monitor.check()
            seed = min(pending, key=lambda each: (round(ties[each], 6), -each))
            first = helpers & self._depends[seed].keys() if recipe.helpers_first else set()
            tiers = [first, pending | helpers] if recipe.is_sum else [pending | helpers, wanted]
            features = self._grown(seed, limit, recipe.affinity, tiers, together)
            patterns.append(Pattern(features, frozenset(features) - used if recipe.is_sum else None))
            for feature in sorted(pending.intersection(features)):
                for other in pending & recipe.affinity[feature].keys():
                    ties[other] -= recipe.affinity[other][feature]
            pending -= set(features)
            used |= set(features)
        return patterns

    def _core(self, seed: int, limit: int) -> list[int]:
        """Where the goal has alternatives, a pattern needs a feature of each, or else all its states are goals."""
        covers = (cover for cover in self.task.goal if any(seed in region for region in cover))
        core, missed = [seed], [region for region in next(covers, []) if seed not in region]
        while missed and all(missed) and self.task.size(core) <= limit:
            uses = Counter(feature for region in missed for feature in region)
            core.append(max(sorted(uses), key=uses.__getitem__))
            missed = [region for region in missed if core[-1] not in region]
        fits = self.task.size(core) <= limit and self.task.branching(core) <= MOST_BRANCHING
        return core if fits and not missed else [seed]

    def _grown(
        self, seed: int, limit: int, affinity: Affinity, tiers: list[set[int]], together: Together
    ) -> tuple[int, ...]:
        """Each new feature comes from the first tier that has one to offer. Of equals, the nearest in order wins."""
        features, attraction, all_features = self._core(seed, limit), dict[int, float](), self.task.features
        for last in features:
            for weight, row in ((1, affinity[last]), (_DEPENDENCE_WEIGHT, self._links[last])):
                for other, amount in row.items():
                    novelty = _REPEAT_WEIGHT ** together[min(last, other), max(last, other)]
                    attraction[other] = attraction.get(other, 0) + weight * amount * novelty
            room = limit // self.task.size(features)
            fitting = {each for each in attraction.keys() - features if all_features[each].digits <= room}
            if offered := next((tier & fitting for tier in tiers if tier & fitting), None):
                per_bit = {each: round(attraction[each] / log2(all_features[each].digits), 9) for each in offered}
                _, _, best = max((merit, -abs(each - last), each) for each, merit in per_bit.items())
                if self.task.branching([*features, best]) <= MOST_BRANCHING:
                    features.append(best)
        return tuple(sorted(features))


def greatest_mean(sums: Sums) -> float:
    return max((sum(table.mean for table in tables) for tables in sums), default=0)


def _telling(sums: Sums) -> Sums:
    """Without the tables that say nothing."""
    kept = ([table for table in tables if not table.says_nothing] for tables in sums)
    return [tables for tables in kept if tables]
