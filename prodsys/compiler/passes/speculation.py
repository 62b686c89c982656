"""Building every child of a short loop, and counting only those that are due.

Which of four directions are open is hard for the processor to guess, and a wrong guess costs more than a wasted child.
"""

from prodsys.compiler import bits
from prodsys.compiler.clashes import doubtful
from prodsys.compiler.nests import Bits, Loop, Nest, Require, terms_of
from prodsys.compiler.rewriting import work
from prodsys.language import build
from prodsys.language.model import Assign, Bind
from prodsys.language.terms import Const

MOST_WORK = 160


def speculative(nest: Nest) -> Nest:
    loops = [(place, step) for place, step in enumerate(nest.steps) if isinstance(step, Loop | Bits)]
    if not loops or nest.kind != "then" or not (isinstance(nest.cost, Const) and isinstance(nest.rank, Const)):
        return nest
    place, loop = loops[-1]
    body = (*nest.steps[place + 1 :], *nest.effects)
    terms = terms_of(body)
    is_straight = all(isinstance(each, Bind | Require | Assign) for each in body) and not doubtful(
        nest.effects, nest.apart
    )
    if not isinstance(loop, Bits) or not is_straight or any(term.may_fail for term in terms):
        return nest
    if loop.most * (sum(map(work, terms)) + 6 * len(nest.effects) + 6) > MOST_WORK:
        return nest
    mask = build.local("candidates", loop.mask.low, loop.mask.high)
    due = bits.both(bits.shift_down(mask, loop.local), build.TRUE)
    inside = nest.steps[place + 1 :]
    for step in inside:
        due = bits.both(due, bits.branchless(step.condition)) if isinstance(step, Require) else due
    whole = Loop(loop.local, build.FALSE, build.const(loop.local.high), loop.most)
    steps = (*nest.steps[:place], Bind(mask, loop.mask), whole, *(step for step in inside if isinstance(step, Bind)))
    return nest._replace(steps=steps, due=due)
