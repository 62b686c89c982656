"""Proving, by trying every case, that a rule never assigns to one cell twice, so that it need not be checked."""

from collections import defaultdict
from typing import NamedTuple

from prodsys.compiler.clashes import clash_checks
from prodsys.compiler.nests import Nest, Require
from prodsys.compiler.passes.tables import LARGE_TABLE, Tabulator
from prodsys.ir import build
from prodsys.ir.effects import assignments, facts_inside, loops, walk
from prodsys.ir.model import Assign, Bind, Branch, Each, Effect
from prodsys.ir.tabulation import size
from prodsys.ir.terms import Local, Term, Variable
from prodsys.ir.walk import free_locals

MOST_ASSIGNMENTS = 12


class Write(NamedTuple):
    assign: Assign
    counters: tuple[Local, ...]  # of the loops around it
    guards: tuple[Term, ...]  # their bounds, and the conditions around it


def proved_disjoint(nest: Nest, tabulator: Tabulator) -> frozenset[Variable]:
    """Whatever later passes do to the effects, these variables get at most one code for each cell of a child."""
    facts = tuple(step.condition for step in nest.steps if isinstance(step, Require))
    children = [(nest.effects, facts)] if nest.kind == "then" else []
    for effect, around in walk(nest.effects):
        if isinstance(effect, Branch):
            children.append((effect.effects, (*facts, *facts_inside(around))))
    unproved = {variable for effects, known in children for variable in _unproved(effects, known, tabulator)}
    return frozenset(assign.variable for assign, _ in assignments(nest.effects)) - unproved


def _unproved(effects: tuple[Effect, ...], facts: tuple[Term, ...], tabulator: Tabulator) -> list[Variable]:
    """The variables of one child in which two assignments might meet."""
    checked = {assign.variable for assign, _ in assignments(clash_checks(effects, frozenset()))}
    varying: set[Local] = set()  # the locals that take several values while the child is made
    writes: dict[Variable, list[Write]] = defaultdict(list)
    for effect, around in walk(effects):
        if isinstance(effect, Each) or (isinstance(effect, Bind) and loops(around)):
            varying.add(effect.local)
        elif isinstance(effect, Assign) and effect.variable in checked:
            counters = tuple(loop.local for loop in loops(around))
            writes[effect.variable].append(Write(effect, counters, tuple(facts_inside(around))))
    return [variable for variable in writes if not _never_meet(writes[variable], facts, varying, tabulator)]


def _never_meet(writes: list[Write], facts: tuple[Term, ...], varying: set[Local], tabulator: Tabulator) -> bool:
    counters = {counter for write in writes for counter in write.counters}

    def steady_inputs(*terms: Term) -> tuple[Term, ...] | None:
        """The terms' inputs other than the counters, if each keeps one value through all the effects."""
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
