"""What a state costs in a large best-first search: time for each one generated, and the peak of the whole process."""

from collections.abc import Iterator

from benchmarks.harness import ROOT, table, warm

UNTUNED = ROOT / "benchmarks" / "untuned"
WORK = {
    "15-puzzle, Korf 2, A*": "fifteen --problem korf2 --strategy astar",
    "8 burnt pancakes, uniform cost": "burnt_pancakes --set N=8 --strategy ucs --max-expansions 1000000",
    "crucible, 500 by 500, uniform cost": "crucible --set N=500 --strategy ucs",
    "Hanoi, 13 discs, uniform cost": "hanoi --set N=13 --strategy ucs",
}


def _rows() -> Iterator[list[str]]:
    for name, command in WORK.items():
        rules, *options = command.split()
        path = UNTUNED / f"{rules}.rules"
        run = warm("solve", path if path.exists() else rules, *options, seconds=3)
        generated, each = run.answer["generated"], run.answer["seconds"] / run.answer["generated"]
        yield [
            name,
            f"{generated:,}",
            f"{run.answer['stored']:,}",
            f"{each * 1e9:.0f} ns",
            f"{run.peak / 1e6:.0f} MB",
        ]


def main() -> None:
    table(["work", "generated", "stored", "for each generated", "peak"], _rows())
