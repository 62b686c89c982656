"""The spaces that are regressed on demand. They exist on the Python tier only."""

from collections.abc import Callable
from itertools import chain
from math import inf

from attrs import evolve

from prodsys.backward.boxes import Boxes, Packed
from prodsys.backward.moves import GOAL, Moves
from prodsys.backward.posed import Asked, Backward, Reading, barring
from prodsys.backward.regression import Regression, Wanted
from prodsys.cases.case import every, set_of
from prodsys.cases.regions import Codes, all_codes, hull, listed
from prodsys.compiler.program import Program
from prodsys.ir.model import Cells, Model
from prodsys.search.space import Arc, Function, Opposite, Space

_RESIDUES = 251  # by which the two sides of a search tell the codes of a wide cell apart


def of_subgoals(model: Model, check: Callable[[], None]) -> Backward:
    regression = Regression(model, check)
    boxes = regression.boxes
    space = Space(
        regression.subgoals(),
        Function.plain(regression.regress),
        Function.plain(lambda wanted: regression.start_of(wanted) is not None),
        has_gains=model.has_gains,
    )

    def outline(wanted: Wanted) -> int:
        return _outline(boxes, wanted.box)

    def of_state(state: Cells) -> int:
        spans = tuple(range(state[cell], state[cell] + 1) for cell in boxes.wide)
        return _outline(boxes, Packed(boxes.bits_of(state), spans))

    def sets(box: Packed) -> list[Codes]:
        """To allow every attainable code is to ask nothing. But a box of one state stays that state."""
        found = boxes.sets(box)
        if all(len(listed(codes)) == 1 for codes in found):
            return found
        cells = zip(found, regression.attainable.values(), boxes.sizes, strict=True)
        return [all_codes(size) if hull(codes, possible) == codes else codes for codes, possible, size in cells]

    def asked(wanted: Wanted) -> list[Asked]:
        demands = [each for residual in wanted.residuals for each in residual.demands()]
        demands.sort(key=lambda each: (each[0][:-1], each[0][-1], each[1].cost))
        return [Asked(moves, cost, sets(gives)) for moves, (cost, gives) in demands]

    unhurried = Regression(model, lambda: None)  # for what follows a search, which a limit may have ended
    reading = Reading(
        boxes.subgoals,
        lambda space: Opposite(space, Function.plain(of_state), outline, regression.meets),
        unhurried.holds,
        lambda wanted: sets(wanted.box),
        regression.attainable,
        lambda wanted: wanted.box.bits,
        asked,
    )
    return Backward(space, unhurried.moves.step, regression.starts, (), reading)


def of_states(program: Program, check: Callable[[], None], *, for_plans: bool) -> Backward:
    """`explore` claims nothing of the starts, and so takes the invariants as given."""
    model = evolve(program.model, deadends=())
    regression = Regression(model, check, strict=True, from_anywhere=not for_plans)
    boxes = (each.box for each in regression.subgoals(GOAL, inf))
    goals = list(chain.from_iterable(map(regression.states, boxes)))
    final = frozenset(goals if for_plans and not model.has_gains else ())  # a plan goes on from none of these

    def predecessors(state: Cells) -> list[Arc]:
        return [arc for arc in regression.predecessors(state) if arc[1] not in final]

    invariants = () if for_plans else model.invariants
    is_start: Function[object] = Function.plain(frozenset(model.starts).__contains__)
    is_barred = barring(program, invariants)
    space = Space(goals, Function.plain(predecessors), is_start, is_barred, has_gains=model.has_gains)
    return Backward(space, Moves(model, lambda: None).step, model.starts, invariants)


def _outline(boxes: Boxes, box: Packed) -> int:
    """Its bits, and above them the residues that each wide cell may have."""
    bits = box.bits
    for place, span in enumerate(box.spans):
        residues = every(_RESIDUES) if len(span) >= _RESIDUES else set_of(code % _RESIDUES for code in span)
        bits |= residues << boxes.subgoals.bits + place * _RESIDUES
    return bits
