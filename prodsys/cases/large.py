"""Rule sets that LLVM would take too long over are interpreted instead."""

from collections.abc import Sequence
from typing import NamedTuple

from prodsys.cases import interpreter
from prodsys.cases.case import TooManyCases
from prodsys.cases.flatten import Flattener
from prodsys.compiler.program import Program
from prodsys.search.space import Arc, Function, Packing

_STEPS_PER_SUBTERM = 100  # flattening then takes a fraction of the time that compiling would


class Interpreted(NamedTuple):
    successors: Function[Sequence[Arc]]
    packing: Packing


def interpreted(program: Program) -> Interpreted | None:
    """None if the rules do not flatten easily."""
    flattener = Flattener(program.model, steps=_STEPS_PER_SUBTERM * program.size)
    try:
        cases = flattener.cases()
    except TooManyCases:
        return None
    layout = program.layout
    return Interpreted(interpreter.successors(cases, flattener.sizes, layout), interpreter.packing(cases, layout))
