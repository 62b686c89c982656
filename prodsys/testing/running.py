"""Running a strategy on a graph or a game, with limits that stop one which never ends."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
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
    run = partial(_search, strategy, space, options, patience, engine)
    if strategy.own and engine == "python":
        with _at_most(_LINES_PER_EXPANSION * patience):
            found = run()
        if found.run.outcome and sys.gettrace():  # now that it is known to end, a debugger or coverage may watch it
            run()
    else:
        found = run()
    if isinstance(space, GameSpace) and found.run.outcome == SOLVED and found.run.context["game"].depth() == 0:
        return found._replace(solutions=[principal_line(space, found.run.context["game"])])
    return found


def _search(strategy: Strategy, space: Space, options: Options, patience: int, engine: str) -> Findings:
    monitor = Monitor(Limits(expansions=patience))
    with blaming(strategy):
        found = search(strategy, space, options, monitor, engine)
    if monitor.reason == "interrupted":  # the strategy is not at fault for that
        raise KeyboardInterrupt
    return found


def _by_reduction(strategy: Strategy, space: Space, options: Options, patience: int) -> Findings:
    found = _search(strategy, and_or_of_paths(space), options, patience, "python")
    if found.run.outcome != SOLVED:
        return found
    path, moves = [found.run.context["andor"].best_start()], []
    while path[-1].mark:
        move, _, children, _ = path[-1].mark
        path += children
        moves.append(move)
    return found._replace(solutions=[Solution(tuple(node.state for node in path), tuple(moves))])


@contextmanager
def _at_most(lines: int) -> Iterator[None]:
    """Stops a strategy that goes round for ever without expanding anything."""
    counter = count()

    def step(*_: object) -> Any:
        if next(counter) == lines:
            raise Stopped
        return step

    def enter(frame: FrameType, *_: object) -> Any:
        return None if frame.f_globals.get("__name__", "").startswith("prodsys.") else step

    other_tracer = sys.gettrace()
    sys.settrace(enter)
    try:
        yield
    finally:
        sys.settrace(other_tracer)
