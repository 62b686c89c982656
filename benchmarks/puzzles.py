"""Hard puzzles beside plain CPython that is written for the one puzzle. The search alone is timed.

Each plain solver makes the same search as the rule file, over bit masks, and reads its instance from that file.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from textwrap import dedent

from benchmarks.harness import ROOT, table, timed, warm

Picture = dict[int, str]  # by square, `WIDTH` to a row, with a margin all round
WIDTH = 16
STEPS = (-1, -WIDTH, 1, WIDTH)


def picture(file: str, problem: str) -> Picture:
    text = (ROOT / "rulesets" / f"{file}.rules").read_text("utf-8")
    rows = dedent(re.search(rf'problem {problem}\b.*?"""\n(.*?)"""', text, re.DOTALL)[1]).splitlines()
    return {r * WIDTH + c: mark for r, row in enumerate(rows, 1) for c, mark in enumerate(row, 1)}


def squares(level: Picture, marks: str) -> list[int]:
    return [square for square, mark in level.items() if mark in marks]


def mask(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in numbers)


def breadth_first(start: object, successors: Callable, is_goal: Callable) -> int:
    """The number of moves in a shortest plan. Parents are kept, as a plan needs them."""
    parents, layer, depth = {start: None}, [start], 0
    while layer:
        layer, previous, depth = [], layer, depth + 1
        for state in previous:
            for child in successors(state):
                if child not in parents:
                    if is_goal(child):
                        return depth
                    parents[child] = state
                    layer.append(child)
    raise ValueError("no plan")


def sokoban(level: Picture) -> int:
    """A state is the man's square and a mask of the boxes. No box is pushed into a corner without a target."""
    floor = {square: number for number, square in enumerate(squares(level, " .$*@+"))}
    targets = mask(floor[square] for square in squares(level, ".*+"))

    def room_for_box(square: int) -> int:
        """Its bit, or 0."""
        cornered = all(square - step not in floor or square + step not in floor for step in (1, WIDTH))
        return 1 << floor[square] if square in floor and (level[square] in ".*+" or not cornered) else 0

    moves = [
        [(floor[at + step], 1 << floor[at + step], room_for_box(at + 2 * step)) for step in STEPS if at + step in floor]
        for at in floor
    ]

    def successors(state: tuple[int, int]) -> Iterator[tuple[int, int]]:
        man, boxes = state
        for to, bit, beyond in moves[man]:
            if not boxes & bit:
                yield to, boxes
            elif beyond and not boxes & beyond:
                yield to, boxes ^ bit | beyond

    start = floor[squares(level, "@+")[0]], mask(floor[square] for square in squares(level, "$*"))
    return breadth_first(start, successors, lambda state: state[1] == targets)


def rush_hour(lot: Picture) -> int:
    """A state holds the mask of each car."""
    cars = sorted(set(lot.values()) - {"."}, key=lambda car: car != "X")
    start = tuple(mask(squares(lot, car)) for car in cars)
    steps = [1 if car & car >> 1 else WIDTH for car in start]
    inside, way_out = mask(lot), 1 << max(each for each in lot if each // WIDTH == squares(lot, "X")[0] // WIDTH)

    def successors(state: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        free = inside - sum(state)
        for number, car in enumerate(state):
            step, room = steps[number], free | car
            moved = car >> step
            while moved & room == moved:
                yield (*state[:number], moved, *state[number + 1 :])
                moved >>= step
            moved = car << step
            while moved & room == moved:
                yield (*state[:number], moved, *state[number + 1 :])
                moved <<= step

    return breadth_first(start, successors, lambda state: state[0] & way_out)


def klotski(layout: Picture) -> int:
    """A state is the set of the blocks' masks, so blocks of one shape are alike."""
    shapes = {"B": (0, 1, WIDTH, WIDTH + 1), "T": (0, WIDTH), "W": (0, 1), "s": (0,)}
    start = frozenset(mask(shapes[mark]) << square for square, mark in layout.items() if mark in shapes)
    inside, out = mask(layout), mask(shapes["B"]) << max(layout) - WIDTH - 2

    def successors(blocks: frozenset[int]) -> Iterator[frozenset[int]]:
        free = inside - sum(blocks)
        beside_free = free >> 1 | free >> WIDTH | free << 1 | free << WIDTH
        for block in blocks:
            if block & beside_free:
                for moved in (block >> 1, block >> WIDTH, block << 1, block << WIDTH):
                    if moved & (free | block) == moved:
                        yield blocks ^ {block, moved}

    return breadth_first(start, successors, lambda blocks: out in blocks)


def sudoku(clues: Picture) -> int:
    """Blanks are filled in reading order, with a mask of the digits in each row, column and box."""
    rows, columns, boxes, blanks = [0] * 9, [0] * 9, [0] * 9, []
    for square, mark in clues.items():
        r, c = divmod(square - WIDTH - 1, WIDTH)
        if mark == ".":
            blanks.append((r, c, r // 3 * 3 + c // 3))
        else:
            for used, index in ((rows, r), (columns, c), (boxes, r // 3 * 3 + c // 3)):
                used[index] |= 1 << int(mark) - 1

    def fill(depth: int) -> bool:
        if depth == len(blanks):
            return True
        r, c, b = blanks[depth]
        row, column, box = rows[r], columns[c], boxes[b]
        free = 511 & ~(row | column | box)
        while free:
            bit = free & -free
            free ^= bit
            rows[r], columns[c], boxes[b] = row | bit, column | bit, box | bit
            if fill(depth + 1):
                return True
        rows[r], columns[c], boxes[b] = row, column, box
        return False

    return len(blanks) if fill(0) else -1


WORK = [
    ("Sokoban", "puzzles/warehouse", "bfs", sokoban),
    ("Rush Hour", "puzzles/rush_hour", "bfs", rush_hour),
    ("Klotski", "puzzles/klotski", "bfs", klotski),
    ("sudoku", "puzzles/sudoku", "backtrack", sudoku),
]


def _rows() -> Iterator[list[object]]:
    for name, file, strategy, plain in WORK:
        moves, theirs = timed(plain, picture(file, "hard"))
        ours = warm("solve", file, "--problem", "hard", "--strategy", strategy, seconds=3).answer
        if ours["cost"] != moves:
            raise RuntimeError(f"{name}: the two disagree on the number of moves")
        seconds = ours["seconds"]
        yield [name, moves, ours["expanded"], f"{theirs:.2f} s", f"{seconds:.3f} s", f"{theirs / seconds:.1f}×"]


def main() -> None:
    table(["puzzle", "moves", "expanded", "plain CPython", "prodsys", "ratio"], _rows())
