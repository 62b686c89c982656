"""Regression for any rule file: a subgoal is taken back through the rules only when it is expanded.

A subgoal is a box and some residual conditions. Residuals could pile up without end, so the longer they are, the more
states a box may have and still be replaced by those in which they hold. That keeps the number of subgoals finite.

Subgoals are not decision diagrams. Those need every rule as a diagram before the search begins, and a diagram is no
condition that a trace could show.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import count, product
from math import inf
from typing import NamedTuple

from attrs import evolve

from prodsys.backward.boxes import Boxes, Packed, Spans
from prodsys.backward.lists import WellFormed
from prodsys.backward.moves import GOAL, Moves, mistakes_of
from prodsys.backward.residuals import NONE, All, Demand, Residuals
from prodsys.backward.splits import Origin, Splits
from prodsys.backward.whole_states import states_in
from prodsys.cases.case import members, set_of
from prodsys.cases.open_values import codes_of
from prodsys.cases.outcomes import Runner
from prodsys.cases.regions import Region, all_codes, holding, hull, is_wide, listed, region_of
from prodsys.ir.model import Cells, Model
from prodsys.ir.terms import Const, Variable
from prodsys.search.python.meeting import Subsets
from prodsys.search.space import Arc

MOST_PARTS = 48  # that are split at once for one move, before a residual takes over
_SHARED_PARTS, _LEAST_PARTS = 600, 6  # where there are many moves, they share the first
MOST_GOAL_PARTS = 256
_FEW_STATES = 16
_EXACT_ROUNDS = 3  # of finding the attainable codes, after which a cell that still gains codes may have any
_KEPT = 1 << 15  # answers
_KEPT_PARTS = 50_000  # of all the moves' splits together


class Wanted(NamedTuple):
    """A subgoal."""

    box: Packed
    residuals: All = NONE


class _Move(NamedTuple):
    number: int
    splits: Splits
    writes: int  # a bit for each cell that it may write
    touches: int  # and for each that matters to it
    written: int  # all the bits that the first have in a box
    untouched: int  # and all but those of the second
    is_written: list[bool]  # for each wide cell
    is_touched: list[bool]


class Regression:
    """Only states that a start may lead to are considered, unless `from_anywhere`.

    A move that leaves a state as it is may count as a move, which does no harm, unless the regression is `strict`.
    """

    def __init__(
        self, model: Model, check: Callable[[], None], *, strict: bool = False, from_anywhere: bool = False
    ) -> None:
        self.model, self.moves = model, Moves(model, check)
        self.boxes = Boxes(self.moves.runner.sizes)
        self._runner, self._residuals = self.moves.runner, Residuals(self.moves, self.boxes)
        self._check, self._is_strict, self._from_anywhere = check, strict or model.has_gains, from_anywhere
        self._lists = WellFormed([each for each in model.variables if _is_narrow(each)])
        self._move = cache(self._new_move)
        self._origins = lru_cache(_KEPT)(self._find_origins)
        self._tidied = lru_cache(_KEPT)(self._tidy)
        self._parts = 0  # that the splits of the moves hold

    def subgoals(self, test: int = GOAL, most: float | None = None) -> list[Wanted]:
        """Those of the goal, or of the `mistakes_of` a move."""
        move, everything = self._move(test), self.boxes.everything
        origins = move.splits.origins(everything, MOST_GOAL_PARTS if most is None else most)
        attainable, found = self.boxes.packed(self.attainable), list[Wanted]()
        for origin in origins:
            if box := self.boxes.intersection(origin.box, attainable):
                found += self._subgoals(move, box, _demand(origin, everything), NONE, NONE)
        return list(dict.fromkeys(found))

    def mistakes(self) -> list[Wanted]:
        """The subgoals of the states in which the goal or a move makes a mistake."""
        tests = map(mistakes_of, (GOAL, *self._runner.instances))
        return [each for test in tests for each in self.subgoals(test, self._most_parts)]

    def regress(self, wanted: Wanted) -> list[Arc]:
        """Without gains, a subgoal that lies within its parent is no easier, and is left out."""
        found: list[Arc] = []
        (bits, spans), residuals = wanted
        all_bits, all_spans = self.boxes.everything
        for move in self._moves:
            number, _, writes, _, written, untouched, is_written, is_touched = move
            affected = residuals and frozenset([each for each in residuals if each.reads & writes])
            only_new = not (affected or self._is_strict)
            if only_new and not spans and bits & written == written:
                continue
            relevant = Packed(bits | untouched, spans and _either(is_touched, spans, all_spans))
            if not (origins := self._origins(number, relevant, only_new)):
                continue
            gives = Packed(bits | all_bits & ~written, spans and _either(is_written, spans, all_spans))
            others = residuals - affected if affected else residuals
            for origin in origins:  # it says all there is of the cells that the move touches, and nothing of the rest
                box = Packed(origin.box.bits & (bits | written), spans and _either(is_touched, origin.box.spans, spans))
                for earlier in self._subgoals(move, box, _demand(origin, gives), affected or NONE, others):
                    found.append((number, earlier, origin.cost))
        return found

    def predecessors(self, state: Cells) -> list[Arc]:
        """Whole states, found by trying the old values of the cells that each move writes."""
        wanted = self.boxes.packed(region_of(state, self.boxes.sizes))
        return [
            (move.number, earlier, origin.cost)
            for move in self._moves
            for origin in self._split(move.splits, wanted, inf)
            for earlier in self.states(origin.box)
        ]

    def states(self, box: Packed) -> Iterator[Cells]:
        """All that lie in a box, are at rest and have well-formed lists."""
        for state in states_in(self.boxes.sets(box), self._lists, self._check) if self._tidied(box) else ():
            if not (self.model.automatic and self._runner.is_restless(region_of(state, self.boxes.sizes))):
                yield state

    def holds(self, wanted: Wanted, state: Cells) -> bool:
        return self.boxes.contains(wanted.box, state) and self._residuals.hold(wanted.residuals, state)

    def meets(self, wanted: Wanted, state: Cells) -> bool:
        """Whether it holds in a state that is known to have its bits."""
        is_in_spans = not wanted.box.spans or self.boxes.in_spans(wanted.box.spans, state)
        return is_in_spans and self._residuals.hold(wanted.residuals, state)

    def start_of(self, wanted: Wanted) -> Cells | None:
        """The first start in which it holds."""
        for number in sorted(self._start_bits.disjoint_from(~wanted.box.bits)):
            if self.meets(wanted, self.starts[number]):
                return self.starts[number]
        return None

    @cached_property
    def _start_bits(self) -> Subsets:
        subsets = Subsets()
        for start in self.starts:
            subsets.add(self.boxes.bits_of(start))
        return subsets

    @cached_property
    def starts(self) -> list[Cells]:
        """Those that are not dead ends."""
        return list(filter(self.moves.is_alive, self.model.starts))

    @cached_property
    def attainable(self) -> Region:
        """For each cell, codes among which are all that it can come to hold."""
        model, sizes = self.model, self.boxes.sizes
        if self._from_anywhere or not model.starts:
            return {cell: all_codes(size) for cell, size in enumerate(sizes)}
        columns = zip(*model.starts, strict=True)
        region = {cell: holding(codes, sizes[cell]) for cell, codes in enumerate(columns)}
        runner = self._runner
        if model.automatic:  # they count as moves, which is quicker than to let them follow each
            runner = Runner(evolve(model.settling, rules=(*model.rules, *model.automatic)), self._check)
        for rounds in count():
            earlier = dict(region)
            for move in runner.instances:
                for cell, value in runner.run(move, dict(region)).writes.items():
                    if (codes := hull(region[cell], codes_of(value, sizes[cell]))) != region[cell]:
                        region[cell] = codes if rounds < _EXACT_ROUNDS else all_codes(sizes[cell])
            if region == earlier:
                break
        return region

    @cached_property
    def _moves(self) -> list[_Move]:
        """A rank may read the state before the move, which is unknown. Those that are constants order the rules."""
        ranks = {move: rule.rank for move, (rule, _) in self._runner.instances.items()}
        numbers = sorted(ranks, key=lambda move: ranks[move].low if isinstance(ranks[move], Const) else 0)
        return [move for move in map(self._move, numbers) if move.splits.applies]

    @cached_property
    def _most_parts(self) -> int:
        weight = len(self._runner.instances) * (4 if self.model.automatic else 1)
        return min(max(_SHARED_PARTS // max(weight, 1), _LEAST_PARTS), MOST_PARTS)

    def _new_move(self, number: int) -> _Move:
        boxes, run = self.boxes, partial(self.moves.run, number)
        splits = Splits(self._runner, boxes, run, self.attainable, self._is_strict and number >= 0)
        written, untouched = boxes.mask(splits.writes), boxes.everything.bits & ~boxes.mask(splits.touches)
        wide = ([cell in cells for cell in boxes.wide] for cells in (splits.writes, splits.touches))
        return _Move(number, splits, set_of(splits.writes), set_of(splits.touches), written, untouched, *wide)

    def _find_origins(self, move: int, wanted: Packed, only_new: bool) -> list[Origin]:
        return self._split(self._move(move).splits, wanted, self._most_parts, only_new)

    def _split(self, splits: Splits, wanted: Packed, most: float, only_new: bool = False) -> list[Origin]:
        """Where few questions are alike, the trees of splits would soon take more room than the search."""
        if self._parts > _KEPT_PARTS:
            self._parts = 0
            for move in self._moves:
                move.splits.forget()
        before, origins = splits.size, splits.origins(wanted, most, only_new)
        self._parts += splits.size - before
        return origins

    def _subgoals(
        self, move: _Move, box: Packed, demand: Demand | None, affected: All, others: All
    ) -> Iterable[Wanted]:
        """What an origin comes to: one subgoal, unless it has no state or its residuals are settled.

        The `affected` residuals must hold after the move. The `others` read nothing that it writes.
        """
        tidied: Packed | None = box
        if (demand or affected) and move.splits.changing:  # a residual holds only where its move changes something
            tidied = self.boxes.intersection(box, move.splits.changing)
        if tidied and (self._lists.lengths or self.model.automatic):
            tidied = self._tidied(tidied)
        if tidied is None:
            return ()
        residuals = others
        if demand or affected:
            residuals = others | {self._residuals.of(move.number, move.touches, demand, affected)}
        if not residuals:
            return (Wanted(tidied),)
        reads = longest = 0
        for each in residuals:
            reads, longest = reads | each.reads, max(longest, each.length)
        cells = members(reads)
        if self.boxes.has_more_states(tidied, cells, self._few_states(longest)):
            return (Wanted(tidied, residuals),)
        return map(Wanted, self._where_they_hold(residuals, tidied, cells))

    def _few_states(self, length: int) -> int:
        """In a box of so few, each state is tested.

        Residuals that are reached by different moves count as different, so their number grows by a factor with each
        move. A search with gains must see them all, and is better off with the states at once.
        """
        most = 256 + length**2
        return _FEW_STATES * (most if self.model.has_gains else min(8 ** min(length, 8), most))

    def _where_they_hold(self, residuals: All, box: Packed, cells: Sequence[int]) -> list[Packed]:
        """They read only these cells, so any one code will do for each of the rest."""
        choices = [listed(codes) for codes in self.boxes.sets(box)]
        tried = [codes if cell in cells else codes[:1] for cell, codes in enumerate(choices)]
        return self.boxes.agreeing(box, cells, filter(partial(self._residuals.hold, residuals), product(*tried)))

    def _tidy(self, box: Packed) -> Packed | None:
        """With all that follows for its lists. None if it has no state with well-formed lists that is at rest."""
        for region in self._lists.boxes([dict(enumerate(self.boxes.sets(box)))]):
            if all(region.values()) and not (self.model.automatic and self._runner.is_restless(region)):
                return self.boxes.packed(region)
        return None


def _either(choices: Sequence[bool], yes: Spans, no: Spans) -> Spans:
    return tuple([one if choice else other for choice, one, other in zip(choices, yes, no, strict=True)])


def _demand(origin: Origin, gives: Packed) -> Demand | None:
    """What is left to ask of the move in a state of the origin's box."""
    return None if origin.is_exact else Demand(origin.cost, gives)


def _is_narrow(variable: Variable) -> bool:
    return not is_wide(variable.codes) and not (variable.members and is_wide(variable.members.codes))
