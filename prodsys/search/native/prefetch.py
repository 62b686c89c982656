"""Successors of the search tree's nodes, made before their turn. Cache misses are the whole cost of a large tree.

While nodes are expanded in the order in which they were made, the next ones are known. Their children's slots are
fetched many at a time, and on several cores, and the children that the tree already has are dropped. Nothing is
added meanwhile: the rest join the tree only when their parent's turn comes, so the search cannot tell.
"""

from functools import partial
from time import perf_counter

from prodsys.native.cores import cores, side_by_side
from prodsys.native.machine import Callback, Ints, Record, Routine, call_int, rarely
from prodsys.search.native.basics import CHILD, COST, MOVE, Meter, copy
from prodsys.search.native.states import States

DEAD = -1  # in place of a record's move; a living child's record has its key in place of its cost
BEGIN, END, GENERATED, _SPAN = range(4)  # what is noted of each node: where its records lie, and how many there were

_TOGETHER = 96  # records whose slots are fetched at once
_REGION = 1 << 17  # words of records for each part of a batch
_LONGEST, _WORTH_A_THREAD = 1 << 14, 1 << 10  # nodes in a part
_MOST_PARTS = 4  # beyond this, adding the new states takes most of the time


class Prefetcher(Record):
    meter: Meter
    states: States
    keeps_dead: bool
    size: int  # of a record
    records: Ints
    region: int
    first: int  # the nodes from `first` up to `last` are ready
    last: int
    spans: Ints
    length: int  # of each part
    most_parts: int
    done: Ints  # for each part, the first node that it did not get to
    prepare: Routine
    fork: int

    def __init__(self, meter: Meter, states: States, keeps_dead: bool) -> None:
        super().__init__(meter=meter, states=states, keeps_dead=keeps_dead, size=CHILD + meter.words, length=1)
        self.most_parts = min(cores(within_quota=False), _MOST_PARTS) if meter.is_pure() else 1
        self.region = _REGION + (meter.capacity + 2 * _TOGETHER) * self.size  # the tree reads a little past the end
        self.records = meter.memory.resized(self.records, self.most_parts * self.region)
        self.spans = meter.memory.resized(self.spans, self.most_parts * _LONGEST * _SPAN)
        self.done, self.prepare = Ints.zeros(self.most_parts), Routine(_prepare)
        prepare, address = self.prepare, self.address  # a callback that held `self` would keep the tree alive
        fork = partial(side_by_side, lambda part: call_int(prepare.entry, address, part), since=perf_counter())
        self._fork = Callback(fork)
        self.fork = self._fork.address

    def span(self, node: int) -> Ints:
        if not self.first <= node < self.last:
            self.prepare_batch(node)
        return self.spans.at((node - self.first) * _SPAN)

    @rarely
    def prepare_batch(self, node: int) -> None:
        """Generate the successors of `node` and of the nodes after it. Batches double while nodes come in order.

        A mistake in a later node only ends the batch, since the search may never get that far.
        """
        waiting = self.states.count - node if node == self.last else 1
        length = min(2 * self.length, _LONGEST, waiting)
        parts = self.most_parts if length >= _WORTH_A_THREAD else 1
        self.first, self.length = node, min(length, waiting // parts)
        if parts == 1:
            call_int(self.prepare.entry, self, 0)
        elif not call_int(self.fork, parts):
            raise RuntimeError  # the callback has kept the real exception
        for part in range(parts):
            begin, self.last = node + part * self.length, self.done[part]
            if self.last < begin + self.length:
                self.length = max((self.last - begin) // 4, 1)
                break
        if self.last == node:
            self.repeat_mistake(node)

    def repeat_mistake(self, node: int) -> None:
        """Meet the mistake again through the meter, which raises it with its state."""
        for position in range(self.meter.arcs(self.states.row(node), self.records)):
            self.meter.is_deadend(self.records.at(position * self.size + CHILD))

    def generate(self, node: int, out: Ints) -> int:
        meter = self.meter
        count = meter.successors.fill(self.states.row(node), out)
        for position in range(count):
            record = out.at(position * self.size)
            dead = meter.deadend.test(record.at(CHILD)) if meter.deadend else 0
            if dead < 0:
                return -1
            if dead:
                record[MOVE] = DEAD
            else:
                record[COST] = self.states.hash(record.at(CHILD))
        return count

    def sift(self, span: Ints, kept: int) -> int:
        """Move the records that the tree still needs down to `kept`, and give where they end."""
        begin, span[BEGIN] = span[BEGIN], kept
        for position in range(span[GENERATED]):
            record = self.records.at(begin + position * self.size)
            needed = self.keeps_dead if record[MOVE] == DEAD else not self.states.has(record.at(CHILD), record[COST])
            target = self.records.at(kept)
            target[MOVE], target[COST] = record[MOVE], record[COST]
            copy(record.at(CHILD), target.at(CHILD), self.size - CHILD)
            kept += self.size * needed
        span[END] = kept
        return kept


def _prepare(prefetcher: Prefetcher, part: int) -> None:
    node = prefetcher.first + part * prefetcher.length
    stop, kept = node + prefetcher.length, part * prefetcher.region
    while node < stop:
        begin, end = node, kept
        while node < stop and end < kept + _TOGETHER * prefetcher.size:
            count = prefetcher.generate(node, prefetcher.records.at(end))
            if count < 0:
                stop = node
                break
            span = prefetcher.spans.at((node - prefetcher.first) * _SPAN)
            span[BEGIN], span[GENERATED] = end, count
            node, end = node + 1, end + count * prefetcher.size
        if not prefetcher.states.exact:
            for place in range(kept, end, prefetcher.size):
                prefetcher.states.prefetch_row(prefetcher.records[place + COST])
        for each in range(begin, node):
            kept = prefetcher.sift(prefetcher.spans.at((each - prefetcher.first) * _SPAN), kept)
        if kept > part * prefetcher.region + _REGION or prefetcher.meter.limit_now() < 0:
            break
    prefetcher.done[part] = node
