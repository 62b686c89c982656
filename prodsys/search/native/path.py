"""The current path, as a stack of the records that `successors` wrote.

Most states are rejected as soon as they are reached, so only an expanded one gets a frame; until then it is the
*fresh* tip. Frames are chained by hash, last in first out, which finds a loop in constant time.

Frames hold addresses and not positions. Most of the time goes into branches that the processor cannot foresee, and
each sum on the way to one makes it dearer.
"""

from math import inf

from prodsys.native.machine import Ints, Private, bits_float, float_bits, shift_right
from prodsys.native.memory import Words
from prodsys.search.context import Context
from prodsys.search.native.basics import CHILD, COST, MOVE, Meter, copy, same
from prodsys.search.native.share import Share
from prodsys.search.options import COUNT, FIRST
from prodsys.search.outcomes import NO_RULES, Why
from prodsys.search.space import Solution

# A frame holds its state's record, the end of the caller's records, the caller's g, and its place in the hash chains.
_RECORD, _END, _G, _SLOT, _CHAIN, _FRAME = range(6)


class Path(Private):
    meter: Meter
    share: Share
    records: Ints
    record_room: Ints  # from here on, the records of one more expansion might not fit
    tip: Ints
    fresh: bool
    dead: bool
    next: Ints  # the untried records of the last frame
    end: Ints
    g_of_frame: float
    frames: Ints  # the first stands before the starts
    frame: Ints  # the last
    height: int
    frame_room: int
    heads: Ints
    shift: int
    succeeded: int  # how many states, from the start on, lie on the way to a solution
    wanted: int
    found: int
    kept: Words  # each solution's number of states, then its records
    kept_at: int  # the share's place then

    def __init__(self, context: Context) -> None:
        meter = context["meter"]
        super().__init__(meter=meter, wanted=context.options.wanted, shift=55, kept=Words(memory=meter.memory))
        self.share = Share(meter)
        self.grow_frames()
        self.frame[_RECORD] = self.frame[_END] = 0
        self.end = self.records.at(meter.start_count * self.size())
        self.grow_records()
        for start in range(meter.start_count):
            self.start(start)[COST] = 0
            copy(meter.starts.at(start * meter.words), self.start(start).at(CHILD), meter.words)

    def advance(self) -> bool:
        if self.fresh:
            self.backtrack(NO_RULES)
        while True:
            if self.next.address != self.end.address:
                if self.height > self.share.depth or self.share.takes(self.height, self.siblings()):
                    break
                self.next = self.next.at(self.size())
            elif self.height == 0:
                return False
            else:
                self.pop_frame()
                self.count_return(self.height)
        self.tip, self.fresh = self.next, True
        self.next = self.next.at(self.size())
        self.meter.visited += 1
        self.dead = self.meter.is_deadend(self.tip.at(CHILD))
        return True

    def expand(self) -> int:
        if not self.fresh:
            self.take_back_expansion()
        if self.end.address >= self.record_room.address:
            self.grow_records()
        if self.height >= self.frame_room:
            self.grow_frames()
        self.push_frame()
        count = self.meter.expand(self.tip.at(CHILD), self.end)
        self.end = self.end.at(count * self.size())
        return count

    def rules(self) -> int:
        return 0 if self.fresh else self.siblings()

    def choose(self, rule: int) -> None:
        self.next = self.rule(rule)

    def backtrack(self, why: Why) -> None:
        if self.fresh:
            self.fresh = False
        elif self.height > 0:
            self.pop_frame()
        else:
            raise IndexError
        self.count_return(self.height)

    def restart(self, bound: float) -> None:
        self.share.restart(float_bits(bound))
        self.next, self.end = self.start(0), self.start(self.meter.start_count)

    def is_goal(self) -> bool:
        return not self.is_deadend() and self.meter.is_goal(self.last())

    def is_deadend(self) -> bool:
        return self.fresh and self.dead

    def loops(self) -> bool:
        return self.earlier_frame().address != 0

    def cost_of_loop(self) -> float:
        frame = self.earlier_frame()
        return self.g() - bits_float(frame[_G]) - bits_float(_follow(frame, _RECORD)[COST])

    def length_of_loop(self) -> int:
        return self.depth() + 1 - _words_between(self.frames, self.earlier_frame()) // _FRAME

    def depth(self) -> int:
        return self.height + self.fresh - 1

    def g(self) -> float:
        return self.g_of_frame + bits_float(self.tip[COST]) if self.fresh else self.g_of_frame

    def h(self) -> float:
        return self.meter.h(self.last())

    def least_h_of_starts(self) -> float:
        least = inf
        for start in range(self.meter.start_count):
            least = min(least, self.h_if_living(self.start(start).at(CHILD)))
        return least

    def g_after(self, rule: int) -> float:
        return self.g_of_frame + bits_float(self.rule(rule)[COST])

    def h_after(self, rule: int) -> float:
        return self.h_if_living(self.rule(rule).at(CHILD))

    def h_if_living(self, state: Ints) -> float:
        return inf if self.meter.is_deadend(state) else self.meter.h(state)

    def commit(self, rule: int) -> None:
        self.next = self.rule(rule)
        self.end = self.next.at(self.size())

    def solution(self) -> bool:
        self.found += 1
        self.share.found = self.found
        self.succeeded = self.depth() + 1
        if self.wanted == FIRST:
            self.kept.count = 0
        if self.wanted != COUNT or self.found == 1:
            self.keep()
        return self.wanted == FIRST

    def solutions(self) -> list[Solution]:
        solutions, place = [], 0
        while place < self.kept.count:
            solution = self.kept.words.at(place)
            count = solution[0]
            solutions.append(self.unpacked([solution.at(1 + step * self.size()) for step in range(count)]))
            place += 1 + count * self.size()
        return solutions

    def trail(self) -> Solution:
        return self.unpacked([self.record_at(depth) for depth in range(self.depth() + 1)])

    def unpacked(self, records: list[Ints]) -> Solution:
        states = tuple(self.meter.unpack(record.at(CHILD)) for record in records)
        return Solution(states, tuple(record[MOVE] for record in records[1:]))

    def size(self) -> int:
        """Of a record, in words."""
        return CHILD + self.meter.width()

    def start(self, number: int) -> Ints:
        return self.records.at(number * self.size())

    def last(self) -> Ints:
        return (self.tip if self.fresh else _follow(self.frame, _RECORD)).at(CHILD)

    def record_at(self, depth: int) -> Ints:
        return _follow(self.frames.at((depth + 1) * _FRAME), _RECORD) if depth < self.height else self.tip

    def siblings(self) -> int:
        """How many records the last frame has."""
        return _words_between(_follow(self.frame, _END), self.end) // self.size()

    def rule(self, rule: int) -> Ints:
        record = _follow(self.frame, _END).at(rule * self.size())
        if self.fresh or rule < 0 or record.address >= self.end.address:
            raise IndexError
        return record

    def slot(self, state: Ints) -> int:
        mixed = state[0]
        for word in range(1, self.meter.width()):
            mixed = (mixed << 23 | shift_right(mixed, 41)) + state[word]
        return shift_right(mixed * 0x2545F4914F6CDD1D, self.shift)

    def earlier_frame(self) -> Ints:
        """The one that holds the last state, or null."""
        state = self.last()
        frame = _follow(self.heads, self.slot(state))
        while frame.address != 0 and not same(_follow(frame, _RECORD).at(CHILD), state, self.meter.width()):
            frame = _follow(frame, _CHAIN)
        return frame

    def chain(self, frame: Ints, record: Ints) -> None:
        head = self.heads.at(self.slot(record.at(CHILD)))
        frame[_SLOT], frame[_CHAIN] = head.address, head[0]
        head[0] = frame.address

    def push_frame(self) -> None:
        """For the fresh tip, with no records as yet."""
        frame = self.frame = self.frame.at(_FRAME)
        self.height += 1
        self.chain(frame, self.tip)
        frame[_RECORD], frame[_END] = self.tip.address, self.end.address
        frame[_G], self.g_of_frame = float_bits(self.g_of_frame), self.g()
        self.next, self.fresh = self.end, False

    def pop_frame(self) -> None:
        frame = self.frame
        _follow(frame, _SLOT)[0] = frame[_CHAIN]
        self.next, self.end = _follow(frame, _RECORD).at(self.size()), _follow(frame, _END)
        self.g_of_frame, self.frame = bits_float(frame[_G]), frame.at(-_FRAME)
        self.height -= 1

    def take_back_expansion(self) -> None:
        """The last state becomes the fresh tip again."""
        if self.height == 0:
            raise IndexError
        self.tip, self.fresh = _follow(self.frame, _RECORD), True
        self.pop_frame()

    def count_return(self, depth: int) -> None:
        succeeded = depth < self.succeeded
        if succeeded:
            self.succeeded = depth
        else:
            self.meter.backtracks += 1
        if depth <= self.share.depth:
            self.share.returned(succeeded)

    def keep(self) -> None:
        count = self.depth() + 1
        solution = self.kept.extend(1 + count * self.size())
        solution[0] = count
        for depth in range(count):
            copy(self.record_at(depth), solution.at(1 + depth * self.size()), self.size())
        self.kept_at = self.share.place()

    def grow_records(self) -> None:
        old, room = self.records, 2 * _words_between(self.records, self.end) + 1024
        self.records = self.meter.memory.resized(old, room + self.meter.capacity * self.size())
        self.record_room, moved = self.records.at(room), self.records.address - old.address
        self.tip, self.next, self.end = _shifted(self.tip, moved), _shifted(self.next, moved), _shifted(self.end, moved)
        for height in range(self.height + 1):
            frame = self.frames.at(height * _FRAME)
            frame[_RECORD] += moved
            frame[_END] += moved

    def grow_frames(self) -> None:
        self.shift -= 2
        self.frame_room = 1 << 64 - self.shift - 2
        self.frames = self.meter.memory.resized(self.frames, (self.frame_room + 1) * _FRAME)
        self.heads = self.meter.memory.zeroed(self.heads, 1 << 64 - self.shift)
        self.frame = self.frames
        for _ in range(self.height):
            self.frame = self.frame.at(_FRAME)
            self.chain(self.frame, _follow(self.frame, _RECORD))


def _follow(words: Ints, index: int) -> Ints:
    """The pointer whose address is one of the words."""
    return words.moved(words[index])


def _words_between(first: Ints, last: Ints) -> int:
    return (last.address - first.address) >> 3


def _shifted(pointer: Ints, distance: int) -> Ints:
    """By so many bytes, into another array, where `at` may not lead."""
    return pointer.moved(pointer.address + distance)
