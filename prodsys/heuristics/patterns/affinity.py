"""Which features belong in one pattern. There are two measures, and neither is the better for every task.

By *gain*, two belong together if their joint table says more than their own two tables do. By *nearness*, if one
is in the way of the other as that comes to its goal, which every plan must end by doing. Where neither says
anything, it counts that the moves of one depend on the other.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from prodsys.cases.case import members, set_of
from prodsys.heuristics.patterns.projection import Pattern
from prodsys.heuristics.patterns.task import MOST_BRANCHING, Task

Affinity = dict[int, dict[int, float]]  # by one feature, then by another

_INDIRECT_WEIGHT = 0.25  # the weight of being near a neighbour
_MOST_NEIGHBOURS = 16  # a feature with more is near everything, and passes nothing on


def dependence(task: Task, check: Callable[[], None]) -> Affinity:
    """The share of one feature's moves in which the other has a part."""
    involving = {feature: set_of(column) for feature, column in enumerate(task.columns)}
    return _shares(dict(enumerate(map(set_of, task.changers))), involving, check)


def gain(task: Task, depends: Affinity, mean: Callable[[Pattern], float], most_work: int) -> Affinity:
    """What each pair gains by a joint table. It is empty if measuring that would take more than `most_work`."""
    pairs = sorted({(min(a, b), max(a, b)) for a in task.wanted for b in depends[a]})
    work = sum(200 + len(task.changers[a]) + len(task.changers[b]) + task.size((a, b)) // 8 for a, b in pairs)
    gains: Affinity = defaultdict(dict)
    if work > most_work:
        return gains
    for a, b in (pair for pair in pairs if task.branching(pair) <= MOST_BRANCHING):
        separately = sum(mean(Pattern((each,), frozenset([each]))) for each in (a, b))
        gains[a][b] = gains[b][a] = max(round(mean(Pattern((a, b), frozenset([a, b]))) - separately, 6), 0)
    return gains


def nearness(task: Task, check: Callable[[], None]) -> Affinity:
    goal = {
        feature: digits for cover in reversed(task.goal) for region in cover[:1] for feature, digits in region.items()
    }

    @cache
    def arrives(relation: int, digits: int) -> bool:
        return any(
            new_digits & digits for old, new_digits in enumerate(task.relations[relation]) if not digits >> old & 1
        )

    @cache
    def disturbs(relation: int, digits: int) -> bool:
        return not any(task.relations[relation][digit] & digits for digit in members(digits))

    def labels(test: Callable[[int, int], bool]) -> dict[int, int]:
        return {f: set_of(label for label, each in task.columns[f].items() if test(each, goal[f])) for f in goal}

    shares = _shares(labels(arrives), labels(disturbs), check)
    near: Affinity = defaultdict(dict)
    for a, others in shares.items():
        _add(near[a], others.items())
        for b, share in others.items():
            _add(near[b], [(a, share)])
    both: Affinity = defaultdict(dict, {a: dict(others) for a, others in near.items()})
    for others in near.values():
        if len(others) > _MOST_NEIGHBOURS:
            continue
        for a, share in others.items():
            _add(both[a], ((b, _INDIRECT_WEIGHT * share * further) for b, further in others.items() if b != a))
    return both


def _add(row: dict[int, float], amounts: Iterable[tuple[int, float]]) -> None:
    for feature, amount in amounts:
        row[feature] = row.get(feature, 0) + amount


def _shares(own: dict[int, int], others: dict[int, int], check: Callable[[], None]) -> Affinity:
    """Given two sets of labels for each feature: how much of one's first lies in another's second."""
    shares: Affinity = {}
    for a, labels in own.items():
        check()
        counts = ((b, (labels & theirs).bit_count()) for b, theirs in others.items() if b != a)
        shares[a] = {b: count / labels.bit_count() for b, count in counts if count}
    return shares
