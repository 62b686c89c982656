"""Successors of the states that a best-first search is likely to expand soon. The search cannot tell.

In a large graph, looking a child up waits for memory twice: for its slot, and for the row that the slot names. So a
state's successors are made two turns early, which starts to fetch their slots, and one turn early their rows are
fetched. The records are kept until their turn, in a small table in which a later state replaces an earlier one.
"""

from prodsys.native.machine import Ints, Record, shift_right
from prodsys.search.native.basics import CHILD, MOVE, Meter, copy, same
from prodsys.search.native.states import NarrowStates, scramble

_COUNT, _STAGE, _STATE = range(3)  # a place holds these, then the records
_EMPTY, _SLOTS_FETCHED, _ROWS_FETCHED = range(3)
_PLACE_BITS = 6
_LARGEST_PLACE = 1 << 16  # words
# Successors may be slow to make, so scouting pauses while more than about a quarter of it is in vain.
_PRICE, _REWARD, _MOST_CREDIT = 16, 20, 4096


class Scout(Record):
    """Each record has its child's key in place of its move."""

    meter: Meter
    states: NarrowStates
    is_possible: bool
    places: Ints
    length: int  # of a place
    credit: int

    def __init__(self, meter: Meter, states: NarrowStates) -> None:
        length = _STATE + meter.words + meter.capacity * (CHILD + meter.words)
        super().__init__(meter=meter, states=states, length=length, credit=_MOST_CREDIT)
        if meter.is_pure() and length <= _LARGEST_PLACE:
            self.is_possible, self.places = True, meter.memory.resized(self.places, length << _PLACE_BITS)
            for place in range(1 << _PLACE_BITS):
                self.places[place * length + _STAGE] = _EMPTY

    def look_ahead(self) -> None:
        """At the nodes that the frontier expects."""
        self.credit = min(self.credit + 1, _MOST_CREDIT)
        if self.states.after_next >= 0:
            self.visit(self.states.row(self.states.after_next))
        if self.states.next >= 0:
            state = self.states.row(self.states.next)
            place = self.place(state)
            if place[_STAGE] == _SLOTS_FETCHED:
                place[_STAGE] = _ROWS_FETCHED
                for position in range(place[_COUNT]):
                    self.states.prefetch_match(self.record(place, position)[MOVE])

    def visit(self, state: Ints) -> None:
        """A mistake is passed over, since the search may never get this far."""
        place = self.place(state)
        if self.credit < _PRICE or self.holds(place, state):
            return
        self.credit -= _PRICE
        count = self.meter.successors_unchecked(state, self.record(place, 0))
        place[_COUNT], place[_STAGE] = count, _SLOTS_FETCHED if count >= 0 else _EMPTY
        copy(state, place.at(_STATE), self.meter.width())
        self.add_keys(self.record(place, 0), count)

    def recall(self, state: Ints, out: Ints) -> int:
        """Write the records of a state that was visited, and give their number. -1 for any other state."""
        place = self.place(state)
        if not self.holds(place, state):
            return -1
        self.credit += _REWARD
        place[_STAGE] = _EMPTY
        for position in range(place[_COUNT]):
            size = CHILD + self.meter.width()
            copy(self.record(place, position), out.at(position * size), size)
        return place[_COUNT]

    def add_keys(self, records: Ints, count: int) -> None:
        for position in range(count):
            record = records.at(position * (CHILD + self.meter.width()))
            record[MOVE] = self.states.hash(record.at(CHILD))

    def place(self, state: Ints) -> Ints:
        return self.places.at(shift_right(scramble(state, self.meter.width(), 0), 64 - _PLACE_BITS) * self.length)

    def holds(self, place: Ints, state: Ints) -> bool:
        return place[_STAGE] != _EMPTY and same(place.at(_STATE), state, self.meter.width())

    def record(self, place: Ints, position: int) -> Ints:
        return place.at(_STATE + self.meter.width() + position * (CHILD + self.meter.width()))
