"""Deriving cases: run each rule instance on unknown cells, and cut the box wherever a test is undecided.

Nothing is flattened before it is asked for. Past a limit, `TooManyCases` is raised.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import prod
from typing import NamedTuple, TypeVar

from prodsys.cases.case import EVERYWHERE, Box, Case, Effect, TooManyCases, allowed, sizes_of
from prodsys.cases.case_writes import Writer, Writes, closed
from prodsys.cases.evaluator import Evaluator
from prodsys.cases.ground import GroundModel
from prodsys.cases.memory import Partners
from prodsys.cases.partial import Failure, Names, Split, Varying, exact, spread
from prodsys.ir.budget import Budget
from prodsys.ir.effects import assignments
from prodsys.ir.model import Bind, Condition, Model, Rule
from prodsys.ir.terms import Apply, Fold, Let, Number, Term

T = TypeVar("T")

MOST_CASES = 100_000
MOST_STEPS = 2_000_000  # a step is about one operator, evaluated once

Truths = list[tuple[Box, bool | None]]  # None stands for a run-time mistake


class Cover(NamedTuple):
    """Where a condition holds, and where testing it is a run-time mistake."""

    boxes: list[Box]
    mistakes: list[Box]


def _assigned(rule: Rule) -> set[range]:
    """The cells of each variable that it writes to."""
    variables = {assign.variable for assign, _ in assignments(rule.effects)}
    return {range(each.first, each.first + each.size) for each in variables}


def _without(truths: Truths, unwanted: bool) -> Truths:
    """The parts that make a mistake always stay."""
    return [(box, truth) for box, truth in truths if truth is not unwanted]


class Flattener:
    """All that one flattener does shares a budget of `steps`. `check` is called often, and may raise.

    The boxes of one rule instance or condition are disjoint, unless they may `overlap`. Then `a or b` is the boxes
    of `a` and the boxes of `b`, which are fewer and larger, and a mistake may be reported where there is none.
    """

    def __init__(
        self, model: Model, *, overlap: bool = False, steps: int = MOST_STEPS, check: Callable[[], None] = lambda: None
    ) -> None:
        self.model = model
        self.sizes = sizes_of(model.variables)
        self.budget = Budget(steps, check, TooManyCases)
        self.overlapped = False  # whether it has made use of `overlap`
        self.is_impossible: Callable[[Box], bool] | None = None  # such a box is split no further, but is a mistake
        self._overlap, self._steps = overlap, steps
        self.evaluator = Evaluator(self.sizes, self.budget)

    def cases(self, ranks: bool = True) -> list[Case]:
        """By move, and with no guarded effects. Dead ends are not left out. Without `ranks`, every rank is 0."""
        model = self.model
        if model.automatic:  # they may fire any number of times after a move
            raise TooManyCases
        cases, rules = model.for_flattening() if isinstance(model, GroundModel) else ([], model.rules)
        for rule in rules:
            if rule.kind != "then":  # it leads to several states
                raise TooManyCases
            with self._afresh(_assigned(rule)):
                instances, left = prod(parameter.codes for parameter in rule.parameters), self.budget.left
                self.budget.spend(instances)
                for move, arguments in rule.instances():
                    self.evaluator.partners = Partners()
                    for case in self._instance(rule, move, {**arguments}, ranks):
                        cases.append(case)
                        self._limit(len(cases))
                        self._foresee(left - self.budget.left, (move - rule.first_move + 1) / instances)
        return sorted(cases, key=lambda case: case.move)

    def goal(self) -> Cover:
        """Dead ends are not left out."""
        return self.cover(self.model.goal, True)

    def cover(self, conditions: Sequence[Condition], truth: bool, names: Names | None = None) -> Cover:
        """Where each of the conditions has this truth."""
        found = Cover([], [])
        with self._afresh(set()):
            for box, met in self._steps_of(conditions, names or {}, truth):
                (found.mistakes if met is None else found.boxes).append(box)
                self._limit(len(found.boxes))
        return found

    def conjuncts(self, condition: Condition, operator: str = "and") -> Iterator[tuple[Condition, Names]]:
        """A condition taken apart at each `and` and `all`, for `cover`. With "or", the conjuncts of its negation."""
        pending: list[tuple[Term, Names]] = [(condition.term, {})]
        while pending:
            term, names = pending.pop()
            if isinstance(term, Apply | Fold) and term.operator == operator:
                try:
                    pending += reversed(list(self.evaluator.operands(term, names, EVERYWHERE)))
                    continue
                except (Split, Failure, TooManyCases):
                    pass
            yield Condition(term, condition.span), names

    def _instance(self, rule: Rule, move: int, arguments: Names, ranks: bool) -> Iterator[Case]:
        for passed, names in self._steps_of(rule.steps, arguments, True):
            if names is None:
                yield Case(move, passed, (), mistake=True)
                continue
            for box, writes in self._cover(passed, partial(self._writes, rule, names)):
                if writes is None:
                    yield Case(move, box, (), mistake=True)
                elif effects := self._effects(writes, box):
                    for part, price in self._cover(box, partial(self._price, rule, names, ranks)):
                        narrowed = effects
                        if part is not box:
                            narrowed = self._effects(self._writes(rule, names, part), part)
                        if narrowed:
                            yield Case(move, part, narrowed, *(price or (0, 0)), mistake=price is None)

    def _price(self, rule: Rule, names: Names, ranks: bool, box: Box) -> tuple[Number, Number]:
        cost = exact(self.evaluator.value(rule.cost, names, box))
        rank = self.evaluator.value(rule.rank, names, box) if ranks or rule.rank.may_fail else 0
        return cost + 0, exact(rank) if ranks else 0  # the sum makes a number of a truth value

    def _steps_of(
        self, steps: Sequence[Bind | Condition], names: Names, truth: bool
    ) -> Iterator[tuple[Box, Names | None]]:
        """The boxes that pass every step, with their names; and with None, those that make a mistake."""
        pending: list[tuple[int, Box, Names | None]] = [(0, EVERYWHERE, names)]
        while pending:
            done, box, known_names = pending.pop()
            if known_names is None or done == len(steps):
                yield box, known_names
            elif isinstance(step := steps[done], Bind):
                bound = self._cover(box, partial(self.evaluator.named, *step, known_names))
                pending += [(done + 1, part, inner) for part, inner in bound][::-1]
            else:
                tested = self._test(step.term, known_names, box, truth)
                pending += [(done + 1, part, None if met is None else known_names) for part, met in reversed(tested)]

    def _test(self, term: Term, names: Names, box: Box, wanted: bool | None) -> Truths:
        """The parts of the box that make a mistake, and those where the term is `wanted`: with None, all."""
        self.evaluator.work(1)
        found: Truths = []
        match term:
            case Apply("not", (inner,)):
                tested = self._test(inner, names, box, None if wanted is None else not wanted)
                return [(part, None if truth is None else not truth) for part, truth in tested]
            case Apply("if", (condition, yes, no)) if not self._is_simple(term, names, box):
                for part, truth in self._test(condition, names, box, None):
                    found += [(part, None)] if truth is None else self._test(yes if truth else no, names, part, wanted)
            case Let(local, value, body):
                for part, bound in self._cover(box, partial(self.evaluator.named, local, value, names)):
                    found += [(part, None)] if bound is None else self._test(body, bound, part, wanted)
            case Apply("and" | "or" as name) | Fold("and" | "or" as name) if self._by_operand(term, names, box, wanted):
                for part, each in self._cover(box, lambda b: list(self.evaluator.operands(term, names, b))):
                    found += [(part, None)] if each is None else self._connective(each, name == "or", part, wanted)
            case _:
                for part, result in self._cover(box, partial(closed, self.evaluator, term, names)):
                    pieces = self.evaluator.cut(part, result) if isinstance(result, Varying) else [(part, result)]
                    found += [(piece, None if truth is None else bool(truth)) for piece, truth in pieces]
                return found if wanted is None else _without(found, not wanted)
        return found

    def _connective(self, operands: list[tuple[Term, Names]], decisive: bool, box: Box, wanted: bool | None) -> Truths:
        """An `and`, which a false operand decides, or an `or`, which a true one does."""
        undecided = not decisive
        found: Truths = []
        pending = [(0, box)]
        while pending:
            done, box = pending.pop()
            if done == len(operands):
                if wanted is not decisive:
                    found.append((box, undecided))
                continue
            if wanted is decisive and self._overlap:
                tested = self._test(*operands[done], box, wanted)
                if all(truth is not None for _, truth in tested):
                    found += tested
                    self.overlapped = True
                    if all(part != box for part, _ in tested):
                        pending.append((done + 1, box))
                    continue
            tested = self._test(*operands[done], box, None if wanted is decisive else wanted)
            found += _without(tested, undecided)
            pending += [(done + 1, part) for part, truth in reversed(tested) if truth is undecided]
        return found

    def _by_operand(self, term: Apply | Fold, names: Names, box: Box, wanted: bool | None) -> bool:
        """Whether to test the operands of an `and` or `or` one by one."""
        needs_all_operands = wanted is (term.operator == "and")
        return needs_all_operands or not self._is_simple(term, names, box)

    def _is_simple(self, term: Term, names: Names, box: Box) -> bool:
        """Whether it depends on one cell at most."""
        try:
            closed(self.evaluator, term, names, box)
        except (Split, Failure):
            return False
        return True

    def _writes(self, rule: Rule, names: Names, box: Box) -> Writes:
        return Writer(self.evaluator, box).writes(rule, names)

    def _cover(self, box: Box, attempt: Callable[[Box], T]) -> Iterator[tuple[Box, T | None]]:
        def if_possible(part: Box) -> T:
            if self.is_impossible and self.is_impossible(part):
                raise Failure
            return attempt(part)

        return self.evaluator.cover(box, if_possible if self.is_impossible else attempt)

    def _effects(self, writes: Writes, box: Box) -> tuple[Effect, ...]:
        """Without those that are sure to change nothing."""
        effects = []
        for cell, value in writes.items():
            self.evaluator.work(2)
            if not isinstance(value, Varying):
                if allowed(box, cell, self.sizes) != 1 << int(value):
                    effects.append(Effect(cell, int(value)))
                continue
            self.evaluator.work(self.sizes[value.cell] // 8)
            table, changes = [0] * self.sizes[value.cell], False
            for old, new in spread(value, value.codes):
                table[old] = new = old if new is None else int(new)
                changes = changes or new != old
            if changes:
                effects.append(Effect(cell, source=value.cell, table=tuple(table)))
            elif value.cell != cell:
                effects.append(Effect(cell, source=value.cell))
        return tuple(effects)

    def _limit(self, cases: int) -> None:
        if cases > MOST_CASES:
            raise TooManyCases

    def _foresee(self, spent: float, share: float) -> None:
        """Give up early on a rule of which this share has taken so many steps that the rest has no chance."""
        if spent > self._steps / 8 and spent / share > 3 * self._steps:
            self.budget.spend(self._steps)

    @contextmanager
    def _afresh(self, written: set[range]) -> Iterator[None]:
        """For one rule or condition, which may prove to be nested too deeply."""
        self.evaluator.written, self.evaluator.partners = written, Partners()
        try:
            yield
        except RecursionError:
            raise TooManyCases from None
