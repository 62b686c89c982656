"""A problem as it is handed to a strategy, with the way back from what the strategy finds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, NamedTuple

from attrs import evolve

from prodsys.api.arguments import choice
from prodsys.api.replay import plain, proven_plan
from prodsys.api.results import Plan
from prodsys.api.ruleset import RuleSet
from prodsys.compiler import spaces
from prodsys.errors import InputError, Mistake
from prodsys.search.problem import Problem, space_of
from prodsys.search.space import Move, Solution, Space, State


class Formulation(NamedTuple):
    space: Space
    plan: Callable[[Solution], Plan]  # replays it forward
    state: Callable[[State], Any]  # a state or move of the space, as users see it
    move: Callable[[Move], Any]
    mistake: Callable[[State], InputError]
    uniform_costs: bool
    scale: int = 1  # the space's costs and estimates are this many times the users'
    heuristic: str | None = None
    admissible: bool = True  # known to be
    notes: tuple[str, ...] = ()

    def trail(self, path: Solution) -> Plan:
        return Plan(tuple(map(self.move, path.moves)), tuple(map(self.state, path.states)), None)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            raise self.mistake(*mistake.args) from None


def forward(rules: RuleSet, heuristic: str | None = None) -> Formulation:
    """`heuristic` is one of the file's, or None."""
    return Formulation(
        evolve(rules.space, heuristic=spaces.heuristic(rules.program, heuristic) if heuristic else None),
        lambda solution: proven_plan(rules, solution.states[0], solution.moves),
        rules.state,
        rules.file.move_name,
        lambda cells: rules.file.explain_mistake(cells, heuristic),
        rules.uniform_costs,
        rules.model.scale,
        heuristic,
        admissible=heuristic is None,
    )


def of_problem(problem: Problem[Any], heuristic: str | None) -> Formulation:
    space = space_of(problem)
    if heuristic is not None:
        choice("heuristic", heuristic, ["heuristic", "zero"] if space.heuristic else ["zero"])
    informed = space.heuristic is not None and heuristic != "zero"

    def plan(solution: Solution) -> Plan:
        cost = Fraction(0)
        for state, move, child in zip(solution.states, solution.moves, solution.states[1:], strict=False):
            costs = [arc[2] for arc in space.successors.python()(state) if arc[1] == child and _same(arc[0], move)]
            if not costs:
                raise InputError(f"`successors` no longer gives the move {move!r} from {state!r}: it must not vary")
            cost += Fraction(str(min(costs)))  # as written, so that 0.1 + 0.2 is 0.3
        if not problem.is_goal(solution.states[-1]):
            raise InputError("the strategy reported a plan that does not reach a goal")
        return Plan(solution.moves, solution.states, plain(cost))

    return Formulation(
        space if informed else evolve(space, heuristic=None),
        plan,
        lambda state: state,
        lambda move: move,
        lambda state: InputError(f"a mistake in the state {state!r}"),
        uniform_costs=False,
        heuristic="heuristic" if informed else None,
        admissible=not informed,
    )


def _same(made_again: Move, move: Move) -> bool:
    """Moves without an equality of their own cannot be told apart once they are made again."""
    return made_again.__eq__(move) is not False and type(made_again) is type(move)
