"""What every container shares."""

from inspect import get_annotations
from itertools import chain
from math import isnan
from typing import Any

from prodsys.errors import Mistake
from prodsys.native.machine import Ints, Record, Routine, call_float, call_int, fixed, load_shared
from prodsys.native.memory import Memory
from prodsys.search.context import Context
from prodsys.search.options import Options
from prodsys.search.outcomes import Stopped
from prodsys.search.space import Function, State

MOVE, COST, CHILD = range(3)  # the places in a record of `successors`
WORDS, SUCCESSORS, GOAL, DEADEND, HEURISTIC = range(5)  # the numbers of what is `fixed`: see `tailoring`


class Settings(Record):
    fields = {name: kind for name, kind in get_annotations(Options).items() if name != "param"}  # noqa: RUF012

    def __init__(self, context: Context) -> None:
        super().__init__(**{name: getattr(context.options, name) for name in self.fields})


def routine(function: Function[Any] | None) -> Routine:
    return function.native() if function and function.native else Routine()


class Meter(Record):
    limit: int  # first, so that its address is the record's
    expanded: int
    generated: int
    stored: int
    reopened: int
    visited: int
    backtracks: int
    stopped: bool
    culprit: Ints  # the state in which a function made a mistake
    memory: Memory
    words: int
    capacity: int
    starts: Ints
    start_count: int
    successors: Routine
    goal: Routine
    deadend: Routine
    heuristic: Routine

    def __init__(self, context: Context) -> None:
        space = context.space
        assert space.packing is not None
        self.packing = space.packing()
        super().__init__(
            memory=Memory(context.monitor.allows),
            words=self.packing.words,
            capacity=self.packing.capacity,
            starts=Ints.of(chain.from_iterable(map(self.packing.pack, space.starts))),
            start_count=len(space.starts),
            successors=routine(space.successors),
            goal=routine(space.is_goal),
            deadend=routine(space.is_deadend),
            heuristic=routine(space.heuristic),
        )

    def unpack(self, state: Ints) -> State:
        return self.packing.unpack(tuple(state.read(self.words)))

    def is_pure(self) -> bool:
        routines = (self.successors, self.goal, self.deadend, self.heuristic)
        return all(routine.pure for routine in routines if routine.function)

    def width(self) -> int:
        """`words`, as a constant if the code is tailored."""
        return fixed(WORDS, self.words)

    def limit_now(self) -> int:
        return load_shared(self.starts.moved(self.address))

    def count_expansion(self) -> None:
        if self.expanded >= self.limit_now():
            self.stopped = True
            raise Stopped
        self.expanded += 1

    def expand(self, state: Ints, out: Ints) -> int:
        self.count_expansion()
        count = self.arcs(state, out)
        self.generated += count
        return count

    def arcs(self, state: Ints, out: Ints) -> int:
        return self.unless_mistaken(self.successors_unchecked(state, out), state)

    def successors_unchecked(self, state: Ints, out: Ints) -> int:
        return call_int(fixed(SUCCESSORS, self.successors.entry), state.moved(self.successors.data), state, out)

    def is_goal(self, state: Ints) -> bool:
        return self.holds(fixed(GOAL, self.goal.entry), self.goal, state)

    def is_deadend(self, state: Ints) -> bool:
        entry = fixed(DEADEND, self.deadend.entry)
        return entry != 0 and self.holds(entry, self.deadend, state)

    def holds(self, entry: int, test: Routine, state: Ints) -> bool:
        """The data is passed as a pointer, like the routine's own parameter, or the call could not be inlined."""
        return self.unless_mistaken(call_int(entry, state.moved(test.data), state), state) != 0

    def h_unchecked(self, state: Ints) -> float:
        entry = fixed(HEURISTIC, self.heuristic.entry)
        return call_float(entry, state.moved(self.heuristic.data), state) if entry else 0.0

    def h(self, state: Ints) -> float:
        h = self.h_unchecked(state)
        if isnan(h):
            self.blame(state)
        return h

    def unless_mistaken(self, answer: int, state: Ints) -> int:
        if answer < 0:
            self.blame(state)
        return answer

    def blame(self, state: Ints) -> None:
        self.culprit = state
        raise Mistake


def copy(source: Ints, target: Ints, words: int) -> None:
    target[0] = source[0]
    for word in range(1, words):
        target[word] = source[word]


def same(left: Ints, right: Ints, words: int) -> bool:
    difference = left[0] ^ right[0]
    for word in range(1, words):
        difference |= left[word] ^ right[word]
    return difference == 0
