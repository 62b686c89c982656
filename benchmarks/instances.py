"""Many instances of one puzzle: random 15-puzzles, solved optimally with `auto` in one process, from an empty cache."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import combinations, islice
from random import Random

import prodsys
from benchmarks.harness import table


def boards(seed: int) -> Iterator[list[int]]:
    """Uniformly among those that can be solved, as Korf drew his hundred."""
    random = Random(seed)
    while True:
        board = random.sample(range(16), 16)
        inversions = sum(a > b > 0 for a, b in combinations(board, 2))
        if (inversions + board.index(0) // 4) % 2 == 0:
            yield board


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    with tempfile.TemporaryDirectory() as cache:
        os.environ["PRODSYS_CACHE"] = cache
        began, rules = time.perf_counter(), prodsys.load("fifteen")
        results = [prodsys.solve(rules, start={"board": each}, heuristic="auto") for each in islice(boards(0), count)]
        seconds = time.perf_counter() - began
    if any(result.optimal != "yes" for result in results):
        raise RuntimeError("an instance was not solved optimally")
    moves, generated = sum(len(each.plan or ()) for each in results) / count, sum(each.generated for each in results)
    searching = sum(each.seconds for each in results)
    row = [count, f"{moves:.1f}", f"{generated:,}", f"{searching:.1f} s", f"{seconds:.1f} s"]
    table(["instances", "mean moves", "generated", "searching", "in all"], [row])
