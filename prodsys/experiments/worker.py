"""The process that does runs, one at a time: jobs come in on standard input, and messages go out on standard output."""

import gc
import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

import psutil

from prodsys import inputs
from prodsys.api.solve import solve
from prodsys.errors import InputError
from prodsys.experiments.jobs import Job, Message
from prodsys.experiments.shipping import unpacked
from prodsys.experiments.submissions import Submission
from prodsys.ir.model import Cells
from prodsys.native.resources import why_no_native_tier
from prodsys.results.answers import present
from prodsys.ruleset import RuleSet
from prodsys.search.faults import is_library, raised

_IDLE_SECONDS = 60  # without a job for so long, the process ends
_FIELDS = (
    "status reason cost gain value optimal expanded generated stored reopened visited backtracks seconds engine notes"
)


@lru_cache(2)
def _rule_set(pickled: bytes, start: Cells | None) -> RuleSet:
    rules: RuleSet = pickle.loads(pickled) if start is None else _rule_set(pickled, None).starting_at([start])
    return rules


def _answer_with_files(job: Job | Submission, tell: Callable[[str], None]) -> dict[str, Any]:
    if isinstance(job, Submission):
        tell("begun")
        return job.answer()
    if not job.has_own_code:
        return _answer(job, tell)
    inputs.watch_python_code(is_library)
    with inputs.recording() as files:
        for name in filter(os.path.isfile, job.file_names):
            inputs.note(name)
        return _answer(job, tell) | {"files": files}


def _answer(job: Job, tell: Callable[[str], None]) -> dict[str, Any]:
    try:
        parcels = [job.strategy, job.heuristic] if job.is_rule_set else [job.strategy, job.heuristic, job.subject]
        with unpacked(*parcels) as (strategy, heuristic, *problem):
            subject = _rule_set(job.subject.pickled, job.start) if job.is_rule_set else problem[0]
            tell("begun")
            result = solve(
                subject, strategy=strategy, heuristic=heuristic, progress=lambda now: tell(now.phase), **job.options
            )
    except InputError as error:
        return {"status": "error", "message": str(error)}
    except MemoryError:
        return {"status": "incomplete", "reason": "memory"}
    except (Exception, SystemExit) as error:
        return {"status": "error", "message": str(raised(error, None, "the run"))}
    answer = present(result, _FIELDS)
    if result.value is not None:  # the cost of a line of play means nothing
        answer.pop("cost", None)
    if job.keeps_plan and result.plan is not None:
        answer["plan"] = list(map(str, result.plan))
    return answer | ({} if result.plan is None else {"moves": len(result.plan)})


def _listen(stream: BinaryIO, jobs: "SimpleQueue[Job]") -> None:
    """When whoever started this process is gone, it ends too, even in the middle of a run."""
    try:
        while True:
            jobs.put(pickle.load(stream))
    finally:
        os._exit(0)


def main() -> None:
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a strategy prints goes to standard error
    if sys.argv[1] != "python" and not why_no_native_tier():
        from prodsys.native import llvm

        llvm.binding()  # not to be counted as the memory of the first long run
    jobs, process = SimpleQueue[Job](), psutil.Process()
    threading.Thread(target=_listen, args=(incoming, jobs), daemon=True).start()

    def tell(phase: str, answer: dict[str, Any] | None = None) -> None:
        pickle.dump(Message(phase, process.memory_info().rss, answer), outgoing)
        outgoing.flush()

    gc.freeze()
    gc.set_threshold(100_000)
    tell("ready")
    with suppress(Empty, BrokenPipeError):
        while True:
            answer = _answer_with_files(jobs.get(timeout=_IDLE_SECONDS), tell)
            sys.stdout.flush()
            tell("done", answer)
            if answer.get("seconds", 1) > 0.005:  # after a smaller run, collecting takes longer than the run did
                gc.collect()
    os._exit(0)


if __name__ == "__main__":
    main()
