"""The abstraction: cases over digits, such that every plan of the rules is a plan of the cases and costs no less there.

So whatever is admissible there is admissible for the rules. Dead ends are ignored, and a move that would be a run-time
mistake counts as impossible. Every rule set for a path has an abstraction, and more effort makes a closer one.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import log
from typing import NamedTuple

from attrs import evolve

from prodsys.cases.case import Box, Case, Effect, TooManyCases, sizes_of
from prodsys.cases.flatten import MOST_CASES, Flattener
from prodsys.cases.ground import Ground, GroundModel
from prodsys.cases.regions import is_wide
from prodsys.heuristics.abstraction.goal import Cover, goal_regions
from prodsys.heuristics.abstraction.intervals import Intervals, intervals_for
from prodsys.heuristics.abstraction.loose import LooseCases
from prodsys.ir.effects import assignments, terms_of
from prodsys.ir.model import Model, Rule
from prodsys.ir.terms import Variable
from prodsys.ir.walk import variables_read


class Effort(NamedTuple):
    """In steps, each of which is about one operator, evaluated once."""

    flattening: int
    running: int  # of the rules that did not flatten


class Abstraction(NamedTuple):
    intervals: Intervals
    sizes: Sequence[int]  # how many digits each cell has
    cases: Sequence[Case]  # with no guards and no mistakes
    goal: Sequence[Cover]
    may_flatten: bool = False  # whether more steps of flattening might make it closer
    may_run_on: bool = False  # and whether more steps of running would
    potentials: Mapping[int, Sequence[float]] = {}  # by cell and digit, the gain that the costs take for granted
    times: Sequence[int] = ()  # cells whose greatest code the costs include, although it is already paid for


def abstraction_of(model: Model, effort: Effort, check: Callable[[], None]) -> Abstraction:
    """With gains, some of its costs are negative."""
    if isinstance(model, GroundModel):
        return exact_abstraction(model, effort.flattening, check) or _without_derived_cells(model.ground)
    sizes, regions = sizes_of(model.variables), goal_regions(model, effort.flattening, check)
    intervals = intervals_for(sizes, (region for cover in regions for region in cover))
    cases, others, steps, is_cut_short = list[Case](), list[Rule](), effort.flattening, False
    for rule in model.rules:
        if model.automatic or _uses_wide_cell(rule) or len(cases) > MOST_CASES:
            others.append(rule)
            continue
        # Where a rule has few states to be run in, flattening is likely to end, and is the better use of the steps.
        allowance = steps + (effort.running // len(model.rules) if _has_few_states(rule) else 0)
        flattener = Flattener(evolve(model, rules=(rule,)), overlap=True, steps=allowance, check=check)
        try:
            cases += [case for case in flattener.cases(ranks=False) if not case.mistake]
            steps = min(steps, int(flattener.budget.left))
        except TooManyCases:
            others.append(rule)
            steps, is_cut_short = steps // 4, True
    wanted = {cell for cover in regions for region in cover for cell in region}
    loose = LooseCases(evolve(model, rules=tuple(others)), intervals, wanted, effort.running, check)
    cases += loose.cases()
    goal = [list(map(intervals.of_region, cover)) for cover in regions]
    digits = list(map(intervals.count, range(len(sizes))))
    return Abstraction(intervals, digits, cases, goal, is_cut_short, loose.is_cut_short)


def exact_abstraction(model: Model, steps: int, check: Callable[[], None]) -> Abstraction | None:
    """With no loose case and no intervals, if everything flattens."""
    flattener = Flattener(model, overlap=True, steps=steps, check=check)
    try:
        conjuncts = [each for condition in model.goal for each in flattener.conjuncts(condition)]
        goal = [flattener.cover([conjunct], True, names).boxes for conjunct, names in conjuncts]
        cases = [case for case in flattener.cases(ranks=False) if not case.mistake]
    except TooManyCases:
        return None
    return Abstraction(Intervals(flattener.sizes), flattener.sizes, cases, goal)


def _variables_read(rule: Rule) -> list[Variable]:
    return variables_read([*terms_of(rule.steps), *terms_of(rule.effects), rule.cost])


def _uses_wide_cell(rule: Rule) -> bool:
    written = (assign.variable for assign, _ in assignments(rule.effects))
    return any(is_wide(each.codes) for each in (*_variables_read(rule), *written))


def _has_few_states(rule: Rule) -> bool:
    states = sum(each.size * log(each.codes or 1) for each in _variables_read(rule))
    return log(rule.size or 1) + states <= log(MOST_CASES)


def _without_derived_cells(ground: Ground) -> Abstraction:
    """A test of a derived cell is taken to pass, and an effect that has a guard may happen or not."""

    def stored(box: Box) -> Box:
        return {cell: codes for cell, codes in box.items() if cell < len(ground.sizes)}

    def effects(case: Case) -> Iterator[Effect]:
        yield from (each._replace(guard={}) for each in case.effects)
        yield from (Effect(cell, source=cell) for cell in sorted({each.cell for each in case.effects if each.guard}))

    cases = [case._replace(box=stored(case.box), effects=tuple(effects(case))) for case in ground.cases]
    goal = [[stored(box)] for box in ground.goal]
    return Abstraction(Intervals(ground.sizes), ground.sizes, cases, goal, may_flatten=True)
