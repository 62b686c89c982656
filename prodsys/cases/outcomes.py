"""Running a rule instance on a partly known state. Backward search and the derived heuristics both rest on this.

`Runner.run` says what a move may do anywhere in a region, and what to split in order to say more. It never splits by
itself, so each caller splits only as far as its own question needs. In a single state the answer is exact.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from math import inf
from typing import NamedTuple

from prodsys.cases.approximate import Approximator
from prodsys.cases.case import EVERYWHERE, sizes_of
from prodsys.cases.ground import GroundModel
from prodsys.cases.memory import Partners
from prodsys.cases.open_values import between, either, possible, unrelated
from prodsys.cases.partial import Failure, Names, Open, Split, Value, Varying, bounds, cause_of, where
from prodsys.cases.regions import Region
from prodsys.cases.writes import Effects, Writes
from prodsys.ir.model import MOST_FIRINGS, Bind, Model, Rule
from prodsys.ir.terms import Apply, Fold, Let, Term, may_differ

Instance = tuple[Rule, Names]
Test = tuple[Term, Names]

_FEW_ROUNDS = 3  # of automatic rules that may or may not fire, after which a cell that still changes may be anything


class Outcome(NamedTuple):
    """What a move, with the automatic rules that follow it, may do in a region. Every value reads the old state.

    The move may leave a state as it is, and is then no move: see `Runner.changes`.
    """

    region: Region | None  # the part in which it may apply; None if it applies nowhere
    writes: Mapping[int, Value] = {}  # the new code of each cell that it may write
    cost: Value = 0
    undecided: Varying | None = None  # what to split, unless each state of `region` meets the conditions
    mistake: Varying | bool = False  # True if every state makes one; what to split, if some state may


class Runner:
    """`check` is called often, and may raise."""

    def __init__(self, model: Model, check: Callable[[], None] = lambda: None) -> None:
        self.model, self.sizes = model, sizes_of(model.variables)
        self.evaluator = Approximator(self.sizes, check)
        self._partners: dict[int, Partners] = {}
        self._region: Region = EVERYWHERE  # what is left of the region in hand
        self._narrowing: Varying | None = None  # the first test that has ruled out a part of it
        self._undecided: Varying | None = None  # the cause of the first test that is open
        self._names: Names = {}  # of the instance that fired last

    @cached_property
    def instances(self) -> dict[int, Instance]:
        """By move."""
        model = self.model
        return dict(self._instances(model.as_rules() if isinstance(model, GroundModel) else model.rules))

    def run(self, move: int, region: Region, after: Sequence[Test] = ()) -> Outcome:
        """The conditions `after` must hold in the new state, or else the move counts as not applying."""
        evaluator = self.evaluator
        if move not in self._partners:  # a first run shows which cells are compared with many others
            evaluator.partners, evaluator.is_learning = Partners(), True
            try:
                with evaluator.watching():
                    self._attempt(partial(self._fire, *self.instances[move]), EVERYWHERE)
            finally:
                evaluator.is_learning = False
            self._partners[move] = evaluator.partners
        evaluator.partners = self._partners[move]
        return self._attempt(partial(self._move, move, after), region)

    def test(self, conditions: Sequence[Test], region: Region) -> Outcome:
        """Where all the conditions may hold, as the outcome of a move that writes nothing."""
        self.evaluator.partners = Partners()
        return self._attempt(lambda: ({}, 0) if all(self._require(*each) for each in conditions) else None, region)

    def changes(self, writes: Mapping[int, Value], region: Region) -> Value:
        """Whether these writes change the state."""
        evaluator, tests = self.evaluator, list[Varying | Open]()
        for cell, value in writes.items():
            differs: Value
            if (
                isinstance(value, Open)
                and value.shift is not None
                and value.cause.cell == cell
                and not evaluator.changed
            ):
                differs = value.shift
            else:
                differs = evaluator.combine("!=", evaluator.narrowed(value, region), evaluator.cell(cell, region))
            if isinstance(differs, Varying | Open):
                tests.append(differs)
            elif differs:
                return 1
        return 0 if not tests else tests[0] if len(tests) == 1 else Open(0, 1, cause_of(tests[0]))

    def is_restless(self, region: Region) -> bool:
        """Whether an automatic rule surely fires, or makes a mistake, in every state of the region."""
        self.evaluator.partners = Partners()
        for instance in self._automatic:
            outcome = self._attempt(partial(self._fire, *instance), region)
            is_sure = outcome.region == region and not outcome.undecided and not outcome.mistake
            if outcome.mistake is True or (is_sure and self.changes(outcome.writes, region) == 1):
                return True
        return False

    @cached_property
    def _automatic(self) -> list[Instance]:
        return [instance for _, instance in self._instances(self.model.automatic)]

    def _instances(self, rules: Iterable[Rule]) -> Iterator[tuple[int, Instance]]:
        for rule in rules:
            for move, arguments in rule.instances():
                self.evaluator.work(1)
                yield move, (rule, arguments)

    def _attempt(self, work: Callable[[], tuple[Writes, Value] | None], region: Region) -> Outcome:
        evaluator = self.evaluator
        evaluator.doubt, evaluator.is_opaque, self._region, self._undecided = None, False, region, None
        self._narrowing = None
        try:
            found = work()
        except Failure:
            return Outcome(None, mistake=self._narrowing or self._undecided or True)
        finally:
            evaluator.changed = {}
            evaluator.work(1)
        mistake = (self._narrowing or self._undecided or evaluator.doubt) if evaluator.doubt else None
        if found is None:
            return Outcome(None, mistake=mistake or False)
        writes = {cell: evaluator.narrowed(value, self._region) for cell, value in found[0].items()}
        cost = evaluator.narrowed(found[1], self._region)
        return Outcome(self._region, writes, cost, self._undecided or evaluator.doubt, mistake or False)

    def _move(self, move: int, after: Sequence[Test]) -> tuple[Writes, Value] | None:
        if (fired := self._fire(*self.instances[move])) is None:
            return None
        writes, cost = fired
        if self._automatic:
            writes, cost = self._settle(writes, cost)
            if self.changes(writes, self._region) == 0:
                return None
        self.evaluator.changed = writes
        return (writes, cost) if all(self._require(*each) for each in after) else None

    def _fire(self, rule: Rule, names: Names) -> tuple[Writes, Value] | None:
        """One instance by itself. It narrows the region in hand."""
        evaluator = self.evaluator
        for step in rule.steps:
            if isinstance(step, Bind):
                names = evaluator.named(*step, names, self._region)
            elif not self._require(step.term, names):
                return None
        writes = Effects(evaluator, self._region).writes(rule, names)
        if (changes := self.changes(writes, self._region)) == 0:
            return None

        def cost(region: Region) -> Value:
            if rule.rank.may_fail:
                evaluator.value(rule.rank, names, region)
            return evaluator.value(rule.cost, names, region)

        self._names = names
        if not isinstance(changes, Varying | Open) or not (rule.cost.may_fail or rule.rank.may_fail):
            return writes, cost(self._region)
        price = evaluator.given(Open(0, 1, cause_of(changes)), True, cost, self._region)
        return None if price is None else (writes, price)

    def _require(self, term: Term, names: Names, truth: bool = True) -> bool:
        """Narrow the region in hand to where the term may have this truth. False if that is nowhere."""
        evaluator = self.evaluator
        match term:
            case Apply("not", (inner,)):
                return self._require(inner, names, not truth)
            case Let(local, value, body):
                return self._require(body, evaluator.named(local, value, names, self._region), truth)
            case Apply() | Fold() if term.operator == ("and" if truth else "or"):
                try:
                    operands = list(evaluator.operands(term, names, self._region))
                except Split:
                    pass
                else:
                    return all(self._require(*each, truth) for each in operands)
        holds = evaluator.value(term, names, self._region)
        if isinstance(holds, Varying):
            self._region = {**self._region, holds.cell: where(holds, truth)}
            self._narrowing = self._narrowing or holds
        elif isinstance(holds, Open):
            self._undecided = self._undecided or holds.cause
        return isinstance(holds, Varying | Open) or bool(holds) == truth

    def _settle(self, writes: Writes, cost: Value) -> tuple[Writes, Value]:
        """Let the automatic rules fire. Brent's method finds a cycle, as it does in a search."""
        evaluator, marked = self.evaluator, writes
        try:
            for firings in range(1, MOST_FIRINGS + 2):
                evaluator.changed = writes
                try:
                    fired = self._first_automatic()
                except Split as unsure:
                    return self._settle_roughly(writes, cost, unsure.by)
                if fired is None:
                    return writes, cost
                writes = writes | fired[0]
                cost = evaluator.combine("+", evaluator.narrowed(cost, self._region), fired[1])
                if writes == marked:
                    break
                if firings.bit_count() == 1:
                    marked = writes
            raise Failure
        finally:
            evaluator.changed = {}

    def _first_automatic(self) -> tuple[Writes, Value] | None:
        """What the first instance that applies does. Raises `Split` unless that is the same instance everywhere."""
        are_ranked, found = may_differ(rule.rank for rule in self.model.automatic), []
        for instance in self._automatic:
            fired, cause = self._perhaps(instance)
            if cause:
                raise Split(cause)
            if fired and not are_ranked:
                return fired
            if fired:
                rank = self.evaluator.value(instance[0].rank, self._names, self._region)
                if isinstance(rank, Varying | Open):
                    raise Split(rank)
                found.append((rank, fired))
        return min(found, key=lambda each: each[0])[1] if found else None

    def _perhaps(self, instance: Instance) -> tuple[tuple[Writes, Value] | None, Varying | None]:
        """What an instance may do, and what decides whether it does. The region in hand stays as it is."""
        evaluator, outer = self.evaluator, (self._region, self._undecided, self._narrowing)
        earlier, self._undecided, self._narrowing = evaluator.doubt, None, None
        try:
            fired = self._fire(*instance)
            changes = self.changes(fired[0], self._region) if fired else 0
            cause = self._narrowing or self._undecided or (cause_of(changes) if isinstance(changes, tuple) else None)
            if cause and evaluator.doubt is not earlier:
                evaluator.doubt = cause
            return fired, cause if fired else None
        except Failure:
            if not (cause := self._narrowing or self._undecided):
                raise
            evaluator.suspect(cause)
            return None, None
        finally:
            self._region, self._undecided, self._narrowing = outer

    def _settle_roughly(self, writes: Writes, cost: Value, cause: Varying) -> tuple[Writes, Value]:
        """Let any instances fire in any order, until no cell can come to hold anything new."""
        evaluator, earlier = self.evaluator, self.evaluator.doubt
        evaluator.changed = writes = dict(writes)
        (low, high), rounds, has_grown = bounds(evaluator.narrowed(cost, self._region)), 0, True
        while has_grown:
            rounds, has_grown = rounds + 1, False
            for instance in self._automatic:
                try:
                    fired, _ = self._perhaps(instance)
                except Failure:
                    continue
                for cell, new in fired[0].items() if fired else ():
                    old = evaluator.cell(cell, self._region)
                    if not _is_within(new, old):
                        both = either([unrelated(old, cause), unrelated(new, cause)], cause)
                        writes[cell] = both if rounds <= _FEW_ROUNDS else between(0, self.sizes[cell] - 1, cause)
                        has_grown = True
                least, most = bounds(fired[1]) if fired else (0, 0)
                low, high = -inf if least < 0 else low, inf if most > 0 else high
        evaluator.doubt = earlier or cause  # they may never come to rest
        return writes, between(low, high, cause)


def _is_within(new: Value, old: Value) -> bool:
    """Whether the old value already allows all that the new one may be, in every state."""
    if not isinstance(old, Open) or old.line:
        return new == old and not (isinstance(new, Open) and new.line is None)
    values, (low, high) = possible(new), bounds(new)
    if old.among is None:
        return old.low <= low and high <= old.high
    return values is not None and old.among.issuperset(values)
