"""The recognize-act cycle on one working memory. This code runs on both tiers.

The *agenda* is a queue, best first, that holds every instance of the conflict set. It may also hold instances that have
left the conflict set or changed their place in it, and some twice. They are dropped when they come to the front, so
deleting a fact costs nothing but the joins of the rules that wanted it gone.
"""

from collections.abc import Sequence
from typing import Any, Protocol

from prodsys.chaining.memory import ACTIVE, AT_DEADEND, AT_GOAL, GOING_ON, NEWEST, RANK, WRITES
from prodsys.search.outcomes import CUTOFF, LOOP, SOLVED, STUCK, Outcome
from prodsys.search.strategies.irrevocable import next_chance

Container = Any  # of the tier: `python` has each, and `native` its twin

_RULE, _JOIN, _INDEX = 5, 4, 9  # the lengths of the rows of `network`
_SLACK = 1024  # stale entries that are not worth a purge
_BITS = 2**62 - 1


class Numbers(Protocol):
    """A list, or a pointer to native integers."""

    def __getitem__(self, index: int, /) -> int: ...

    def __setitem__(self, index: int, number: int, /) -> None: ...


def recognize_act(matcher: "Matcher") -> Outcome:
    """Match, resolve the conflict, fire. After LOOP, which only says that the state may be an old one, it can go on."""
    while not matcher.may_have_looped():
        ending = matcher.ending()
        if ending == AT_GOAL:
            return SOLVED
        if matcher.fired >= matcher.bound:
            return CUTOFF
        if ending == AT_DEADEND:
            return STUCK
        matcher.match()
        move = matcher.resolve()
        if move < 0:
            return STUCK
        matcher.fire(move)
    return LOOP


