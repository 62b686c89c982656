"""The work behind `solve --unique`: a second search, to any goal state but the one that the first has found."""

from functools import partial

from attrs import evolve

from prodsys.errors import Diagnostic, InputError
from prodsys.ir import build
from prodsys.ir.model import Cells
from prodsys.results.answers import Result
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH
from prodsys.search.options import FIRST
from prodsys.search.space import Space
from prodsys.solving.solver import Solver
from prodsys.spaces import generated


def solve_uniquely(solver: Solver) -> Result:
    rules = solver.rules
    if rules is None or rules.kind != PATH or not rules.model.has_goal:
        raise InputError(f"`--unique` needs a rule file that poses {PATH} to a `goal`")
    rules.file.require_rules("`--unique`")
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
    others.space = _without_goal(rules, first.state._cells)
    second = evolve(solver, subject=others, tracing=None).solve()
    counters = {name: getattr(first, name) + getattr(second, name) for name in ("expanded", "generated", "seconds")}
    both = evolve(first, **counters)
    if second.plans:
        return evolve(both, unique=False, plans=(*first.plans, *second.plans))
    if second.status == "unsolvable":
        return evolve(both, unique=True)
    note = "It is not known whether another goal state can be reached."
    return evolve(both, status="incomplete", reason=second.reason, notes=(*both.notes, note))


def _without_goal(rules: RuleSet, known: Cells) -> Space:
    """The analysis of failures is dropped, since it knows only the goal as it is written."""
    differences = []
    for variable in (each for each in rules.model.variables if each.size):
        index = build.local("index", 0, variable.size - 1)
        code = build.lookup(build.table("known", known[variable.first : variable.first + variable.size]), index)
        differs = build.apply("!=", build.read(variable, index), code)
        differences.append(build.fold("or", index, build.FALSE, build.const(index.high), differs, build.FALSE))
    goal = build.connect("and", [build.all_of(rules.model.goal), build.connect("or", differences)])
    return evolve(rules.space, is_goal=generated(partial(rules.program.condition, goal, "goal")), analysis=None)
