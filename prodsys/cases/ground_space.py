"""Searching a ground problem forward. The interpreter does the work, once the derived cells have been worked out."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import TYPE_CHECKING, TypeVar

from prodsys.cases import interpreter
from prodsys.cases.case import EVERYWHERE, intersection
from prodsys.cases.ground import Ground
from prodsys.compiler.layout import WORD, Field, Layout
from prodsys.ir.model import Cells
from prodsys.search.space import Arc, Function, Space

if TYPE_CHECKING:
    from prodsys.native.machine import Routine

T = TypeVar("T")


def space_of(ground: Ground, starts: Sequence[Cells], layout: Layout) -> Space:
    derived, wide = range(len(ground.derived)), copy(layout)
    wide.fields = layout.fields + [Field(layout.words + each // WORD, each % WORD, 1) for each in derived]
    sizes, cases = [*ground.sizes, *(2 for _ in derived)], [case for case in ground.cases if case.effects]
    successors = interpreter.successors(cases, sizes, wide)
    goal = intersection(EVERYWHERE, *ground.goal)
    is_goal = interpreter.membership([] if goal is None else [goal], sizes, wide)

    if derived or len({case.move for case in cases}) < len(cases):
        successors = _one_for_each_move(successors, ground, wide)
    if any(cell >= len(ground.sizes) for box in ground.goal for cell in box):
        is_goal = _on_extended(is_goal, ground, wide)
    return Space(starts, successors, is_goal, packing=lambda: interpreter.packing(cases, layout))


def _one_for_each_move(inner: Function[Sequence[Arc]], ground: Ground, wide: Layout) -> Function[Sequence[Arc]]:
    def python() -> Callable[[Cells], Sequence[Arc]]:
        def arcs(state: Cells) -> Sequence[Arc]:
            found = inner.python()(ground.extended(state))
            return list({move: (move, child[: len(state)], cost) for move, child, cost in found}.values())

        return arcs

    return _with_native(python, "successors", inner, ground, wide)


def _on_extended(inner: Function[object], ground: Ground, wide: Layout) -> Function[object]:
    return _with_native(lambda: lambda state: inner.python()(ground.extended(state)), "holds", inner, ground, wide)


def _with_native(
    python: Callable[[], Callable[[Cells], T]], name: str, inner: Function[T], ground: Ground, wide: Layout
) -> Function[T]:
    def native() -> "Routine":
        from prodsys.cases import packed_derived
        from prodsys.native.machine import Routine

        assert inner.native is not None
        return Routine(getattr(packed_derived, name), packed_derived.Deriver(ground, wide, inner.native()))

    return Function(python, native, keep=False)  # it has scratch space
