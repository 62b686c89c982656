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
        await worker.finished()

asyncio.run(main())
"""


@pytest.fixture
def cluster(tmp_path):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "scheduler_port": 0, "protocol": "tcp://", "dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}  # its health check is served all the same
    with LocalCluster(n_workers=0, processes=False, scheduler_kwargs=scheduler, **options) as local:
        (elsewhere := tmp_path / "elsewhere").mkdir()
        line = [sys.executable, "-c", WORKER, local.scheduler_address]
        workers = [subprocess.Popen(line, cwd=elsewhere, stderr=subprocess.DEVNULL) for _ in range(2)]
        yield local.scheduler_address, {each.pid: each for each in workers}
        for each in workers:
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
    address, workers = cluster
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
