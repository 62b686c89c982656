"""The work behind `explore --distances`: how far each reachable state is from a goal."""

from collections.abc import Iterator
from math import inf
from typing import Any

from attrs import evolve

from prodsys.analysis.state_graph import MOST_STATES, StateGraph, state_graph
from prodsys.checkpoints import checkpoint
from prodsys.results.answers import Exploration
from prodsys.search.monitor import Monitor
from prodsys.solving.formulation import Formulation
from prodsys.solving.replay import as_number

_HARDEST = 10
_IN_MOVES = "This file has gains, so its distances are numbers of moves."


def with_distances(
    result: Exploration, posed: Formulation, engine: str, monitor: Monitor
) -> tuple[Exploration, StateGraph | None]:
    """There is no graph if a limit came first."""
    graph, in_moves = None, posed.space.has_gains
    monitor.spent = 0  # these are the same expansions again
    with monitor.stoppable(), posed.explaining():
        engine = "native" if result.engine == "native" else engine
        graph = state_graph(posed.space, monitor, engine, MOST_STATES, in_moves=in_moves)
    if graph is None:
        return evolve(result, status="incomplete", reason=monitor.reason or "memory"), None
    farthest = graph.farthest
    hardest = graph.states((graph.distances == farthest).nonzero()[0][:_HARDEST])
    measured = evolve(
        result,
        doomed=graph.doomed,
        farthest=None if farthest is None else _unscaled(posed, farthest),
        hardest=tuple(map(posed.state, hardest)),
        notes=(*result.notes, _IN_MOVES) if in_moves else result.notes,
    )
    return measured, graph


def distance_rows(graph: StateGraph, posed: Formulation) -> Iterator[tuple[Any, ...]]:
    """A heading, and the states in breadth-first order. A doomed state has no distance."""
    yield "state", "distance"
    for state, distance in zip(graph.states(range(graph.size)), graph.distances.tolist(), strict=True):
        checkpoint()
        yield repr(posed.state(state)), None if distance == inf else _unscaled(posed, distance)


def _unscaled(posed: Formulation, distance: float) -> float:
    return as_number(distance if posed.space.has_gains else distance / posed.scale)
