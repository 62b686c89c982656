"""Moving work out of the loops that it does not depend on."""

from collections.abc import Sequence

from prodsys.compiler.nests import Bits, Loop, Require, Step
from prodsys.ir.effects import terms_of
from prodsys.ir.model import Bind
from prodsys.ir.terms import Const, Term
from prodsys.ir.walk import free_locals


def may_fail(step: Step) -> bool:
    return any(term.may_fail for term in terms_of((step,)))


def can_swap(earlier: Step, later: Step) -> bool:
    """Whether two steps, of which the later does not use the earlier, meet the same mistakes in either order."""
    return not (_filters(earlier) and may_fail(later)) and not (_filters(later) and may_fail(earlier))


def _filters(step: Step) -> bool:
    if isinstance(step, Loop):
        return not (isinstance(step.first, Const) and isinstance(step.last, Const) and step.most)
    return not isinstance(step, Bind)


def hoisted(steps: Sequence[Step]) -> list[Step]:
    """Each name and condition goes before the outermost loop that it can leave."""
    result: list[Step] = []
    for step in steps:
        place = len(result)
        if isinstance(step, Bind | Require) and any(isinstance(each, Loop | Bits) for each in result):
            needs = set(free_locals(terms_of((step,))[0]))
            for index, earlier in reversed(list(enumerate(result))):
                if (not isinstance(earlier, Require) and earlier.local in needs) or not can_swap(earlier, step):
                    break
                if isinstance(earlier, Loop | Bits):
                    place = index
        result.insert(place, step)
    return result


def leading_conditions(steps: Sequence[Step], place: int) -> list[tuple[int, Term]]:
    """The conditions in the loop at `place` that could be tested first in it, and their places."""
    found: list[tuple[int, Term]] = []
    for index in range(place + 1, len(steps)):
        if isinstance(step := steps[index], Loop | Bits):
            break
        if isinstance(step, Require) and can_lead(steps[place + 1 : index], step):
            found.append((index, step.condition))
    return found


def can_lead(before: Sequence[Step], step: Require) -> bool:
    needs = set(free_locals(step.condition))
    return all(can_swap(each, step) and (isinstance(each, Require) or each.local not in needs) for each in before)
