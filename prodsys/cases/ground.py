"""A problem that is given as cases, and not derived from rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from itertools import chain, groupby
from operator import attrgetter, or_
from typing import Any

from attrs import evolve, frozen

from prodsys.cases.case import EVERYWHERE, Box, Case, contains, is_single, members
from prodsys.cases.derived import Derived
from prodsys.errors import Span
from prodsys.ir import build
from prodsys.ir.model import Assign, Cells, Condition, Model, Rule, When
from prodsys.ir.terms import Term, Variable
from prodsys.ir.walk import closure

HOLDS = 1 << 1  # the set that asks for a derived cell to be true
_MOST_REPEATED, _DEEPEST = 50_000, 40  # boxes and levels, where derived cells are written out


@frozen(eq=False, slots=False)
class Ground:
    """After the cells of a state come *derived* cells, which are never stored.

    Each is 1 where one of its boxes holds, and 0 elsewhere. Its boxes may test the derived cells before it. Cells that
    are defined by one another form a *cycle*: they are neighbours, only ask for one another to be 1, and are 0 unless
    that can be shown without going round.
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

    @cached_property
    def is_strips(self) -> bool:
        """Whether every condition asks for one code of a stored cell, and every effect gives a fixed code."""
        boxes = [*self.goal, *(case.box for case in self.cases)]
        return (
            not self.derived
            and all(is_single(codes) for box in boxes for codes in box.values())
            and not any(effect.guard or effect.source is not None for case in self.cases for effect in case.effects)
        )

    @cached_property
    def axioms(self) -> list[tuple[int, Box]]:
        """Each derived cell with each of its boxes, in order."""
        return [(cell, box) for cell, boxes in enumerate(self.derived, len(self.sizes)) for box in boxes]

    @cached_property
    def cycles(self) -> dict[int, range]:
        """For each cell that is in a cycle, the cells of that cycle."""
        cycles: list[range] = []
        for cell, box in self.axioms:
            if (last := max(box, default=-1)) >= cell:
                known = cycles.pop() if cycles and cell in cycles[-1] else range(cell, cell)
                cycles.append(range(known.start, max(known.stop, last + 1)))
        return {cell: cycle for cycle in cycles for cell in cycle}

    @cached_property
    def waiting(self) -> dict[int, list[int]]:
        """For each cell in a cycle, the numbers of the cycle's axioms that need it."""
        waiting: dict[int, list[int]] = {cell: [] for cell in self.cycles}
        for number, (cell, box) in enumerate(self.axioms):
            for needed in box:
                if needed in self.cycles.get(cell, ()):
                    waiting[needed].append(number)
        return waiting

    def extended(self, state: Cells) -> Cells:
        """With its derived cells. The axioms are tried in order, and again when a cell that they wait for is set."""
        cells, axioms = [*state, *(0 for _ in self.derived)], self.axioms
        pending = list(reversed(range(len(axioms))))
        while pending:
            cell, box = axioms[pending.pop()]
            if not cells[cell] and contains(box, cells):  # type: ignore[arg-type]
                cells[cell] = 1
                pending += self.waiting.get(cell, ())
        return tuple(cells)

    def relevant(self, keeping_effects: bool) -> Ground:
        """Without the cases that cannot matter to the goal, and perhaps without such effects of the others."""
        depends: dict[int, list[Box]] = defaultdict(list, enumerate(map(list, self.derived), len(self.sizes)))
        for case in self.cases:
            for effect in case.effects:
                depends[effect.cell] += [case.box, effect.guard]
        needed = closure(chain(*self.goal), lambda cell: chain(*depends[cell]))
        cases = [case for case in self.cases if any(effect.cell in needed for effect in case.effects)]
        if keeping_effects or len(needed) == len(self.sizes) + len(self.derived):
            return evolve(self, cases=cases)
        cases = [case._replace(effects=tuple(e for e in case.effects if e.cell in needed)) for case in cases]
        derived = [boxes if cell in needed else () for cell, boxes in enumerate(self.derived, len(self.sizes))]
        return evolve(self, cases=cases, derived=derived)


class _TooLarge(Exception):
    pass


class Terms:
    """Boxes as conditions of the typed model, in which each variable is one cell.

    A derived cell is written out as its definition. Where that grows too large, it stays a term of its own.
    """

    def __init__(self, ground: Ground, variables: Sequence[Variable]) -> None:
        self._ground, self._variables = ground, variables
        self._derived: dict[int, Term] = {}
        self._spare_boxes = _MOST_REPEATED + len(ground.axioms)

    def any_of(self, boxes: Iterable[Box], within: tuple[int, ...] = ()) -> Term:
        """`within` are the derived cells that are being written out."""
        tests = ((self._test(cell, codes, within) for cell, codes in box.items()) for box in boxes)
        return build.connect("or", (build.connect("and", each) for each in tests))

    def _test(self, cell: int, codes: int, within: tuple[int, ...]) -> Term:
        if cell < len(self._variables):
            code = build.read(self._variables[cell], build.const(0))
            return build.connect("or", (build.apply("==", code, build.const(each)) for each in members(codes)))
        holds = self._definition(cell, within)
        return build.connect("or", (holds if each else build.apply("not", holds) for each in members(codes)))

    def _definition(self, cell: int, within: tuple[int, ...]) -> Term:
        if within:
            return self._written_out(cell, within)
        if cell not in self._derived:
            try:
                self._derived[cell] = self._written_out(cell, ())
            except _TooLarge:
                self._derived[cell] = Derived(
                    cell, len(self._variables), self._ground.derived, self._reads, low=0, high=1
                )
        return self._derived[cell]

    def _written_out(self, cell: int, within: tuple[int, ...]) -> Term:
        if cell in within:
            return build.FALSE  # no cell holds because of itself
        boxes = self._ground.derived[cell - len(self._variables)]
        self._spare_boxes -= len(boxes)
        if self._spare_boxes < 0 or len(within) == _DEEPEST:
            raise _TooLarge
        return self.any_of(boxes, (*within, cell))

    @cached_property
    def _reads(self) -> tuple[Term, ...]:
        tested = {cell for _, box in self._ground.axioms for cell in box if cell < len(self._variables)}
        return tuple(build.read(self._variables[cell], build.const(0)) for cell in sorted(tested))


class Goal(Sequence[Condition]):
    """The boxes of a goal as conditions. They are made on first use, since a search forward has no need of them."""

    def __init__(self, ground: Ground, variables: Sequence[Variable], spans: Sequence[Span]) -> None:
        self._ground, self._variables, self._spans = ground, variables, spans

    @cached_property
    def _conditions(self) -> list[Condition]:
        terms, boxes = Terms(self._ground, self._variables), self._ground.goal or [EVERYWHERE]
        return [Condition(terms.any_of([box]), span) for box, span in zip(boxes, self._spans, strict=True)]

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, index: Any) -> Any:
        return self._conditions[index]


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

    def as_rules(self) -> list[Rule]:
        """A rule for each move."""
        return [self._rule(list(cases)) for _, cases in groupby(self.ground.cases, attrgetter("move"))]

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
