"""Control strategies and the containers that they run on. Knows nothing of the rule language.

The names here are all that a strategy or heuristic of your own needs. The container classes serve as annotations.
"""

from prodsys.search.games import ESTIMATE, PAYOFF, TABLE
from prodsys.search.options import UNBOUNDED, Options
from prodsys.search.outcomes import (
    BOUND,
    CUTOFF,
    DEAD_END,
    FAIL,
    GIVEN_UP,
    LOOKING_FOR_MORE,
    LOOP,
    NO_RULES,
    ON_PATH,
    SOLVED,
    STUCK,
    TOO_DEAR,
    Outcome,
)
from prodsys.search.own import heuristic, strategy
from prodsys.search.python.frontier import Frontier, Nest
from prodsys.search.python.game import GameTree
from prodsys.search.python.graph import Graph
from prodsys.search.python.lists import Marks, Queue, Stack
from prodsys.search.python.meeting import BACKWARD, FORWARD, Meeting
from prodsys.search.python.numbers import Note, Numbers
from prodsys.search.python.path import Path
from prodsys.search.python.random import Random
from prodsys.search.python.tree import Tree

# fmt: off
__all__ = [  # noqa: RUF022
    "strategy", "heuristic",
    "Graph", "Tree", "Path", "Frontier", "Nest", "Queue", "Stack", "Options", "UNBOUNDED",
    "Marks", "Numbers", "Random", "Note", "GameTree", "PAYOFF", "ESTIMATE", "TABLE", "Meeting", "FORWARD", "BACKWARD",
    "Outcome", "SOLVED", "FAIL", "CUTOFF", "LOOP", "STUCK",
    "BOUND", "DEAD_END", "GIVEN_UP", "LOOKING_FOR_MORE", "NO_RULES", "ON_PATH", "TOO_DEAR",
]
# fmt: on
