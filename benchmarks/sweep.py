"""Every bundled rule set, and three of other shapes, in each way that it can be run, with the dearest rows first.

Any further arguments pick out the rule sets whose names contain them.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import prodsys
from benchmarks.harness import ROOT, measure, table, timed
from prodsys.files import bundled_rule_sets

LIMITS = {"max_expansions": 100_000, "time_limit": 2, "memory_limit": "2G"}
LARGE = 50_000  # states generated; below this, the cost of starting outweighs that of the states
ROWS = 40
COMMANDS = ["solve", "solve --direction backward", "solve --trace", "explore", "check", "compare --jobs 1"]

ENLARGED = {
    "blocks_n": ["N=9"],
    "hanoi": ["N=11", "P=4"],
    "jugs": ["size=[100003, 70001]"],
    "knight": ["ROWS=8", "COLS=8"],
    "lights_out": ["N=6"],
    "missionaries": ["N=400", "SEATS=6"],
    "pancakes": ["N=14", "start stack = {i: 1 + 5 * i % N for i in 1..N}"],
    "queens": ["N=12"],
    "puzzles/chinese_rings": ["N=20"],
    "puzzles/frogs": ["N=14"],
    "puzzles/hexapawn": ["ROWS=5", "COLS=5"],
    "puzzles/jealous_couples": ["N=8", "SEATS=4"],
    "puzzles/langford": ["N=11"],
}


class Row(NamedTuple):
    instance: str
    way: str
    engine: str
    generated: int
    search: float  # seconds
    whole: float


def _files() -> dict[str, Path]:
    files = bundled_rule_sets() | {path.stem: path for path in sorted((ROOT / "benchmarks" / "shapes").glob("*.rules"))}
    return {name: path for name, path in files.items() if any(word in name for word in sys.argv[1:] or [""])}


def _instances() -> Iterator[tuple[str, Path, str | None, list[str]]]:
    for name, path in _files().items():
        with suppress(prodsys.InputError):  # a file that is only there to be used by others
            for problem in (None, *prodsys.load(path).problems):
                yield f"{name} {problem or ''}".strip(), path, problem, []
        if name in ENLARGED:
            yield f"{name} {ENLARGED[name][0]}", path, None, ENLARGED[name]


def _through_api() -> Iterator[Row]:
    """A search that is not small is made again once its machine code is in the cache."""
    ways = list(product((prodsys.solve, prodsys.explore), ("forward", "backward")))
    for (instance, path, problem, overrides), (function, direction) in product(_instances(), ways):
        call = partial(function, path, problem=problem, set=overrides, direction=direction)
        with suppress(prodsys.InputError):  # not every file can be searched backward
            result, whole = timed(call, **LIMITS)
            if result.engine == "native" or result.seconds > 0.05:
                with suppress(prodsys.InputError):  # nor natively
                    call(engine="native", max_expansions=1)
                result, whole = timed(call, **LIMITS)
            way = f"{function.__name__} {direction}"
            yield Row(instance, way, result.engine, result.generated, result.seconds, whole)


def _through_commands() -> Iterator[tuple[float, float, str]]:
    with TemporaryDirectory() as folder:
        plan = Path(folder, "empty")
        plan.touch()
        for (name, path), command in product(_files().items(), [*COMMANDS, "verify"]):
            verb, *options = command.split()
            options += [str(plan)] if verb == "verify" else ["--max-expansions", "500", "--time-limit", "1"]
            run = measure([sys.executable, "-m", "prodsys", verb, path, *options, "--json"])
            if run.answer["status"] != "error":
                yield run.cpu, run.wall, f"{name}: {command}"


def main() -> None:
    rows = list(_through_api())
    large = sorted((row for row in rows if row.generated >= LARGE), key=lambda row: -row.search / row.generated)
    table(
        ["large search, by the API", "way", "engine", "generated", "ns a state", "whole call"],
        ([*row[:4], f"{row.search / row.generated * 1e9:.0f}", f"{row.whole:.2f} s"] for row in large),
    )
    small = sorted((row for row in rows if row.generated < LARGE), key=lambda row: -row.whole)
    table(
        [f"small search, by the API: the slowest of {len(small)}", "way", "engine", "generated", "whole call"],
        ([*row[:4], f"{row.whole * 1e3:.0f} ms"] for row in small[:ROWS]),
    )
    runs = sorted(_through_commands(), reverse=True)
    table(
        [f"command: the slowest of {len(runs)}, and the median", "CPU", "wall"],
        ([name, f"{cpu:.2f} s", f"{wall:.2f} s"] for cpu, wall, name in (*runs[:ROWS], runs[len(runs) // 2])),
    )
