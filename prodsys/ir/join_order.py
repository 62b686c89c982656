"""In which order to try the parameters of a rule, so that its conditions rule out most instances early.

With `when parent[x, y] and ancestor[y, z]`, z need only be tried where `parent[x, y]` is true. That is a join. Facts
are taken to be sparse: of n cells that might hold one, about the root of n do.
"""

from collections.abc import Sequence
from math import prod, sqrt

from prodsys.ir.model import Bind, Condition, Parameter
from prodsys.ir.rewriting import conjuncts
from prodsys.ir.terms import Apply, Find, Let, Local, Lookup, Read, Term
from prodsys.ir.walk import free_locals


class JoinOrder:
    def __init__(self, parameters: Sequence[Parameter], steps: Sequence[Bind | Condition]) -> None:
        self._parameters = parameters
        self._conditions: list[tuple[frozenset[Local], float, bool]] = []  # what each needs, keeps, and may fail
        needs = {each.local: frozenset([each.local]) for each in parameters}
        self._sizes = {each.local: each.codes for each in parameters}
        for step in steps:
            for term in [step.value] if isinstance(step, Bind) else conjuncts(step.term):
                needed = frozenset[Local]().union(*(needs.get(each, ()) for each in free_locals(term)))
                if isinstance(step, Bind):
                    needs[step.local] = needed
                share = 1.0 if isinstance(step, Bind) else _share(term, [self._sizes[each] for each in needed])
                self._conditions.append((needed, share, term.may_fail))

    def work(self, order: Sequence[Parameter]) -> float:
        """About how many rounds the loops take, if they are nested in this order."""
        total, left, known = 0.0, self._kept(set()), set[Local]()
        for parameter in order:
            total += left * parameter.codes
            known.add(parameter.local)
            left = prod(self._sizes[each] for each in known) * self._kept(known)
        return total

    def _kept(self, known: set[Local]) -> float:
        """The share of their values that pass. A condition that may fail is made in its turn, and holds up the rest."""
        kept, is_waiting = 1.0, False
        for needed, share, may_fail in self._conditions:
            is_ready = needed <= known
            if may_fail and (is_waiting or not is_ready):
                break
            kept *= share if is_ready else 1
            is_waiting |= not is_ready
        return kept

    def best(self) -> list[Parameter]:
        """A greedy order: next come the parameters of the condition that leaves the fewest values."""
        order: list[Parameter] = []
        while missing := [each for each in self._parameters if each not in order]:
            groups = ([each for each in missing if each.local in needed] for needed, *_ in self._conditions)
            order += min(filter(None, groups), key=lambda group: self._left([*order, *group]), default=missing)
        return order

    def _left(self, order: list[Parameter]) -> float:
        return self.work(order) + prod(each.codes for each in order) * self._kept({each.local for each in order})


def _share(condition: Term, sizes: list[int]) -> float:
    match condition:
        case Read() | Lookup() | Apply(">=", (Find(), _)):
            return 1 / sqrt(max(prod(sizes), 1))
        case Apply("==") if sizes:
            return 1 / max(*sizes, 1)
        case Apply("or", operands):
            return min(sum(_share(each, sizes) for each in operands), 1)
        case Apply("and", operands):
            return min(_share(each, sizes) for each in operands)
        case Let(_, _, body):
            return _share(body, sizes)
    return 1
