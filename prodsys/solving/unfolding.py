"""`--tree`: a space unfolded into a tree, so that a state has a node for each loop-free path to it."""

from collections.abc import Sequence
from typing import TypeVar

from prodsys.errors import InputError
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import STRATEGIES, Strategy
from prodsys.search.options import FIRST, Options
from prodsys.search.space import Arc, Function, Solution, Space, State
from prodsys.solving.formulation import Formulation
from prodsys.solving.request import misfit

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


def tree_strategy(
    named: Strategy | None, rules: RuleSet | None, options: Options, direction: str, engine: str
) -> Strategy:
    """The named strategy or else the default, once the other options are seen to allow `--tree`."""
    if named and (named.own or named.name not in _STRATEGIES):
        raise misfit(named, "does not read `--tree`", [STRATEGIES[name] for name in _STRATEGIES])
    if options.wanted != FIRST or direction == "both" or (rules and rules.model.has_gains):
        raise InputError("`--tree` looks for one plan, from one end, and in a file without gains")
    if engine == "native":
        raise InputError("`--tree` runs on the Python tier only")
    return named or STRATEGIES["bfs"]


def unfolded(posed: Formulation) -> Formulation:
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
    return Function.plain(lambda visit: function.python()(visit.state))
