"""Where the runs are done: any `concurrent.futures` executor will do."""

import pickle
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, NamedTuple

import psutil
from attrs import frozen

from prodsys.errors import Diagnostic, InputError, missing_extra
from prodsys.experiments.jobs import Work
from prodsys.experiments.processes import Pool
from prodsys.native.resources import free_memory, usable_cores

Answer = dict[str, Any]

_AT_ONCE = 1024  # jobs that are submitted and not yet done
_CONNECTING = 10  # seconds
_SILENCE = 2.0  # seconds without an answer, after which a cluster is asked whether it has workers


class _Site(NamedTuple):
    """`submit` takes a job, and whether other runs go on beside it. Each of those has only a share of the memory."""

    submit: Callable[[Work, bool], Future[Answer]]
    shares_memory: bool = False
    on_silence: Callable[[], None] = lambda: None


def answers(
    work: Iterable[Work], jobs: int | None, scheduler: str | None, executor: Executor | None
) -> Iterator[tuple[int, Answer]]:
    """The position of each job with its answer, as they finish. Closing the iterator ends the local processes.

    A run that outgrows its share of the memory is done again at the end, alone.
    """
    with ExitStack() as stack:
        site = stack.enter_context(_local(jobs, executor) if scheduler is None else _cluster(scheduler))
        crowded_out = []
        for position, job, answer in stack.enter_context(closing(_finished(enumerate(work), site, True))):
            if site.shares_memory and answer.get("reason") == "memory" and not job.options["memory_limit"]:
                crowded_out.append((position, job))
            else:
                yield position, answer
        for each in crowded_out:
            for position, _, answer in stack.enter_context(closing(_finished(iter([each]), site, False))):
                yield position, answer


def _finished(
    waiting: Iterator[tuple[int, Work]], site: _Site, side_by_side: bool
) -> Generator[tuple[int, Work, Answer], None, None]:
    pending, finished = dict[Future[Answer], tuple[int, Work]](), SimpleQueue[Future[Answer]]()
    last_news = monotonic()
    try:
        while True:
            for position, job in islice(waiting, _AT_ONCE - len(pending)):
                pending[future := site.submit(job, side_by_side)] = position, job
                future.add_done_callback(finished.put)
            if not pending:
                return
            try:
                future = finished.get(timeout=0.2)  # some systems take Ctrl-C only between waits
            except Empty:
                if monotonic() > last_news + _SILENCE:
                    site.on_silence()
                    last_news = monotonic()
            else:
                yield *pending.pop(future), _answer(future)
                last_news = monotonic()
    finally:
        for future in pending:
            future.cancel()


def _answer(future: Future[dict[str, Any]]) -> dict[str, Any]:
    if future.cancelled():
        raise InputError(
            Diagnostic(
                "a run was cancelled, or the connection to the cluster was lost",
                None,
                "the same command resumes the experiment",
            )
        )
    if error := future.exception():
        return {"status": "crashed", "message": f"the executor gave {type(error).__name__}: {error}"}
    return future.result()


@contextmanager
def _local(jobs: int | None, executor: Executor | None) -> Iterator[_Site]:
    """The user's own executor does not say how many runs it does at once, so those get no share."""
    at_once = 1 if executor else jobs or _cores()
    share = free_memory() // at_once if at_once > 1 else None
    with ExitStack() as stack:
        runner = executor or stack.enter_context(ThreadPoolExecutor(at_once))
        pool = stack.enter_context(closing(Pool()))
        yield _Site(lambda job, shares: runner.submit(pool.perform, job, share if shares else None), at_once > 1)


def _cores() -> int:
    """Two runs on the threads of one core would slow each other."""
    return min(usable_cores(), psutil.cpu_count(logical=False) or usable_cores())


@contextmanager
def _cluster(address: str) -> Iterator[_Site]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(missing_extra("`--scheduler` needs Dask", "cluster")) from None
    try:
        client: Any = Client(address, timeout=_CONNECTING, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at `{address}`: {error}") from None
    had_workers = True

    def look_for_workers() -> None:
        """Having none is no error: an adaptive cluster starts its workers only once there is work."""
        nonlocal had_workers
        with suppress(OSError):  # a lost connection cancels the runs, and is reported then
            has_workers = bool(client.nthreads())
            if had_workers and not has_workers:
                warnings.warn(f"the scheduler at `{address}` has no workers; waiting for one to join", stacklevel=1)
            had_workers = has_workers

    with client:
        submit = client.get_executor(pure=False).submit
        yield _Site(
            lambda job, shares: submit(pickle.loads, pickle.dumps(_Sealed(job, shares))), True, look_for_workers
        )


@frozen
class _Sealed:
    """Unpickling it does the run. A scheduler opens every task that it is sent, and would otherwise need prodsys."""

    job: Work
    shares_memory: bool

    def __reduce__(self) -> tuple[Any, ...]:
        return _on_worker, (Pool(), self.job, self.shares_memory)


def _on_worker(pool: Pool, job: Work, shares_memory: bool) -> Answer:
    """Dask's limit is on the worker's own process, so it is divided here among the processes of its threads."""
    from distributed import get_worker

    worker = get_worker()
    limit = worker.memory_manager.memory_limit
    return pool.perform(job, limit // worker.state.nthreads if limit and shares_memory else None)
