"""The laboratory: the audit of heuristics, what `compare` adds to a run, and users' code beside the built-in."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import measure, median, prodsys, table, warm

# 200 small runs: 50 sizes of a problem, with four strategies.
RULES = """
const N = 1
state x: 0..200
rule ADD when x < 200 then x := x + 1
rule DOUBLE when x <= 100 then x := 2 * x
start x = 1
goal x == N
"""
STRATEGIES = ["bfs", "dfs", "ucs", "backtrack1"]
LOOP = f"""
import sys, prodsys
for n in range(1, int(sys.argv[2]) + 1):
    rules = prodsys.load(sys.argv[1], set={{"N": n}})
    for strategy in {STRATEGIES}:
        prodsys.solve(rules, strategy=strategy, engine="python")
"""
SEARCH, MANHATTAN = "tests/lab/own.py:best_first", "tests/lab/estimates.py:manhattan"


def main() -> None:
    prodsys("check", "textbook/eight")
    audit = median(lambda: prodsys("check", "textbook/eight"), 5.0)
    row = ["8-puzzle, six heuristics", f"{audit.answer['audit']['states']:,}", f"{audit.wall:.2f}", f"{audit.cpu:.2f}"]
    table(["check, warm", "states", "wall s", "CPU s"], [row])
    with tempfile.TemporaryDirectory() as folder:
        _overhead(Path(folder, "doubling.rules"))
    _own_code()


def _overhead(file: Path) -> None:
    """Start-up is the time for the four runs of one instance."""
    file.write_text(RULES, "utf-8")
    options = ("--strategy", ",".join(STRATEGIES), "--engine", "python")
    ways = {
        "plain loop": lambda n: measure([sys.executable, "-c", LOOP, file, str(n)]),
        "compare --jobs 1": lambda n: prodsys("compare", file, "--set", f"N=1..{n}", *options, "--jobs", "1"),
        "compare": lambda n: prodsys("compare", file, "--set", f"N=1..{n}", *options),
    }
    rows, plain = [], 0.0
    for name, way in ways.items():
        few, many = (median(lambda way=way, n=n: way(n)) for n in (1, 50))
        plain = plain or many.wall - few.wall
        times = (many.wall, many.cpu, few.wall, (many.wall - few.wall) / plain)
        rows.append([name, *(f"{each:.2f}" for each in times)])
    table(["200 small runs", "wall s", "CPU s", "start-up s", "× the loop, after start-up"], rows)


def _own_code() -> None:
    rows = []
    for strategy, heuristic in [("astar", "manhattan"), (SEARCH, "manhattan"), ("astar", MANHATTAN)]:
        run = warm("solve", "fifteen", "--problem", "korf2", "--strategy", strategy, "--heuristic", heuristic)
        rows.append([strategy, heuristic, f"{run.answer['expanded']:,}", f"{run.wall:.2f}", f"{run.cpu:.2f}"])
    table(["strategy, on Korf's second 15-puzzle", "heuristic", "expanded", "wall s", "CPU s"], rows)
