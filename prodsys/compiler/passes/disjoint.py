"""Proving, by trying every case, that a rule never assigns to one cell twice, so that it need not be checked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from prodsys.compiler.clashes import doubtful
from prodsys.compiler.nests import Nest, Require, assignments, known_inside
from prodsys.compiler.passes.tables import LARGE_TABLE, Tabulator, size
from prodsys.compiler.rewriting import free_locals
from prodsys.ir import build
from prodsys.ir.model import Assign, Bind, Branch, Each, Effect, When
from prodsys.ir.terms import Local, Term, Variable

MOST_ASSIGNMENTS = 12


class Write(NamedTuple):
    assign: Assign
    counters: tuple[Local, ...]  # of the loops around it
    guards: tuple[Term, ...]  # their bounds, and the conditions around it


def proved_disjoint(nest: Nest, tabulator: Tabulator) -> frozenset[Variable]:
    """Whatever later passes do to the effects, these variables get at most one code for each cell of a child."""
    facts = tuple(step.condition for step in nest.steps if isinstance(step, Require))
    unproved: set[Variable] = set()
    for effects, known in [(nest.effects, facts)] if nest.kind == "then" else _children(nest.effects, facts):
        doubts = {assign.variable for assign, _ in assignments(doubtful(effects, frozenset()))}
        varying = set(_varying(effects, in_loop=False))
        writes: dict[Variable, list[Write]] = defaultdict(list)
        for write in _writes(effects, (), ()):
            writes[write.assign.variable].append(write)
        unproved |= {each for each in writes if each in doubts and not _apart(writes[each], known, varying, tabulator)}
    return frozenset(assign.variable for assign, _ in assignments(nest.effects)) - unproved


def _children(
    effects: Sequence[Effect], facts: tuple[Term, ...]
) -> Iterator[tuple[tuple[Effect, ...], tuple[Term, ...]]]:
    for effect in effects:
        if isinstance(effect, Branch):
            yield effect.effects, facts
        elif isinstance(effect, When | Each):
            yield from _children(effect.effects, (*facts, *known_inside(effect)))


def _varying(effects: Sequence[Effect], in_loop: bool) -> Iterator[Local]:
    for effect in effects:
        if isinstance(effect, Each) or (isinstance(effect, Bind) and in_loop):
            yield effect.local
        if isinstance(effect, When | Each):
            yield from _varying(effect.effects, in_loop or isinstance(effect, Each))


def _writes(effects: Sequence[Effect], counters: tuple[Local, ...], guards: tuple[Term, ...]) -> Iterator[Write]:
    for effect in effects:
        if isinstance(effect, Assign):
            yield Write(effect, counters, guards)
        elif isinstance(effect, When | Each):
            inside = (*counters, effect.local) if isinstance(effect, Each) else counters
            yield from _writes(effect.effects, inside, (*guards, *known_inside(effect)))


def _apart(writes: list[Write], facts: tuple[Term, ...], varying: set[Local], tabulator: Tabulator) -> bool:
    counters = {counter for write in writes for counter in write.counters}

    def steady_inputs(*terms: Term) -> tuple[Term, ...] | None:
        """Those beside the counters, if each keeps one value through all the effects."""
        inputs = tabulator.inputs(*terms)
        if inputs is None or size(inputs) > 4 * LARGE_TABLE:
            return None
        others = tuple(each for each in inputs if each not in counters)
        return others if all(varying.isdisjoint(free_locals(each)) for each in others) else None

    others = steady_inputs(*(write.assign.position for write in writes))
    if others is None or len(writes) > MOST_ASSIGNMENTS:
        return False
    for guard in (guard for write in writes for guard in write.guards):
        others = steady_inputs(*others, guard) or others
    seen: set[tuple[int, float]] = set()
    for assign, its_counters, guards in writes:
        inputs = (*others, *its_counters)
        known = tabulator.relevant((*facts, *guards), inputs)
        if (cells := tabulator.values(build.choose(known, assign.position, build.const(-1)), inputs)) is None:
            return False
        rounds = size(its_counters)
        written = [(place // rounds, cell) for place, cell in enumerate(cells) if cell is not None and cell >= 0]
        expected = len(seen) + len(written)
        seen.update(written)
        if len(seen) < expected:
            return False
    return True
