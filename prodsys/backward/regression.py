"""Regression for any rule file: a subgoal is taken back through the rules only when it is expanded.

A subgoal is a box and some residual conditions. Residuals could pile up without end, so the longer they are, the more
states a box may have and still be replaced by those in which they hold. That keeps the number of subgoals finite.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import chain, count, product
from math import inf, prod
from typing import NamedTuple

from attrs import evolve

from prodsys.backward.boxes import Boxes, Packed, Spans
from prodsys.backward.lists import WellFormed
from prodsys.backward.residuals import GOAL, Residual, Tester
from prodsys.backward.splits import Origin, Splits
from prodsys.cases.flatten import Flattener
from prodsys.cases.open_values import codes_of
from prodsys.cases.outcomes import Outcome, Runner, Test
from prodsys.cases.partial import Varying
from prodsys.cases.regions import Region, all_codes, holding, hull, interval, is_wide, listed, region_of
from prodsys.ir import build
from prodsys.ir.model import Cells, Model
from prodsys.ir.terms import Const, Variable
from prodsys.search.python.meeting import Subsets
from prodsys.search.space import Arc

MOST_PARTS = 48  # that are split at once for one move, before a residual takes over
_SHARED_PARTS, _LEAST_PARTS = 600, 6  # where there are many moves, they share the first
MOST_GOAL_PARTS = 256
_FEW_STATES = 16  # times a factor that grows with the longest residual: in so few, each state is tested
_EXACT_ROUNDS = 3  # of finding the attainable codes, after which a cell that still gains codes may have any
_KEPT = 1 << 16  # answers


class Wanted(NamedTuple):
    """A subgoal."""

    box: Packed
    residuals: frozenset[Residual] = frozenset()


class _Move(NamedTuple):
    number: int
    splits: Splits
    written: int  # the bits of the cells that it may write
    untouched: int  # the bits of the cells that do not matter to it


def mistakes_of(move: int) -> int:
    """A number for the test that a move, or `GOAL`, makes a mistake. The function is its own inverse."""
    return -3 - move


class Regression:
    """Only states that a start may lead to are considered, unless `from_anywhere`.

    A move that leaves a state as it is may count as a move, which does no harm, unless the regression is `strict`.
    """

    def __init__(
        self, model: Model, check: Callable[[], None], *, strict: bool = False, from_anywhere: bool = False
    ) -> None:
        self.model, self.runner = model, Runner(model, check)
        self.boxes = Boxes(self.runner.sizes)
        self.tester = Tester(self.boxes, self.run)
        self._check, self._is_strict, self._from_anywhere = check, strict or model.has_gains, from_anywhere
        self._lists = WellFormed([each for each in model.variables if self._is_narrow(each)])
        self._guards: dict[int, list[Test]] = {}
        self._alive = self._tests_of_life()
        self._splits = cache(self._new_splits)
        self._origins = lru_cache(_KEPT)(self._find_origins)
        self._tidied = lru_cache(_KEPT)(self._tidy)

    def run(self, move: int, region: Region) -> Outcome:
        """A move into a dead end does not apply. No move is made from one, so only what the move may change counts."""
        if move == GOAL:
            return self.runner.test([(each.term, {}) for each in self.model.goal], region)
        if move < GOAL:
            mistake = self.run(mistakes_of(move), region).mistake
            return Outcome(region if mistake else None, undecided=mistake if isinstance(mistake, Varying) else None)
        if self._alive and move not in self._guards:
            writes = self.runner.run(move, {}).writes
            self._guards[move] = [test for test, reads in self._alive if not reads.isdisjoint(writes)]
        return self.runner.run(move, region, self._guards.get(move, ()))

    def subgoals(self, test: int = GOAL, most: float | None = None) -> list[Wanted]:
        """Those of the goal, or of the `mistakes_of` a move."""
        splits, everything = self._splits(test), self.boxes.everything
        origins = splits.origins(everything, MOST_GOAL_PARTS if most is None else most)
        found = (self._subgoals(test, splits, each, everything, frozenset()) for each in origins)
        return list(dict.fromkeys(chain.from_iterable(found)))

    def mistakes(self) -> list[Wanted]:
        """The subgoals of the states in which the goal or a move makes a mistake."""
        tests = map(mistakes_of, (GOAL, *self.runner.instances))
        return [each for test in tests for each in self.subgoals(test, self._most_parts)]

    def regress(self, wanted: Wanted) -> list[Arc]:
        """Without gains, a subgoal that lies within its parent is no easier, and is left out."""
        found: list[Arc] = []
        (bits, spans), residuals = wanted
        for number, splits, written, untouched in self._moves:
            kept = residuals and frozenset(each.before(number, splits.writes, splits.touches) for each in residuals)
            only_new = kept == residuals and not self._is_strict
            if only_new and not spans and bits & written == written:
                continue
            relevant = Packed(bits | untouched, spans and self._only(spans, splits.touches))
            frame = Packed(bits | written, spans and self._only(spans, self.boxes.wide.keys() - splits.writes))
            for origin in self._origins(number, relevant, only_new):
                if box := self.boxes.intersection(origin.box, frame):
                    earlier = self._subgoals(number, splits, origin._replace(box=box), wanted.box, kept)
                    found += [(number, each, origin.cost) for each in earlier]
        return found

    def predecessors(self, state: Cells) -> list[Arc]:
        """Whole states, found by trying the old values of the cells that each move writes."""
        wanted = self.boxes.packed(region_of(state, self.boxes.sizes))
        return [
            (move.number, earlier, origin.cost)
            for move in self._moves
            for origin in move.splits.origins(wanted, inf)
            for earlier in self.states(origin.box)
        ]

    def states(self, box: Packed) -> Iterator[Cells]:
        """All that lie in a box, are at rest and have well-formed lists."""
        for part in self._points(box, self._lists.lengths):
            tidied = self._tidied(part)
            for state in product(*map(listed, self.boxes.sets(tidied))) if tidied else ():
                self.runner.evaluator.work(1)
                if not (self.model.automatic and self.runner.is_restless(region_of(state, self.boxes.sizes))):
                    yield state

    def holds(self, wanted: Wanted, state: Cells) -> bool:
        return self.tester.is_in(wanted.box, state) and self.meets(wanted, state)

    def meets(self, wanted: Wanted, state: Cells) -> bool:
        """Whether it holds in a state that is known to have its bits."""
        is_in_spans = not wanted.box.spans or self.boxes.in_spans(wanted.box.spans, state)
        return is_in_spans and all(self.tester.holds(each, state) for each in wanted.residuals)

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
        alive, sizes = [test for test, _ in self._alive], self.boxes.sizes
        return [s for s in self.model.starts if self.runner.test(alive, region_of(s, sizes)).region is not None]

    @cached_property
    def attainable(self) -> Region:
        """For each cell, codes among which are all that it can come to hold."""
        sizes = self.boxes.sizes
        if self._from_anywhere or not self.model.starts:
            return {cell: all_codes(size) for cell, size in enumerate(sizes)}
        columns = zip(*self.model.starts, strict=True)
        region = {cell: holding(codes, sizes[cell]) for cell, codes in enumerate(columns)}
        model = self.model  # the automatic rules count as moves, which is quicker than to let them follow each
        runner = Runner(evolve(model.settling, rules=(*model.rules, *model.automatic)), self._check)
        runner = runner if model.automatic else self.runner
        for rounds in count():
            earlier = dict(region)
            for move in runner.instances:
                for cell, value in runner.run(move, dict(region)).writes.items():
                    if (codes := hull(region[cell], codes_of(value, sizes[cell]))) != region[cell]:
                        region[cell] = codes if rounds < _EXACT_ROUNDS else all_codes(sizes[cell])
            if region == earlier:
                break
        return region

    def _tests_of_life(self) -> list[tuple[Test, set[int]]]:
        """A state is no dead end if it passes all these tests. Each comes with the cells that it reads."""
        flattener, tests = Flattener(self.model, check=self._check), []
        for deadend in self.model.deadends:
            for part, names in flattener.conjuncts(deadend, "or"):
                test = build.apply("not", part.term), names
                with self.runner.evaluator.watching() as reads:
                    self.runner.test([test], {})
                tests.append((test, reads))
        return tests

    @cached_property
    def _moves(self) -> list[_Move]:
        """A rank may read the state before the move, which is unknown. Those that are constants order the rules."""
        boxes, moves = self.boxes, []
        ranks = {move: rule.rank for move, (rule, _) in self.runner.instances.items()}
        for number in sorted(ranks, key=lambda move: ranks[move].low if isinstance(ranks[move], Const) else 0):
            if (splits := self._splits(number)).applies:
                untouched = boxes.everything.bits & ~boxes.mask(splits.touches)
                moves.append(_Move(number, splits, boxes.mask(splits.writes), untouched))
        return moves

    @cached_property
    def _most_parts(self) -> int:
        weight = len(self.runner.instances) * (4 if self.model.automatic else 1)
        return min(max(_SHARED_PARTS // max(weight, 1), _LEAST_PARTS), MOST_PARTS)

    def _new_splits(self, move: int) -> Splits:
        return Splits(self.runner, self.boxes, partial(self.run, move), self.attainable, self._is_strict and move >= 0)

    def _find_origins(self, move: int, wanted: Packed, only_new: bool) -> list[Origin]:
        return self._splits(move).origins(wanted, self._most_parts, only_new)

    def _only(self, spans: Spans, cells: Container[int]) -> Spans:
        """With every other wide cell free."""
        choices = zip(self.boxes.wide, spans, self.boxes.everything.spans, strict=True)
        return tuple(span if cell in cells else free for cell, span, free in choices)

    def _subgoals(
        self, move: int, splits: Splits, origin: Origin, wanted: Packed, residuals: frozenset[Residual]
    ) -> Iterable[Wanted]:
        """What an origin comes to: one subgoal, unless it has no state or its residuals are settled."""
        box = self._tidied(origin.box) if self._lists.lengths or self.model.automatic else origin.box
        if box is None:
            return ()
        if not origin.is_exact:
            others = self.boxes.everything.bits & ~self.boxes.mask(splits.writes)
            gives = Packed(wanted.bits | others, self._only(wanted.spans, splits.writes))
            residuals |= {Residual((), move, origin.cost, gives, splits.touches)}
        if not residuals:
            return (Wanted(box),)
        cells, sets = sorted(frozenset().union(*(each.reads for each in residuals))), self.boxes.sets(box)
        longest = 1 + max(len(each.first) for each in residuals)
        if prod(len(listed(sets[cell])) for cell in cells) > _FEW_STATES * min(4**longest, 16 + longest**2 // 16):
            return (Wanted(box, residuals),)
        fitting = []
        for part in self._points(box, cells):
            state = tuple(listed(codes)[0] for codes in self.boxes.sets(part))
            if all(self.tester.holds(each, state) for each in residuals):
                fitting.append(part)
        return map(Wanted, self.boxes.merged(fitting, cells))

    def _points(self, box: Packed, cells: Sequence[int]) -> Iterator[Packed]:
        """The parts of a box in which each of these cells has one code."""
        sets, sizes = self.boxes.sets(box), self.boxes.sizes
        for codes in product(*(listed(sets[cell]) for cell in cells)):
            fixed = {cell: interval(code, code, sizes[cell]) for cell, code in zip(cells, codes, strict=True)}
            if part := self.boxes.intersection(box, self.boxes.packed(fixed)):
                yield part

    def _tidy(self, box: Packed) -> Packed | None:
        """With all that follows for its lists. None if it has no state with well-formed lists that is at rest."""
        for region in self._lists.boxes([dict(enumerate(self.boxes.sets(box)))]):
            if all(region.values()) and not (self.model.automatic and self.runner.is_restless(region)):
                return self.boxes.packed(region)
        return None

    def _is_narrow(self, variable: Variable) -> bool:
        return not is_wide(variable.codes) and not (variable.members and is_wide(variable.members.codes))
