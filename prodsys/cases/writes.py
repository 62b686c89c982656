"""What the effects of a rule may write in a region."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from prodsys.cases.approximate import Approximator
from prodsys.cases.open_values import between, possible, unrelated
from prodsys.cases.partial import Failure, Names, Open, Split, Value, Varying, cause_of
from prodsys.cases.regions import Region
from prodsys.ir.effects import Path, Walker, assignments, terms_of
from prodsys.ir.model import Assign, Rule
from prodsys.ir.terms import Local, Term

Writes = dict[int, Value]  # by cell


class Effects(Walker[Value]):
    """Runs the effects of a rule. A cell that may or may not be written gets either value."""

    def __init__(self, evaluator: Approximator, region: Region) -> None:
        self._evaluator, self._region = evaluator, region
        self._guard: Open | None = None  # the first condition that was undecided

    def value(self, term: Term, scope: Mapping[Local, Value]) -> Value:
        evaluate = partial(self._evaluator.value, term, scope)
        if self._guard is None:
            return evaluate(self._region)
        value = self._evaluator.given(self._guard, True, evaluate, self._region)  # it may not be reached
        return between(term.low, term.high, self._guard.cause) if value is None else value

    def is_false(self, value: Value) -> bool:
        if isinstance(value, Varying | Open):
            self._guard = self._guard or Open(0, 1, cause_of(value))
        return value == 0

    def counts(self, first: Term, last: Term, scope: Mapping[Local, Value]) -> Iterable[tuple[Value, Value]]:
        ends = self.value(first, scope), self.value(last, scope)
        if cause := self._evaluator.too_many_rounds(*ends):
            raise Split(cause)
        return self._evaluator.counts(*ends)

    def writes(self, rule: Rule, names: Names) -> Writes:
        given: dict[int, list[tuple[Value, Value]]] = defaultdict(list)  # each condition and code
        try:
            for assign, path in self.reached(rule.effects, Path(names)):  # type: ignore[arg-type]
                assert isinstance(assign, Assign)
                for cell, happens, code in self._assigned(assign, path):
                    for earlier in () if assign.is_alone else given[cell]:
                        self._must_agree(earlier, (happens, code))
                    given[cell].append((happens, code))
        except Split as unsure:
            self._evaluator.suspect(unsure.by)
            self._evaluator.skip(terms_of(rule.effects))
            variables = {assign.variable for assign, _ in assignments(rule.effects)}
            cells = ((each.first + index, each.codes) for each in variables for index in range(each.size))
            return {cell: between(0, codes - 1, unsure.by) for cell, codes in sorted(cells)}
        return {cell: self._result(cell, choices) for cell, choices in given.items()}

    def _assigned(self, assign: Assign, path: Path[Value]) -> Iterator[tuple[int, Value, Value]]:
        """Each cell that it may write, with the condition and the code."""
        evaluator, found = self._evaluator, list[Value]()
        happens: Value = 1
        for guard in path.guards:
            happens = guard if happens == 1 else evaluator.combine("min", happens, guard)

        def evaluate(region: Region) -> Value:
            found.extend([evaluator.value(term, path.scope, region) for term in (assign.position, assign.code)])
            return 0

        evaluator.choose(happens, evaluate, lambda _: 0, self._region)
        if not found:
            return
        position, code = found
        if happens == 1 and not isinstance(position, tuple):
            yield assign.variable.first + int(position), 1, code
            return
        if isinstance(happens, Varying) and isinstance(position, Varying) and position.cell == happens.cell:
            position = unrelated(position, happens)
        indices = possible(position)
        for index in range(assign.variable.size) if indices is None else sorted(indices):
            is_here = evaluator.combine("==", position, index)
            here = happens if is_here == 1 else is_here if happens == 1 else evaluator.combine("min", happens, is_here)
            if here != 0:
                if isinstance(here, Open) and isinstance(happens, Varying):
                    code = unrelated(code, happens)  # it was found for only some codes of the condition's cell
                yield assign.variable.first + int(index), here, code

    def _must_agree(self, first: tuple[Value, Value], second: tuple[Value, Value]) -> None:
        evaluator = self._evaluator

        def differ(region: Region) -> Value:
            return evaluator.combine("!=", evaluator.narrowed(first[1], region), evaluator.narrowed(second[1], region))

        def both(region: Region) -> Value:
            return evaluator.choose(evaluator.narrowed(second[0], region), differ, lambda _: 0, region)

        clash = evaluator.choose(first[0], both, lambda _: 0, self._region)
        if isinstance(clash, Varying | Open):
            evaluator.suspect(clash)
        elif clash:
            raise Failure

    def _result(self, cell: int, choices: Sequence[tuple[Value, Value]]) -> Value:
        evaluator = self._evaluator
        if choices[-1][0] == 1:
            return evaluator.narrowed(choices[-1][1], self._region)
        value = evaluator.cell(cell, self._region)
        for happens, code in choices:
            value = evaluator.choose(
                happens, partial(evaluator.narrowed, code), partial(evaluator.narrowed, value), self._region
            )
        return value
