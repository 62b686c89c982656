"""Strong stubborn sets: where moves do not interfere, only one of their orders is searched.

The set of a state begins with the cases that give one missing fact of the goal. For each member that cannot be applied,
the cases that give one of its missing needs join it. For each that can, those that could disable it, be disabled by it
or undo it join. Some cheapest plan begins with a member (Wehrle and Helmert, 2014), so the other moves are left out.

The work is done fact by fact (Röger et al., 2020). It only indexes, so it runs on a `StripsTask` and on lists alike.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from random import Random
from types import SimpleNamespace
from typing import Any

from prodsys.cases.case import only
from prodsys.cases.ground import Ground
from prodsys.compiler.layout import Layout
from prodsys.ir.model import Cells
from prodsys.native.machine import Ints, Record, Routine
from prodsys.search.space import Arc, Function

_UNTOUCHED, _ALL = -1, -2  # in `spared`, in place of a fact
_WALK, _MOST_STEPS, _MOST_WORK = 20, 60, 60_000  # work is steps times cases
_WORTHWHILE = 0.75  # the share of the arcs that are kept


class StripsTask(Record):
    """A *group* is the cases that give a fact, which has the fact's number, or those that need it, which come after.

    Where `xs` has `x_ends`, the items of number n lie from `x_ends[n]` up to `x_ends[n + 1]`.
    """

    cells: int
    facts: int
    cases: int
    words: int
    places: Ints  # for each cell its word, shift and mask
    first_fact: Ints  # by cell
    cell_of: Ints  # by fact
    needs: Ints  # by case; after the last come those of the goal
    need_ends: Ints
    gives: Ints
    give_ends: Ints
    members: Ints  # by group
    member_ends: Ints
    move_of: Ints  # by case
    inner: Routine

    # The rest is scratch space. An entry that equals `stamp` is a mark made for the state in hand.
    stamp: int
    held: Ints  # by cell, the fact of the state
    case_marks: Ints
    move_marks: Ints
    group_marks: Ints
    spared: Ints  # by cell, for givers and then for needers: the only fact whose group has not been asked for
    stack: Ints  # of the groups that are yet to join
    waiting: int


def mark_stubborn_moves(task: StripsTask, state: Ints) -> None:
    task.stamp += 1
    for cell in range(task.cells):
        code = state[task.places[3 * cell]] >> task.places[3 * cell + 1] & task.places[3 * cell + 2]
        task.held[cell] = task.first_fact[cell] + code
        task.spared[cell] = task.spared[task.cells + cell] = _UNTOUCHED
    missing = _missing_need(task, task.cases)
    if missing >= 0:
        _ask_for(task, missing)
    while task.waiting:
        task.waiting -= 1
        group = task.stack[task.waiting]
        for place in range(task.member_ends[group], task.member_ends[group + 1]):
            if task.case_marks[task.members[place]] != task.stamp:
                _join(task, task.members[place])


def _join(task: StripsTask, case: int) -> None:
    task.case_marks[case] = task.stamp
    missing = _missing_need(task, case)
    if missing >= 0:
        _ask_for(task, missing)
        return
    task.move_marks[task.move_of[case]] = task.stamp
    for place in range(task.need_ends[case], task.need_ends[case + 1]):
        _ask_for_rivals(task, task.needs[place], 0)
    for place in range(task.give_ends[case], task.give_ends[case + 1]):
        _ask_for_rivals(task, task.gives[place], 0)
        _ask_for_rivals(task, task.gives[place], 1)


def _missing_need(task: StripsTask, case: int) -> int:
    """One whose givers have been asked for already, or else the first. -1 if the case can be applied."""
    first = -1
    for place in range(task.need_ends[case], task.need_ends[case + 1]):
        fact = task.needs[place]
        if task.held[task.cell_of[fact]] != fact:
            if task.group_marks[fact] == task.stamp:
                return fact
            if first < 0:
                first = fact
    return first


def _ask_for(task: StripsTask, group: int) -> None:
    if task.group_marks[group] != task.stamp:
        task.group_marks[group] = task.stamp
        task.stack[task.waiting] = group
        task.waiting += 1


def _ask_for_rivals(task: StripsTask, fact: int, side: int) -> None:
    """The givers (side 0) or the needers (side 1) of the other facts of the same cell."""
    cell = task.cell_of[fact]
    spared = task.spared[side * task.cells + cell]
    if spared == _UNTOUCHED:
        task.spared[side * task.cells + cell] = fact
        for other in range(task.first_fact[cell], task.first_fact[cell + 1]):
            if other != fact:
                _ask_for(task, side * task.facts + other)
    elif spared != _ALL and spared != fact:
        task.spared[side * task.cells + cell] = _ALL
        _ask_for(task, side * task.facts + spared)


def _successors(task: StripsTask, state: Ints, out: Ints) -> int:
    mark_stubborn_moves(task, state)
    size, kept = task.words + 2, 0
    for number in range(task.inner.fill(state, out)):
        if task.move_marks[out[number * size]] == task.stamp:
            for word in range(size):
                out[kept * size + word] = out[number * size + word]
            kept += 1
    return kept


def is_worthwhile(successors: Function[Sequence[Arc]], ground: Ground, layout: Layout, start: Cells) -> bool:
    """Whether, on some seeded random walks, so many arcs are left out that it pays for finding the sets."""
    stubborn, random = reduced(successors, ground, layout).python(), Random(0)
    state, kept, total = start, 0, 0
    for step in range(1, min(_MOST_STEPS, _MOST_WORK // max(len(ground.cases), 1)) + 1):
        arcs = stubborn(state)
        kept, total = kept + len(arcs), total + len(successors.python()(state))
        state = random.choice(arcs)[1] if arcs and step % _WALK else start
    return kept < _WORTHWHILE * total


def reduced(successors: Function[Sequence[Arc]], ground: Ground, layout: Layout) -> Function[Sequence[Arc]]:
    """Only the arcs of the stubborn set, and so none from a goal. The task must be plain STRIPS."""

    def python() -> Callable[[Cells], Sequence[Arc]]:
        lists: Any = SimpleNamespace(**_contents(ground, layout))

        def arcs(state: Cells) -> Sequence[Arc]:
            mark_stubborn_moves(lists, layout.pack(state))  # type: ignore[arg-type]
            return [arc for arc in successors.python()(state) if lists.move_marks[arc[0]] == lists.stamp]

        return arcs

    def native() -> Routine:
        assert successors.native is not None
        return Routine(_successors, StripsTask(inner=successors.native(), **_contents(ground, layout)))

    return Function(python, native)


def _contents(ground: Ground, layout: Layout) -> dict[str, Any]:
    """The fields of a `StripsTask`, with lists for arrays."""
    first, cells = list(accumulate(ground.sizes, initial=0)), len(ground.sizes)
    facts, goal = first[-1], [pair for box in ground.goal for pair in box.items()]
    conditions = [*(case.box.items() for case in ground.cases), goal]
    needs = [sorted(first[cell] + only(codes) for cell, codes in each) for each in conditions]
    gives = [[first[effect.cell] + effect.code for effect in case.effects] for case in ground.cases]
    groups: list[list[int]] = [[] for _ in range(2 * facts)]
    for case, given in enumerate(gives):
        for group in (*given, *(facts + fact for fact in needs[case])):
            groups[group].append(case)
    for each in needs:
        each.sort(key=lambda fact: len(groups[fact]))  # a need with few givers keeps the set small
    contents: dict[str, Any] = {"cells": cells, "facts": facts, "cases": len(gives), "words": layout.words}
    for name, lists in (("need", needs), ("give", gives), ("member", groups)):
        contents |= {f"{name}s": list(chain(*lists)), f"{name}_ends": list(accumulate(map(len, lists), initial=0))}
    moves = [case.move for case in ground.cases]
    return contents | {
        "places": [number for field in layout.fields for number in field.place],
        "first_fact": first,
        "cell_of": [cell for cell, size in enumerate(ground.sizes) for _ in range(size)],
        "move_of": moves,
        "stamp": 0,
        "held": [0] * cells,
        "case_marks": [0] * len(moves),
        "move_marks": [0] * (max(moves, default=0) + 1),
        "group_marks": [0] * len(groups),
        "spared": [0] * (2 * cells),
        "stack": [0] * len(groups),
        "waiting": 0,
    }
