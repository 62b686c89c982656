"""A real scheduler and two workers, all started here on the loopback interface, without dashboards."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import prodsys
from tests.lab import own

WORKER = """
import asyncio, sys
from distributed import Worker

async def main():
    options = dict(host="127.0.0.1", dashboard=False, dashboard_address="127.0.0.1:0", local_directory=".")
    async with Worker(sys.argv[1], nthreads=1, **options) as worker:
        print(worker.address, flush=True)
        await worker.finished()

asyncio.run(main())
"""
SCHEDULER = """
import asyncio, sys
from distributed import Scheduler

sys.modules["prodsys"] = None  # as if it were not installed

async def main():
    options = dict(host="127.0.0.1", port=0, protocol="tcp://", dashboard=False, dashboard_address="127.0.0.1:0")
    async with Scheduler(**options) as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()

asyncio.run(main())
"""


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and a function that starts a worker."""
    (elsewhere := tmp_path / "elsewhere").mkdir()
    processes = []

    def start(*arguments):
        line = [sys.executable, "-c", *arguments]
        processes.append(subprocess.Popen(line, cwd=elsewhere, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        with processes[-1].stdout as announcement:
            return processes[-1], announcement.readline().decode().strip()

    _, address = start(SCHEDULER)
    yield address, lambda: start(WORKER, address)[0]
    for each in processes:
        each.kill()
        each.wait()


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_share_no_folder_and_one_may_be_killed(cluster, tmp_path, monkeypatch):
    address, start_worker = cluster
    workers = {each.pid: each for each in (start_worker(), start_worker())}
    monkeypatch.chdir(tmp_path)
    Path("base.rules").write_text('use "hanoi" const N = 3')
    Path("top.rules").write_text('use "base.rules"')
    Path("neighbour.py").write_text("ESTIMATE = 0\n")
    Path("guess.py").write_text("from neighbour import ESTIMATE\ndef h(state):\n    return ESTIMATE\n")
    subjects = ["top.rules", own.Doubling(37, gate=str(tmp_path)), own.Doubling(8), "jugs"]
    options = {"strategy": ["ucs", own.best_first], "heuristic": "guess.py:h", "engine": "python"}

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(prodsys.compare, subjects, scheduler=address, results="rows.jsonl", **options)
        try:
            waiting = until(lambda: list(tmp_path.glob("*.waiting")) or (running.done() and running.result()))
            worker, process = map(int, waiting[0].stem.split("-"))
            workers[worker].kill()
            until(lambda: has_ended(process))
        finally:
            Path("open").touch()
        found = running.result(120)
    assert [row.cost for row in found.rows] == [7, 7, 7, 7, 3, 3, 6, 6]
    saved = list(map(json.loads, Path("rows.jsonl").read_text().splitlines()))[1:]
    assert sorted(row["run"] for row in saved) == list(range(1, 9))


def test_the_loss_of_the_last_worker_is_reported_and_a_new_one_takes_over(cluster, tmp_path, recwarn):
    address, start_worker = cluster
    first = start_worker()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(prodsys.compare, own.Doubling(8, gate=str(tmp_path)), strategy="bfs", scheduler=address)
        try:
            until(lambda: list(tmp_path.glob("*.waiting")) or running.done())
            first.kill()
            until(lambda: running.done() or any("has no workers" in str(each.message) for each in recwarn))
        finally:
            (tmp_path / "open").touch()
            start_worker()
        assert [row.cost for row in running.result(120).rows] == [3]
