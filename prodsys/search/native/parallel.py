"""Backtracking on several cores, with the plan and the counters of one.

Each worker runs the unchanged strategy on a path of its own, which passes over the subtrees that others claimed.
When a worker ends in mid-pass, those that are not yet as far go on, and the first ending in the order of the search
is the one that counts. The counters are its own plus those of the others' subtrees before it.

Between passes the workers meet. The next has the least bound that any asks for; one that wants more sits it out.
"""

import threading
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from operator import add, sub

from prodsys.native.cores import Task, cores
from prodsys.native.machine import Callback, Ints, bits_float
from prodsys.search.context import Context
from prodsys.search.native.share import ALONE, ENTRY, IN_CROWN, TALLIED
from prodsys.search.options import ALL, UNBOUNDED
from prodsys.search.outcomes import CUTOFF, FAIL, SOLVED
from prodsys.search.strategies import backtracking

# What these do below a node depends on nothing but the path to it and the bound of the pass.
_ONE_PASS = (backtracking.backtrack, backtracking.backtrack1)
_PASSES = (backtracking.iddfs, backtracking.idastar)
_RANKED = (SOLVED, CUTOFF, FAIL)  # the pool's outcome is the first of these that any worker has
_WORTHWHILE, _WIDE = 20_000, 512  # expansions before a pass is shared, and subtrees to aim at for each worker
_FIRST_WORKERS, _MOST_WORKERS = 2, 16
_BRIEF = 0.005  # seconds. Reading a container's quota of cores, and starting more workers, takes longer than this
_POLL, _CLOSE_POLL = 0.03, 0.001  # seconds; the second while some workers are to stop at a place


def size(strategy: Callable[..., object], context: Context) -> int:
    """How many workers the search can use, unless a quota says otherwise."""
    meter = context["meter"]
    if strategy not in (*_ONE_PASS, *_PASSES) or context.options.wanted == ALL or meter.limit < UNBOUNDED:
        return 1
    return min(cores(within_quota=False), _MOST_WORKERS) if meter.is_pure() else 1


class _Worker:
    def __init__(self, context: Context, meet: Callable[["_Worker", int], bool]) -> None:
        self.context, self.meter, self.path = context, context["meter"], context["path"]
        self.share = self.path.share
        self._callback = Callback(partial(meet, self))
        self.meter.limit, self.share.meet = UNBOUNDED, self._callback.address
        self.before = [0] * len(TALLIED)
        self.in_pass = True  # whether it takes part in the present pass
        self.wants: float | None = None  # the bound of the pass that it waits for
        self.ending: int | BaseException | None = None

    def counts(self) -> list[int]:
        """What it has added to each counter since its pass began."""
        now = (getattr(self.share if name == "found" else self.meter, name) for name in TALLIED)
        return list(map(sub, now, self.before))

    def begin(self) -> None:
        self.before, self.wants = list(map(add, self.before, self.counts())), None
        share = self.share
        share.depth, share.claimed = IN_CROWN, -1
        share.passed = share.returns = share.log.count = share.successes.count = 0

    def ended_in_mid_pass(self) -> bool:
        """Whether it has ended with part of its share unsearched: at a solution, a limit or a mistake."""
        if self.ending is None or self.wants is not None:
            return False
        return self.ending not in _RANKED or self.path.depth() >= 0


