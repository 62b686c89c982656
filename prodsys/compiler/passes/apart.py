"""Proving, by trying every case, that a rule never assigns to one cell twice, so that it need not be checked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from prodsys.compiler.clashes import doubtful
from prodsys.compiler.nests import Loop, Nest, Require, assignments
from prodsys.compiler.passes.tables import LARGE_TABLE, Tabulator, size
from prodsys.compiler.rewriting import conjuncts, free_locals, within
from prodsys.language import build
from prodsys.language.model import Assign, Bind, Each, Effect, Variable, When
from prodsys.language.terms import Local, Term

MOST_ASSIGNMENTS = 12

Write = tuple[Assign, tuple[Local, ...], tuple[Term, ...]]  # with the counters and the conditions around it


def proved_apart(nest: Nest, tabulator: Tabulator) -> frozenset[Variable]:
    doubts = {assign.variable for assign, _ in assignments(doubtful(nest.effects, frozenset()))}
    if nest.kind != "then" or not doubts:
        return frozenset()
    facts = tuple(step.condition for step in nest.steps if isinstance(step, Require))
    fixed = {item.local for item in (*nest.steps, *nest.effects) if isinstance(item, Bind | Loop)}
    writes: dict[Variable, list[Write]] = defaultdict(list)
    for write in _writes(nest.effects, (), facts):
        writes[write[0].variable].append(write)
    return frozenset(each for each in writes if each in doubts and _apart(writes[each], len(facts), fixed, tabulator))


def _writes(effects: Sequence[Effect], counters: tuple[Local, ...], facts: tuple[Term, ...]) -> Iterator[Write]:
    for effect in effects:
        match effect:
            case Assign():
                yield effect, counters, facts
            case When(condition, inside):
                yield from _writes(inside, counters, (*facts, *conjuncts(condition)))
            case Each(counter, first, last, inside):
                yield from _writes(inside, (*counters, counter), (*facts, *within(counter, first, last)))


def _apart(writes: list[Write], given: int, fixed: set[Local], tabulator: Tabulator) -> bool:
    """`fixed` holds the locals that no effect varies. The first `given` facts of a write are preconditions."""

    def is_steady(each: Term) -> bool:
        return any(each in counters for _, counters, _ in writes) or fixed.issuperset(free_locals(each))

    inputs = tabulator.inputs(*(assign.position for assign, _, _ in writes))
    if inputs is None or not all(map(is_steady, inputs)) or len(writes) > MOST_ASSIGNMENTS:
        return False
    for _, _, facts in writes:
        for fact in facts[given:]:
            wider = tabulator.inputs(*inputs, fact)
            inputs = wider if wider and size(wider) <= 4 * LARGE_TABLE and all(map(is_steady, wider)) else inputs
    others = tuple(each for each in inputs if not any(each in counters for _, counters, _ in writes))
    seen: set[tuple[int, float]] = set()
    for assign, counters, facts in writes:
        known = tabulator.relevant(facts, (*others, *counters))
        cells = tabulator.values(build.choose(known, assign.position, build.const(-1)), (*others, *counters))
        if cells is None:
            return False
        rounds = size(counters)
        written = [(place // rounds, cell) for place, cell in enumerate(cells) if cell is not None and cell >= 0]
        expected = len(seen) + len(written)
        seen.update(written)
        if len(seen) < expected:
            return False
    return True
