"""A model as a space to search backward: it starts from the goal, and its goal is to meet a start.

Where the goal is complete and the rules forget little, its states are ordinary states and its moves are inverse
cases. Otherwise its states are subgoals. Either way a run-time mistake only means that a move does not apply.

A subgoal may be only partly dead. So no plan begins at a dead end, and each case is confined to where it leads to none.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from prodsys.compiler.cases import interpreter
from prodsys.compiler.cases.case import (
    EVERYWHERE,
    Box,
    Case,
    box_of,
    contains,
    every,
    intersection,
    members,
    set_of,
    sizes_of,
)
from prodsys.compiler.cases.confine import Confiner, Constraint
from prodsys.compiler.cases.flatten import MOST_CASES, Flattener, TooManyCases
from prodsys.compiler.cases.forgiving import forgiving_test
from prodsys.compiler.cases.invert import TooLossy, inverted
from prodsys.compiler.cases.partial import MOST_CODES
from prodsys.compiler.cases.regress import Subgoals
from prodsys.compiler.program import Program
from prodsys.compiler.spaces import generated
from prodsys.errors import Diagnostic
from prodsys.language import build, limits
from prodsys.language.model import Cells, Condition, Model
from prodsys.language.terms import Const
from prodsys.search.space import Space

MOST_BITS = 400_000_000  # of all cases together, each the size of a subgoal
_LITTLE_LOSS = 32  # inverse cases for each case
_WIDE, _FEW_GOALS = 256, 1024  # with a cell of so many codes, so many whole states are smaller than subgoals
_INVARIANT_STEPS, _FACT_BOXES = 200_000, 1000


class Backward(NamedTuple):
    space: Space
    cases: list[Case]  # forward, and without mistakes
    goal: list[Box]
    starts: Sequence[Cells]  # those that a plan may begin at
    subgoals: Subgoals | None  # None if the space is made of states
    attainable: Box = EVERYWHERE  # with subgoals, the codes that some start has or some rule gives


def backward(program: Program, check: Callable[[], None]) -> Backward:
    model = program.model
    flattener = Flattener(model, overlap=True, check=check)
    goal, sizes = flattener.goal().boxes, flattener.sizes
    flattener.overlapped = False
    cases, is_wide = _sound(flattener), max(sizes, default=0) > _WIDE
    if sum(_volume(box, sizes) for box in goal) <= (_FEW_GOALS if is_wide else len(goal)):
        with suppress(TooManyCases):
            goals = _states(goal, sizes, model)
            disjoint = _sound(Flattener(model, check=check)) if flattener.overlapped else cases
            return _inverse(program, goal, goals, disjoint, MOST_CASES if is_wide else _LITTLE_LOSS)
    alive = _alive(flattener)
    starts = [s for s in model.starts if all(any(contains(box, s) for box in each.boxes) for each in alive)]
    _require_room(model, len(goal) + len(model.starts))
    subgoals = Subgoals(sizes)
    invariants = list(map(subgoals.fact, _quick(_invariants(model, check))))
    is_refuted = subgoals.refuter(invariants)
    cases = Confiner(sizes, check, lambda box: is_refuted(subgoals.of_box(box))).preserving(cases, alive)
    _require_room(model, len(cases) + len(goal) + len(model.starts))
    attainable = _attainable(model, cases, sizes)
    facts = [*map(subgoals.fact, _quick([[attainable], *(each.boxes for each in alive)])), *invariants]
    return Backward(subgoals.space(goal, cases, starts, facts), cases, goal, starts, subgoals, attainable)


def by_states(program: Program, check: Callable[[], None], *, through_goals: bool = True) -> Backward:
    """Every goal state is listed, and every value that a rule may have forgotten."""
    model = program.model
    flattener = Flattener(model, check=check)
    sizes, goal = flattener.sizes, Flattener(model, overlap=True, check=check).goal().boxes
    goals, cases = _states(goal, sizes, model), _sound(flattener)
    if not through_goals and len(goals) > 1:
        whole = Condition(build.connect("and", (each.term for each in model.goal)), model.goal[0].span)
        unsolved = Constraint(flattener.cover([whole], False, "the goal").boxes, whole.span)
        cases = Confiner(sizes, check).before(cases, unsolved)
    return _inverse(program, goal, goals, cases, MOST_CASES)


def _inverse(program: Program, goal: list[Box], goals: list[Cells], cases: list[Case], loss: int) -> Backward:
    """The cases are disjoint, and may have `loss` inverses each."""
    model, layout, sizes = program.model, program.layout, sizes_of(program.model.variables)
    try:
        inverses = inverted(cases, sizes, min(loss * len(cases), MOST_CASES))
    except TooLossy as lossy:
        rule, _ = model.instance(lossy.args[0])
        message = f"the rule `{rule.name}` forgets too much: its inverses pass the limit of {MOST_CASES:,} cases"
        raise TooManyCases(Diagnostic(message, rule.span)) from None
    barred = [each.term for each in model.deadends] + [build.apply("not", each.term) for each in model.invariants]
    is_barred = generated(lambda native: program.condition(build.connect("or", barred), "barred", native))
    space = Space(
        goals,
        interpreter.successors(inverses, sizes, layout),
        interpreter.membership([box_of(start) for start in model.starts], sizes, layout),
        forgiving_test(is_barred) if barred else None,
        packing=lambda: interpreter.packing(inverses, layout),
    )
    return Backward(space, cases, goal, model.starts, None)


def for_listing(program: Program, check: Callable[[], None]) -> Backward:
    """Subgoals overlap, and so could give one plan twice. And as forward, no plan goes on from a goal."""
    return by_states(program, check, through_goals=False)


def _sound(flattener: Flattener) -> list[Case]:
    """A rank may read the state before the move, which is unknown. Those that are constants still order the rules."""

    def rank(case: Case) -> float:
        term = flattener.model.instance(case.move)[0].rank
        return term.value if isinstance(term, Const) else 0

    return sorted((case for case in flattener.cases(ranks=False) if not case.mistake), key=rank)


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
    return list(dict.fromkeys(state for each in choices for state in product(*each)))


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


def _invariants(model: Model, check: Callable[[], None]) -> Iterator[list[Box]]:
    """The boxes of each conjunct. They only prune, so those that are hard to flatten are left out."""
    for invariant in model.invariants:
        flattener = Flattener(model, overlap=True, steps=_INVARIANT_STEPS, check=check)
        with suppress(TooManyCases):
            for conjunct, names in flattener.conjuncts(invariant):
                yield flattener.cover([conjunct], True, "`invariant`", names).boxes


def _quick(facts: Iterable[Sequence[Box]]) -> list[Sequence[Box]]:
    """The facts that are worth testing. Those of one box become one."""
    several, single = [], EVERYWHERE
    for boxes in facts:
        if len(boxes) == 1 and (both := intersection(single, boxes[0])) is not None:
            single = both
        elif len(boxes) <= _FACT_BOXES and all(boxes):
            several.append(boxes)
    return [[single], *several] if single else several
