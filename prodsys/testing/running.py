"""Running a strategy on a graph or a game, with limits that stop one which never ends."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from types import FrameType
from typing import Any

from prodsys.search.catalog import AND_OR, Strategy
from prodsys.search.faults import blaming
from prodsys.search.games import GameSpace, principal_line
from prodsys.search.monitor import Limits, Monitor
from prodsys.search.options import Options
from prodsys.search.outcomes import SOLVED, Stopped
from prodsys.search.reduction import and_or_of_paths
from prodsys.search.run import Findings, search
from prodsys.search.space import Solution, Space
from prodsys.testing.games import Game
from prodsys.testing.graphs import Digraph
from prodsys.testing.spaces import from_both_ends, space_of

_LINES_PER_EXPANSION = 200


def searched(strategy: Strategy, graph: Digraph | Game, options: Options, patience: int, engine: str) -> Findings:
    if isinstance(graph, Game):
        space: Space = graph.space()
    else:
        make_space = from_both_ends if strategy.both is strategy.procedure else space_of
        space = make_space(graph, strategy.uses_heuristic(options))
    if AND_OR in strategy.solves:
        return _by_reduction(strategy, space, options, patience)
    watched = strategy.own and engine == "python"
    with blaming(strategy), _at_most(_LINES_PER_EXPANSION * patience if watched else None):
        found = search(strategy, space, options, Monitor(Limits(expansions=patience)), engine)
    if isinstance(space, GameSpace) and found.run.outcome == SOLVED and found.run.context["game"].depth() == 0:
        return found._replace(solutions=[principal_line(space, found.run.context["game"])])
    return found


def _by_reduction(strategy: Strategy, space: Space, options: Options, patience: int) -> Findings:
    found = search(strategy, and_or_of_paths(space), options, Monitor(Limits(expansions=patience)), "python")
    if found.run.outcome != SOLVED:
        return found
    path, moves = [found.run.context["andor"].best_start()], []
    while path[-1].mark:
        move, _, children, _ = path[-1].mark
        path += children
        moves.append(move)
    return found._replace(solutions=[Solution(tuple(node.state for node in path), tuple(moves))])


@contextmanager
def _at_most(lines: int | None) -> Iterator[None]:
    """Stops a strategy that goes round for ever without expanding anything, unless a debugger is watching it."""
    counter = count()

    def step(*_: object) -> Any:
        if next(counter) == lines:
            raise Stopped
        return step

    def enter(frame: FrameType, *_: object) -> Any:
        return None if frame.f_globals.get("__name__", "").startswith("prodsys.") else step

    if watching := lines is not None and sys.gettrace() is None:
        sys.settrace(enter)
    try:
        yield
    finally:
        if watching:
            sys.settrace(None)
