"""Narrowing cases to the states in which a condition holds, before their move or after it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse

from prodsys.cases.case import Box, Case, TooManyCases, allowed, intersection, members, set_of
from prodsys.cases.flatten import MOST_CASES, MOST_STEPS
from prodsys.ir.budget import Budget

_STEPS = MOST_STEPS // 4


Constraint = Sequence[Box]  # where a condition holds


class Confiner:
    """For cases without guards. All that it does shares one budget. A part that is `impossible` is left out."""

    def __init__(
        self, sizes: Sequence[int], check: Callable[[], None], impossible: Callable[[Box], bool] = lambda _: False
    ) -> None:
        self._sizes, self._impossible = sizes, impossible
        self._budget = Budget(_STEPS, check, TooManyCases)

    def before(self, cases: Iterable[Case], constraint: Constraint) -> list[Case]:
        confined: list[Case] = []
        for case in cases:
            confined += self._within([case], constraint, len(confined))
        return confined

    def preserving(self, cases: Iterable[Case], constraints: Sequence[Constraint]) -> list[Case]:
        """Where the move breaks none of the constraints, given that all held. It can break only those it writes to."""
        readers = defaultdict(set)
        for number, constraint in enumerate(constraints):
            for cell in set().union(*constraint):
                readers[cell].add(number)
        confined: list[Case] = []
        for case in cases:
            parts = [case]
            for number in sorted(set().union(*(readers[effect.cell] for effect in case.effects))):
                boxes = constraints[number]
                self._spend(len(boxes), len(confined))
                origins = [origin for box in boxes if (origin := self._origin(case, box)) is not None]
                parts = self._within(parts, origins, len(confined))
            confined += parts
        return confined

    def _origin(self, case: Case, box: Box) -> Box | None:
        """The states from which the case leads into the box."""
        written = {effect.cell: effect for effect in case.effects if effect.cell in box}
        origin = intersection(case.box, {cell: codes for cell, codes in box.items() if cell not in written})
        for cell, effect in written.items():
            if origin is None or (effect.source is None and not box[cell] >> effect.code & 1):
                return None
            if effect.source is not None:
                codes = members(allowed(origin, effect.source, self._sizes))
                fitting = set_of(code for code in codes if box[cell] >> effect.gives(code) & 1)
                origin = intersection(origin, {effect.source: fitting})
        return origin

    def _within(self, cases: Iterable[Case], boxes: Sequence[Box], earlier: int) -> list[Case]:
        parts: list[Case] = []
        for case in cases:
            self._spend(len(boxes), earlier + len(parts))
            inside = [both for box in boxes if (both := intersection(case.box, box)) is not None]
            if case.box in inside:
                parts.append(case)
            else:
                parts += [case._replace(box=box) for box in filterfalse(self._impossible, inside)]
        return parts

    def _spend(self, steps: int, cases: int) -> None:
        self._budget.spend(steps)
        if cases > MOST_CASES:
            raise TooManyCases
