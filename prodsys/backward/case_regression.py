"""Regression: from a subgoal to the subgoals from which one move achieves it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from prodsys.backward.subgoals import CaseBits, Group, Subgoals, grouped
from prodsys.cases.case import Box, Case, Effect, every
from prodsys.compiler.layout import Layout
from prodsys.ir.model import Cells
from prodsys.search.space import Arc, Function, Packing, Space

if TYPE_CHECKING:
    from prodsys.backward.packed_subgoals import Assembler


def regression_space(
    subgoals: Subgoals,
    goal: Sequence[Box],
    cases: Sequence[Case],
    starts: Sequence[Cells],
    facts: Sequence[Sequence[Group]],
) -> Space:
    """The cases have no guards and no mistakes. Every reachable state meets all the `facts`."""
    in_bits = [_in_bits(subgoals, case) for case in cases]
    groups = grouped([Group(_after(subgoals, each), each.written, (), n) for n, each in enumerate(in_bits)])
    points = grouped([Group(subgoals.of_state(start)) for start in starts])
    misses_starts = subgoals.refuter([points])
    return Space(
        list(dict.fromkeys(map(subgoals.of_box, goal))),
        Function(lambda: _regress(subgoals, groups, in_bits), lambda: _assembler(subgoals).regress(groups, in_bits)),
        Function(lambda: lambda subgoal: not misses_starts(subgoal), lambda: _assembler(subgoals).meets_all([points])),
        Function(lambda: subgoals.refuter(facts), lambda: _assembler(subgoals).misses_one(facts)),
        packing=lambda: Packing(subgoals.words, min(subgoals.bits, 64), len(cases) + 1, subgoals.pack, subgoals.unpack),
    )


def converter(subgoals: Subgoals, layout: Layout) -> Function[int]:
    """From a state to the subgoal that holds it alone."""
    return Function(lambda: subgoals.of_state, lambda: _assembler(subgoals).of_state(layout))


def _assembler(subgoals: Subgoals) -> "Assembler":
    from prodsys.backward.packed_subgoals import Assembler

    return Assembler(subgoals)


def _in_bits(subgoals: Subgoals, case: Case) -> CaseBits:
    written = sum(every(subgoals.sizes[effect.cell]) << subgoals.offsets[effect.cell] for effect in case.effects)
    given = sum(1 << subgoals.offsets[each.cell] + each.code for each in case.effects if each.source is None)
    transfers = [effect for effect in case.effects if effect.source is not None]
    return CaseBits(case, written, given, subgoals.of_box(case.box), transfers)


def _after(subgoals: Subgoals, bits: CaseBits) -> int:
    """A box that holds all the states that the case leads to."""
    copied = sum(every(subgoals.sizes[effect.cell]) << subgoals.offsets[effect.cell] for effect in bits.transfers)
    return bits.before & ~bits.written | bits.given | copied


def _regress(subgoals: Subgoals, roots: Sequence[Group], in_bits: Sequence[CaseBits]) -> Callable[[int], Sequence[Arc]]:
    anything, spare = subgoals.anything, subgoals.spare

    @cache
    def prepared(number: int) -> tuple[int, float, int, list[Callable[[int], int]]]:
        case, _, _, before, transfers = in_bits[number]
        return case.move, case.cost, before, [_origins(subgoals, each, case.box) for each in transfers]

    def regress(subgoal: int, groups: Sequence[Group] = roots) -> list[Arc]:
        """A subgoal that lies within its parent is no easier, and is left out."""
        found: list[Arc] = []
        for after, written, parts, number in groups:
            if subgoal & written == written or (subgoal & after) + anything & spare != spare:
                continue
            if parts:
                found += regress(subgoal, parts)
                continue
            move, cost, before, transfers = prepared(number)
            child = (subgoal | written) & before
            for origins in transfers:
                child &= origins(subgoal)
            if child + anything & spare == spare and child | subgoal != subgoal:
                found.append((move, child, cost))
        return found

    return regress


def _origins(subgoals: Subgoals, effect: Effect, box: Box) -> Callable[[int], int]:
    source, codes = subgoals.sources(effect, box)
    return subgoals.origins(effect.cell, source, codes, list(map(effect.gives, codes)))
