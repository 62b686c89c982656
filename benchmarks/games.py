"""AO*, alpha-beta beside plain CPython that is written for the one game, and what symmetry saves."""

import time
from collections.abc import Iterator

from benchmarks.harness import median, prodsys, table, warm

TEN_TUBES = 'const tubes = """\nabcdefgh..\ncdahbgfe..\nhgfebadc..\nbadcfehg..\n"""'


def plain_connect_four(cols: int, rows: int) -> tuple[int, int]:
    """The value's sign, and the positions visited: on bitboards, with the same table of bounds and order of moves."""
    stride, visited = rows + 1, 0
    order = sorted(range(cols), key=lambda col: abs(2 * col + 1 - cols))
    columns = [(1 << col * stride, 1 << col * stride + rows - 1) for col in order]
    full = sum(2 * top - bottom for bottom, top in columns)
    bounds: dict[int, tuple[int, int]] = {}

    def value(mine: int, both: int, alpha: int, beta: int) -> int:
        nonlocal visited
        visited += 1
        key, theirs = mine + both, mine ^ both
        lower, upper = bounds.get(key, (-1, 1))
        if lower >= beta or lower == upper:
            return lower
        if upper <= alpha:
            return upper
        for step in (1, rows, stride, stride + 1):
            pairs = theirs & theirs >> step
            if pairs & pairs >> 2 * step:
                return -1
        if both == full:
            return 0
        best, floor = -2, alpha
        for bottom, top in columns:
            if not both & top:
                found = -value(theirs, both | both + bottom, -beta, -floor)
                if found > best:
                    best = found
                    if best >= beta:
                        break
                    if best > floor:
                        floor = best
        bounds[key] = (best if best > alpha else lower, best if best < beta else upper)
        return best

    return value(0, 0, -1, 1), visited


def _coins() -> Iterator[list[object]]:
    for coins in (12, 39, 40):
        run = median(lambda coins=coins: prodsys("solve", "counterfeit", "--set", f"N={coins}"))  # type: ignore[misc]
        yield [coins, run.answer["cost"], f"{run.answer['expanded']:,}", f"{run.answer['seconds']:.2f} s"]


def _connect_four() -> Iterator[list[object]]:
    for cols, rows in ((5, 4), (5, 5)):
        began = time.perf_counter()
        (sign, visited), theirs = plain_connect_four(cols, rows), time.perf_counter() - began
        command = f"solve connect_four --set COLS={cols} --set ROWS={rows} --engine native".split()
        ours, halved = warm(*command, "--no-symmetry", seconds=2).answer, warm(*command, seconds=2).answer
        if (ours["value"], halved["value"], ours["visited"]) != (1000 * sign, 1000 * sign, visited):
            raise RuntimeError(f"{cols}×{rows}: the two disagree on the value or the positions visited")
        times = [f"{each['seconds']:.4f} s ({theirs / each['seconds']:.1f}×)" for each in (ours, halved)]
        yield [f"{cols}×{rows}", f"{visited:,}", f"{theirs:.2f} s", *times]


def _symmetry() -> Iterator[list[object]]:
    work = {
        "explore 5×4 Connect Four": ["explore", "connect_four"],
        "water sort, six tubes": ["explore", "puzzles/water_sort", "--problem", "four_colours"],
        "water sort, ten tubes": ["solve", "puzzles/water_sort", "--set", TEN_TUBES],
    }
    for name, command in work.items():
        row: list[object] = [name]
        for choice in ("--symmetry", "--no-symmetry"):
            run = warm(*command, choice, "--time-limit", "10", "--memory-limit", "2G", seconds=2)
            stopped = " (stopped)" * (run.answer["status"] == "incomplete")
            row.append(f"{run.answer.get('states') or run.answer['stored']:,} states, {run.wall:.2f} s{stopped}")
        yield row


def main() -> None:
    table(["counterfeit coins, AO*", "weighings", "expanded", "search"], _coins())
    table(["Connect Four, alpha-beta", "visited", "plain CPython", "prodsys", "with symmetry"], _connect_four())
    table(["whole command", "with symmetry", "without"], _symmetry())
