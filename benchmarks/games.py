"""AO*, alpha-beta beside plain CPython that is written for the one game, and what symmetry saves."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from benchmarks.harness import median, prodsys, table, timed, warm

TEN_TUBES = 'const tubes = """\nabcdefgh..\ncdahbgfe..\nhgfebadc..\nbadcfehg..\n"""'


def on_lists(cols: int, rows: int) -> tuple[int, int]:
    """The sign of Connect Four's value, and the positions visited, with the same table of bounds and order of moves.

    Moves are made and taken back in place, and only the lines through the last disc are tested.
    """
    board, heights, visited = [0] * (cols * rows), [0] * cols, 0
    order = sorted(range(cols), key=lambda col: abs(2 * col + 1 - cols))
    lines = [
        [(col + k * right) * rows + row + k * up for k in range(4)]
        for col, row, (right, up) in product(range(cols), range(rows), [(1, 0), (0, 1), (1, 1), (1, -1)])
        if col + 3 * right < cols and 0 <= row + 3 * up < rows
    ]
    through = [[line for line in lines if cell in line] for cell in range(cols * rows)]
    bounds: dict[tuple[int, ...], tuple[int, int]] = {}

    def value(player: int, last: int, empty: int, alpha: int, beta: int) -> int:
        nonlocal visited
        visited += 1
        key = tuple(board)
        lower, upper = bounds.get(key, (-1, 1))
        if lower >= beta or lower == upper:
            return lower
        if upper <= alpha:
            return upper
        for a, b, c, d in through[last]:
            if -player == board[a] == board[b] == board[c] == board[d]:
                return -1
        best = -2 if empty else 0
        for col in order:
            if heights[col] < rows and best < beta:
                cell = col * rows + heights[col]
                board[cell], heights[col] = player, heights[col] + 1
                best = max(best, -value(-player, cell, empty - 1, -beta, -max(alpha, best)))
                board[cell], heights[col] = 0, heights[col] - 1
        bounds[key] = (best if best > alpha else lower, best if best < beta else upper)
        return best

    return value(1, 0, len(board), -1, 1), visited


def on_bitboards(cols: int, rows: int) -> tuple[int, int]:
    """The same, with a position as two integers."""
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
    for coins in (12, 39):
        run = median(partial(prodsys, "solve", "counterfeit", "--set", f"N={coins}"))
        yield [coins, run.answer["cost"], f"{run.answer['expanded']:,}", f"{run.answer['seconds']:.2f} s"]


def _connect_four() -> Iterator[list[object]]:
    for cols, rows in ((5, 4), (5, 5)):
        command = f"solve connect_four --set COLS={cols} --set ROWS={rows} --engine native".split()
        ours, halved = warm(*command, "--no-symmetry", seconds=2).answer, warm(*command, seconds=2).answer
        for name, plain in (("lists", on_lists), ("bitboards", on_bitboards)):
            (sign, visited), theirs = timed(plain, cols, rows)
            if (ours["value"], halved["value"], ours["visited"]) != (1000 * sign, 1000 * sign, visited):
                raise RuntimeError(f"{cols}×{rows}: the two disagree on the value or the positions visited")
            times = [f"{each['seconds']:.3f} s, {theirs / each['seconds']:.1f}×" for each in (ours, halved)]
            yield [f"{cols}×{rows}", f"{visited:,}", f"{theirs:.2f} s on {name}", *times]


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
            stopped = " (stopped)" if run.answer["status"] == "incomplete" else ""
            row.append(f"{run.answer.get('states') or run.answer['stored']:,} states, {run.wall:.2f} s{stopped}")
        yield row


def main() -> None:
    table(["counterfeit coins, AO*", "weighings", "expanded", "search"], _coins())
    table(["Connect Four, alpha-beta", "visited", "plain CPython", "prodsys", "with symmetry"], _connect_four())
    table(["whole command", "with symmetry", "without"], _symmetry())
