"""Where a heuristic's values break the definitions, given true distances.

Whole numbers are compared exactly, and decimal costs are whole in a space's units. Only where a value has a fraction,
from a root or a division, is a difference too small to be more than rounding let pass.
Gains and their estimates are negated in a space, so the same comparisons serve for them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prodsys.analysis.state_graph import Numbers, StateGraph

Flags = NDArray[np.bool_]

_ROUNDING = 1e-8  # irrational costs are rounded down, so an exact estimate may exceed their sum by a hair
_MOST_TIES = 1000
_ARCS_AT_ONCE = 1 << 20


class Faults(NamedTuple):
    overestimates: int
    violations: int
    violating_states: int
    overestimated: int | None  # the node nearest to a goal
    violated: int | None  # an arc that leaves the node nearest to a goal
    mean_ratio: float | None  # of h to h*, where that is neither 0 nor infinite
    nonzero_goal: int | None


def exceeds(left: Numbers, right: Numbers) -> Flags:
    flags = left > right
    more, less = left[flags], right[flags]
    flags[flags] = ((more == np.floor(more)) & (less == np.floor(less))) | (more - less > _ROUNDING * abs(less))
    return flags


def faults(graph: StateGraph, h: Numbers) -> Faults:
    over = np.flatnonzero(exceeds(h, graph.distances))
    broken = np.zeros(len(graph.tails), bool)
    for first in range(0, len(broken), _ARCS_AT_ONCE):
        part = slice(first, first + _ARCS_AT_ONCE)
        broken[part] = exceeds(h[graph.tails[part]], graph.costs[part] + h[graph.heads[part]])
    sources = np.flatnonzero(np.bincount(graph.tails[broken]))
    source = _nearest(graph, sources)
    measured = (graph.distances != 0) & np.isfinite(graph.distances)
    return Faults(
        len(over),
        int(broken.sum()),
        len(sources),
        _nearest(graph, over),
        None if source is None else int(np.argmax(broken & (graph.tails == source))),
        float(np.mean(h[measured] / graph.distances[measured])) if measured.any() else None,
        _nearest(graph, np.flatnonzero(graph.goals & (h > 0))),
    )


def _nearest(graph: StateGraph, nodes: NDArray[np.intp]) -> int | None:
    """Of equally near states, the first in the order of their values."""
    if not len(nodes):
        return None
    distances = abs(graph.distances[nodes])  # with gains, the nearest has the least still to gain or lose
    tied = nodes[distances == distances.min()][:_MOST_TIES].tolist()
    return int(min(zip(graph.states(tied), tied, strict=True))[1])


def dominates(first: Numbers, second: Numbers) -> bool:
    """Nowhere less, and somewhere more."""
    return bool(exceeds(first, second).any() and not exceeds(second, first).any())
