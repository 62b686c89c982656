"""What the effects of a rule write in a box that is small enough for them to make one case."""

from collections.abc import Iterable, Mapping
from typing import Any

from prodsys.cases.case import Box, TooManyCases, members
from prodsys.cases.evaluator import Evaluator
from prodsys.cases.partial import MOST_CODES, Failure, Names, Open, Split, Varying, known, parts, spread
from prodsys.ir.effects import Path, Walker
from prodsys.ir.model import Assign, Rule
from prodsys.ir.terms import Local, Number, Term

Closed = Number | Varying
Writes = dict[int, Closed]  # by cell; a value of None leaves the cell as it was


def closed(evaluator: Evaluator, term: Term, names: Names, box: Box) -> Closed:
    """A value that depends on one cell at most."""
    value = evaluator.value(term, names, box)
    if isinstance(value, Open):
        raise Split(value)
    return value


class Writer(Walker[Any]):
    """Effects on the very cell that decides whether they happen need no split: they make one table."""

    def __init__(self, evaluator: Evaluator, box: Box) -> None:
        self._evaluator, self._box = evaluator, box
        self._guard: Varying | None = None  # the latest condition that was undecided

    def value(self, term: Term, scope: Mapping[Local, Any]) -> Closed:
        return closed(self._evaluator, term, scope, self._box)

    def bind(self, local: Local, term: Term, scope: Mapping[Local, Any]) -> Names:
        return self._evaluator.named(local, term, scope, self._box)

    def is_false(self, value: Closed) -> bool:
        if isinstance(value, Varying):
            self._guard = value
        return value == 0

    def counts(self, first: Term, last: Term, scope: Mapping[Local, Any]) -> Iterable[tuple[int, int]]:
        counts = range(known(self.value(first, scope)), known(self.value(last, scope)) + 1)
        self._evaluator.work(len(counts))
        return ((each, 1) for each in counts)

    def writes(self, rule: Rule, names: Names) -> Writes:
        writes: Writes = {}
        try:
            for assign, path in self.reached(rule.effects, Path(names)):
                assert isinstance(assign, Assign)
                self._write(*self._assigned(assign, path), writes)
        except Failure:
            if self._guard is None:
                raise
            raise Split(self._guard) from None  # the mistake may not be reached
        return writes

    def _assigned(self, assign: Assign, path: Path[Any]) -> tuple[int, Closed]:
        evaluator, box = self._evaluator, self._box
        guards = [each for each in path.guards if isinstance(each, Varying)]
        for guard in guards:
            box = {**box, guard.cell: parts(guard)[True] & box.get(guard.cell, -1)}
            if guard.cell != guards[0].cell or not box[guard.cell]:
                raise Split(guards[0])
        try:
            cell = assign.variable.first + known(evaluator.value(assign.position, path.scope, box))
            value = closed(evaluator, assign.code, path.scope, box)
        except Split as split:
            raise Split(guards[0] if guards else split.by) from None
        if not guards:
            return cell, value
        if cell != guards[0].cell or (isinstance(value, Varying) and value.cell != cell):
            raise Split(guards[0])
        evaluator.work(3 + len(guards[0].values) // 8)
        by_code = dict(spread(value, box[cell]))
        return cell, guards[0]._replace(values=list(map(by_code.get, members(guards[0].codes))))

    def _write(self, cell: int, value: Closed, writes: Writes) -> None:
        if self._evaluator.sizes[cell] > MOST_CODES:
            raise TooManyCases
        earlier = writes.setdefault(cell, value)
        if earlier is value:
            return
        for each in (earlier, value):
            if isinstance(each, Varying) and None in each.values:
                raise Split(each._replace(values=[code is None for code in each.values]))
        if not known(self._evaluator.combine("==", earlier, value)):
            raise Failure
