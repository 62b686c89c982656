"""A model as a space to search forward."""

from collections.abc import Callable
from functools import cache
from math import ceil
from typing import TYPE_CHECKING, Any

from prodsys.compiler.code import Code
from prodsys.compiler.program import Program
from prodsys.language.limits import INSTANCES
from prodsys.search.space import Function, Packing, Space, Stage

if TYPE_CHECKING:
    from prodsys.cases.large import Interpreted
    from prodsys.native.machine import Routine

LARGE = 1200  # a `Program.size` that takes about 0.3 s to compile. Cases are ready ten times as soon


def generated(code: Callable[[bool], Code]) -> Function[Any]:
    """`code(native)` on both tiers."""
    return Function(lambda: code(False).python(), lambda: code(True).routine())


def heuristic(program: Program, name: str) -> Function[float]:
    return generated(lambda native: program.number(program.model.heuristics[name], "heuristic", native))


def forward(program: Program) -> Space:
    """The space of the program's model, without a heuristic."""

    @cache
    def as_cases() -> "Interpreted | None":
        if program.size < LARGE:
            return None
        from prodsys.cases.large import interpreted

        return interpreted(program)

    def native() -> "Routine":
        if (large := as_cases()) and large.successors.native:
            return large.successors.native()
        return program.routine("successors")

    def packing() -> Packing:
        if large := as_cases():
            return large.packing
        layout = program.layout
        records = ceil(program.room / (layout.words + 2))
        return Packing(layout.words, layout.bits, records, layout.pack, layout.unpack)

    def analysis(check: Callable[[], None]) -> Callable[[Any], Stage | None]:
        from prodsys.blame.stages import Analysis

        return Analysis(program.model, check).first_stage

    deadend = generated(program.deadend) if program.model.deadends else None
    successors, goal = Function(lambda: program.function("successors"), native), generated(program.goal)
    return Space(
        program.model.starts,
        successors,
        goal,
        deadend,
        None,
        packing if sum(rule.size for rule in program.model.rules) <= INSTANCES else None,  # natively each needs room
        analysis=analysis,
        has_gains=program.model.has_gains,
    )
