"""Conditions on one total over the cells, like `count(...) == 3` or `sum(...) % 2 == 0`.

Such a condition has very many boxes. But a case changes few cells, and so moves the total by only a few amounts.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from prodsys.cases.case import EVERYWHERE, Box, Case, TooManyCases, allowed, members
from prodsys.cases.evaluator import Evaluator
from prodsys.cases.partial import Failure, Names, Split, Varying, known
from prodsys.ir import build
from prodsys.ir.model import Cells
from prodsys.ir.rewriting import substitute
from prodsys.ir.terms import Apply, Fold, Read, Term
from prodsys.ir.walk import free_locals, subterms


def is_conserved(
    condition: Term, names: Names, cases: Sequence[Case], starts: Sequence[Cells], evaluator: Evaluator
) -> bool:
    """Whether it is such a condition, and is sure to hold in each start and after each move from where it holds."""
    sums = (each for each in subterms(condition) if _is_sum(each) and _reads_state(each))
    terms = (each for each in sums if set(free_locals(each)) <= names.keys())
    if (term := next(terms, None)) is None or term.is_float:
        return False
    try:
        total = _Total(term, condition, names, evaluator)
    except (Split, Failure, TooManyCases):
        return False
    return all(map(total.is_allowed_in, starts)) and all(map(total.stays_allowed, cases))


def _is_sum(term: Term) -> bool:
    return isinstance(term, Apply | Fold) and term.operator == "+"


def _reads_state(term: Term) -> bool:
    return any(isinstance(each, Read) for each in subterms(term))


def _addends(term: Term, names: Names, evaluator: Evaluator) -> Iterator[int | Varying]:
    if isinstance(term, Apply | Fold) and _is_sum(term):
        for operand, inner in evaluator.operands(term, names, EVERYWHERE):
            yield from _addends(operand, inner, evaluator)
    else:
        value = evaluator.value(term, names, EVERYWHERE)
        yield value if isinstance(value, Varying) else known(value)


class _Total:
    """Totals are counted without the addends that are constants."""

    def __init__(self, term: Term, condition: Term, names: Names, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._weights: dict[int, list[int]] = {}  # by cell, what each code adds
        constant = 0
        for addend in _addends(term, names, evaluator):
            if isinstance(addend, Varying):
                earlier = self._weights.get(addend.cell, [0] * len(addend.values))
                self._weights[addend.cell] = [a + b for a, b in zip(earlier, addend.values, strict=True)]
            else:
                constant += addend
        total = build.local("total", term.low, term.high)
        test, totals = substitute(condition, {term: total}), self._range(self._choices(EVERYWHERE))
        evaluator.work(totals.stop - totals.start)
        self._allowed = {
            each for each in totals if known(evaluator.value(test, {**names, total: constant + each}, EVERYWHERE))
        }

    def is_allowed_in(self, state: Cells) -> bool:
        self._evaluator.work(len(self._weights) // 4)
        return sum(weights[state[cell]] for cell, weights in self._weights.items()) in self._allowed

    def stays_allowed(self, case: Case) -> bool:
        self._evaluator.work(1)
        effects = [effect for effect in case.effects if effect.cell in self._weights]
        gains: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))  # by cell and by its old code
        written: dict[int, list[int]] = {}  # what each written cell may add afterwards
        for effect in effects:
            weights, source = self._weights[effect.cell], effect.cell if effect.source is None else effect.source
            for code in self._codes(case.box, effect.cell):
                gains[effect.cell][code] -= weights[code]
            for code in self._codes(case.box, source):
                weight = weights[effect.code if effect.source is None else effect.gives(code)]
                gains[source][code] += weight
                written.setdefault(effect.cell, []).append(weight)
        changes = {0}
        for amounts in (set(each.values()) for each in gains.values()):
            self._evaluator.work(len(changes) * len(amounts))
            changes = {change + amount for change in changes for amount in amounts}
        if changes == {0}:
            return True
        choices = self._choices(case.box)
        before, after = self._range(choices), self._range(choices | written)
        self._evaluator.work(len(self._allowed) * len(changes))
        reached = {total + change for total in self._allowed if total in before for change in changes}
        return all(total in self._allowed or total not in after for total in reached)

    def _codes(self, box: Box, cell: int) -> Sequence[int]:
        codes = members(allowed(box, cell, self._evaluator.sizes))
        self._evaluator.work(1 + len(codes) // 8)
        return codes

    def _choices(self, box: Box) -> dict[int, list[int]]:
        """What each cell may add."""
        return {cell: [weights[code] for code in self._codes(box, cell)] for cell, weights in self._weights.items()}

    def _range(self, choices: dict[int, list[int]]) -> range:
        return range(sum(map(min, choices.values())), sum(map(max, choices.values())) + 1)
