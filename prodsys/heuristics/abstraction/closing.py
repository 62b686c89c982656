"""Costs that are paid at the end of a plan. A cell gets one more digit, *closed*, which the goal asks for."""

from collections.abc import Collection, Sequence

from prodsys.cases.case import Case, every
from prodsys.heuristics.abstraction.abstraction import Abstraction


def with_closed_digits(abstraction: Abstraction, cells: Collection[int], closing: Sequence[Case]) -> Abstraction:
    """Only the `closing` cases lead to that digit, and no case uses a cell that has it."""
    sizes = abstraction.sizes

    def while_open(case: Case) -> Case:
        used = {cell for each in case.effects for cell in (each.cell, each.source) if cell in cells}
        effects = (e._replace(table=(*e.table, 0)) if e.table and e.source in cells else e for e in case.effects)
        box = {**{cell: every(sizes[cell]) for cell in used if cell is not None}, **case.box}
        return case._replace(box=box, effects=tuple(effects))

    goal = [[{cell: box[cell] for cell in box if cell not in cells} for box in cover] for cover in abstraction.goal]
    return abstraction._replace(
        sizes=[size + (cell in cells) for cell, size in enumerate(sizes)],
        cases=[*map(while_open, abstraction.cases), *closing],
        goal=[*goal, [{cell: 1 << sizes[cell] for cell in cells}]],
    )
