"""A model as a space to search forward."""

from collections.abc import Callable
from typing import Any

from prodsys.compiler.code import Code
from prodsys.compiler.program import Program
from prodsys.search.space import Function, Packing, Space, Stage


def generated(code: Callable[[bool], Code]) -> Function[Any]:
    """`code(native)` on both tiers."""
    return Function(lambda: code(False).python(), lambda: code(True).routine())


def heuristic(program: Program, name: str) -> Function[float]:
    return generated(lambda native: program.number(program.model.heuristics[name], "heuristic", native))


def forward(program: Program) -> Space:
    """Without a heuristic."""

    def packing() -> Packing:
        layout = program.layout
        return Packing(layout.words, layout.bits, -(-program.room // (layout.words + 2)), layout.pack, layout.unpack)

    def analysis(check: Callable[[], None]) -> Callable[[Any], Stage | None]:
        from prodsys.compiler.stages import Analysis

        return Analysis(program.model, check).first_stage

    deadend = generated(program.deadend) if program.model.deadends else None
    successors, goal = generated(program.successors), generated(program.goal)
    return Space(program.model.starts, successors, goal, deadend, None, packing, analysis=analysis)
