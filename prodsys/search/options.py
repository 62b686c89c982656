"""The settings that a strategy may read. They are all numbers, so that both tiers can."""

from typing import NamedTuple

UNBOUNDED = 2**62

TIES = ("lower-h", "earliest", "latest")
LOWER_H, EARLIEST, LATEST = range(3)

ORDERS = ("f", "g", "h", "breadth", "depth")
BY_F, BY_G, BY_H, BY_BREADTH, BY_DEPTH = range(5)

RESOLUTIONS = ("order", "specificity", "random")
BY_ORDER, BY_SPECIFICITY, AT_RANDOM = range(3)

FIRST, COUNT, ALL = range(3)


class Options(NamedTuple):
    bound: int = UNBOUNDED  # the most moves in a plan
    wanted: int = FIRST
    weight: float = 1.0
    width: int = 10
    ties: int = LOWER_H
    order: int = BY_F
    resolve: int = BY_ORDER
    seed: int = 0
