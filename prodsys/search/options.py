"""The settings that a strategy may read. All but `param` are numbers, so that both tiers can."""

from typing import Any, NamedTuple

UNBOUNDED = 2**62

TIES = ("lower-h", "earliest", "latest")
LOWER_H, EARLIEST, LATEST = range(3)

ORDERS = ("f", "g", "h", "breadth", "depth")
BY_F, BY_G, BY_H, BY_BREADTH, BY_DEPTH = range(5)

RESOLUTIONS = ("order", "specificity", "random", "refraction", "recency", "rank")
BY_ORDER, BY_SPECIFICITY, AT_RANDOM, BY_REFRACTION, BY_RECENCY, BY_RANK = range(6)

FIRST, COUNT, ALL = range(3)


class Options(NamedTuple):
    bound: int = UNBOUNDED  # the most moves in a plan
    wanted: int = FIRST
    weight: float = 1.0
    width: int = 10
    ties: int = LOWER_H
    order: int = BY_F
    resolve: int = BY_ORDER  # one criterion, or several as `combined` joins them
    seed: int = 0
    scale: int = 1  # costs and estimates are this many times the file's, so that decimals add up exactly
    tolerance: float = 0.0  # when plans are counted, costs that were rounded tie if they differ by no more than this
    param: tuple[tuple[str, Any], ...] = ()  # values for the strategy's keyword-only parameters, which it gets as such


def combined(criteria: list[int]) -> int:
    """Ways of resolving conflicts as one number, in which the first is the lowest digit."""
    return sum(criterion * len(RESOLUTIONS) ** place for place, criterion in enumerate(criteria))


def criteria(resolve: int) -> tuple[int, ...]:
    """Those that were `combined`, without BY_ORDER, which always comes last."""
    rest, first = divmod(resolve, len(RESOLUTIONS))
    return (first, *criteria(rest)) if resolve else ()
