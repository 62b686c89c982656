"""Successors of the states that a best-first search is likely to expand soon. The search cannot tell.

In a large graph, looking a child up waits for memory twice: for its slot, and for the row that the slot names. The
processor overlaps such waits only if they are asked for in quick succession. So the scout takes a *wave* of states from
the front of OPEN, makes all their successors, and looks those up together. A new child whose f is no greater than its
parent's will be expanded before long, and joins the next wave. Nothing is added to the graph meanwhile.

A *report* holds a state and the records of its successors. In place of its move, each record has the child's number,
or for a child that had none, a negative word with what is known of its h.
"""

from math import isnan, nan

from prodsys.native.machine import Ints, bits_float, float_bits, rarely, shift_right
from prodsys.search.context import Context
from prodsys.search.native.basics import CHILD, COST, MOVE, copy, same
from prodsys.search.native.facts import LOW_HALF, Facts
from prodsys.search.native.frontier import Frontier

COUNT, STATE = range(2)  # a report holds these, then the records
# A visit has the addresses of a state and its parent, its g, and its f, which is NaN if no h is to be worked out.
# A question is a visit to a child that has yet to be looked up, with the address of its record in place of the first.
_STATE, _PARENT, _G, _F, _KEY, _VISIT = range(6)
_LARGE = 1 << 16  # nodes, beyond which the scout pays
_MOST_REACH = 64  # entries of OPEN
_MOST_VISITS = 512  # in all the waves of one sortie
_LEAST_ROOM = 1 << 15  # words of reports
_INDEX_BITS, _TAG_BITS = 12, 8
_TAG = (1 << _TAG_BITS) - 1
# Successors may be slow to make, so scouting pauses while more than about a third of it is in vain.
_PRICE, _REWARD, _MOST_CREDIT = 16, 24, 1 << 16


def unnumbered(h: float) -> int:
    """A record's word for a child that has no number. It keeps h if the low half of that float is zero."""
    return ~shift_right(float_bits(nan if float_bits(h) & LOW_HALF else h), 32)


def h_of_unnumbered(word: int) -> float:
    return bits_float(~word << 32)