class Matcher:
    """An entry of the agenda is an instance's priority, its rank, its move and the number of its rule."""

    limit: int  # on `expanded`
    expanded: int  # cycles that have matched
    generated: int  # instances put on the agenda
    fired: int
    bound: int
    memory: Numbers
    registers: int  # places in the memory
    writes: int
    ages: int  # 0 if none are kept
    rules: Numbers  # the tables of the network
    joins: Numbers
    whole_joins: Numbers
    rule_count: int
    watchers: Numbers
    cell_watchers: Numbers
    variable_watchers: Numbers
    indexes: Numbers
    variable_indexes: Numbers
    index_count: int
    ending_function: int
    recency_weight: int
    refracts: bool
    chance: int  # 0 unless the choice is random
    may_loop: bool
    digest: int  # of the changes since the start
    looked: int  # one more than the last firing after which a loop was looked for
    earlier: int  # the firing after which the digest was first the same
    changes: Numbers  # of the last firing: a variable, a cell and its old code each
    change_count: int
    joined: Numbers  # for each whole join, the cycle in which it last ran
    purged: int  # the length of the agenda after the last purge

    agenda: Container
    spare: Container  # another agenda, for purging
    plan: Container  # the moves fired
    digests: Container  # the firing after which each digest was first seen
    firings: Container  # for refraction: when each move last fired

    def call(self, function: int, argument: int) -> int:
        """Run generated code that examines an instance, or tests for an ending."""
        raise NotImplementedError

    def find(self, function: int, cell: int, old: int) -> Any:
        """The moves that a join finds."""
        raise NotImplementedError

    def count_cycle(self) -> None:
        """Raises `Stopped` at the limit."""
        raise NotImplementedError

    def resume(self) -> Outcome:
        """Run `recognize_act` on this tier. Only Python calls this method and the next three."""
        raise NotImplementedError

    def numbers(self, first: int, count: int) -> Sequence[int]:
        """A copy of part of the memory."""
        raise NotImplementedError

    def moves(self, first: int = 0) -> Sequence[int]:
        """The plan, after so many moves."""
        raise NotImplementedError

    def rule_of(self, move: int) -> int:
        """The number of its row."""
        raise NotImplementedError

    def ending(self) -> int:
        return GOING_ON if self.ending_function < 0 else self.call(self.ending_function, 0)

    def may_have_looped(self) -> bool:
        if not self.may_loop or self.looked > self.fired:
            return False
        self.looked = self.fired + 1
        self.earlier = self.digests.get(self.digest, self.fired)
        self.digests.put(self.digest, self.earlier)
        return bool(self.earlier != self.fired)

    # ---- Match ----

    def match(self) -> None:
        """Put on the agenda whatever the last firing may have brought into the conflict set."""
        self.count_cycle()
        if self.fired == 0:
            self.build_indexes()
            for rule in range(self.rule_count):
                self.join(self.whole_joins[rule], 0, 0)
        changes = self.changes
        for place in range(0, self.change_count, 3):
            cell, old = changes[place + 1], changes[place + 2]
            if self.cell_watchers[cell] != 0:
                self.join_all(self.cell_watchers[cell], cell, old)
            self.join_all(self.variable_watchers[changes[place]], cell, old)
        if len(self.agenda) > 2 * self.purged + _SLACK:
            self.purge()

    def join_all(self, watcher: int, cell: int, old: int) -> None:
        while self.watchers[watcher] >= 0:
            self.join(self.watchers[watcher], cell, old)
            watcher += 1

    def join(self, join: int, cell: int, old: int) -> None:
        row = _JOIN * join
        rule, finder = self.joins[row], self.joins[row + 1]
        if self.joins[row + 3] != 0:  # a whole join would find the same instances again in this cycle
            if self.joined[join] == self.expanded:
                return
            self.joined[join] = self.expanded
        if finder < 0:
            self.consider(rule, self.joins[row + 2])
            return
        row = _RULE * rule
        for move in self.find(finder, cell, old):
            if self.rules[row + 3] != 0:
                self.generated += 1
                self.agenda.push(self.rules[row + 2], self.rules[row + 4], move, rule)
            else:
                self.consider(rule, move)

    def consider(self, rule: int, move: int) -> None:
        if self.is_in_conflict_set(rule, move):
            self.generated += 1
            self.agenda.push(self.priority(rule), self.memory[self.registers + RANK], move, rule)

    def examine(self, rule: int, move: int) -> int:
        """Evaluate one instance. The registers then hold its rank, its newest cell and what it would write."""
        return self.call(self.rules[_RULE * rule], move + self.rules[_RULE * rule + 1])

    def is_in_conflict_set(self, rule: int, move: int) -> bool:
        return self.examine(rule, move) == ACTIVE and not (self.refracts and self.is_refracted(move))

    def is_refracted(self, move: int) -> bool:
        """Whether the instance just examined has fired since the last change of any cell that it reads."""
        return bool(self.firings.get(move, -1) > self.memory[self.registers + NEWEST])

    def priority(self, rule: int) -> int:
        """Of the instance just examined."""
        return self.rules[_RULE * rule + 2] - self.recency_weight * self.memory[self.registers + NEWEST]

    # ---- Resolve ----

    def resolve(self) -> int:
        """The move to fire, which is then the one last examined; or -1."""
        if self.chance != 0:
            return self.choose_at_random()
        while len(self.agenda) > 0:
            priority, rank, move, rule = self.agenda.pop()
            if self.is_current(priority, rank, move, rule):
                return int(move)
        return -1

    def is_current(self, priority: int, rank: int, move: int, rule: int) -> bool:
        if not self.is_in_conflict_set(rule, move):
            return False
        return rank == self.memory[self.registers + RANK] and priority == self.priority(rule)

    def purge(self) -> None:
        """Leave the agenda holding just the conflict set, in order."""
        for place in range(len(self.agenda)):
            priority, rank, move, rule = self.agenda.entry(place)
            if self.is_current(priority, rank, move, rule):
                self.spare.push(priority, rank, move, rule)
        self.agenda.clear()
        last = -1
        while len(self.spare) > 0:
            priority, rank, move, rule = self.spare.pop()
            if move != last:
                self.agenda.push(priority, rank, move, rule)
            last = move
        self.purged = len(self.agenda)

    def choose_at_random(self) -> int:
        self.purge()
        equals = 0
        while equals < len(self.agenda) and self.agenda.entry(equals)[0] == self.agenda.entry(0)[0]:
            equals += 1
        if equals == 0:
            return -1
        self.chance = next_chance(self.chance)
        _, _, move, rule = self.agenda.entry(self.chance % equals)
        self.examine(rule, move)
        return int(move)

    # ---- Act ----

    def note_firing(self, move: int) -> None:
        self.fired += 1
        self.plan.append(move)
        if self.refracts:
            self.firings.put(move, self.fired)

    def fire(self, move: int) -> None:
        """Make the changes of the instance last examined."""
        self.note_firing(move)
        memory, changes = self.memory, self.changes
        count = 0
        for place in range(self.writes, memory[self.registers + WRITES], 3):
            variable, cell = memory[place], memory[place + 1]
            changes[count], changes[count + 1], changes[count + 2] = variable, cell, memory[cell]
            count += 3
            self.store(variable, cell, memory[place + 2])
        self.change_count = count

    def store(self, variable: int, cell: int, code: int) -> None:
        old = self.memory[cell]
        if old == code:  # two effects have agreed on it
            return
        self.memory[cell] = code
        for index in range(self.variable_indexes[variable], self.variable_indexes[variable + 1]):
            absent = self.indexes[_INDEX * index + 4]
            if old != absent:
                self.unlink(_INDEX * index, cell, old)
            if code != absent:
                self.link(_INDEX * index, cell, code)
        if self.ages != 0:
            self.memory[self.ages + cell] = self.fired
        if self.may_loop:
            self.digest ^= _scrambled(cell, old) ^ _scrambled(cell, code)

    # ---- Indexes ----

    def build_indexes(self) -> None:
        memory = self.memory
        for row in range(0, _INDEX * self.index_count, _INDEX):
            first, absent = self.indexes[row], self.indexes[row + 4]
            for cell in range(first, first + self.indexes[row + 1]):
                if memory[cell] != absent:
                    self.link(row, cell, memory[cell])

    def head(self, row: int, position: int, code: int) -> int:
        """Where the memory holds the first member of the list to which a cell belongs."""
        indexes = self.indexes
        extent = indexes[row + 3]
        return indexes[row + 6] + code % indexes[row + 5] * extent + position // indexes[row + 2] % extent

    def link(self, row: int, cell: int, code: int) -> None:
        memory, indexes = self.memory, self.indexes
        position = cell - indexes[row]
        head = self.head(row, position, code)
        first = memory[head]
        memory[head] = position + 1
        memory[indexes[row + 7] + position] = first
        memory[indexes[row + 8] + position] = 0
        if first != 0:
            memory[indexes[row + 8] + first - 1] = position + 1

    def unlink(self, row: int, cell: int, code: int) -> None:
        memory, indexes = self.memory, self.indexes
        position = cell - indexes[row]
        following, preceding = memory[indexes[row + 7] + position], memory[indexes[row + 8] + position]
        if preceding == 0:
            memory[self.head(row, position, code)] = following
        else:
            memory[indexes[row + 7] + preceding - 1] = following
        if following != 0:
            memory[indexes[row + 8] + following - 1] = preceding


def _scrambled(cell: int, code: int) -> int:
    """62 bits that look random, and are the same on both tiers."""
    bits = ((cell + 1) * 0x2545F4914F6CDD1D + code) & _BITS
    bits = (bits ^ bits >> 31) * 0x1E3779B97F4A7C15 & _BITS
    bits = (bits ^ bits >> 29) * 0x14057B7EF767814F & _BITS
    return bits ^ bits >> 32
