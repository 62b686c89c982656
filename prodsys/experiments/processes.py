"""Giving each run a process to itself, and holding that process to its limits from outside.

Starting Python takes far longer than a small run. So a process that ends a run in good order, and has not grown, is
handed to the next. Any other is killed. A crash counts against a run only if it was the first in its process.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

import psutil

from prodsys.experiments.jobs import Message, Work
from prodsys.native.resources import free_memory

_WORKER = "prodsys.experiments.worker"
_TICK = 0.01
_GRACE = 1.0  # seconds past its limit in which a run may stop by itself, and so keep its counters
_LOADING = 60.0  # seconds for what comes before a run, unless the run itself may take longer
_SLACK = 128 << 20  # bytes past its memory limit within which a run may stop by itself
_MOST_GROWTH = 32 << 20  # bytes by which a process may have grown, and still be used again


class _Process:
    def __init__(self, engine: str) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", _WORKER, engine],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "PRODSYS_THREADS": "1"},
            start_new_session=True,  # so that Ctrl-C reaches only the parent
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # likewise, on Windows
        )
        self._process = psutil.Process(self._child.pid)
        self._messages = SimpleQueue[Message | None]()
        self._initial_size = 0  # before its first run
        self.is_reusable = False
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self._child.stdout is not None
        with self._child.stdout as stream, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(stream))
        self._messages.put(None)

    def run(self, job: Work, share: int | None) -> dict[str, Any]:
        """Its `memory` is the most by which the process grew, leaving out what it grew by while compiling."""
        assert self._child.stdin is not None
        self.is_reusable = False
        seconds = job.options["time_limit"]
        with suppress(OSError, ValueError):  # if it has died, that shows below
            pickle.dump(job, self._child.stdin)
            self._child.stdin.flush()
        deadline = monotonic() + max(seconds, _LOADING)
        base = last = growth = 0  # in bytes: its size when the run began, and at its latest message
        while message := self._next():
            phase, resident, answer = message
            if phase == "ready":
                self._initial_size, self._process = resident, _behind_launcher(self._process)
            elif phase == "begun":
                deadline, base = monotonic() + 1.1 * seconds + _GRACE, resident
            elif phase == "compiling":
                base, growth = base + resident - last, 0
            if phase:
                last = resident
            growth = max(growth, resident - base) if base else 0
            if answer:
                stopped = answer.get("reason") in ("time", "memory", "interrupted")
                self.is_reusable = not stopped and not job.fresh and resident - self._initial_size < _MOST_GROWTH
                return answer | {"memory": growth}
            is_late = monotonic() > deadline
            if is_late or _too_large(job, share, resident, growth):
                reason = "time" if is_late else "memory"
                text = f"it did not stop at its {reason} limit, and was killed"
                return {"status": "incomplete", "reason": reason, "message": text, "memory": growth}
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_GRACE)
        return {"status": "crashed", "message": f"its process ended with the code {self._child.returncode}"}

    def _next(self) -> Message | None:
        """A message, or else a look at its size, without a phase. None once it has died."""
        with suppress(Empty):
            return self._messages.get(timeout=_TICK)
        with suppress(psutil.Error):
            return Message("", self._process.memory_info().rss) if self._child.poll() is None else self._final_message()
        return self._final_message()

    def _final_message(self) -> Message | None:
        with suppress(Empty):  # a process that it started may hold the pipe open
            return self._messages.get(timeout=_GRACE)
        return None

    def kill(self) -> None:
        with suppress(psutil.Error):
            for each in (*self._process.children(recursive=True), self._process):
                each.kill()
        self._child.kill()
        self._child.wait()
        assert self._child.stdin is not None
        with suppress(OSError):
            self._child.stdin.close()


def _behind_launcher(process: psutil.Process) -> psutil.Process:
    """On Windows, the Python of a virtual environment only starts the real one, and waits for it."""
    with suppress(psutil.Error):
        for child in process.children():
            if _WORKER in child.cmdline():
                return child
    return process


def _too_large(job: Work, share: int | None, resident: int, growth: int) -> bool:
    if limit := job.options["memory_limit"]:
        return bool(resident > limit + _SLACK)
    return growth > _SLACK and ((share is not None and resident > share) or free_memory() < _SLACK)


class Pool:
    """`perform` is what is submitted to an executor. Sent to another process, a pool becomes that process's own."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Process] = []
        self._all: set[_Process] = set()
        self._closed = False

    def __reduce__(self) -> str | tuple[Any, ...]:
        return _shared_pool, ()

    def perform(self, job: Work, share: int | None = None) -> dict[str, Any]:
        """A job without a memory limit of its own is held to a `share` of so many bytes."""
        while True:
            with self._lock:
                if self._closed:
                    return {"status": "incomplete", "reason": "interrupted"}
                used = bool(self._idle) and not job.fresh
                process = self._idle.pop() if used else _Process(job.options["engine"])
                self._all.add(process)
            answer = process.run(job, share)
            with self._lock:
                if process.is_reusable:
                    self._idle.append(process)
                    return answer
                self._all.discard(process)
            process.kill()
            if not (used and answer["status"] == "crashed"):
                return answer
            job = job._replace(fresh=True)

    def close(self) -> None:
        with self._lock:
            self._closed, processes = True, list(self._all)
        for process in processes:
            process.kill()


_SHARED = Pool()


def _shared_pool() -> Pool:
    return _SHARED
