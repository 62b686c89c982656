"""Backtracking beside plain CPython that is written for the one puzzle. The search alone is timed."""

from collections.abc import Callable, Iterator, Sequence

from benchmarks.harness import table, timed, warm
from benchmarks.pddl_tasks import KORF_1


def plain_idastar(start: Sequence[int]) -> int:
    """The 15-puzzle, in place, with incremental Manhattan distance and no move that undoes the last."""
    board = list(start)
    far = [[abs(tile // 4 - at // 4) + abs(tile % 4 - at % 4) for at in range(16)] for tile in range(16)]
    beside = [
        [at + step for step in (-1, -4, 1, 4) if 0 <= at + step < 16 and far[at][at + step] == 1] for at in range(16)
    ]

    def within(blank: int, last: int, h: int, moves: int) -> bool:
        if h == 0:
            return True
        for at in beside[blank]:
            if at != last:
                tile = board[at]
                after = h + far[tile][blank] - far[tile][at]
                if after < moves:
                    board[blank], board[at] = tile, 0
                    if within(at, blank, after, moves - 1):
                        return True
                    board[blank], board[at] = 0, tile
        return False

    h = moves = sum(far[tile][at] for at, tile in enumerate(board) if tile)
    while not within(board.index(0), -1, h, moves):
        moves += 2
    return moves


def plain_queens(size: int) -> int:
    """With a bit mask for the columns and for each diagonal."""
    full = (1 << size) - 1

    def count(columns: int, left: int, right: int) -> int:
        if columns == full:
            return 1
        total, free = 0, full & ~(columns | left | right)
        while free:
            bit = free & -free
            free ^= bit
            total += count(columns | bit, (left | bit) << 1, (right | bit) >> 1)
        return total

    return count(0, 0, 0)


def _rows() -> Iterator[list[str]]:
    work: list[tuple[str, str, str, Callable[[], int]]] = [
        ("Korf 1, IDA*", "solve fifteen --problem korf1 --strategy idastar", "cost", lambda: plain_idastar(KORF_1)),
        (
            "count 13 queens",
            "solve queens --set N=13 --strategy backtrack --count",
            "solutions",
            lambda: plain_queens(13),
        ),
    ]
    for name, command, key, plain in work:
        expected, theirs = timed(plain)
        ours = warm(*command.split()).answer
        if ours[key] != expected:
            raise RuntimeError(f"{name}: the two disagree on the {key}")
        yield [name, f"{theirs:.2f} s", f"{ours['seconds']:.3f} s", f"{theirs / ours['seconds']:.1f}×"]


def main() -> None:
    table(["work", "plain CPython", "prodsys", "ratio"], _rows())
