"""The delete relaxation of cases: a cell that gains a value keeps its old ones too.

A *fact* is that a cell has held a code. An *operator* needs some facts and adds others. Whatever is not a plain
conjunction, such as a set of codes or a derived cell, gets a fact of its own, which free operators add.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, count
from math import inf
from typing import NamedTuple

from prodsys.cases.case import Box, Case, allowed, every, intersection, is_single, members, only
from prodsys.cases.ground import HOLDS, Ground
from prodsys.ir.walk import closure

ALWAYS, GOAL, UNUSED = range(3)  # the first facts
MOST_ENTRIES, MOST_NEEDS = 5_000_000, 60_000
_LARGEST_CLAUSE = 256

Facts = tuple[int, ...]


class TooLarge(Exception):
    """The relaxation would not fit its arrays."""


class Operator(NamedTuple):
    needs: Facts  # never empty
    adds: Facts


class Action(NamedTuple):
    """The operators of a case with conditional effects: one payment covers them all."""

    cost: float
    operators: list[Operator]


class Relaxation(NamedTuple):
    facts: int
    cells: dict[int, list[int]]  # the fact for each code of a cell; a cell that is left out does not matter
    actions: list[Action]


def relax(ground: Ground, check: Callable[[], None]) -> Relaxation:
    builder = _Builder(ground, check)
    for case in ground.cases:
        builder.add(case)
    builder.free([fact for box in ground.goal for fact in builder.needs(box)], GOAL)
    builder.define_facts()
    return _simplified(builder)


class _Builder:
    def __init__(self, ground: Ground, check: Callable[[], None]) -> None:
        self.actions: list[Action] = []
        self.facts: dict[Hashable, int] = {}  # most keys are a cell and a set
        self.sizes, self.stored = ground.sizes, len(ground.sizes)
        self._ground, self._check, self._entries = ground, check, 0
        self._undefined: list[tuple[int, int]] = []

    def add(self, case: Case) -> None:
        """A case that reads the value of just one cell is an action for each of its values."""
        if len(sources := {effect.source for effect in case.effects if effect.source is not None}) == 1:
            for code in self._codes(case, source := sources.pop()):
                self._add(case._replace(box={**case.box, source: 1 << code}))
        else:
            self._add(case)

    def _add(self, case: Case) -> None:
        needs, by_condition = self.needs(case.box), defaultdict(list)
        for effect in case.effects:
            guard = tuple(self.needs(effect.guard)) if effect.guard else ()
            if (source := effect.source) is None:
                by_condition[guard].append(self._fact(effect.cell, 1 << effect.code))
                continue
            codes = self._codes(case, source)
            for code in codes:
                condition = (*guard, self._fact(source, 1 << code)) if len(codes) > 1 else guard
                by_condition[condition].append(self._fact(effect.cell, 1 << effect.gives(code)))
        if len(by_condition) > 2 and len(needs) > 2:
            self.free(needs, applies := self._fresh())
            needs = [applies]
        operators = [self._operator([*needs, *condition], adds) for condition, adds in by_condition.items()]
        self.actions.append(Action(case.cost, operators))

    def _codes(self, case: Case, cell: int) -> tuple[int, ...]:
        return members(allowed(case.box, cell, self._ground.sizes))

    def free(self, needs: Iterable[int], fact: int) -> None:
        self.actions.append(Action(0, [self._operator(needs, [fact])]))

    def _operator(self, needs: Iterable[int], adds: Iterable[int]) -> Operator:
        operator = Operator(tuple(sorted(set(needs))) or (ALWAYS,), tuple(adds))
        self._entries += len(operator.needs) + len(operator.adds)
        self._check()
        if self._entries > MOST_ENTRIES:
            raise TooLarge(f"the relaxed rules have more than {MOST_ENTRIES:,} conditions and effects, the limit")
        if len(operator.needs) > MOST_NEEDS:
            raise TooLarge(f"a condition tests more than {MOST_NEEDS:,} cells, which is the limit")
        return operator

    def needs(self, box: Box) -> list[int]:
        return [self._fact(cell, codes) for cell, codes in box.items()]

    def _fresh(self, key: Hashable = None) -> int:
        return self.facts.setdefault(key or object(), UNUSED + 1 + len(self.facts))

    def _fact(self, cell: int, codes: int) -> int:
        if (fact := self.facts.get((cell, codes))) is None:
            fact = self._fresh((cell, codes))
            self._undefined.append((cell, codes))
        return fact

    def define_facts(self) -> None:
        """Add the free operators that lead to each fact that is more than one code of a stored cell."""
        while self._undefined:
            cell, codes = self._undefined.pop()
            for needs in self._ways(cell, codes):
                self.free(needs, self.facts[cell, codes])

    def _ways(self, cell: int, codes: int) -> Iterator[list[int]]:
        if not is_single(codes):
            yield from ([self._fact(cell, 1 << code)] for code in members(codes))
        elif cell >= self.stored and codes == HOLDS:
            yield from map(self.needs, self._ground.derived[cell - self.stored])
        elif cell >= self.stored:
            # The cells of a cycle may all be 0 because of one another, so a box that needs one is taken to fail.
            cycle = self._ground.cycles.get(cell, ())
            boxes = [box for box in self._ground.derived[cell - self.stored] if not any(each in cycle for each in box)]
            yield list(map(self._any_of, self._outside(boxes)))

    def _any_of(self, boxes: list[Box]) -> int:
        fact = self._fresh()
        for box in boxes:
            self.free(self.needs(box), fact)
        return fact

    def _outside(self, boxes: Sequence[Box]) -> list[list[Box]]:
        """The states in none of the boxes, as clauses that must each have a box that holds.

        Clauses that share a cell are multiplied out while they stay small, so that they cannot be met by two codes.
        """
        clauses: dict[int, list[Box]] = {}
        latest: dict[int, int] = {}  # for each cell, a clause that tests it
        for number, box in enumerate(sorted(boxes, key=len)):
            self._check()
            sizes = {cell: self._ground.sizes[cell] if cell < self.stored else 2 for cell in box}
            clause: list[Box] = [{cell: every(size) ^ box[cell]} for cell, size in sizes.items()]
            for other in dict.fromkeys(latest[cell] for cell in box if cell in latest):
                if other in clauses and len(clauses[other]) * len(clause) <= _LARGEST_CLAUSE:
                    clause = _product(clauses.pop(other), clause)
            clauses[number] = clause
            latest |= {cell: number for each in clause for cell in each}
        return list(clauses.values())


def _product(left: list[Box], right: list[Box]) -> list[Box]:
    found: list[Box] = []
    for box in left:
        both = [each for other in right if (each := intersection(box, other)) is not None]
        found += [each for each in ([box] if box in both else both) if each not in found]
    return found


def _simplified(builder: _Builder) -> Relaxation:
    """Without what cannot help to reach the goal, and without actions that repeat a cheaper one."""
    adders: dict[int, list[Facts]] = defaultdict(list)
    for action in builder.actions:
        for needs, adds in action.operators:
            for fact in adds:
                if fact not in needs:
                    adders[fact].append(needs)
    useful = closure([GOAL], lambda fact: chain(*adders[fact]))
    places = {key: fact for key, fact in builder.facts.items() if fact in useful and isinstance(key, tuple)}
    order = dict.fromkeys([ALWAYS, GOAL, UNUSED, *map(places.get, sorted(places)), *sorted(useful)])
    number = dict(zip(order, count()))

    cheapest: dict[tuple[Operator, ...], float] = {}
    for cost, operators in builder.actions:
        kept = []
        for needs, adds in operators:
            if added := {number[fact] for fact in adds if fact in useful and fact not in needs}:
                kept.append(Operator(tuple(sorted(map(number.__getitem__, needs))), tuple(sorted(added))))
        if kept and cost < cheapest.get(key := tuple(kept), inf):
            cheapest[key] = cost
    cells: dict[int, list[int]] = {}
    for (cell, codes), fact in sorted(places.items()):
        if cell < builder.stored and is_single(codes):
            if cell not in cells:
                cells[cell] = [UNUSED] * builder.sizes[cell]
            cells[cell][only(codes)] = number[fact]
    return Relaxation(len(number), cells, [Action(cost, list(operators)) for operators, cost in cheapest.items()])
