"""The recognize-act cycle on one working memory. This code runs on both tiers.

The *agenda* is a queue, best first, that holds every instance of the conflict set. It may also hold instances that have
left the conflict set or changed their place in it, and some twice. They are dropped when they come to the front, so
deleting a fact costs nothing but the joins of the rules that wanted it gone.

Automatic rules have an agenda of their own, which is empty while the memory is at rest. The other rules see only what a
move and the automatic rules after it have changed in all.
"""

from collections.abc import Sequence
from typing import Any

from prodsys.chaining.memory import ACTIVE, AT_DEADEND, AT_GOAL, GOING_ON, NEWEST, RANK, WRITES
from prodsys.chaining.working import Numbers, WorkingMemory
from prodsys.errors import Mistake
from prodsys.ir.model import MOST_FIRINGS
from prodsys.search.outcomes import CUTOFF, LOOP, SOLVED, STUCK, Outcome
from prodsys.search.strategies.irrevocable import next_chance

Container = Any  # of the tier: `python` has each, and `native` its twin

_RULE, _JOIN = 5, 4  # the lengths of the rows of `network`
_SLACK = 1024  # stale entries that are not worth a purge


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


class Matcher(WorkingMemory):
    """An entry of the agenda is an instance's priority, its rank, its move and the number of its rule.

    With `ranks_first`, the first two change places there.
    """

    limit: int  # on `expanded`
    expanded: int  # cycles that have matched
    generated: int  # instances put on the agenda
    fired: int
    bound: int
    registers: int  # addresses in the memory
    writes: int
    ages: int  # 0 if none are kept
    cell_watchers: int  # likewise
    rules: Numbers  # the tables of the network
    joins: Numbers
    whole_joins: Numbers
    rule_count: int  # the automatic rules come after these
    has_automatic: bool
    watchers: Numbers
    variable_watchers: Numbers
    ending_function: int
    recency_weight: int
    ranks_first: bool
    refracts: bool
    chance: int  # 0 unless the choice is random
    looked: int  # one more than the last firing after which a loop was looked for
    earlier: int  # the firing after which the digest was first the same
    round: int  # counts the times that changes have been matched
    joined: Numbers  # for each whole join, the round in which it last ran
    purged: int  # the length of the agenda after the last purge
    is_settling: bool

    agenda: Container
    automatic: Container  # the agenda of the automatic rules
    spare: Container  # another, for entries that are set aside
    changes: Container  # of the last firing: a variable, a cell and its old code each
    noted: Container  # for each cell, the round in which its change was last summed up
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

    def heed_limits(self) -> None:
        """Between automatic rules. Machine code needs no such pause, since they end within a moment."""

    def resume(self) -> Outcome:
        """Run `recognize_act` on this tier. Only Python calls this method and the next."""
        raise NotImplementedError

    def moves(self, first: int = 0) -> Sequence[int]:
        """The plan, after so many moves."""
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
            self.round += 1
            self.build_indexes()
            for rule in range(self.rule_count):
                self.join(self.whole_joins[rule], 0, 0)
        self.match_changes(0)
        if len(self.agenda) > 2 * self.purged + _SLACK:
            self.purge()

    def match_changes(self, first: int) -> None:
        self.round += 1
        for place in range(first, len(self.changes)):
            variable, cell, old = self.changes.entry(place)
            if self.cell_watchers != 0:
                self.join_all(self.load(self.cell_watchers + cell), cell, old)
            self.join_all(self.variable_watchers[variable], cell, old)

    def join_all(self, watcher: int, cell: int, old: int) -> None:
        while self.watchers[watcher] >= 0:
            self.join(self.watchers[watcher], cell, old)
            watcher += 1

    def join(self, join: int, cell: int, old: int) -> None:
        row = _JOIN * join
        rule, finder = self.joins[row], self.joins[row + 1]
        if (rule >= self.rule_count) != self.is_settling:
            return
        if self.joins[row + 3] != 0:  # a whole join would find the same instances again in this round
            if self.joined[join] == self.round:
                return
            self.joined[join] = self.round
        if finder < 0:
            self.consider(rule, self.joins[row + 2])
            return
        for move in self.find(finder, cell, old):
            self.consider(rule, move)

    def consider(self, rule: int, move: int) -> None:
        row = _RULE * rule
        if self.rules[row + 3] != 0:
            priority, rank = self.rules[row + 2], self.rules[row + 4]
        elif self.is_in_conflict_set(rule, move):
            priority, rank = self.priority(rule), self.memory[self.registers + RANK]
        else:
            return
        if self.is_settling:
            self.automatic.push(0, rank, move, rule)
        else:
            self.generated += 1
            priority, rank = (rank, priority) if self.ranks_first else (priority, rank)
            self.agenda.push(priority, rank, move, rule)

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
        chosen = -1
        while chosen < 0 and len(self.agenda) > 0:
            priority, rank, move, rule = self.agenda.pop()
            if not self.is_current(priority, rank, move, rule):
                continue
            if self.has_automatic and self.is_undone(rule, move):
                self.spare.push(priority, rank, move, rule)
            else:
                chosen = move
        if self.has_automatic:
            self.take_back_spare()
        return chosen

    def is_current(self, priority: int, rank: int, move: int, rule: int) -> bool:
        if not self.is_in_conflict_set(rule, move):
            return False
        priority, rank = (rank, priority) if self.ranks_first else (priority, rank)
        return rank == self.memory[self.registers + RANK] and priority == self.priority(rule)

    def purge(self) -> None:
        """Leave the agenda holding just the conflict set, in order."""
        for place in range(len(self.agenda)):
            priority, rank, move, rule = self.agenda.entry(place)
            if self.is_current(priority, rank, move, rule):
                self.spare.push(priority, rank, move, rule)
        self.agenda.clear()
        self.take_back_spare()
        self.purged = len(self.agenda)

    def take_back_spare(self) -> None:
        last = -1
        while len(self.spare) > 0:
            priority, rank, move, rule = self.spare.pop()
            if move != last:
                self.agenda.push(priority, rank, move, rule)
            last = move

    def choose_at_random(self) -> int:
        """Among the equals at the front of the agenda, which are gathered in `spare`."""
        self.purge()
        for place in range(len(self.agenda)):
            priority, rank, move, rule = self.agenda.entry(place)
            if len(self.spare) > 0:
                best = self.spare.entry(0)
                if priority != best[0] or (self.ranks_first and rank != best[1]):
                    break
            if not (self.has_automatic and self.is_undone(rule, move)):
                self.spare.push(priority, rank, move, rule)
        if len(self.spare) == 0:
            return -1
        self.chance = next_chance(self.chance)
        _, _, move, rule = self.spare.entry(self.chance % len(self.spare))
        self.spare.clear()
        self.examine(rule, move)
        return int(move)

    def is_undone(self, rule: int, move: int) -> bool:
        """Whether the automatic rules would undo a move, which then does not apply. It is left as the last examined."""
        self.examine(rule, move)
        self.changes.clear()
        self.act()
        self.settle()
        is_undone = len(self.changes) == 0
        self.undo()
        self.examine(rule, move)
        return is_undone

    # ---- Act ----

    def fire(self, move: int) -> None:
        """Make the changes of the instance last examined."""
        self.fired += 1
        self.plan.append(move)
        if self.refracts:
            self.firings.put(move, self.fired)
        self.changes.clear()
        self.act()
        if self.has_automatic:
            self.settle()
        if self.ages != 0:
            for place in range(len(self.changes)):
                self.save(self.ages + self.changes.entry(place)[1], self.fired)

    def act(self) -> None:
        memory = self.memory
        for place in range(self.writes, memory[self.registers + WRITES], 3):
            variable, cell = memory[place], memory[place + 1]
            self.changes.add(variable, cell, self.store(variable, cell, memory[place + 2]))

    def undo(self) -> None:
        """Take a move back, even if a mistake has kept the automatic rules from finishing."""
        self.automatic.clear()
        self.is_settling = False
        while len(self.changes) > 0:
            variable, cell, old = self.changes.take()
            self.store(variable, cell, old)

    # ---- Automatic rules ----

    def settle(self) -> None:
        """Fire the first automatic instance until there is none. A cycle is found by Brent's method."""
        self.is_settling = True
        firings, marked = 0, self.digest
        self.match_changes(0)
        while len(self.automatic) > 0:
            _, rank, move, rule = self.automatic.pop()
            if self.examine(rule, move) != ACTIVE or rank != self.memory[self.registers + RANK]:
                continue
            matched = len(self.changes)
            self.act()
            firings += 1
            if firings > MOST_FIRINGS or (self.may_loop and self.digest == marked):
                raise Mistake
            if firings & (firings - 1) == 0:
                marked = self.digest
            self.heed_limits()
            self.match_changes(matched)
        self.is_settling = False
        self.sum_up_changes()

    def sum_up_changes(self) -> None:
        """Keep the first change of each cell, unless the cell has its old code again."""
        kept = 0
        for place in range(len(self.changes)):
            variable, cell, old = self.changes.entry(place)
            if self.noted.get(cell, 0) != self.round and self.code(variable, cell) != old:
                self.changes.put(kept, variable, cell, old)
                kept += 1
            self.noted.put(cell, self.round)
        self.changes.shorten(kept)
