"""Symmetries without a proof, which are tested as the search goes.

Whatever the search asks about a state is asked about every member of its class. So long as all give the same answer,
what it finds out holds for each of them. A different answer, or a class that is too large, raises `Mistake`.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from prodsys.compiler.program import Program
from prodsys.errors import Mistake
from prodsys.ir.model import Cells
from prodsys.native.machine import Ints, Record, Routine
from prodsys.search.native.basics import CHILD, COST, copy, routine, same
from prodsys.search.space import Arc, Function, Space
from prodsys.symmetry.permutations import orbit

T = TypeVar("T")

LARGEST = 200  # members of a class


class Members(Record):
    images: Routine
    words: int
    out: Ints
    rows: Ints

    def row(self, member: int) -> Ints:
        return self.rows.at(member * self.words)

    def find(self, state: Ints) -> int:
        """Fill the rows with the state's class, and give their number."""
        copy(state, self.rows, self.words)
        count, done = 1, 0
        while done < count:
            images = self.images.fill(self.row(done), self.out)
            for position in range(images):
                image, known = self.out.at(position * (CHILD + self.words) + CHILD), 0
                while known < count and not same(self.row(known), image, self.words):
                    known += 1
                if known == count and count <= LARGEST:
                    copy(image, self.row(count), self.words)
                    count += 1
            if images < 0 or count > LARGEST:
                raise Mistake
            done += 1
        return count


class Poll(Record):
    """Asks one question of every member of a class."""

    members: Members
    asked: Routine
    between_classes: Routine  # for successors, with room for two answers
    ours: Ints
    theirs: Ints


class Orbits:
    def __init__(self, program: Program) -> None:
        self._program, self.images = program, program.function("images")
        self._whole = lru_cache(256)(self._whole_class)

    def members(self, state: Cells) -> list[Cells]:
        """The members of a class, beginning with `state`. The list stops once it is longer than `LARGEST`."""
        return orbit(state, self.images, LARGEST)

    def representative(self) -> Function[Cells]:
        """The member with the least words. Its class must hold the state, or that state would never be tested."""

        def least(state: Cells) -> Cells:
            found = min(self._whole(state), key=self._program.layout.pack)
            if state not in self._whole(found):
                raise Mistake(state)
            return found

        return Function(lambda: least, lambda: Routine(_least, self._members()))

    def unanimous(self, function: Function[T], is_number: bool = False) -> Function[T]:
        def native() -> Routine:
            return Routine(_measure if is_number else _test, Poll(members=self._members(), asked=routine(function)))

        return Function(lambda: self._agreed(function.python()), native if function.native else None)

    def unanimous_successors(self, space: Space, quotient: Space) -> Function[Sequence[Arc]]:
        """Members agree if their moves lead to the same classes at the same costs."""

        def python() -> Callable[[Cells], Sequence[Arc]]:
            successors, between_classes = space.successors.python(), quotient.successors.python()
            test = self._agreed(lambda state: {arc[1:] for arc in between_classes(state)})
            return lambda state: successors(state) if test(state) else []

        def native() -> Routine:
            assert space.packing is not None
            room = space.packing().capacity * (CHILD + space.packing().words)
            routines = {"asked": routine(space.successors), "between_classes": routine(quotient.successors)}
            poll = Poll(members=self._members(), ours=Ints.zeros(room), theirs=Ints.zeros(room), **routines)
            return Routine(_successors, poll)

        return Function(python, native if space.successors.native else None)

    def _agreed(self, ask: Callable[[Cells], Any]) -> Callable[[Cells], Any]:
        def agreed(state: Cells) -> Any:
            answer = ask(state)
            if any(ask(member) != answer for member in self._whole(state)[1:]):
                raise Mistake(state)
            return answer

        return agreed

    def _whole_class(self, state: Cells) -> list[Cells]:
        if len(members := self.members(state)) > LARGEST:
            raise Mistake(state)
        return members

    @cached_property
    def _native_images(self) -> Routine:
        return self._program.routine("images")

    def _members(self) -> Members:
        words, out = self._program.layout.words, Ints.zeros(self._program.room)
        return Members(images=self._native_images, words=words, out=out, rows=Ints.zeros((LARGEST + 1) * words))


def _least(members: Members, state: Ints, out: Ints) -> int:
    least, count = members.rows, members.find(state)
    for member in range(1, count):
        row, word = members.row(member), 0
        while row[word] == least[word]:
            word += 1
        if row[word] < least[word]:
            least = row
    copy(least, out, members.words)
    return 1 if members.find(out) == count else -1


def _test(poll: Poll, state: Ints) -> int:
    answer = poll.asked.test(state)
    for member in range(1, poll.members.find(state)):
        if poll.asked.test(poll.members.row(member)) != answer:
            raise Mistake
    return answer


def _measure(poll: Poll, state: Ints) -> float:
    answer = poll.asked.measure(state)
    for member in range(1, poll.members.find(state)):
        if poll.asked.measure(poll.members.row(member)) != answer:
            raise Mistake
    return answer


def _successors(poll: Poll, state: Ints, out: Ints) -> int:
    members, ours, theirs = poll.members, poll.ours, poll.theirs
    count, size = poll.between_classes.fill(state, ours), CHILD + members.words
    for member in range(1, members.find(state)):
        other = poll.between_classes.fill(members.row(member), theirs)
        if (
            min(count, other) < 0
            or _lacks(ours, count, theirs, other, size)
            or _lacks(theirs, other, ours, count, size)
        ):
            raise Mistake
    return poll.asked.fill(state, out)


def _lacks(records: Ints, count: int, wanted: Ints, wanted_count: int, size: int) -> bool:
    """Whether some wanted record has a cost and child that none of the records has."""
    for position in range(wanted_count):
        arc, known = wanted.at(position * size + COST), 0
        while known < count and not same(records.at(known * size + COST), arc, size - COST):
            known += 1
        if known == count:
            return True
    return False
