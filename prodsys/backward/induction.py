"""Proving invariants before they prune, since a false one would hide plans. Each `and` and `all` is taken apart.

A part that is no conserved total is proved by search. Take the first state on some path that breaks a part: all the
states before it meet every part. So search backward from where the part fails, and drop each earlier subgoal that
some part refutes. If that search ends without meeting a start, there is no such state.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property

from attrs import define

from prodsys.backward.case_regression import regression_space
from prodsys.backward.subgoals import Subgoals
from prodsys.backward.totals import is_conserved
from prodsys.cases.case import Box, Case, TooManyCases
from prodsys.cases.flatten import Flattener
from prodsys.cases.partial import Names
from prodsys.ir.model import Condition, Model
from prodsys.search.space import Space

STEPS = 200_000  # of each of the two flatteners of an invariant


@define(slots=False, eq=False)
class _Part:
    condition: Condition
    names: Names
    invariant: Condition
    describer: Flattener
    prover: Flattener

    @cached_property
    def holds(self) -> list[list[Box]]:
        """Its one cover, or none if that is hard to find."""
        try:
            return [self.describer.cover([self.condition], True, self.names).boxes]
        except TooManyCases:
            return []


class Proofs:
    """Every state that a move is made from lies in a box of each `given` cover."""

    def __init__(
        self,
        model: Model,
        subgoals: Subgoals,
        cases: Sequence[Case],
        given: Callable[[], Sequence[Sequence[Box]]],
        check: Callable[[], None],
    ) -> None:
        self._model, self._subgoals, self._cases, self._given = model, subgoals, cases, cache(given)
        self._doubted: set[Condition] = set()
        self._parts: list[_Part] = []  # those that are proved or still assumed
        assumed = []
        for invariant in model.invariants:
            describer = Flattener(model, overlap=True, steps=STEPS, check=check)
            prover = Flattener(model, steps=STEPS, check=check)
            try:
                for condition, names in prover.conjuncts(invariant):
                    part = _Part(condition, names, invariant, describer, prover)
                    if not is_conserved(condition.term, names, cases, model.starts, prover.evaluator):
                        fails = prover.cover([condition], False, names)
                        assumed.append((part, fails.boxes + fails.mistakes))
                    self._parts.append(part)
            except TooManyCases:
                self._doubted.add(invariant)
        while assumed and (unproved := set(self._unproved(assumed))):  # those may have served the others' proofs
            self._doubted.update(part.invariant for part in unproved)
            self._parts = [part for part in self._parts if part not in unproved]
            assumed = [each for each in assumed if each[0] not in unproved]

    def invariants(self) -> list[Condition]:
        """Those of which every part is proved."""
        return [each for each in self._model.invariants if each not in self._doubted]

    def covers(self) -> list[list[Box]]:
        """Where the proved parts hold."""
        return [cover for part in self._parts for cover in part.holds]

    @cached_property
    def _back(self) -> Space:
        return regression_space(self._subgoals, [], self._cases, self._model.starts, [])

    def _unproved(self, assumed: Sequence[tuple[_Part, list[Box]]]) -> Iterator[_Part]:
        subgoals, back = self._subgoals, self._back
        facts = subgoals.facts([*self._given(), *self.covers()])
        regress, meets_start, is_refuted = back.successors.python(), back.is_goal.python(), subgoals.refuter(facts)

        def is_proved(prover: Flattener, fails: list[Box]) -> bool:
            pending = list(map(subgoals.of_box, fails))
            seen = set(pending)
            for subgoal in pending:
                if meets_start(subgoal):
                    return False
                earlier = {each for _, each, _ in regress(subgoal)} - seen
                tests = len(self._cases) // 8 + len(earlier) * len(facts)  # roughly, each on a whole subgoal
                prover.budget.spend((1 + len(earlier) + tests // 16) * (2 + subgoals.words // 16))
                seen |= earlier
                pending += [each for each in sorted(earlier) if not is_refuted(each)]
            return True

        for part, fails in assumed:
            with suppress(TooManyCases):
                if is_proved(part.prover, fails):
                    continue
            yield part
