"""The cases of a rule that does not flatten, found by running it on partly known states.

A *loose* case may apply where its move does not, and may have several effects on one cell, of which any one happens.
Its cost is the least that the move may have there.

Each move is first run with every cell unknown. Where that leaves open what a cell gets, the move is run again for each
digit of that cell, with the others unknown: so a sliding robot may stop anywhere along its line. Then the states are
split a little further, by whatever leaves most in doubt. All of that stops at a budget of steps.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce
from itertools import zip_longest
from math import inf
from operator import and_, attrgetter

from prodsys.cases.case import EVERYWHERE, Case, Effect, every, members, set_of
from prodsys.cases.open_values import between
from prodsys.cases.outcomes import Outcome, Runner
from prodsys.cases.partial import Open, Value, Varying, bounds, cause_of, parts, spread
from prodsys.cases.regions import Region, cut_at, split
from prodsys.heuristics.abstraction.evaluator import Forgetful, work_done
from prodsys.heuristics.abstraction.intervals import Intervals
from prodsys.heuristics.abstraction.least_costs import Bound, LeastCosts
from prodsys.ir.model import Model, Rule

Relation = list[int]  # for each old digit of a cell, the set of its possible new digits

_MOST_PARTS = 64  # of a move whose effects are in doubt
_MOST_TESTED_PARTS = 8  # of a move of which only the conditions are
_MOST_PRICED_PARTS = 1024  # of a move whose cost depends on one cell
_MOST_TRIED_CELLS = 4  # with more in doubt, a move can do so much that knowing one of them is of little use
_SPLITTING_SHARE = 16  # splitting mostly gains less than trying each digit does, so it gets one part in so many
_LEAST_STEPS = 20  # of a run
_STEPS_PER_DIGIT = 4  # of a cell that a case writes
_LEEWAY = 2  # how many times its share of the steps a rule may take just to run each instance once


class LooseCases:
    """Those of the model's rules, which share a budget of `steps`. Cells that are `wanted` by the goal get most."""

    def __init__(
        self, model: Model, intervals: Intervals, wanted: Collection[int], steps: int, check: Callable[[], None]
    ) -> None:
        self._model, self._intervals, self._wanted, self._steps = model, intervals, wanted, steps
        self._runner = Runner(model, check)
        self._runner.evaluator = self._evaluator = Forgetful(self._runner.sizes, check)
        self._runner.instances = {}  # there may be too many to list, so each is entered when its turn comes
        self._least_costs = LeastCosts(self._evaluator)
        self.is_cut_short = False  # whether more steps would have told more

    def cases(self) -> list[Case]:
        """Rules with few instances come first, and what they leave of their share of the steps goes to the others."""
        cases = []
        for done, rule in enumerate(sorted(self._model.rules, key=attrgetter("size"))):
            steps = (self._steps - work_done(self._evaluator)) // (len(self._model.rules) - done)
            cases += self._of_rule(rule, work_done(self._evaluator) + steps)
        self.is_cut_short |= self._least_costs.is_cut_short
        return cases

    def _of_rule(self, rule: Rule, limit: int) -> list[Case]:
        """A rule whose instances are too many to be run one by one is run once, with its arguments unknown."""
        cases, needed = list[Case](), _LEAST_STEPS  # by the first runs so far
        for done, (move, arguments) in enumerate(rule.instances()):
            began, moves_left = work_done(self._evaluator), rule.size - done
            if needed * moves_left > (limit - began) * (done + 1) * _LEEWAY and rule.size > 1:
                self.is_cut_short = True
                return self._of_any_move(rule)
            self._runner.instances[move] = rule, arguments
            whole = self._runner.run(move, EVERYWHERE)
            run_steps = (work_done(self._evaluator) - began) // 2 + 1  # a move's first run is made twice
            run_steps += _STEPS_PER_DIGIT * sum(map(self._intervals.count, whole.writes))
            needed += run_steps
            if whole.region is not None:
                is_open = isinstance(whole.cost, Open) and not self._model.has_gains
                least = self._least_costs.of(rule, arguments, limit) if is_open else -inf
                own = self._of_move(move, whole, run_steps, (limit - work_done(self._evaluator)) // moves_left)
                cases += [part for case in own for part in _costing_at_least(case, least)]
        return cases

    def _of_any_move(self, rule: Rule) -> list[Case]:
        unknown = {each.local: between(0, each.codes - 1, cut_at(0)) for each in rule.parameters}
        self._runner.instances[rule.first_move] = rule, unknown
        outcome = self._runner.run(rule.first_move, EVERYWHERE)
        case = None if outcome.region is None else self._case(rule.first_move, outcome, [])
        return [case] if case else []

    def _least(self, cost: Value) -> float:
        """A cost that would be negative is a mistake, unless it stands for a gain."""
        return bounds(cost)[0] if self._model.has_gains else max(bounds(cost)[0], 0)

    def _of_move(self, move: int, whole: Outcome, run_steps: int, steps: int) -> Iterator[Case]:
        """`whole` is its outcome with every cell unknown."""
        began = work_done(self._evaluator)
        known = self._tried(move, whole, steps if whole.writes.keys() & self._wanted else steps // _SPLITTING_SHARE)
        steps = min(steps // _SPLITTING_SHARE, began + steps - work_done(self._evaluator))
        outcomes = self._parts(move, whole, steps // run_steps)
        for part in outcomes:
            tried = {} if part is whole else self._tried(move, part, steps // len(outcomes))
            if case := self._case(move, part, [known, tried]):
                yield case

    def _tried(self, move: int, outcome: Outcome, steps: int) -> dict[int, Relation]:
        """For as many cells in doubt as `steps` allow, what happens to each digit while the other cells are unknown."""
        assert outcome.region is not None
        cells = {cell for cell, value in outcome.writes.items() if isinstance(value, Open)}
        if outcome.undecided and outcome.undecided.cell in self._intervals.starts:
            cells.add(outcome.undecided.cell)
        relations, limit = {}, work_done(self._evaluator) + steps
        self._evaluator.forgets = True
        for cell in sorted(cells, key=self._intervals.count) if len(cells) <= _MOST_TRIED_CELLS else ():
            if relation := self._by_digit(move, outcome.region, cell, limit):
                relations[cell] = relation
        self._evaluator.forgets = False
        return relations

    def _by_digit(self, move: int, region: Region, cell: int, limit: int) -> Relation | None:
        """It gives up as soon as the runs so far show that all of them would take the work past the limit."""
        intervals, began = self._intervals, work_done(self._evaluator)
        digits = members(intervals.of_region(region).get(cell, every(intervals.count(cell))))
        if len(digits) == 1:
            return None
        relation = [0] * intervals.count(cell)
        for done, digit in enumerate(digits):
            if (work_done(self._evaluator) - began) * len(digits) > (limit - began) * (done + 1):
                self.is_cut_short = True
                return None
            found = self._runner.run(move, {**region, cell: intervals.codes(cell, digit)})
            if found.region is not None:
                value = found.writes.get(cell)
                relation[digit] = 1 << digit if value is None else intervals.of_value(cell, value)
        return relation

    def _parts(self, move: int, whole: Outcome, runs: int) -> list[Outcome]:
        """The outcomes in parts of the region, which is split breadth first. Wide cells are left to `_tried`."""
        finished, pending, made = [], [whole], 1
        for outcome in pending:
            assert outcome.region is not None
            for cause, most in _doubts(outcome):
                if cause.cell not in self._intervals.starts:
                    pieces = split(outcome.region, cause, self._runner.sizes)
                    if 1 < len(pieces) <= min(most, runs) - made:
                        made += len(pieces)
                        found = (self._runner.run(move, piece) for piece in pieces)
                        pending += [each for each in found if each.region is not None]
                        break
            else:
                finished.append(outcome)
        return finished

    def _case(self, move: int, outcome: Outcome, tried: Sequence[dict[int, Relation]]) -> Case | None:
        assert outcome.region is not None
        intervals, box, effects = self._intervals, dict(self._intervals.of_region(outcome.region)), list[Effect]()
        for cell in sorted(set(outcome.writes).union(*tried)):
            count, value = intervals.count(cell), outcome.writes.get(cell)
            self._evaluator.work(_STEPS_PER_DIGIT * count)
            relations = [self._relation(cell, value), *(each[cell] for each in tried if cell in each)]
            relation = [reduce(and_, sets) for sets in zip(*relations, strict=True)]
            old_digits = box.get(cell, every(count)) & set_of(old for old in range(count) if relation[old])
            if not old_digits:
                return None
            if old_digits != every(count):
                box[cell] = old_digits
            if isinstance(value, Varying):
                effects.append(self._function_of(cell, value))
            elif value is not None:
                effects += _effects(cell, relation, members(old_digits))
        return Case(move, box, tuple(effects), self._least(outcome.cost)) if effects else None

    def _relation(self, cell: int, value: Value | None) -> Relation:
        """What the value alone says."""
        intervals, count = self._intervals, self._intervals.count(cell)
        if value is None:
            return [1 << digit for digit in range(count)]
        if isinstance(value, Open) and value.shift is not None and value.cause.cell == cell:
            olds = (intervals.codes(cell, digit) for digit in range(count))
            return [intervals.between(cell, old.start + value.shift, old.stop - 1 + value.shift) for old in olds]
        return [intervals.of_value(cell, value)] * count

    def _function_of(self, cell: int, value: Varying) -> Effect:
        table = {old: self._intervals.digit(cell, int(new)) for old, new in spread(value, value.codes)}
        if all(old == new for old, new in table.items()):
            return Effect(cell, source=value.cell)
        entries = tuple(table.get(old, 0) for old in range(self._intervals.count(value.cell)))
        return Effect(cell, source=value.cell, table=entries)


def _costing_at_least(case: Case, least: Bound) -> Iterator[Case]:
    """If the bound depends on a cell, the case is split by that."""
    if not isinstance(least, Varying):
        yield from [case._replace(cost=max(case.cost, least))] if least < inf else []
        return
    for cost, codes in parts(least).items():
        if cost < inf and (common := codes & case.box.get(least.cell, codes)):
            yield case._replace(box={**case.box, least.cell: common}, cost=max(case.cost, cost))


def _doubts(outcome: Outcome) -> Iterator[tuple[Varying, int]]:
    """Ways to split the region, the most promising first, each with the most parts that it is worth."""
    if isinstance(outcome.cost, Varying | Open):
        yield cause_of(outcome.cost), _MOST_PRICED_PARTS if isinstance(outcome.cost, Varying) else _MOST_PARTS
    causes = [value.cause for value in outcome.writes.values() if isinstance(value, Open) and value.shift is None]
    yield from ((cause, _MOST_PARTS) for cause in causes)
    if causes:  # a counter that the move advances often says which step is meant
        yield from ((value, _MOST_PARTS) for value in outcome.writes.values() if isinstance(value, Varying))
    if outcome.undecided:
        yield outcome.undecided, _MOST_TESTED_PARTS


def _effects(cell: int, relation: Relation, old_digits: Sequence[int]) -> list[Effect]:
    """Effects that between them lead from each of the old digits to all its new ones."""
    from_all = reduce(and_, (relation[old] for old in old_digits))
    effects = [Effect(cell, digit) for digit in members(from_all)]
    for layer in zip_longest(*(members(relation[old] & ~from_all) for old in old_digits)):
        table = [0] * len(relation)
        for old, new in zip(old_digits, layer, strict=True):
            table[old] = members(relation[old])[0] if new is None else new
        effects.append(Effect(cell, source=cell, table=tuple(table)))
    return effects
