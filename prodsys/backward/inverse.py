"""A model as a space to search backward: it starts from the goal, and its goal is to meet a start.

Where the goal is complete and the rules forget little, its states are ordinary states and its moves are inverse
cases. Otherwise its states are subgoals. Either way a run-time mistake only means that a move does not apply.

A subgoal may be only partly dead. So no plan begins at a dead end, and each case is confined to where it leads to none.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from prodsys.backward.confine import Confiner, Constraint
from prodsys.backward.fallbacks import true_on_mistake
from prodsys.backward.induction import STEPS, Proofs
from prodsys.backward.invert import TooLossy, inverted
from prodsys.backward.lists import WellFormed
from prodsys.backward.regress import regression_space
from prodsys.backward.subgoals import Subgoals
from prodsys.cases import interpreter
from prodsys.cases.case import EVERYWHERE, Box, Case, TooManyCases, box_of, contains, every, members, set_of, sizes_of
from prodsys.cases.flatten import MOST_CASES, Flattener
from prodsys.cases.partial import MOST_CODES
from prodsys.compiler.program import Program
from prodsys.errors import Diagnostic
from prodsys.ir import build
from prodsys.ir.model import Cells, Condition, Model
from prodsys.ir.terms import Const
from prodsys.language import limits
from prodsys.search.space import Space
from prodsys.spaces import generated

MOST_BITS = 400_000_000  # of all cases together, each the size of a subgoal
_LITTLE_LOSS = 32  # inverse cases for each case
_WIDE, _FEW_GOALS = 256, 1024  # with a cell of so many codes, so many whole states are smaller than subgoals


class Backward(NamedTuple):
    space: Space
    cases: list[Case]  # forward, and without mistakes
    goal: list[Box]
    starts: Sequence[Cells]  # those that a plan may begin at
    invariants: Sequence[Condition]  # those that it relies on in whole
    subgoals: Subgoals | None = None  # None if the space is made of states
    attainable: Box = EVERYWHERE  # with subgoals, the codes that some start has or some rule gives


def backward(program: Program, check: Callable[[], None]) -> Backward:
    model = program.model
    flattener = Flattener(model, overlap=True, check=check)
    well_formed = WellFormed(model.variables)
    goal, sizes = well_formed.boxes(flattener.goal().boxes), flattener.sizes
    flattener.overlapped = False
    cases, is_wide = _sound(flattener), max(sizes, default=0) > _WIDE
    if sum(_volume(box, sizes) for box in goal) <= (_FEW_GOALS if is_wide else len(goal)):
        with suppress(TooManyCases):
            goals = _states(goal, sizes, model)
            disjoint = _sound(Flattener(model, check=check)) if flattener.overlapped else cases
            inverses = _inverses(model, disjoint, MOST_CASES if is_wide else _LITTLE_LOSS)
            return _over_states(program, goal, goals, disjoint, inverses, _proved(model, cases, check))
    alive = _alive(flattener)
    starts = [s for s in model.starts if all(any(contains(box, s) for box in each.boxes) for each in alive)]
    _require_room(model, len(goal) + len(model.starts))
    subgoals, living = Subgoals(sizes), [each.boxes for each in alive]
    proofs = Proofs(model, subgoals, cases, lambda: [[_attainable(model, cases, sizes)], *living], check)
    invariants = subgoals.facts([*proofs.covers(), *well_formed.covers()])
    is_refuted = subgoals.refuter(invariants)
    confined = Confiner(sizes, check, lambda box: is_refuted(subgoals.of_box(box))).preserving(cases, alive)
    _require_room(model, len(confined) + len(goal) + len(model.starts))
    attainable = _attainable(model, confined, sizes)
    space = regression_space(subgoals, goal, confined, starts, [*subgoals.facts([[attainable], *living]), *invariants])
    return Backward(space, confined, goal, starts, proofs.invariants(), subgoals, attainable)


def by_states(program: Program, check: Callable[[], None], *, for_plans: bool = False) -> Backward:
    """Every goal state is listed, and every value that a rule may have forgotten.

    A plan goes on from no goal. `explore` claims nothing of the starts, and so takes the invariants as given.
    """
    model = program.model
    flattener = Flattener(model, check=check)
    sizes, goal = flattener.sizes, Flattener(model, overlap=True, check=check).goal().boxes
    goal = WellFormed(model.variables).boxes(goal)
    goals, cases = _states(goal, sizes, model), _sound(flattener)
    invariants = _proved(model, cases, check) if for_plans else model.invariants
    if for_plans and len(goals) > 1:
        whole = Condition(build.connect("and", (each.term for each in model.goal)), model.goal[0].span)
        unsolved = Constraint(flattener.cover([whole], False, "the goal").boxes, whole.span)
        cases = Confiner(sizes, check).before(cases, unsolved)
    return _over_states(program, goal, goals, cases, _inverses(model, cases, MOST_CASES), invariants)


def for_listing(program: Program, check: Callable[[], None]) -> Backward:
    """Subgoals overlap, and so could give one plan twice."""
    return by_states(program, check, for_plans=True)


def _inverses(model: Model, cases: list[Case], loss: int) -> list[Case]:
    """The cases are disjoint, and may have `loss` inverses each."""
    try:
        return inverted(cases, sizes_of(model.variables), min(loss * len(cases), MOST_CASES))
    except TooLossy as lossy:
        rule, _ = model.instance(lossy.args[0])
        message = f"the rule `{rule.name}` forgets too much: its inverses pass the limit of {MOST_CASES:,} cases"
        raise TooManyCases(Diagnostic(message, rule.span)) from None


def _over_states(
    program: Program,
    goal: list[Box],
    goals: list[Cells],
    cases: list[Case],
    inverses: list[Case],
    invariants: Sequence[Condition],
) -> Backward:
    model, layout, sizes = program.model, program.layout, sizes_of(program.model.variables)
    barred = [each.term for each in model.deadends] + [build.apply("not", each.term) for each in invariants]
    barred += WellFormed(model.variables).breaches()
    is_barred = generated(lambda native: program.condition(build.connect("or", barred), "barred", native))
    space = Space(
        goals,
        interpreter.successors(inverses, sizes, layout),
        interpreter.membership([box_of(start) for start in model.starts], sizes, layout),
        true_on_mistake(is_barred) if barred else None,
        packing=lambda: interpreter.packing(inverses, layout),
    )
    return Backward(space, cases, goal, model.starts, invariants)


def _proved(model: Model, cases: list[Case], check: Callable[[], None]) -> list[Condition]:
    """The invariants that a search over states may use."""
    sizes = sizes_of(model.variables)

    def given() -> list[Sequence[Box]]:
        covers: list[Sequence[Box]] = [[_attainable(model, cases, sizes)]]
        with suppress(TooManyCases):
            covers += [each.boxes for each in _alive(Flattener(model, overlap=True, steps=STEPS, check=check))]
        return covers

    if model.invariants:
        with suppress(TooManyCases):
            _require_room(model, len(cases) + len(model.starts))
            return Proofs(model, Subgoals(sizes), cases, given, check).invariants()
    return []


def _sound(flattener: Flattener) -> list[Case]:
    """A rank may read the state before the move, which is unknown. Those that are constants still order the rules."""

    def rank(case: Case) -> float:
        term = flattener.model.instance(case.move)[0].rank
        return term.value if isinstance(term, Const) else 0

    cases = (case for case in flattener.cases(ranks=False) if not case.mistake)
    return sorted(WellFormed(flattener.model.variables).cases(cases), key=rank)


def _volume(box: Box, sizes: Sequence[int]) -> int:
    """The number of its states, or enough of it to pass every limit."""
    volume = 1
    for cell, size in enumerate(sizes):
        volume *= box[cell].bit_count() if cell in box else size
        if volume > limits.STARTS:
            break
    return volume


def _states(goal: Sequence[Box], sizes: Sequence[int], model: Model) -> list[Cells]:
    most = min(limits.STARTS, limits.START_CELLS // max(len(sizes), 1))
    if sum(_volume(box, sizes) for box in goal) > most:
        message = f"this needs a list of the goal states, and there are more than {most:,}, which is the limit"
        raise TooManyCases(Diagnostic(message, model.goal[0].span))
    choices = ([members(box.get(cell, every(size))) for cell, size in enumerate(sizes)] for box in goal)
    states = dict.fromkeys(state for each in choices for state in product(*each))
    return list(filter(WellFormed(model.variables).holds, states))


def _alive(flattener: Flattener) -> list[Constraint]:
    """A state is no dead end if it meets them all. A run-time mistake in `deadend` counts as true."""
    return [
        Constraint(flattener.cover([part], False, "`deadend`", names).boxes, part.span)
        for deadend in flattener.model.deadends
        for part, names in flattener.conjuncts(deadend, "or")
    ]


def _require_room(model: Model, boxes: int) -> None:
    bits = sum(variable.size * (variable.codes + 1) for variable in model.variables)
    if bits > 2 * MOST_CODES or bits * boxes > MOST_BITS:
        largest = max(model.variables, key=lambda variable: variable.size * variable.codes)
        message = f"subgoals would be too large: each has a bit for every value of every cell, {bits:,} in all"
        note = f"`{largest.name}` takes {largest.size * largest.codes:,} of them"
        raise TooManyCases(Diagnostic(message, model.goal[0].span, None, (note,)))


def _attainable(model: Model, cases: Iterable[Case], sizes: Sequence[int]) -> Box:
    """The codes that some start has or some rule gives."""
    codes = [set(column) for column in zip(*model.starts, strict=True)] or [set() for _ in sizes]
    for case in cases:
        for effect in case.effects:
            if effect.source is None:
                codes[effect.cell].add(effect.code)
            elif len(codes[effect.cell]) < sizes[effect.cell]:
                sources = members(case.box.get(effect.source, every(sizes[effect.source])))
                codes[effect.cell].update(map(effect.gives, sources))
    return dict(enumerate(map(set_of, codes)))
