"""Where the runs are done: any `concurrent.futures` executor will do."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from prodsys.errors import Diagnostic, InputError, missing_extra
from prodsys.experiments.jobs import Job
from prodsys.experiments.processes import Pool

_AT_ONCE = 1024  # jobs that are submitted and not yet done
_CONNECTING = 10  # seconds


def answers(
    work: Iterable[Job], jobs: int | None, scheduler: str | None, executor: Executor | None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """The position of each job with its answer, as they finish. Closing the iterator ends the local processes."""
    with ExitStack() as stack:
        if scheduler is not None:
            executor = stack.enter_context(_cluster(scheduler))
        elif executor is None:
            executor = stack.enter_context(ThreadPoolExecutor(jobs or _cores()))
        pool, waiting, pending = Pool(), enumerate(work), dict[Future[dict[str, Any]], int]()
        finished = SimpleQueue[Future[dict[str, Any]]]()
        stack.callback(pool.close)
        stack.callback(lambda: [future.cancel() for future in pending])
        while True:
            for position, job in islice(waiting, _AT_ONCE - len(pending)):
                pending[future := executor.submit(pool.perform, job)] = position
                future.add_done_callback(finished.put)
            if not pending:
                return
            with suppress(Empty):  # some systems take Ctrl-C only between waits
                future = finished.get(timeout=0.2)
                yield pending.pop(future), _answer(future)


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


def _cores() -> int:
    """Two runs on the threads of one core would slow each other."""
    process = psutil.Process()
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(missing_extra("`--scheduler` needs Dask", "cluster")) from None
    try:
        client: Any = Client(address, timeout=_CONNECTING, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at `{address}`: {error}") from None
    with client:
        yield client.get_executor(pure=False)
