"""prodsys beside Fast Downward: whole processes, doing the same work."""

import re
import secrets
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import pddl_tasks
from benchmarks.harness import ROOT, Measured, cold, fast_downward, median, prodsys, table, warm

EXHAUSTIVE = "eager(single(g()),reopen_closed=false)"
MANHATTAN = "astar(cpdbs(systematic(1)))"
HANOI = "explore hanoi --set P=4 --set N="

WORK = [
    (
        "8-puzzle, 5 moves",
        "solve tiles",
        pddl_tasks.tiles((2, 8, 3, 1, 6, 4, 7, 0, 5), (1, 2, 3, 8, 0, 4, 7, 6, 5)),
        "astar(blind())",
    ),
    ("explore the 8-puzzle", "explore tiles", pddl_tasks.tiles(range(9), (0, 2, 1, 3, 4, 5, 6, 7, 8)), EXHAUSTIVE),
    ("explore 9 blocks", "explore blocks_n --set N=9", pddl_tasks.all_blocks(9), EXHAUSTIVE),
    ("explore Hanoi, 4 pegs, 11 discs", HANOI + "11", pddl_tasks.all_hanoi(11, 4), EXHAUSTIVE),
    (
        "15-puzzle, Korf 2, A*",
        "solve fifteen --problem korf2 --strategy astar",
        pddl_tasks.tiles(pddl_tasks.KORF_2, range(16)),
        MANHATTAN,
    ),
]


def _figures(measured: Measured) -> str:
    return f"{measured.wall:.2f} s, {measured.cpu:.2f} s, {measured.peak / 1e6:.0f} MB"


def _just_edited(verb: str, name: str, *options: str) -> Measured:
    """A run on a copy of a bundled file in which every rule has a new name, so that none has its code in the cache."""
    with tempfile.TemporaryDirectory() as folder:
        for path in (ROOT / "rulesets").glob("*.rules"):
            text = re.sub(r"(?m)^rule \w+", rf"\g<0>_{secrets.token_hex(4)}", path.read_text("utf-8"))
            Path(folder, path.name).write_text(text, "utf-8")
        return prodsys(verb, Path(folder, f"{name}.rules"), *options)


def _side_by_side() -> Iterator[list[str]]:
    for name, command, task, search in WORK:
        theirs = median(lambda: fast_downward(*task, search))  # noqa: B023
        ours, first = warm(*command.split()), cold(*command.split())
        edited = median(partial(_just_edited, *command.split()))
        key, pattern = ("states", r"Evaluated (\d+) state") if "explore" in command else ("cost", r"Plan cost: (\d+)")
        if [str(ours.answer[key])] != re.findall(pattern, theirs.output):
            raise RuntimeError(f"{name}: the two disagree on the {key}")
        ratios = f"{theirs.wall / ours.wall:.1f}×, {theirs.cpu / ours.cpu:.1f}×, {theirs.peak / ours.peak:.1f}×"
        yield [
            name,
            _figures(theirs),
            _figures(ours),
            ratios,
            *(f"{run.wall:.2f} s, {theirs.wall / run.wall:.1f}×" for run in (edited, first)),
        ]


def _scaling() -> Iterator[list[str]]:
    small, large = (warm("explore", "blocks_n", "--set", f"N={n}", "--engine", "native", seconds=0) for n in (5, 9))
    growth = (large.peak - small.peak) / (large.answer["states"] - small.answer["states"])
    yield ["growth of the peak per state, 9 blocks, parents kept", f"{growth:.1f} bytes"]
    runs = [warm(*f"{HANOI}{discs}".split()).answer for discs in (11, 13)]
    eleven, thirteen = (run["seconds"] / run["states"] * 1e9 for run in runs)
    yield ["search time per state, Hanoi with 11 and 13 discs", f"{eleven:.0f} ns, {thirteen:.0f} ns"]


def main() -> None:
    header = ["work", "Fast Downward: wall, CPU, peak", "prodsys, warm cache", "ratios", "just edited", "empty cache"]
    table(header, _side_by_side())
    table(["measure", "prodsys"], _scaling())
