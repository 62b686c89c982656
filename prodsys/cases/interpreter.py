"""Running cases forward, on both tiers, with no generated code."""

from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING

from prodsys.cases.case import Box, Case, contains
from prodsys.cases.index import decision_tree, holding
from prodsys.compiler.layout import Layout
from prodsys.errors import Mistake
from prodsys.ir.model import Cells
from prodsys.search.space import Arc, Function, Packing

if TYPE_CHECKING:
    from prodsys.native.machine import Routine


def successors(cases: Sequence[Case], sizes: Sequence[int], layout: Layout) -> Function[Sequence[Arc]]:
    """One arc for each case that applies and changes the state: by rank, then in the order given."""
    ordered = sorted(cases, key=attrgetter("rank"))
    tree = cache(lambda: decision_tree([case.box for case in ordered], sizes))

    def python() -> Callable[[Cells], Sequence[Arc]]:
        root = tree()

        def arcs(state: Cells) -> Sequence[Arc]:
            found = []
            for number in holding(root, state):
                move, _, effects, cost, _, mistake = case = ordered[number]
                child = apply(case, state)
                if mistake and (child != state or not effects):
                    raise Mistake(state)
                if child != state:
                    found.append((move, child, cost))
            return found

        return arcs

    def native() -> "Routine":
        from prodsys.cases import packed
        from prodsys.native.machine import Routine

        return Routine(packed.successors, packed.Assembler(sizes, layout).machine(tree(), ordered), pure=True)

    return Function(python, native)


def apply(case: Case, state: Cells) -> Cells:
    child = list(state)
    for cell, code, source, table, guard in case.effects:
        if not guard or contains(guard, state):
            child[cell] = code if source is None else state[source] if table is None else table[state[source]]
    return tuple(child)


def membership(boxes: Sequence[Box], sizes: Sequence[int], layout: Layout) -> Function[object]:
    """Whether any of the boxes holds the state."""
    tree = cache(lambda: decision_tree(boxes, sizes))

    def python() -> Callable[[Cells], object]:
        root = tree()
        return lambda state: bool(holding(root, state))

    def native() -> "Routine":
        from prodsys.cases import packed
        from prodsys.native.machine import Routine

        return Routine(packed.any_holds, packed.Assembler(sizes, layout).machine(tree()), pure=True)

    return Function(python, native)


def packing(cases: Sequence[Case], layout: Layout) -> Packing:
    """For a space whose successors are those of the cases. Beyond the records is room for a bit for each case."""
    return Packing(layout.words, layout.bits, len(cases) + len(cases) // 128 + 2, layout.pack, layout.unpack)
