"""Timing whole processes, and printing tables. Needs a system with `wait4`: Linux or macOS."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")
ROOT = Path(__file__).parent.parent


class Measured(NamedTuple):
    wall: float
    cpu: float
    peak: int  # bytes; Linux never reports less than this process held when it started the other
    output: str

    @property
    def answer(self) -> Any:
        return json.loads(self.output)


def measure(command: Sequence[str | Path], folder: str | Path = ROOT, **environment: str) -> Measured:
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment  # an installed package has its bytecode
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, child.returncode, usage = os.wait4(child.pid, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measured(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak, output)


def timed(work: Callable[..., T], *arguments: Any, **options: Any) -> tuple[T, float]:
    """What a call in this process gives, and its seconds."""
    began = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - began


def median(once: Callable[[], Measured], seconds: float = 3.0) -> Measured:
    """The run of median wall time, out of as many as fit in about `seconds`, up to 15."""
    runs = [once()]
    while len(runs) < 15 and (len(runs) % 2 == 0 or sum(run.wall for run in runs) + 2 * runs[0].wall < seconds):
        runs.append(once())
    return sorted(runs)[len(runs) // 2]


def prodsys(*arguments: str | Path, cache: str | None = None) -> Measured:
    """One run of a command, with `--json`."""
    command: list[str | Path] = [sys.executable, "-m", "prodsys", *arguments, "--json"]
    measured = measure(command, **({"PRODSYS_CACHE": cache} if cache else {}))
    if measured.answer["status"] == "error":
        raise RuntimeError(measured.answer["message"])
    return measured


def cold(*arguments: str | Path) -> Measured:
    with tempfile.TemporaryDirectory() as cache:
        measured = prodsys(*arguments, cache=cache)
        wait_for_compiler()
        return measured


def wait_for_compiler() -> None:
    """A compiler that a command has started may outlive it by under a second, and would slow the next."""
    time.sleep(1)


def warm(*arguments: str | Path, seconds: float = 5.0) -> Measured:
    """After a short native run has filled the cache."""
    prodsys(*arguments, "--engine", "native", "--max-expansions", "1")
    return median(lambda: prodsys(*arguments), seconds)


def fast_downward(domain: str, problem: str, search: str, *driver_options: str) -> Measured:
    """Translation and search of the texts of a PDDL task."""
    package = find_spec("up_fast_downward")
    if package is None or package.origin is None:
        sys.exit('this benchmark needs Fast Downward: pip install ".[benchmarks]"')
    driver = Path(package.origin).parent / "downward" / "fast-downward.py"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "domain.pddl").write_text(domain, "utf-8")
        Path(folder, "problem.pddl").write_text(problem, "utf-8")
        return measure(
            [sys.executable, driver, *driver_options, "domain.pddl", "problem.pddl", "--search", search], folder
        )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is made."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
