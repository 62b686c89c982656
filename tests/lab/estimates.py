"""Heuristics in many styles, each of which must give the same values on both tiers."""

import math
from functools import cache
from heapq import heappush
from itertools import combinations, count, pairwise

import numpy as np

from prodsys.search import heuristic

native = heuristic(native=True)
HOME = {1: (1, 1), 2: (1, 2), 3: (1, 3), 4: (2, 3), 5: (3, 3), 6: (3, 2), 7: (3, 1), 8: (2, 1)}


def apart(a, b):
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


@native
def manhattan(state, goal):
    home = {tile: cell for cell, tile in goal.board.items()}
    return sum(apart(cell, home[tile]) for cell, tile in state.board.items() if tile != 0)


@native
def with_statements(state):
    total = 0
    for (row, column), tile in state["board"].items():
        if not tile:
            continue
        r, c = HOME[tile]
        if r == row and c == column:
            total += 0.25
        elif 1 < r <= row or c in (1, 3):
            total += math.sqrt((r - row) ** 2 + (c - column) ** 2)
        else:
            break
        if total > 4.5:
            return math.inf if tile == 8 else total / 3
    return total


@native
def inversions(state):
    tiles = list(state.board.values())
    crossed = len([1 for a, b in combinations(tiles, 2) if a and b and a > b])
    row, column = divmod(tiles.index(0), 3)
    return max(crossed // 2, row, column) + (-crossed) % 3 + [5, 0, 2][crossed % 3]


@cache
def weight(tile):
    return len(str(tile * 17))


@native
def extremes(state, goal):
    wrong = [tile for cell, tile in state.board.items() if tile != goal.board[cell]]
    rising = all(a < b for a, b in pairwise([state.board[1, c] for c in (1, 2, 3)]))
    least = min((weight(tile) for tile in wrong if tile > 4), default=7)
    return (state.board != goal.board) + least + 10 * rising + 100 * (3 in wrong) + 1000 * any(t == 8 for t in wrong)


class Table:
    rows = np.arange(81).reshape(9, 9) ** 2 % 23

    def entry(self, tile, place):
        return self.rows[tile][place]


@native
def looked_up(state):
    total = sum(Table().entry(tile, place) for place, tile in enumerate(state.board.values()))
    row, _ = next(cell for cell, tile in state.board.items() if tile == 0)
    odd = sum(map(abs, (tile - 4 for tile in state.board.values() if tile % 2 and tile > row)))
    return math.ceil(total / 7) + int((odd - 5) / 3) + math.floor(odd / 2) + 2


@native
def stopping_early(state):
    """Each generator would raise, if Python went on after the member that decides."""
    tiles = list(state.board.values())
    rises = all(tiles[place] < tiles[place + 1] for place in range(9))
    is_small = any(tile == 0 or (place > 0 and 8 // tiles[place - 1] > 7) for place, tile in enumerate(tiles))
    return rises + is_small + next(place for place in range(99) if tiles[place] == 0)


@native
def with_next(state, goal):
    home = next(cell for cell, tile in goal.board.items() if tile == 0)
    first = next(tile for tile in state.board.values())
    large = next((tile for tile in (first, state.board[3, 3]) if tile > 6), 2)
    return state.board[home] + large + (first + state.board[2, 2]) ** -1


def _largest(tiles):
    return max(tiles)


@native
def with_iterators_used_once(state):
    first, second, third = ([tile for tile in state.board.values() if tile >= state.board[1, n]] for n in (1, 2, 3))
    doubled, halved = (2 * tile for tile in first), (tile // 2 for tile in second)
    raised = (tile + 1 for tile in third)
    listed = list(raised)
    total = sum(listed) + max(listed) + (sum(doubled) if state.board[2, 2] > 4 else _largest(doubled))
    if state.board[3, 3] > 4:
        return total + sum(halved)
    return total + max(halved)


def height(on, block):
    for level in range(len(on)):
        block = on[block]
        if block == "Table":
            return level
    return 9


@native
def towers(state):
    heights = []
    for block in "ABC":
        heights.append(height(state.on, block))
    below = state.on["A"] if state.on["B"] == "Table" else "C"
    return 0.07 * max(heights) + (below.lower() in {"b", "table"}) + ((below, state.on["C"]) == ("C", "B"))


@native
def forgetful(state):
    return sum(apart(cell, HOME[tile]) for cell, tile in state.board.items() if cell == (1, 1))


@native
def with_while(state):
    while state.board[1, 1] == 0:
        return 1
    return 0


@native
def without_end(state):
    for steps in count():
        if steps >= state.board[1, 1]:
            return steps


@native
def with_next_twice(state):
    tiles = (tile for tile in state.board.values() if tile)
    first = next(tiles) if state.board[1, 1] else 0
    return 10 * first + next(tiles)


@native
def with_iterator_in_pairs(state):
    places = iter(state.board)
    return sum(state.board[left] * state.board[right] for left, right in zip(places, places, strict=False))


@native
def with_used_up_iterator(state):
    tiles = map(abs, state.board.values())
    large = sum(tile > 4 for tile in tiles)
    return large + sum(tiles)


@native
def with_conditional_change(state):
    found = []
    if state.board[1, 1] == 0:
        found.append(1)
    return len(found)


@native
def with_sorting(state):
    return sorted(state.board.values())[1]


@native
def with_hidden_change(state):
    heap = []
    heappush(heap, state.board[1, 1])
    return heap[0]


def misplaced(state, goal):
    return sum(tile not in (0, goal.board[cell]) for cell, tile in state.board.items())


def negative(state):
    return -1
