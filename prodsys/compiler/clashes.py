"""Which assignments might meet another in one cell."""

from collections import defaultdict

from prodsys.ir.effects import assignments, is_one_to_one, rewrite_effects, walk
from prodsys.ir.model import Assign, Bind, Each, Effect
from prodsys.ir.terms import Const, Local, Variable
from prodsys.ir.walk import free_locals, parts


def clash_checks(effects: tuple[Effect, ...], disjoint: frozenset[Variable]) -> tuple[Effect, ...]:
    """The effects, cut down to the assignments that a later one might overwrite with another code."""
    by_variable: dict[Variable, list[tuple[Assign, tuple[Each, ...]]]] = defaultdict(list)
    for assign, loops in assignments(effects):
        if assign.variable not in disjoint and not assign.is_alone:
            by_variable[assign.variable].append((assign, loops))
    kept = {id(assign) for group in by_variable.values() for assign in _overwritable(group)}
    return _only(effects, kept) if kept else ()


def _overwritable(group: list[tuple[Assign, tuple[Each, ...]]]) -> list[Assign]:
    first, loops = group[0]
    if all(isinstance(assign.code, Const) and assign.code == first.code for assign, _ in group):
        return []
    if len(group) == 1 and len(loops) == 1 and is_one_to_one(first.position, loops[0].local):
        return []
    fixed = {assign.position for assign, loops in group if isinstance(assign.position, Const) and not loops}
    if len(fixed) == len(group):
        return []
    _, last_loops = group[-1]  # outside a loop, nothing can overwrite the last assignment
    return [assign for assign, _ in (group if last_loops else group[:-1])]


def _only(effects: tuple[Effect, ...], kept: set[int]) -> tuple[Effect, ...]:
    """The assignments whose ids are `kept`, with the blocks and bindings that they need."""
    needed: set[Local] = set()
    for effect, around in reversed(list(walk(effects))):
        if id(effect) in kept or (isinstance(effect, Bind) and effect.local in needed):
            kept.update(map(id, (effect, *around)))
            needed.update(local for term in parts(effect) for local in free_locals(term))
    return rewrite_effects(effects, lambda effect, _: [effect] if id(effect) in kept else [])
