"""Key-and-door mazes, written with `distances`, beside a plain Python solution."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from string import ascii_lowercase

from benchmarks.harness import ROOT, cold, measure, median, table, warm

Cell = tuple[int, int]


def maze(size: int, keys: int, seed: int) -> str:
    """A maze without loops, dug from its middle. Each key can be had once those before it in the alphabet are."""
    random, middle = Random(seed), (size // 2 | 1, size // 2 | 1)
    parents: dict[Cell, Cell] = {middle: middle}
    digging = [middle]
    while digging:
        row, col = cell = digging[-1 if random.random() < 0.98 else random.randrange(len(digging))]
        beside = [(row - 2, col), (row + 2, col), (row, col - 2), (row, col + 2)]
        if new := [each for each in beside if each not in parents and min(each) > 0 and max(each) < size]:
            digging.append(chosen := random.choice(new))
            between = (row + chosen[0]) // 2, (col + chosen[1]) // 2
            parents[between], parents[chosen] = cell, between
        else:
            digging.remove(cell)

    def way_to(cell: Cell) -> list[Cell]:
        way = [cell]
        while way[-1] != middle:
            way.append(parents[way[-1]])
        return way

    places = random.sample(sorted(set(parents) - set(parents.values())), keys)
    marks, needed = {middle: "@", **dict(zip(places, ascii_lowercase, strict=False))}, set[Cell]()
    for number, place in enumerate(places[:-1]):
        needed.update(way_to(place))
        later = [cell for other in places[number + 1 :] for cell in way_to(other) if cell not in needed | set(marks)]
        if later:
            marks[random.choice(later)] = marks[place].upper()
    cells = range(size)
    return "".join("".join(marks.get((r, c), "." if (r, c) in parents else "#") for c in cells) + "\n" for r in cells)


def _mazes(folder: Path) -> Iterator[list[object]]:
    for seed in range(3):
        path = folder / f"maze{seed}.txt"
        path.write_text(maze(81, 26, seed), "utf-8")
        command = ("solve", "puzzles/keys_and_doors", "--input", path)
        plain = median(lambda: measure([sys.executable, ROOT / "benchmarks" / "key_dijkstra.py", path]), 1)  # noqa: B023
        first, again = cold(*command), warm(*command, seconds=1)
        if {first.answer["cost"], again.answer["cost"]} != {int(plain.output)}:
            raise RuntimeError("the answers differ")
        times = (f"{run.wall:.2f} s" for run in (plain, first, again))
        yield [seed, int(plain.output), f"{again.answer['stored']:,}", *times]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        header = ["maze of 81 by 81", "steps", "states", "plain Python", "prodsys, empty cache", "prodsys, warm"]
        table(header, _mazes(Path(folder)))
