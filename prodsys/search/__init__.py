"""Control strategies and the containers that they run on. Knows nothing of the rule language.

The names here are all that a strategy or heuristic of your own needs. The container classes serve as annotations.
"""

from prodsys.search.options import UNBOUNDED, Options
from prodsys.search.outcomes import (
    BOUND,
    CUTOFF,
    DEAD_END,
    FAIL,
    LOOKING_FOR_MORE,
    LOOP,
    ON_PATH,
    SOLVED,
    STUCK,
    TOO_DEAR,
    Outcome,
)
from prodsys.search.own import heuristic, strategy
from prodsys.search.python.frontier import Frontier, Nest
from prodsys.search.python.graph import Graph
from prodsys.search.python.lists import Queue, Stack
from prodsys.search.python.path import Path
from prodsys.search.python.tree import Tree

# fmt: off
__all__ = [  # noqa: RUF022
    "strategy", "heuristic",
    "Graph", "Tree", "Path", "Frontier", "Nest", "Queue", "Stack", "Options", "UNBOUNDED",
    "Outcome", "SOLVED", "FAIL", "CUTOFF", "LOOP", "STUCK",
    "BOUND", "DEAD_END", "LOOKING_FOR_MORE", "ON_PATH", "TOO_DEAR",
]
# fmt: on
