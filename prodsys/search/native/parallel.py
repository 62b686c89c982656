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
_MOST_WORKERS = 16
_POLL, _CLOSE_POLL = 0.03, 0.001  # seconds; the second while some workers are to stop at a place


def size(strategy: Callable[..., object], context: Context) -> int:
    """How many workers the search can use."""
    meter = context["meter"]
    if strategy not in (*_ONE_PASS, *_PASSES) or context.options.wanted == ALL or meter.limit < UNBOUNDED:
        return 1
    return min(cores(), _MOST_WORKERS) if meter.is_pure() else 1


class _Worker:
    def __init__(self, context: Context) -> None:
        self.context, self.meter, self.path = context, context["meter"], context["path"]
        self.share = self.path.share
        self.meter.limit = UNBOUNDED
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
    def __init__(self, strategy: Callable[..., object], context: Context, workers: int) -> None:
        self._context = context
        self._workers = [_Worker(context.for_side(context.space, context.names)) for _ in range(workers)]
        self._claims = Ints.zeros(32).at(16)  # alone in its cache line
        self._changed = threading.Condition()
        self._earlier = [0] * len(TALLIED)  # the counts of the passes before this one
        self._over = False
        self._callbacks = [Callback(partial(self._meet, worker)) for worker in self._workers]
        for worker, callback in zip(self._workers, self._callbacks, strict=True):
            share = worker.share
            share.claims, share.meet = self._claims, callback.address
            share.worthwhile, share.wide = _WORTHWHILE, _WIDE * workers
            share.depth = IN_CROWN if strategy in _ONE_PASS else ALONE

    def search(self, run: Callable[[Context], int]) -> int:
        """Gives or raises what `run(context)` would, and leaves the context as that would."""
        # Subtrees go to whoever claims them, so the pool can do without the workers that get no thread.
        self._workers = [worker for worker in self._workers if Task(partial(self._work, worker, run)).started]
        if not self._workers:
            return run(self._context)
        with self._changed:
            while active := [worker for worker in self._workers if worker.ending is None]:
                self._direct(active)
                self._changed.wait(_CLOSE_POLL if self._first_to_end() else _POLL)
        return self._conclude()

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
