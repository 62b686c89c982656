"""Failure analysis for backjumping: which cells are to blame when a state leads nowhere.

A stage is a frame that holds every state at one depth below a start. Where each move fills the next unset cell, the
frame knows which cells are filled, so it settles the preconditions that only select the next one. That leaves the
instances that fill it, and their other preconditions to blame. For other rules the analysis soon ends, and a jump
is one level. Nothing is assumed of the rules, and so no solution is lost.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from prodsys.blame.residuals import Frame, Residual, Scope, Specialiser, Values, connect, constant, union
from prodsys.ir.model import Assign, Bind, Cells, Each, Effect, Model, Rule, When
from prodsys.ir.terms import Local

WORK_LIMIT = 1_500_000
"""Terms that one search may specialise. Beyond them it makes no more stages, and steps back a level at a time."""


class _GiveUp(Exception):
    pass


class _Write(NamedTuple):
    happens: Residual
    first: int
    cells: Sequence[int]  # one of which is written
    position: Residual
    code: Residual


class _Instance(NamedTuple):
    applies: Residual
    writes: list[_Write]


class Analysis:
    """What the stages of one search share. `check` raises at a limit."""

    def __init__(self, model: Model, check: Callable[[], None]) -> None:
        self.model, self._check = model, check
        self._work = 0
        self._free: dict[int, tuple[Local, ...]] = {}
        self._stages: dict[Frame, Stage | None] = {}

    def first_stage(self, start: Cells) -> Stage | None:
        return self.stage(tuple(frozenset((code,)) for code in start))

    def stage(self, frame: Frame) -> Stage | None:
        if frame not in self._stages:
            try:
                self._spend(len(frame) // 10)
                self._stages[frame] = Stage(self, Specialiser(frame, self._free, self._spend))
            except _GiveUp:
                return None
        return self._stages[frame]

    def _spend(self, work: int = 1) -> None:
        self._work += work
        self._check()
        if self._work > WORK_LIMIT:
            raise _GiveUp


class Stage:
    """Implements `search.space.Stage`."""

    def __init__(self, analysis: Analysis, terms: Specialiser) -> None:
        model = analysis.model
        self._analysis, self._frame = analysis, terms.frame
        self._goal = connect("and", (terms.residual(each.term, {}) for each in model.goal))
        self._deadend = connect("or", (terms.residual(each.term, {}) for each in model.deadends))
        self._instances = {move: each for rule in model.rules for move, each in _instances(rule, terms)}
        self._open = sum(1 << cell for cell, codes in enumerate(self._frame) if codes is None or len(codes) > 1)
        written = {cell for each in self._instances.values() for write in each.writes for cell in write.cells}
        self.choices = sum(1 << cell for cell in written)

    @cached_property
    def next(self) -> Stage | None:
        if self._open and not self._open & ~self.choices:
            return None  # the moves go over the same cells again, so they fill nothing, and each would get some blame
        codes: defaultdict[int, list[Values]] = defaultdict(list)
        surely: defaultdict[int, set[int]] = defaultdict(set)  # the moves that cannot leave a cell as it is
        for move, instance in self._instances.items():
            for write in instance.writes:
                for cell in write.cells:
                    codes[cell].append(write.code.values)
                if write.happens.settled and len(write.cells) == 1:
                    surely[write.cells[0]].add(move)
        frame = list(self._frame)
        for cell, written in codes.items():
            frame[cell] = union(written if len(surely[cell]) == len(self._instances) else [*written, frame[cell]])
        return self._analysis.stage(tuple(frame))

    def why_deadend(self, state: Cells) -> int:
        return self._deadend.evaluate(state)[1] & self._open

    def why_not_goal(self, state: Cells) -> int:
        return self._goal.evaluate(state)[1] & self._open

    def why_only(self, state: Cells, moves: Sequence[int]) -> int:
        blame, made = 0, set(moves)
        for move, instance in self._instances.items():
            if move not in made:
                applies, cells = instance.applies.evaluate(state)
                if applies:  # but changes nothing
                    read, written = _effects(instance, state)
                    cells = read | written
                blame |= cells
        return blame & self._open

    def before(self, state: Cells, move: int, blame: int) -> int:
        read, written = _effects(self._instances[move], state)
        return (blame & ~written | read) & self._open


def _effects(instance: _Instance, state: Cells) -> tuple[int, int]:
    """The cells that decide what it writes, and those that it writes."""
    read = written = 0
    for write in instance.writes:
        happens, cells = write.happens.evaluate(state)
        read |= cells
        if happens:
            position, cells = write.position.evaluate(state)
            read |= cells | write.code.evaluate(state)[1]
            written |= 1 << write.first + int(position)
    return read, written


def _instances(rule: Rule, terms: Specialiser) -> Iterator[tuple[int, _Instance]]:
    """Those that may apply, and may change something."""
    for move, arguments in rule.instances():
        terms.spend()
        scope: Scope = {local: constant(code) for local, code in arguments.items()}
        conditions = []
        for step in rule.steps:
            if isinstance(step, Bind):
                scope = terms.bind(step.local, step.value, scope)
                continue
            conditions.append(terms.residual(step.term, scope))
            if conditions[-1].settled == 0:
                break
        else:
            writes = list(_writes(rule.effects, constant(1), scope, terms))
            if any(w.code.settled is None or terms.frame[cell] != w.code.values for w in writes for cell in w.cells):
                yield move, _Instance(connect("and", conditions), writes)


def _writes(effects: Sequence[Effect], happens: Residual, scope: Scope, terms: Specialiser) -> Iterator[_Write]:
    if happens.settled == 0:
        return
    for effect in effects:
        match effect:
            case Bind(local, value):
                scope = terms.bind(local, value, scope)
            case Assign(variable, index, code):
                position = terms.residual(index, scope)
                places = range(variable.size) if position.values is None else position.values
                cells = [variable.first + int(place) for place in places if 0 <= place < variable.size]
                yield _Write(happens, variable.first, cells, position, terms.residual(code, scope))
            case When(condition, inner):
                yield from _writes(inner, connect("and", [happens, terms.residual(condition, scope)]), scope, terms)
            case Each(local, first, last, inner):
                for inside, round_scope in terms.rounds(local, first, last, scope):
                    yield from _writes(inner, connect("and", [happens, inside]), round_scope, terms)
            case _:
                raise _GiveUp
