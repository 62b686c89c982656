"""Reading a plan back from a finished tree or graph. A record's fields are too slow to be read once for each move."""

from array import array
from collections.abc import Callable

from prodsys.native.machine import bits_float, c_function
from prodsys.search.native.basics import CHILD, COST, MOVE, Meter
from prodsys.search.native.states import States
from prodsys.search.space import State


class Finished:
    """It looks straight into the arrays, so it is good only until they next grow."""

    def __init__(self, meter: Meter, states: States, parents: Callable[[int], list[int]]) -> None:
        self.parents = parents
        self._words, self._stride, self._unpack = meter.words, states.stride, meter.packing.unpack
        self._rows, self._first_row = states.rows.view(states.count * states.stride), states.rows.address
        self._successors, self._data = c_function(meter.successors.entry, 3), meter.successors.data
        self._buffer = array("q", bytes(8 * (CHILD + meter.words) * (meter.capacity + 2)))
        self._records, self._first_record = memoryview(self._buffer), self._buffer.buffer_info()[0]

    def state(self, node: int) -> State:
        first = node * self._stride
        return self._unpack(tuple(self._rows[first : first + self._words]))

    def cheapest_move(self, parent: int, child: int, otherwise: object) -> object:
        """The first of the cheapest moves from one node to another."""
        records, size, first = self._records, CHILD + self._words, child * self._stride
        count = self._successors(self._data, self._first_row + 8 * parent * self._stride, self._first_record)
        target = self._rows[first : first + self._words]
        places = [place for place in range(0, count * size, size) if records[place + CHILD : place + size] == target]
        if len(places) > 1:
            places.sort(key=lambda place: bits_float(records[place + COST]))
        return records[places[0] + MOVE] if places else otherwise
