"""The line of play, as a stack of frames over the records that `successors` wrote, and the transposition table.

A position's entry lies in its row of the table. Entry 0 is the start's, so as a choice it stands for none.
"""

from math import inf, isnan

from prodsys.native.machine import Floats, Ints, Record, Routine, bits_float, float_bits, rarely
from prodsys.search.context import Context
from prodsys.search.games import ESTIMATE, TABLE, GameSpace, Source
from prodsys.search.native.basics import CHILD, MOVE, Meter, copy, routine
from prodsys.search.native.states import States
from prodsys.search.options import UNBOUNDED
from prodsys.search.space import Solution, State

_RECORD, _NEXT, _END, _ENTRY, _CHOSEN, _MAXIMIZES, _ALPHA, _BETA, _VALUE, _FRAME = range(10)
_LOWER, _UPPER, _CHOICE, _FACTS = range(4)  # the last holds twice the choice, plus one while it is on the line


class GameTree(Record):
    meter: Meter
    worst: float
    best: float
    per_move: float
    estimated: bool
    turn: Routine
    winnings: Routine
    representative: Routine
    table: States
    key: Ints  # a representative, then its depth, which counts only under a bound
    size: int  # of a record; places among the records are counted in words
    records: Ints
    record_room: int
    frames: Ints
    frame_room: int
    height: int
    frame: Ints  # the last, and the same words as floats
    numbers: Floats
    facts: Ints  # of its entry
    left: int

    def __init__(self, context: Context) -> None:
        space, meter = context.space, context["meter"]
        assert isinstance(space, GameSpace)
        super().__init__(meter=meter, worst=space.worst, best=space.best, size=CHILD + meter.words, height=-1)
        self.per_move = space.payoff_per_move
        self.turn, self.winnings = routine(space.maximizes), routine(space.payoff)
        self.representative, self.key = routine(space.representative), Ints.zeros(meter.words + 1)
        self.table = States(meter, extra=_FACTS, tagged=context.options.bound < UNBOUNDED, narrow=True)
        self.grow_records(0)
        self.grow_frames()
        copy(meter.starts, self.records.at(CHILD), meter.words)
        # A strategy that forgets to begin must still find memory to read.
        self.frame = self.facts = Ints.zeros(_FRAME)
        self.numbers = Floats.zeros(_FRAME)

    def begin(self, alpha: float, beta: float) -> None:
        self.enter(0, self.size, alpha, beta)

    def advance(self, alpha: float, beta: float) -> bool:
        record, end = self.frame[_NEXT], self.frame[_END]
        if record == end:
            return False
        self.frame[_NEXT] = record + self.size
        self.enter(record, end, alpha - self.per_move, beta - self.per_move)
        return True

    def expand(self) -> int:
        self.frame[_NEXT] = self.frame[_END] = self.first_move()  # in place of those of an earlier expansion
        end = self.free()
        count = self.meter.expand(self.state(), self.records.at(end))
        if count > 0:
            self.frame[_END] = end + count * self.size
            self.facts[_CHOICE] |= 1
            self.frame[_MAXIMIZES] = self.meter.unless_mistaken(self.turn.test(self.state()), self.state())
            self.numbers[_VALUE] = -inf if self.maximizes() else inf
        if not self.representative and self.table.words == self.meter.words:  # the keys are at hand: fetch their slots
            for position in range(count):
                self.table.hash(self.records.at(end + position * self.size + CHILD))
        return count

    def choose(self, move: int) -> None:
        record = self.first_move() + move * self.size
        if move < 0 or record >= self.frame[_END]:
            raise IndexError
        self.frame[_NEXT] = record

    def evaluate(self, value: float, source: Source) -> None:
        self.numbers[_VALUE] = value
        self.estimated |= source == ESTIMATE
        if source != TABLE:
            self.facts[_LOWER] = self.facts[_UPPER] = float_bits(value)

    def retreat(self) -> float:
        if self.height <= 0:
            raise IndexError
        value, self.left = self.value(), self.frame[_ENTRY]
        self.facts[_CHOICE] &= ~1
        self.turn_to(self.height - 1)
        self.facts = self.facts_of(self.frame[_ENTRY])
        if self.frame[_CHOSEN] == 0:
            self.frame[_CHOSEN] = self.left
        return value + self.per_move

    def prefer(self, value: float) -> None:
        self.numbers[_VALUE], self.frame[_CHOSEN] = value, self.left

    def cut_off(self) -> None:
        self.frame[_NEXT] = self.frame[_END]

    def remember(self, lower: float, upper: float) -> None:
        facts, chosen = self.facts, self.frame[_CHOSEN]
        if chosen and (facts[_CHOICE] < 2 or (lower > self.lower() if self.maximizes() else upper < self.upper())):
            facts[_CHOICE] = 2 * chosen + 1
        facts[_LOWER], facts[_UPPER] = float_bits(max(self.lower(), lower)), float_bits(min(self.upper(), upper))

    def lower(self) -> float:
        return bits_float(self.facts[_LOWER])

    def upper(self) -> float:
        return bits_float(self.facts[_UPPER])

    def alpha(self) -> float:
        return self.numbers[_ALPHA]

    def beta(self) -> float:
        return self.numbers[_BETA]

    def value(self) -> float:
        return self.numbers[_VALUE]

    def maximizes(self) -> bool:
        return self.frame[_MAXIMIZES] != 0

    def depth(self) -> int:
        return self.height

    def repeats(self) -> bool:
        return self.facts[_CHOICE] & 1 != 0

    def is_over(self) -> bool:
        return self.meter.is_deadend(self.state()) or self.meter.is_goal(self.state())

    def has_moves(self) -> bool:
        end = self.free()
        return self.meter.arcs(self.state(), self.records.at(end)) > 0

    def payoff(self) -> float:
        payoff = self.winnings.measure(self.state())
        if isnan(payoff):
            self.meter.blame(self.state())
        return payoff

    def h(self) -> float:
        return self.meter.h(self.state())

    def choices(self) -> list[State]:
        states, entry = [], 0
        while self.facts_of(entry)[_CHOICE] >= 2:
            entry = self.facts_of(entry)[_CHOICE] // 2
            states.append(self.meter.unpack(self.table.row(entry)))
        return states

    def trail(self) -> Solution:
        records = [self.records.at(self.frames[height * _FRAME + _RECORD]) for height in range(self.height + 1)]
        states = tuple(self.meter.unpack(record.at(CHILD)) for record in records)
        return Solution(states, tuple(record[MOVE] for record in records[1:]))

    def state(self) -> Ints:
        return self.records.at(self.frame[_RECORD] + CHILD)

    def first_move(self) -> int:
        """The records of a position's moves follow those of its parent's."""
        return self.frame[_END - _FRAME] if self.height > 0 else self.size

    def facts_of(self, entry: int) -> Ints:
        return self.table.row(entry).at(self.table.words)

    def turn_to(self, height: int) -> None:
        self.height, self.frame = height, self.frames.at(height * _FRAME)
        self.numbers = self.numbers.moved(self.frame.address)

    def enter(self, record: int, end: int, alpha: float, beta: float) -> None:
        if self.height + 1 == self.frame_room:
            self.grow_frames()
        self.turn_to(self.height + 1)
        frame = self.frame
        frame[_RECORD], frame[_NEXT], frame[_END], frame[_CHOSEN], frame[_MAXIMIZES] = record, end, end, 0, 0
        self.numbers[_ALPHA], self.numbers[_BETA] = alpha, beta
        self.meter.visited += 1
        self.look_up()

    def look_up(self) -> None:
        meter, key = self.meter, self.key
        if self.representative:
            meter.unless_mistaken(self.representative.fill(self.state(), key), self.state())
        else:
            copy(self.state(), key, meter.words)
        key[meter.words] = self.height
        entry = self.frame[_ENTRY] = self.table.number(key, self.table.hash(key))
        facts = self.facts = self.facts_of(entry)
        if entry == meter.stored:
            facts[_LOWER], facts[_UPPER], facts[_CHOICE] = float_bits(self.worst), float_bits(self.best), 0
            meter.stored += 1

    def free(self) -> int:
        """Where the next records go. Those already there may move."""
        end = self.frame[_END]
        if end >= self.record_room:
            self.grow_records(end)
        return end

    @rarely
    def grow_records(self, end: int) -> None:
        self.record_room = 2 * end + 1024
        self.records = self.meter.memory.resized(self.records, self.record_room + self.meter.capacity * self.size)

    @rarely
    def grow_frames(self) -> None:
        self.frame_room = 2 * self.frame_room + 64
        self.frames = self.meter.memory.resized(self.frames, self.frame_room * _FRAME)
