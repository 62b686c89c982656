"""One worker's share of a backtracking search; `parallel` has the whole idea.

Every worker walks the *crown* of the tree. Below it hang subtrees, numbered in the order of the search, and each is
searched by the worker that claims it. A node is the root of one once the product of the branching factors above it,
which estimates the width of the tree there, is large.
"""

from prodsys.native.machine import Ints, Record, add_shared, call_int, rarely
from prodsys.native.memory import Words
from prodsys.search.native.basics import Meter
from prodsys.search.options import UNBOUNDED
from prodsys.search.outcomes import Stopped

ALONE, IN_CROWN = -1, UNBOUNDED  # in place of the depth of the subtree being searched
TALLIED = ("expanded", "generated", "visited", "backtracks", "found")
ENTRY = 1 + len(TALLIED)  # in the log: a subtree's number, and what it added to each of those

_DEEP = 256


class Share(Record):
    """`Path` consults it about nodes no deeper than `depth`."""

    depth: int
    meter: Meter
    meet: int  # a callback that waits for the pool's pass with a bound, and gives 0 if there will be none
    worthwhile: int  # a later pass is shared once there have been this many expansions
    wide: int  # the estimated width at which the crown ends
    claims: Ints  # the pool's first subtree that nobody has claimed
    claimed: int
    passed: int  # the subtrees that this worker has reached in this pass
    widths: Ints
    log: Words
    returns: int  # from nodes of the crown
    successes: Words  # which of those returns had a solution below them
    found: int  # the path's count of solutions, where the pool can read it

    def __init__(self, meter: Meter) -> None:
        super().__init__(depth=ALONE, meter=meter, worthwhile=UNBOUNDED, claimed=-1, widths=Ints.zeros(_DEEP + 1))
        self.log, self.successes = Words(memory=meter.memory), Words(memory=meter.memory)

    def place(self) -> int:
        """How far the pass has come: twice the subtrees passed, less one inside the last."""
        return 2 * self.passed - (ALONE < self.depth < IN_CROWN)

    @rarely
    def restart(self, bound: int) -> None:
        if self.depth == ALONE and self.meter.expanded < self.worthwhile:
            return
        if not call_int(self.meet, bound):
            self.meter.stopped = True
            raise Stopped

    @rarely
    def takes(self, depth: int, siblings: int) -> bool:
        """Whether this worker is to visit a child of the crown."""
        self.widths[depth] = siblings * (self.widths[depth - 1] if depth else 1)
        if self.widths[depth] < self.wide and depth < _DEEP:
            return True
        if self.claimed < self.passed:
            self.claimed = add_shared(self.claims, 1)
        self.passed += 1
        if self.claimed >= self.passed:
            return False
        entry = self.log.extend(ENTRY)
        for field in range(ENTRY):
            entry[field] = 0
        entry[0], self.depth = self.claimed, depth
        self.tally(-1)
        return True

    @rarely
    def returned(self, succeeded: bool) -> None:
        """Note a return from the root of a subtree, or from a node of the crown."""
        if self.depth != IN_CROWN:
            self.tally(1)
            self.depth = IN_CROWN
            return
        if succeeded:
            self.successes.append(self.returns)
        self.returns += 1

    def tally(self, sign: int) -> None:
        entry, meter = self.log.words.at(self.log.count - ENTRY), self.meter
        entry[1] += sign * meter.expanded
        entry[2] += sign * meter.generated
        entry[3] += sign * meter.visited
        entry[4] += sign * meter.backtracks
        entry[5] += sign * self.found
