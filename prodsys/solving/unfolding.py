"""`--tree`: a space unfolded into a tree, so that a state has a node for each loop-free path to it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from prodsys.errors import InputError
from prodsys.results.answers import Result
from prodsys.search.catalog import STRATEGIES
from prodsys.search.options import FIRST, UNBOUNDED
from prodsys.search.space import Arc, Function, Solution, Space, State
from prodsys.solving.formulation import Formulation
from prodsys.solving.request import misfit
from prodsys.solving.solver import Solver

T = TypeVar("T")

_STRATEGIES = ("bfs", "dfs")


class _Visit:
    """One path's arrival at a state. It is equal only to itself, so no strategy finds it to be known already."""

    __slots__ = ("arcs", "parent", "state")

    def __init__(self, state: State, parent: "_Visit | None") -> None:
        self.state, self.parent = state, parent
        self.arcs: list[Arc] | None = None

    def has_passed(self, state: State) -> bool:
        visit: _Visit | None = self
        while visit is not None and visit.state != state:
            visit = visit.parent
        return visit is not None


class TreeSolver(Solver):
    def __attrs_post_init__(self) -> None:
        self.strategy = strategy = self.strategy or STRATEGIES["bfs"]
        if strategy.own or strategy.name not in _STRATEGIES:
            raise misfit(strategy, "does not read `--tree`", [STRATEGIES[name] for name in _STRATEGIES])
        if self.options.wanted != FIRST or self.direction == "both" or (self.rules and self.rules.model.has_gains):
            raise InputError("`--tree` looks for one plan, from one end, and in a file without gains")
        if self.engine == "native":
            raise InputError("`--tree` runs on the Python tier only")
        super().__attrs_post_init__()

    def _search(self, posed: Formulation, expansions: int = UNBOUNDED, use_symmetry: bool = True) -> Result:
        return super()._search(_unfolded(posed), expansions, use_symmetry=False)


def _unfolded(posed: Formulation) -> Formulation:
    space = posed.space

    def successors(visit: _Visit) -> Sequence[Arc]:
        if visit.arcs is None:
            arcs = space.successors.python()(visit.state)
            onward = (arc for arc in arcs if not visit.has_passed(arc[1]))
            visit.arcs = [(move, _Visit(child, visit), cost) for move, child, cost in onward]
        return visit.arcs

    tree = Space(
        [_Visit(start, None) for start in space.starts],
        Function.plain(successors),
        _of_visits(space.is_goal),
        _of_visits(space.is_deadend) if space.is_deadend else None,
    )
    return posed._replace(
        space=tree,
        plan=lambda path: posed.plan(Solution(tuple(visit.state for visit in path.states), path.moves)),
        state=lambda visit: posed.state(visit.state),
    )


def _of_visits(function: Function[T]) -> Function[T]:
    def python() -> Callable[[_Visit], T]:
        of_states = function.python()
        return lambda visit: of_states(visit.state)

    return Function(python)