class WorkerPool:
    def __init__(self, strategy: Callable[..., object], context: Context, size: int) -> None:
        self._context, self._size, self._has_passes = context, size, strategy in _PASSES
        self._workers: list[_Worker] = []
        self._claims = Ints.zeros(32).at(16)  # alone in its cache line
        self._changed = threading.Condition()
        self._earlier = [0] * len(TALLIED)  # the counts of the passes before this one
        self._over = False

    def search(self, run: Callable[[Context], int]) -> int:
        """Gives or raises what `run(context)` would, and leaves the context as that would."""
        with self._changed:
            self._add_workers(_FIRST_WORKERS, run)
            if self._size > _FIRST_WORKERS:
                self._changed.wait(_BRIEF)
                if all(worker.ending is None for worker in self._workers):
                    self._add_workers(min(self._size, cores()) - _FIRST_WORKERS, run)
            while active := [worker for worker in self._workers if worker.ending is None]:
                self._direct(active)
                self._changed.wait(_CLOSE_POLL if self._first_to_end() else _POLL)
        return self._conclude() if self._workers else run(self._context)

    def _add_workers(self, count: int, run: Callable[[Context], int]) -> None:
        """Subtrees go to whoever claims them, so a worker may start late, or get no thread at all."""
        for _ in range(count):
            worker = _Worker(self._context.for_side(self._context.space, self._context.names), self._meet)
            share = worker.share
            share.claims, share.worthwhile, share.wide = self._claims, _WORTHWHILE, _WIDE * self._size
            share.depth = ALONE if self._has_passes else IN_CROWN
            if Task(partial(self._work, worker, run)).started:
                self._workers.append(worker)

    def _work(self, worker: _Worker, run: Callable[[Context], int]) -> None:
        try:
            ending: int | BaseException = run(worker.context)
        except BaseException as error:
            ending = error
        with self._changed:
            worker.ending = ending
            self._changed.notify_all()

    def _meet(self, worker: _Worker, bound: int) -> bool:
        with self._changed:
            worker.wants = bits_float(bound)
            self._changed.notify_all()
            self._changed.wait_for(lambda: worker.wants is None or self._over)
            return worker.wants is None

    def _direct(self, active: list[_Worker]) -> None:
        """Stop the workers whose work can no longer count, and begin a pass when all wait for one."""
        first = self._first_to_end()
        is_stopped = self._context["meter"].limit < 0
        for worker in active:
            if is_stopped or (first and worker.share.place() > first.share.place()):
                worker.meter.limit = -1
        in_pass = [worker.counts() for worker in self._workers if worker.in_pass]
        self._publish(list(map(sum, zip(self._earlier, *in_pass, strict=True))))  # roughly, for the progress line
        wanted = [worker.wants for worker in active if worker.wants is not None]
        if len(wanted) < len(active):
            return
        self._over = first is not None or any(worker.ending == SOLVED for worker in self._workers)
        if not self._over:
            self._earlier, self._claims[0] = self._counts(self._leader()), 0
            for worker in self._workers:
                worker.in_pass = worker.wants == min(wanted)
                if worker.in_pass:
                    worker.begin()
        self._changed.notify_all()

    def _first_to_end(self) -> _Worker | None:
        ended = filter(_Worker.ended_in_mid_pass, self._workers)
        return min(ended, key=lambda worker: worker.share.place(), default=None)

    def _leader(self) -> _Worker:
        return self._first_to_end() or next(worker for worker in self._workers if worker.in_pass)

    def _counts(self, leader: _Worker) -> list[int]:
        """The counters that a single worker would have on coming as far as the leader."""
        counts, share = list(map(add, self._earlier, leader.counts())), leader.share
        successes: set[int] = set()
        for other in (worker.share for worker in self._workers if worker.in_pass and worker is not leader):
            log = other.log.listed()
            end = ENTRY * bisect_left(log[::ENTRY], share.passed)
            counts = [count + sum(log[field:end:ENTRY]) for field, count in enumerate(counts, 1)]
            successes.update(node for node in other.successes.listed() if node < share.returns)
        counts[TALLIED.index("backtracks")] -= len(successes.difference(share.successes.listed()))
        return counts

    def _publish(self, counts: list[int]) -> None:
        for name, count in zip(TALLIED, counts, strict=True):
            setattr(self._context["path" if name == "found" else "meter"], name, count)

    def _conclude(self) -> int:
        first, leader = self._first_to_end(), self._leader()
        counts, paths = self._counts(leader), [worker.path for worker in self._workers if worker.path.found]
        self._context.made["path"] = leader.path
        self._publish(counts)
        if leader.path.found and (earliest := min(paths, key=lambda path: path.kept_at)) is not leader.path:
            leader.path.kept = earliest.kept
        endings = [worker.ending for worker in self._workers]
        ending = first.ending if first else next(each for each in _RANKED if each in endings)
        assert ending is not None
        if isinstance(ending, BaseException):
            raise ending
        return ending
