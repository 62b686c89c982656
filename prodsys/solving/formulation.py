"""A problem as it is handed to a strategy, with the way back from what the strategy finds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import Any, NamedTuple

from attrs import evolve

from prodsys.errors import InputError, Mistake
from prodsys.results.answers import Plan, Result
from prodsys.ruleset import RuleSet
from prodsys.search.own import name_of
from prodsys.search.problem import Problem, space_of
from prodsys.search.run import Findings
from prodsys.search.space import Arc, Function, Move, Solution, Space, State
from prodsys.solving.heuristics import ZERO, Given, Heuristic, written
from prodsys.solving.replay import as_number, proven_plan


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
    conclude: Callable[[Result, Findings], Result] | None = None  # adds an answer that is not a path
    direction: str = "forward"
    is_all_reached: bool = False  # backward, whether the nodes that no start leads to have been left out
    is_on_demand: bool = False  # whether moves are regressed as the search goes, which only Python can do

    def engine(self, wanted: str) -> str:
        return "python" if self.is_on_demand else wanted

    def notes_on(self, engine: str) -> tuple[str, ...]:
        """Its notes, with one on a tier that was asked for in vain."""
        note = "These rules are regressed as the search goes, which has no machine code, so it ran on the Python tier."
        return (*self.notes, note) if self.is_on_demand and engine == "native" else self.notes

    def trail(self, path: Solution) -> Plan:
        return Plan(tuple(map(self.move, path.moves)), tuple(map(self.state, path.states)), None)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            raise self.mistake(*mistake.args) from None


class UnusableSymmetry(InputError):
    """The symmetries are not refuted, but a search cannot rely on them, and must begin again without them."""

    def noted_on(self, posed: Formulation) -> Formulation:
        note = f"The symmetries were not used: {self.diagnostics[0].message}."
        return posed._replace(notes=(*posed.notes, note))


def forward(rules: RuleSet, heuristic: Heuristic = ZERO) -> Formulation:
    return Formulation(
        evolve(rules.space, heuristic=heuristic.function),
        lambda solution: proven_plan(rules, solution.states[0], solution.moves),
        rules.state,
        rules.file.move_name,
        lambda cells: heuristic.mistake(rules, cells),
        rules.uniform_costs,
        rules.model.scale,
        heuristic.name if heuristic.function else None,
        heuristic.admissible,
        heuristic.notes,
    )


def of_problem(problem: Problem[Any], heuristic: Given | None) -> Formulation:
    space, name = space_of(problem), "heuristic"
    if heuristic is not None and (own := written(heuristic, ["heuristic", "zero"] if space.heuristic else ["zero"])):
        from prodsys.solving.heuristics.own import guarded

        space, name = evolve(space, heuristic=Function.plain(guarded(own))), name_of(own)
    informed = space.heuristic is not None and heuristic != "zero"

    def plan(solution: Solution) -> Plan:
        cost = Fraction(0)
        for state, move, child in zip(solution.states, solution.moves, solution.states[1:], strict=False):
            if not (costs := _costs(move, [arc for arc in space.successors.python()(state) if arc[1] == child])):
                raise InputError(f"`successors` no longer gives the move {move!r} from {state!r}: it must not vary")
            cost += Fraction(str(+min(costs)))  # as written, so that 0.1 + 0.2 is 0.3; and True is 1
        if not problem.is_goal(solution.states[-1]):
            raise InputError("the strategy reported a plan that does not reach a goal")
        return Plan(solution.moves, solution.states, as_number(cost))

    return Formulation(
        space if informed else evolve(space, heuristic=None),
        plan,
        lambda state: state,
        lambda move: move,
        lambda state: InputError(f"a mistake in the state {state!r}"),
        uniform_costs=False,
        heuristic=name if informed else None,
        admissible=not informed,
    )


def _costs(move: Move, arcs: list[Arc]) -> list[float]:
    """Of the arcs that may be this move. Unless it is a name or a number, it need not equal itself made again."""
    with suppress(Exception):  # arrays, for example, are neither equal nor unequal
        costs = [cost for made_again, _, cost in arcs if made_again == move]
        if costs or isinstance(move, str | int):
            return costs
    return [cost for made_again, _, cost in arcs if type(made_again) is type(move)]
