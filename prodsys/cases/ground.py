"""A problem that is given as cases, and not derived from rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from itertools import groupby
from operator import attrgetter, or_

from attrs import evolve, frozen

from prodsys.cases.case import EVERYWHERE, Box, Case, contains, members
from prodsys.ir import build
from prodsys.ir.model import Assign, Cells, Condition, Model, Rule, When
from prodsys.ir.terms import Term, Variable

HOLDS = 1 << 1  # the set that asks for a derived cell to be true


@frozen(eq=False)
class Ground:
    """After the cells of a state come *derived* cells, which are never stored.

    Each is 1 where one of its boxes holds, and 0 elsewhere. Its boxes may test the derived cells before it.
    The cases are in order of move. Those of one move may overlap, and agree where they do.
    """

    sizes: Sequence[int]  # of the stored cells
    cases: Sequence[Case]
    goal: Sequence[Box]  # all must hold
    derived: Sequence[Sequence[Box]]

    @staticmethod
    def of(
        sizes: Sequence[int],
        cases: Sequence[Case],
        goal: Iterable[Sequence[Box]],
        derived: Iterable[Sequence[Box]] = (),
    ) -> Ground:
        """Here each part of the goal is a list of boxes, any of which will do."""
        parts, definitions = list[Box](), list(derived)
        for boxes in goal:
            if not all(boxes) or len(boxes) == 1:
                parts.append(boxes[0] if all(boxes) else EVERYWHERE)
            elif len(cells := {cell for box in boxes for cell in box}) == 1:
                parts.append({cell: reduce(or_, (box[cell] for box in boxes)) for cell in cells})
            else:
                parts.append({len(sizes) + len(definitions): HOLDS})
                definitions.append(boxes)
        return Ground(sizes, cases, parts, definitions)

    def extended(self, state: Cells) -> Cells:
        """With its derived cells."""
        cells = list(state)
        for boxes in self.derived:
            cells.append(any(contains(box, cells) for box in boxes))  # type: ignore[arg-type]
        return tuple(cells)

    def relevant(self, keeping_effects: bool) -> Ground:
        """Without the cases that cannot matter to the goal, and perhaps without such effects of the others."""
        depends: dict[int, list[Box]] = defaultdict(list, enumerate(map(list, self.derived), len(self.sizes)))
        for case in self.cases:
            for effect in case.effects:
                depends[effect.cell] += [case.box, effect.guard]
        needed, pending = set[int](), list(self.goal)
        while pending:
            for cell in pending.pop().keys() - needed:
                needed.add(cell)
                pending += depends[cell]
        cases = [case for case in self.cases if any(effect.cell in needed for effect in case.effects)]
        if keeping_effects or len(needed) == len(self.sizes) + len(self.derived):
            return evolve(self, cases=cases)
        cases = [case._replace(effects=tuple(e for e in case.effects if e.cell in needed)) for case in cases]
        derived = [boxes if cell in needed else () for cell, boxes in enumerate(self.derived, len(self.sizes))]
        return evolve(self, cases=cases, derived=derived)


class Terms:
    """Boxes as conditions of the typed model, in which each variable is one cell."""

    def __init__(self, ground: Ground, variables: Sequence[Variable]) -> None:
        self._ground, self._variables = ground, variables
        self._derived: dict[int, Term] = {}

    def any_of(self, boxes: Iterable[Box]) -> Term:
        return build.connect("or", (build.connect("and", map(self._test, box, box.values())) for box in boxes))

    def _test(self, cell: int, codes: int) -> Term:
        if cell < len(self._variables):
            code = build.read(self._variables[cell], build.const(0))
            return build.connect("or", (build.apply("==", code, build.const(each)) for each in members(codes)))
        if cell not in self._derived:
            self._derived[cell] = self.any_of(self._ground.derived[cell - len(self._variables)])
        truths = (build.apply("not", self._derived[cell]), self._derived[cell])
        return build.connect("or", (truths[each] for each in members(codes)))


@frozen(eq=False, slots=False)
class GroundModel(Model):
    """Its rules only name the moves. What those do is in `ground`, so no code can be generated for them."""

    ground: Ground

    def for_flattening(self) -> tuple[list[Case], list[Rule]]:
        """The cases that are as a flattener would make them; and a rule for each of the other moves."""
        plain, rules, stored = list[Case](), list[Rule](), len(self.variables)
        for _, group in groupby(self.ground.cases, attrgetter("move")):
            first, *others = cases = list(group)
            if others or any(each.guard for each in first.effects) or max(first.box, default=-1) >= stored:
                rules.append(self._rule(cases))
            elif first.effects:
                plain.append(first)
        return plain, rules

    @cached_property
    def _terms(self) -> Terms:
        return Terms(self.ground, self.variables)

    def _rule(self, cases: list[Case]) -> Rule:
        named, any_of = self.instance(cases[0].move)[0], self._terms.any_of
        effects = []
        for case in cases:
            inside = []
            for cell, code, _, _, guard in case.effects:
                assignment = Assign(self.variables[cell], build.const(0), build.const(code), named.span)
                inside.append(When(any_of([guard]), (assignment,)))
            effects.append(When(any_of([case.box]), tuple(inside)))
        steps = (Condition(any_of(case.box for case in cases), named.span),)
        cost = build.const(cases[0].cost)
        return evolve(named, first_move=cases[0].move, parameters=(), steps=steps, effects=tuple(effects), cost=cost)