class Scout(Facts):
    """Reports lie in a ring, in which a place is counted from the first word that was ever written."""

    frontier: Frontier
    is_possible: bool
    credit: int
    turns_to_forecast: int
    upcoming: Ints  # entries of the frontier
    visits: Ints
    visit_count: int
    questions: Ints
    reach: int  # how many entries to begin with, so that a sortie's waves die out before its visits are used up
    reports: Ints
    room: int  # a power of two. A report that begins in the ring may run on past its end
    written: int
    lifetime: int  # a report is whole until this many words have been written after its beginning
    index: Ints  # by a state's hash, a pair of words, the newer first. Each has a place, and more of the hash below it

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        meter, size = self.meter, CHILD + self.meter.words
        self.frontier, self.is_possible, self.credit = context["frontier"], meter.is_pure(), _MOST_CREDIT
        if self.is_possible:
            longest = (meter.capacity + 2) * size
            self.room = self.written = max(_LEAST_ROOM, 4 << longest.bit_length())
            self.reach = _MOST_REACH
            self.lifetime = self.room - longest
            self.reports = meter.memory.resized(self.reports, self.room + longest)
            self.questions = meter.memory.resized(self.questions, self.room // size * _VISIT)
            self.visits = meter.memory.resized(self.visits, _MOST_VISITS * _VISIT)
            self.index, self.upcoming = Ints.zeros(2 << _INDEX_BITS), Ints.zeros(_MOST_REACH)

    def report_at_turn(self, node: int) -> Ints:
        """Null if there is none."""
        state = self.states.row(node)
        if not self.is_possible or self.states.count <= _LARGE:
            return state.moved(0)
        report = self.report(state)
        self.turns_to_forecast -= 1
        if not report.address and self.credit >= _PRICE * _MOST_VISITS:
            self.sortie(node)
            report = self.report(state)
        self.credit = min(self.credit + 1 + _REWARD * (report.address != 0), _MOST_CREDIT)
        return report

    def report(self, state: Ints) -> Ints:
        key = self.states.key(state)
        pair = self.pair(key)
        place = (pair[0] if pair[0] & _TAG == _tag(key) else pair[1]) >> _TAG_BITS
        report = self.reports.at(place & self.room - 1)
        is_there = self.written - place <= self.lifetime and same(report.at(STATE), state, self.meter.width())
        return report if is_there else report.moved(0)

    def pair(self, key: int) -> Ints:
        return self.index.at(2 * shift_right(key, 64 - _INDEX_BITS))

    @rarely
    def sortie(self, node: int) -> None:
        """Begin at the node, and at the front of OPEN unless the scout has been there lately."""
        self.visit_count = 0
        self.add_node(node)
        looks_far = self.turns_to_forecast <= 0
        if looks_far:
            self.add_front()
        self.make_waves()
        if looks_far:
            self.turns_to_forecast, has_died_out = self.visit_count // 2, self.visit_count < _MOST_VISITS // 2
            self.reach = min(self.reach + 1, _MOST_REACH) if has_died_out else self.reach * 7 // 8

    def make_waves(self) -> None:
        done, most_written = 0, self.written + self.room // 2  # later waves point into the reports of earlier ones
        while done < self.visit_count:
            asked, end = 0, self.visit_count
            for position in range(done, end):
                visit = self.visits.at(position * _VISIT)
                is_in_time = self.written < most_written and self.meter.limit_now() >= 0
                if is_in_time and not self.report(visit.moved(visit[_STATE])).address:
                    asked = self.visit(visit, asked)
            self.look_up(asked)
            done = end

    def add_front(self) -> None:
        entries, count = self.frontier.entries, self.frontier.forecast(self.upcoming, self.reach)
        for position in range(count):
            self.states.row(self.upcoming_node(position)).prefetch()
            entries.marks.at(self.upcoming_node(position)).prefetch()
        for position in range(count):
            self.states.row(max(self.parent(self.upcoming_node(position)), 0)).prefetch()
        for position in range(count):
            if not entries.is_stale(self.upcoming[position]):
                self.add_node(self.upcoming_node(position))

    def upcoming_node(self, position: int) -> int:
        """A user's strategy may keep other numbers in OPEN."""
        return min(self.frontier.entries.words[self.upcoming[position]], self.states.count - 1)

    def add_node(self, node: int) -> None:
        """The h of a child that two states of one sortie share is worked out twice, so most must be new."""
        foresees = bool(self.meter.heuristic) and self.meter.stored > self.meter.generated // 2
        parent, g = self.states.row(max(self.parent(node), 0)), self.g(node)
        self.add_visit(self.states.row(node), parent.address, g, g + self.known_h(node) if foresees else nan)

    def add_visit(self, state: Ints, parent: int, g: float, f: float) -> None:
        if self.visit_count < _MOST_VISITS:
            visit = self.visits.at(self.visit_count * _VISIT)
            visit[_STATE], visit[_PARENT], visit[_G], visit[_F] = state.address, parent, float_bits(g), float_bits(f)
            self.visit_count += 1

    def visit(self, visit: Ints, asked: int) -> int:
        """Make a report, and add its questions. A mistake is passed over, since the search may never get this far."""
        words, report = self.meter.width(), self.reports.at(self.written & self.room - 1)
        state, parent, record = visit.moved(visit[_STATE]), visit.moved(visit[_PARENT]), report.at(STATE + words)
        count = self.meter.successors_unchecked(state, record)
        self.credit -= _PRICE
        if count < 0:
            return asked
        key = self.states.key(state)
        pair = self.pair(key)
        report[COUNT], pair[0], pair[1] = count, self.written << _TAG_BITS | _tag(key), pair[0]
        copy(state, report.at(STATE), words)
        self.written += STATE + words + count * (CHILD + words)
        for _ in range(count):
            question, record[MOVE] = self.questions.at(asked * _VISIT), unnumbered(nan)
            question[_STATE], question[_PARENT], question[_F] = record.address, state.address, visit[_F]
            question[_G] = float_bits(bits_float(visit[_G]) + bits_float(record[COST]))
            question[_KEY] = self.states.key(record.at(CHILD))
            asked += not same(record.at(CHILD), parent, words)
            record = record.at(CHILD + words)
        return asked

    def look_up(self, asked: int) -> None:
        """Each key is replaced by the node that it is likely to stand for."""
        states, keys = self.states, self.questions.at(_KEY)
        for place in range(0, asked * _VISIT, _VISIT):
            states.prefetch(keys[place])
        for place in range(0, asked * _VISIT, _VISIT):
            keys[place] = states.likely_node(keys[place])
        for place in range(0, asked * _VISIT, _VISIT):
            states.row(max(keys[place], 0)).prefetch()
        for place in range(0, asked * _VISIT, _VISIT):
            self.answer(self.questions.at(place))

    def answer(self, question: Ints) -> None:
        meter, record, node = self.meter, question.moved(question[_STATE]), question[_KEY]
        child, g, f, h = record.at(CHILD), bits_float(question[_G]), bits_float(question[_F]), nan
        if node >= 0 and same(self.states.row(node), child, meter.width()):
            record[MOVE] = node
            if g < self.g(node):
                self.frontier.entries.marks.at(node).prefetch()
                h = self.known_h(node)
        elif not isnan(f) and not (meter.deadend and meter.deadend.test(child)):
            h = meter.h_unchecked(child)
            record[MOVE] = unnumbered(h)
        if g + h <= f:
            self.add_visit(child, question[_PARENT], g, g + h)


def _tag(key: int) -> int:
    return shift_right(key, 64 - _INDEX_BITS - _TAG_BITS) & _TAG
