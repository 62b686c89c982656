"""The current path, as a stack of the records that `successors` wrote.

Most states are rejected as soon as they are reached, so only an expanded one gets a frame; until then it is the
*fresh* tip. Frames are chained by hash, last in first out, which finds a loop in constant time.
"""

from math import inf

from prodsys.native.machine import Ints, Private, bits_float, float_bits, shift_right
from prodsys.search.context import Context
from prodsys.search.native.basics import CHILD, COST, MOVE, Meter, copy, same
from prodsys.search.native.share import Share, Words
from prodsys.search.options import COUNT, FIRST
from prodsys.search.outcomes import NO_RULES, Why
from prodsys.search.space import Solution

# A frame holds its state's record, the caller's untried records and g, and its place in the hash chains.
_RECORD, _NEXT, _END, _G, _SLOT, _CHAIN, _FRAME = range(7)


class Path(Private):
    meter: Meter
    share: Share
    records: Ints
    record_room: int
    tip: int
    fresh: bool
    dead: bool
    next: int  # the untried records of the last frame
    end: int
    g_of_frame: float
    frames: Ints  # the first stands before the starts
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
        super().__init__(meter=meter, wanted=context.options.wanted, shift=55, kept=Words(meter=meter))
        self.share, self.end = Share(meter), meter.start_count * self.size()
        self.grow_records()
        self.grow_frames()
        self.frames[_RECORD] = self.frames[_END] = 0
        for start in range(meter.start_count):
            self.records[start * self.size() + COST] = 0
            copy(meter.starts.at(start * meter.words), self.state(start * self.size()), meter.words)

    def size(self) -> int:
        """Of a record. Places among the records are counted in words."""
        return CHILD + self.meter.width()

    def advance(self) -> bool:
        if self.fresh:
            self.backtrack(NO_RULES)
        while True:
            if self.next != self.end:
                if self.height > self.share.depth or self.is_mine():
                    break
                self.next += self.size()
            elif self.height == 0:
                return False
            else:
                self.pop_frame()
                self.count_return(self.height)
        self.tip, self.fresh = self.next, True
        self.next += self.size()
        self.meter.visited += 1
        self.dead = self.meter.is_deadend(self.state(self.tip))
        return True

    def expand(self) -> int:
        if not self.fresh:
            self.take_back_expansion()
        if self.end >= self.record_room:
            self.grow_records()
        if self.height >= self.frame_room:
            self.grow_frames()
        self.push_frame()
        count = self.meter.expand(self.state(self.tip), self.records.at(self.end))
        self.end += count * self.size()
        return count

    def rules(self) -> int:
        return 0 if self.fresh else (self.end - self.frame(self.height)[_END]) // self.size()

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
        self.next, self.end = 0, self.meter.start_count * self.size()

    def is_goal(self) -> bool:
        return not self.is_deadend() and self.meter.is_goal(self.last())

    def is_deadend(self) -> bool:
        return self.fresh and self.dead

    def loops(self) -> bool:
        return self.earlier_height() != 0

    def cost_of_loop(self) -> float:
        frame = self.frame(self.earlier_height())
        return self.g() - bits_float(frame[_G]) - bits_float(self.records[frame[_RECORD] + COST])

    def length_of_loop(self) -> int:
        return self.depth() + 1 - self.earlier_height()

    def earlier_height(self) -> int:
        """Of the frame that holds the last state, or 0."""
        state = self.last()
        height = self.heads[self.slot(state)]
        while height != 0 and not same(self.state(self.frame(height)[_RECORD]), state, self.meter.width()):
            height = self.frame(height)[_CHAIN]
        return height

    def depth(self) -> int:
        return self.height + self.fresh - 1

    def g(self) -> float:
        return self.g_of_frame + bits_float(self.records[self.tip + COST]) if self.fresh else self.g_of_frame

    def h(self) -> float:
        return self.meter.h(self.last())

    def least_h_of_starts(self) -> float:
        least = inf
        for start in range(self.meter.start_count):
            least = min(least, self.h_if_living(self.state(start * self.size())))
        return least

    def g_after(self, rule: int) -> float:
        return self.g_of_frame + bits_float(self.records[self.rule(rule) + COST])

    def h_after(self, rule: int) -> float:
        return self.h_if_living(self.state(self.rule(rule)))

    def h_if_living(self, state: Ints) -> float:
        return inf if self.meter.is_deadend(state) else self.meter.h(state)

    def commit(self, rule: int) -> None:
        self.next = self.rule(rule)
        self.end = self.next + self.size()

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

    def state(self, place: int) -> Ints:
        return self.records.at(place + CHILD)

    def frame(self, height: int) -> Ints:
        return self.frames.at(height * _FRAME)

    def last(self) -> Ints:
        return self.state(self.tip if self.fresh else self.frame(self.height)[_RECORD])

    def record_at(self, depth: int) -> Ints:
        return self.records.at(self.frame(depth + 1)[_RECORD] if depth < self.height else self.tip)

    def rule(self, rule: int) -> int:
        place = self.frame(self.height)[_END] + rule * self.size()
        if self.fresh or rule < 0 or place >= self.end:
            raise IndexError
        return place

    def slot(self, state: Ints) -> int:
        mixed = state[0]
        for word in range(1, self.meter.width()):
            mixed = (mixed << 23 | shift_right(mixed, 41)) + state[word]
        return shift_right(mixed * 0x2545F4914F6CDD1D, self.shift)

    def chain(self, height: int, record: int) -> None:
        frame, slot = self.frame(height), self.slot(self.state(record))
        frame[_SLOT], frame[_CHAIN] = slot, self.heads[slot]
        self.heads[slot] = height

    def push_frame(self) -> None:
        """For the fresh tip, with no records as yet."""
        self.height += 1
        frame = self.frame(self.height)
        self.chain(self.height, self.tip)
        frame[_RECORD], frame[_NEXT], frame[_END] = self.tip, self.next, self.end
        frame[_G], self.g_of_frame = float_bits(self.g_of_frame), self.g()
        self.next, self.fresh = self.end, False

    def pop_frame(self) -> None:
        frame = self.frame(self.height)
        self.heads[frame[_SLOT]] = frame[_CHAIN]
        self.next, self.end, self.g_of_frame = frame[_NEXT], frame[_END], bits_float(frame[_G])
        self.height -= 1

    def take_back_expansion(self) -> None:
        """The last state becomes the fresh tip again."""
        if self.height == 0:
            raise IndexError
        self.tip, self.fresh = self.frame(self.height)[_RECORD], True
        self.pop_frame()

    def count_return(self, depth: int) -> None:
        succeeded = depth < self.succeeded
        if succeeded:
            self.succeeded = depth
        else:
            self.meter.backtracks += 1
        if depth <= self.share.depth:
            self.share.returned(succeeded)

    def is_mine(self) -> bool:
        return self.share.takes(self.height, (self.end - self.frame(self.height)[_END]) // self.size())

    def keep(self) -> None:
        count = self.depth() + 1
        solution = self.kept.extend(1 + count * self.size())
        solution[0] = count
        for depth in range(count):
            copy(self.record_at(depth), solution.at(1 + depth * self.size()), self.size())
        self.kept_at = self.share.place()

    def grow_records(self) -> None:
        self.record_room = 2 * self.end + 1024
        self.records = self.meter.memory.resized(self.records, self.record_room + self.meter.capacity * self.size())

    def grow_frames(self) -> None:
        self.shift -= 2
        self.frame_room = 1 << 64 - self.shift - 2
        self.frames = self.meter.memory.resized(self.frames, (self.frame_room + 1) * _FRAME)
        self.heads = self.meter.memory.zeroed(self.heads, 1 << 64 - self.shift)
        for height in range(1, self.height + 1):
            self.chain(height, self.frame(height)[_RECORD])
