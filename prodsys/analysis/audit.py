"""Where a heuristic's values break the definitions, given true distances.

Whole numbers are compared exactly, and decimal costs are whole in a space's units. Only where a value has a fraction,
from a root or a division, is a difference too small to be more than rounding let pass.
Gains and their estimates are negated in a space, so the same comparisons serve for them.
"""

import numpy as np
from numpy.typing import NDArray

from prodsys.analysis.state_graph import Numbers, StateGraph

Flags = NDArray[np.bool_]

_ROUNDING = 1e-8  # irrational costs are rounded down, so an exact estimate may exceed their sum by a hair
_MOST_TIES = 1000
_ARCS_AT_ONCE = 1 << 20


def exceeds(left: Numbers, right: Numbers) -> Flags:
    """`left > right`, by more than rounding."""
    flags = left > right
    more, less = left[flags], right[flags]
    flags[flags] = ((more == np.floor(more)) & (less == np.floor(less))) | (more - less > _ROUNDING * abs(less))
    return flags


def violations(graph: StateGraph, h: Numbers) -> Flags:
    """For each arc, whether h drops along it by more than it costs."""
    broken = np.zeros(len(graph.tails), bool)
    for first in range(0, len(broken), _ARCS_AT_ONCE):
        part = slice(first, first + _ARCS_AT_ONCE)
        broken[part] = exceeds(h[graph.tails[part]], graph.costs[part] + h[graph.heads[part]])
    return broken


def nearest(graph: StateGraph, nodes: NDArray[np.intp]) -> int:
    """The node that is nearest to a goal. Of equally near states, it is the first in the order of their values."""
    distances = abs(graph.distances[nodes])  # with gains, the nearest has the least still to gain or lose
    tied = nodes[distances == distances.min()][:_MOST_TIES].tolist()
    return int(min(zip(graph.states(tied), tied, strict=True))[1])


def dominates(first: Numbers, second: Numbers) -> bool:
    """Whether the first heuristic is nowhere less than the second, and somewhere more."""
    return bool(exceeds(first, second).any() and not exceeds(second, first).any())
