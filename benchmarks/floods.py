"""A flood fill that is written with `reachable`, beside one that is written by hand on bitboards. Both are native."""

from functools import partial
from itertools import chain
from random import Random

import prodsys
from benchmarks.harness import table
from benchmarks.passes import seconds
from prodsys.compiler.layout import signed
from prodsys.native import toolchain
from prodsys.native.machine import Ints, Record, Routine, call_int, popcount, shift_right

RULES = """
use "grid.rules"
type Cell = (row: 1..ROWS, col: 1..COLS)
state wall[Cell]: bool
state at: Cell
def walk(c: Cell) = {n for n in {c + step[d] for d in Dir} & Cell if not wall[n]}
heuristic area = len(reachable(at, walk))
start wall = false, at = (1, 1)
goal true
"""
STATES = 2000


class Board(Record):
    """The width divides 64. The walls come first in a state, and `at` follows them."""

    width: int
    cells: int
    words: int
    not_first: int  # the bits that are not in the first column
    not_last: int
    reached: Ints  # with a word of zeros at either end


def area_in_one_word(board: Board, state: Ints) -> float:
    free = ~state[0] & (1 << board.cells) - 1
    reached, before = 1 << shift_right(state[0], board.cells), 0
    while reached != before:
        before = reached
        beside = reached << 1 & board.not_first | reached >> 1 & board.not_last
        reached |= (beside | reached << board.width | reached >> board.width) & free
    return float(popcount(reached))


def area(board: Board, state: Ints) -> float:
    reached, width, at, changed, total = board.reached.at(1), board.width, state[board.words], 1, 0
    for word in range(board.words):
        reached[word] = 0
    reached[at >> 6] = 1 << (at & 63)
    while changed:
        changed = 0
        for word in range(board.words):
            bits = reached[word]
            new = bits << 1 & board.not_first | shift_right(bits, 1) & board.not_last
            new |= bits << width | shift_right(reached[word - 1], 64 - width)
            new |= shift_right(bits, width) | reached[word + 1] << 64 - width
            new &= ~state[word] & ~bits
            reached[word] = bits | new
            changed |= new
    for word in range(board.words):
        total += popcount(reached[word])
    return float(total)


class Trial(Record):
    area: Routine
    states: Ints
    words: int


def total_area(trial: Trial) -> int:
    total = 0
    for number in range(STATES):
        total += int(trial.area.measure(trial.states.at(number * trial.words)))
    return total


def row(rows: int, columns: int, walls: float) -> list[str]:
    program, random = prodsys.loads(f"const ROWS = {rows} const COLS = {columns} {RULES}").program, Random(0)
    cells, first = rows * columns, sum(1 << bit for bit in range(0, 64, columns))
    states = [(*(int(random.random() < walls) for _ in range(cells)), random.randrange(cells)) for _ in range(STATES)]
    packed = Ints.of(chain.from_iterable(map(program.layout.pack, states)))
    masks = {"not_first": signed(~first), "not_last": signed(~(first << columns - 1))}
    board = Board(width=columns, cells=cells, words=cells // 64, reached=Ints.zeros(cells // 64 + 2), **masks)
    ours = program.number(program.model.heuristics["area"], native=True).routine()
    entry, runs = toolchain.Compilation(total_area).address(), []
    for routine in ours, Routine(area if board.words else area_in_one_word, board):
        toolchain.link(trial := Trial(area=routine, states=packed, words=program.layout.words))
        runs.append(partial(call_int, entry, trial))
    if runs[0]() != runs[1]():
        raise RuntimeError("the areas differ")
    rounds = [list(map(seconds, runs)) for _ in range(5)]
    by_rules, by_hand = (min(times) / STATES * 1e9 for times in zip(*rounds, strict=True))
    return [f"{rows} by {columns}", f"{walls:.0%}", f"{by_rules:,.0f}", f"{by_hand:,.0f}", f"{by_rules / by_hand:.1f}"]


def main() -> None:
    grids = [(7, 8), (8, 8), (16, 16), (32, 32)]
    rows = (row(*grid, walls) for grid in grids for walls in (0.1, 0.35))
    table(["grid", "walls", "ns with `reachable`", "ns by hand", "ratio"], rows)
