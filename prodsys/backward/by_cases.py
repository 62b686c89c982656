"""The backward space of a model whose rules split into cases. It raises `TooManyCases` where they do not.

Where the goal is complete and the rules forget little, its states are ordinary states and its moves are inverse
cases. Otherwise its states are subgoals.

A subgoal may be only partly dead. So no plan begins at a dead end, and each case is confined to where it leads to none.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain

from prodsys.backward.case_regression import converter, regression_space
from prodsys.backward.confine import Confiner, Constraint
from prodsys.backward.induction import STEPS, Proofs
from prodsys.backward.invert import inverted
from prodsys.backward.lists import WellFormed
from prodsys.backward.posed import Backward, Reading, barring
from prodsys.backward.subgoals import Subgoals
from prodsys.backward.whole_states import states_in
from prodsys.cases import interpreter
from prodsys.cases.case import Box, Case, TooManyCases, allowed, box_of, contains, every, members, set_of, sizes_of
from prodsys.cases.flatten import MOST_CASES, Flattener
from prodsys.cases.partial import MOST_CODES
from prodsys.compiler.program import Program
from prodsys.ir import build
from prodsys.ir.model import Cells, Condition, Model
from prodsys.ir.terms import Const
from prodsys.search.space import Opposite, Space

MOST_BITS = 400_000_000  # of all cases together, each the size of a subgoal
_LITTLE_LOSS = 32  # inverse cases for each case
_WIDE, _FEW_GOALS = 256, 1024  # with a cell of so many codes, so many whole states are smaller than subgoals


def backward(program: Program, check: Callable[[], None]) -> Backward:
    """Where there are too many cases, most may be for states that break an invariant. Those can be left out.

    The first state that breaks an invariant follows one that breaks none, so the other cases are enough to prove it.
    """
    try:
        return _backward(program, check)
    except TooManyCases:
        if not (assumed := _simple_invariants(program.model, check)):
            raise
    subgoals = Subgoals(sizes_of(program.model.variables))
    is_refuted = subgoals.refuter(subgoals.facts(chain.from_iterable(assumed.values())))
    back = _backward(program, check, lambda box: is_refuted(subgoals.of_box(box)))
    if not assumed.keys() <= set(back.invariants):
        raise TooManyCases  # an invariant that was assumed could not be proved
    return back


def _simple_invariants(model: Model, check: Callable[[], None]) -> dict[Condition, list[list[Box]]]:
    """Those whose parts are quickly split into boxes, with the boxes of each part."""
    simple = {}
    for invariant in model.invariants:
        flattener = Flattener(model, overlap=True, steps=STEPS // 10, check=check)
        with suppress(TooManyCases):
            _require_room(flattener.sizes, 1)
            parts = flattener.conjuncts(invariant)
            simple[invariant] = [flattener.cover([part], True, names).boxes for part, names in parts]
    return simple


def _backward(
    program: Program, check: Callable[[], None], is_impossible: Callable[[Box], bool] | None = None
) -> Backward:
    model = program.model
    flattener = Flattener(model, overlap=True, check=check)
    well_formed = WellFormed(model.variables)
    goal, sizes = well_formed.boxes(flattener.goal().boxes), flattener.sizes
    flattener.overlapped = False
    cases, is_wide = _sound(flattener, is_impossible), max(sizes, default=0) > _WIDE
    if sum(_volume(box, sizes) for box in goal) <= (_FEW_GOALS if is_wide else len(goal)):
        with suppress(TooManyCases):
            goals = _states(goal, sizes, model, check)
            disjoint = _sound(Flattener(model, check=check), is_impossible) if flattener.overlapped else cases
            inverses = _inverses(model, disjoint, MOST_CASES if is_wide else _LITTLE_LOSS)
            return _over_states(program, goals, disjoint, inverses, _proved(model, cases, check))
    alive = _alive(flattener)
    starts = [s for s in model.starts if all(any(contains(box, s) for box in each) for each in alive)]
    _require_room(sizes, len(goal) + len(model.starts))
    subgoals = Subgoals(sizes)
    proofs = Proofs(model, subgoals, cases, lambda: [[_attainable(model, cases, sizes)], *alive], check)
    invariants = subgoals.facts([*proofs.covers(), *well_formed.covers()])
    is_refuted = subgoals.refuter(invariants)
    confined = Confiner(sizes, check, lambda box: is_refuted(subgoals.of_box(box))).preserving(cases, alive)
    _require_room(sizes, len(confined) + len(goal) + len(model.starts))
    attainable = _attainable(model, confined, sizes)
    space = regression_space(subgoals, goal, confined, starts, [*subgoals.facts([[attainable], *alive]), *invariants])
    opposite = partial(Opposite, as_subgoal=converter(subgoals, program.layout))
    reading = Reading(subgoals, opposite, subgoals.holds, subgoals.sets, attainable)
    return Backward(space, _stepping(confined), starts, proofs.invariants(), reading)


def by_states(program: Program, check: Callable[[], None], *, for_plans: bool = False) -> Backward:
    """Every goal state is listed, and every value that a rule may have forgotten.

    A plan goes on from no goal. `explore` claims nothing of the starts, and so takes the invariants as given.
    """
    model = program.model
    flattener = Flattener(model, check=check)
    sizes, goal = flattener.sizes, Flattener(model, overlap=True, check=check).goal().boxes
    goal = WellFormed(model.variables).boxes(goal)
    goals, cases = _states(goal, sizes, model, check), _sound(flattener)
    invariants = _proved(model, cases, check) if for_plans else model.invariants
    if for_plans and len(goals) > 1:
        whole = Condition(build.connect("and", (each.term for each in model.goal)), model.goal[0].span)
        unsolved = flattener.cover([whole], False).boxes
        cases = Confiner(sizes, check).before(cases, unsolved)
    return _over_states(program, goals, cases, _inverses(model, cases, MOST_CASES), invariants)


def _inverses(model: Model, cases: list[Case], loss: int) -> list[Case]:
    """The cases are disjoint, and may have `loss` inverses each."""
    return inverted(cases, sizes_of(model.variables), min(loss * len(cases), MOST_CASES))


def _over_states(
    program: Program,
    goals: list[Cells],
    cases: list[Case],
    inverses: list[Case],
    invariants: Sequence[Condition],
) -> Backward:
    model, layout, sizes = program.model, program.layout, sizes_of(program.model.variables)
    space = Space(
        goals,
        interpreter.successors(inverses, sizes, layout),
        interpreter.membership([box_of(start) for start in model.starts], sizes, layout),
        barring(program, invariants),
        packing=lambda: interpreter.packing(inverses, layout),
    )
    return Backward(space, _stepping(cases), model.starts, invariants)


def _stepping(cases: Sequence[Case]) -> Callable[[Cells, int], Cells | None]:
    @cache
    def of_move(move: int) -> list[Case]:
        return [each for each in cases if each.move == move]

    def step(state: Cells, move: int) -> Cells | None:
        return next((interpreter.apply(each, state) for each in of_move(move) if contains(each.box, state)), None)

    return step


def _proved(model: Model, cases: list[Case], check: Callable[[], None]) -> list[Condition]:
    """The invariants that a search over states may use."""
    sizes = sizes_of(model.variables)

    def given() -> list[Sequence[Box]]:
        covers: list[Sequence[Box]] = [[_attainable(model, cases, sizes)]]
        with suppress(TooManyCases):
            covers += _alive(Flattener(model, overlap=True, steps=STEPS, check=check))
        return covers

    if model.invariants:
        with suppress(TooManyCases):
            _require_room(sizes, len(cases) + len(model.starts))
            return Proofs(model, Subgoals(sizes), cases, given, check).invariants()
    return []


def _sound(flattener: Flattener, is_impossible: Callable[[Box], bool] | None = None) -> list[Case]:
    """A rank may read the state before the move, which is unknown. Those that are constants still order the rules."""

    def rank(case: Case) -> float:
        term = flattener.model.instance(case.move)[0].rank
        return term.value if isinstance(term, Const) else 0

    flattener.is_impossible = is_impossible
    cases = [case for case in flattener.cases(ranks=False) if not case.mistake]
    flattener.is_impossible = None
    return sorted(WellFormed(flattener.model.variables).cases(cases), key=rank)


def _volume(box: Box, sizes: Sequence[int]) -> int:
    """The number of its states, or enough of it to pass every limit."""
    volume = 1
    for cell, size in enumerate(sizes):
        volume *= box[cell].bit_count() if cell in box else size
        if volume > MOST_CASES:
            break
    return volume


def _states(goal: Sequence[Box], sizes: Sequence[int], model: Model, check: Callable[[], None]) -> list[Cells]:
    lists = WellFormed(model.variables)
    sets = ([allowed(box, cell, sizes) for cell in range(len(sizes))] for box in goal)
    return list(dict.fromkeys(state for each in sets for state in states_in(each, lists, check)))


def _alive(flattener: Flattener) -> list[Constraint]:
    """A state is no dead end if it meets them all. A run-time mistake in `deadend` counts as true."""
    return [
        flattener.cover([part], False, names).boxes
        for deadend in flattener.model.deadends
        for part, names in flattener.conjuncts(deadend, "or")
    ]


def _require_room(sizes: Sequence[int], boxes: int) -> None:
    bits = sum(sizes) + len(sizes)
    if bits > 2 * MOST_CODES or bits * boxes > MOST_BITS:
        raise TooManyCases  # subgoals with a bit for every code would be too large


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
