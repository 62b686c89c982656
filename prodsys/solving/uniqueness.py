"""The work behind `solve --unique`: a second search, to any goal state but the one that the first has found."""

from collections.abc import Callable

from attrs import evolve

from prodsys.errors import Diagnostic, InputError
from prodsys.ir.model import Cells
from prodsys.native.machine import Ints, Record, Routine
from prodsys.results.answers import Result
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH
from prodsys.search.native.basics import routine
from prodsys.search.options import FIRST
from prodsys.search.space import Function, Space
from prodsys.solving.solver import Solver


class OtherGoal(Record):
    goal: Routine
    known: Ints
    words: int


def solve_uniquely(solver: Solver) -> Result:
    rules = solver.rules
    if rules is None or rules.notation != "rules" or rules.kind != PATH or not rules.model.has_goal:
        raise InputError(f"`--unique` needs a rule file that poses {PATH} to a `goal`")
    if solver.options.wanted != FIRST:
        hint = "`--unique` is about goal states, and `--count` and `--all` are about plans"
        raise InputError(Diagnostic("`--unique` cannot go with `--count` or `--all`", None, hint))
    if solver.direction != "forward":
        raise InputError("`--unique` searches forward, so it takes no `--direction`")
    if solver.strategy and solver.strategy.family in ("irrevocable", "problem reduction"):
        raise InputError(f"`{solver.strategy.name}` cannot go on to another goal, as `--unique` must")
    solver = evolve(solver, symmetry=False)
    return _with_uniqueness(solver.solve(), rules, solver)


def _with_uniqueness(first: Result, rules: RuleSet, solver: Solver) -> Result:
    """`unique` stays None if a search was stopped, or could not prove that there is nothing more to find."""
    if first.status != "solved":
        return evolve(first, unique=False) if first.status == "unsolvable" else first
    if None not in rules.model.goal_codes:  # the goal gives every cell its value
        return evolve(first, unique=True)
    others = rules.starting_at(rules.model.starts)
    others.space = _without_goal(rules.space, first.state._cells)
    second = evolve(solver, subject=others, tracing=None).solve()
    counters = {name: getattr(first, name) + getattr(second, name) for name in ("expanded", "generated", "seconds")}
    both = evolve(first, **counters)
    if second.plans:
        return evolve(both, unique=False, plans=(*first.plans, *second.plans))
    if second.status == "unsolvable":
        return evolve(both, unique=True)
    note = "It is not known whether another goal state can be reached."
    return evolve(both, status="incomplete", reason=second.reason, notes=(*both.notes, note))


def _without_goal(space: Space, known: Cells) -> Space:
    """The analysis of failures is dropped, since it knows only the goal as it is written."""

    def python() -> Callable[[Cells], object]:
        is_goal = space.is_goal.python()
        return lambda state: is_goal(state) and state != known

    def native() -> Routine:
        assert space.packing is not None
        words = space.packing().pack(known)
        return Routine(_is_other_goal, OtherGoal(goal=routine(space.is_goal), known=Ints.of(words), words=len(words)))

    return evolve(space, is_goal=Function(python, native if space.is_goal.native else None), analysis=None)


def _is_other_goal(other: OtherGoal, state: Ints) -> int:
    verdict = other.goal.test(state)
    if verdict != 1:
        return verdict
    for word in range(other.words):
        if state[word] != other.known[word]:
            return 1
    return 0
