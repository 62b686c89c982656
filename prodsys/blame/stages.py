"""Failure analysis for backjumping: which cells are to blame when a state leads nowhere.

A stage is a frame that holds every state at one depth below a start. Where each move fills the next unset cell, the
frame knows which cells are filled, so it settles the preconditions that only select the next one. That leaves the
instances that fill it, and their other preconditions to blame. For other rules the analysis soon ends, and a jump
is one level. Nothing is assumed of the rules, and so no solution is lost.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from prodsys.blame.residuals import Frame, Residual, Specialiser, Values, connect, constant, union
from prodsys.ir.budget import Budget
from prodsys.ir.effects import Path
from prodsys.ir.model import Assign, Branch, Cells, Model, Rule
from prodsys.ir.terms import may_differ
from prodsys.ir.walk import free_locals

WORK_LIMIT = 1_500_000
"""Terms that one search may specialise. Beyond them it makes no more stages, and steps back a level at a time."""


class _GiveUp(Exception):
    """The budget is spent, a rule has several children, or the frame does not settle what an automatic rule does."""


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
        self.model = model
        self._budget = Budget(WORK_LIMIT, check, _GiveUp)
        self._free = cache(free_locals)
        self._stages: dict[Frame, Stage | None] = {}

    def first_stage(self, start: Cells) -> Stage | None:
        return self.stage(tuple(frozenset((code,)) for code in start))

    def at_rest(self, frame: Frame) -> Stage | None:
        """The stage that the automatic rules lead to, if they do the same in every state of the frame."""
        rules = self.model.automatic
        if may_differ([rule.rank for rule in rules]):
            return None
        with suppress(_GiveUp):
            while True:
                self._budget.spend(1 + len(frame) // 10)
                terms = Specialiser(frame, self._free, self._budget)
                if (first := next((each for rule in rules for _, each in _instances(rule, terms)), None)) is None:
                    return self.stage(frame)
                frame = _after(first, frame)
        return None

    def stage(self, frame: Frame) -> Stage | None:
        if frame not in self._stages:
            try:
                self._budget.spend(len(frame) // 10)
                self._stages[frame] = Stage(self, Specialiser(frame, self._free, self._budget))
            except _GiveUp:
                return None
        return self._stages[frame]


class Stage:
    """Implements `search.space.Stage`."""

    def __init__(self, analysis: Analysis, terms: Specialiser) -> None:
        model = analysis.model
        self._analysis, self._frame = analysis, terms.frame
        self._goal = connect("and", (terms.value(each.term, {}) for each in model.goal))
        self._deadend = connect("or", (terms.value(each.term, {}) for each in model.deadends))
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
        analysis = self._analysis
        return analysis.at_rest(tuple(frame)) if analysis.model.automatic else analysis.stage(tuple(frame))

    def why_deadend(self, state: Cells) -> int:
        return self._deadend.evaluate(state)[1] & self._open

    def why_not_goal(self, state: Cells) -> int:
        return self._goal.evaluate(state)[1] & self._open

    def why_only(self, state: Cells, moves: Sequence[int]) -> int:
        blame, made = 0, set(moves)
        for move, instance in self._instances.items():
            if move not in made:
                applies, cells = instance.applies.evaluate(state)
                if applies and self._analysis.model.automatic:  # they may have undone it, for reasons of their own
                    return self._open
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
    """The instances of the rule that may apply in the frame, and may change something."""
    for move, arguments in rule.instances():
        terms.spend()
        path = terms.passing(rule.steps, {local: constant(code) for local, code in arguments.items()})
        if path is not None:
            writes = [_write(*each, terms) for each in terms.reached(rule.effects, Path(path.scope))]
            if any(_may_change(write, terms.frame) for write in writes):
                yield move, _Instance(connect("and", path.guards), writes)


def _after(instance: _Instance, frame: Frame) -> Frame:
    """Of an instance that is sure to fire, and to write the same codes."""
    writes = [write for write in instance.writes if write.happens.settled != 0]
    is_sure = all(
        write.happens.settled and len(write.cells) == 1 and write.code.settled is not None for write in writes
    )
    new = {write.cells[0]: frozenset(write.code.values or ()) for write in writes if is_sure}
    if not (instance.applies.settled and any(codes.isdisjoint(frame[cell] or codes) for cell, codes in new.items())):
        raise _GiveUp
    return tuple(new.get(cell, codes) for cell, codes in enumerate(frame))


def _may_change(write: _Write, frame: Frame) -> bool:
    return any(write.code.settled is None or frame[cell] != write.code.values for cell in write.cells)


def _write(effect: Assign | Branch, path: Path[Residual], terms: Specialiser) -> _Write:
    if isinstance(effect, Branch):
        raise _GiveUp
    variable, position = effect.variable, terms.value(effect.position, path.scope)
    places = range(variable.size) if position.values is None else position.values
    cells = [variable.first + int(place) for place in places if 0 <= place < variable.size]
    return _Write(connect("and", path.guards), variable.first, cells, position, terms.value(effect.code, path.scope))
