"""The usual plain Python solution of a key-and-door maze without loops: Dijkstra's algorithm from key to key."""

import sys
from collections import deque
from heapq import heappop, heappush

Way = tuple[int, int, int]  # to a key: its bit, the number of steps, and the bits of the keys that the way needs


def ways_from(rows: list[str], start: tuple[int, int]) -> list[Way]:
    """A way needs the key of each door on it, and each key that it passes, since that would be picked up first."""
    found, seen, queue = [], {start}, deque([(*start, 0, 0)])
    while queue:
        row, col, steps, needed = queue.popleft()
        if (mark := rows[row][col]).isalpha() and steps:
            bit = 1 << ord(mark.lower()) - ord("a")
            if mark.islower():
                found.append((bit, steps, needed))
            needed |= bit
        for cell in (row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1):
            if cell not in seen and rows[cell[0]][cell[1]] != "#":
                seen.add(cell)
                queue.append((*cell, steps + 1, needed))
    return found


def fewest_steps(rows: list[str]) -> int | None:
    ways = {
        0 if mark == "@" else 1 << ord(mark) - ord("a"): ways_from(rows, (row, col))
        for row, line in enumerate(rows)
        for col, mark in enumerate(line)
        if mark == "@" or mark.islower()
    }
    every_key, least, frontier = sum(ways), {(0, 0): 0}, [(0, 0, 0)]
    while frontier:
        so_far, at, held = heappop(frontier)
        if held == every_key:
            return so_far
        if so_far > least[at, held]:
            continue
        for key, steps, needed in ways[at]:
            if not key & held and not needed & ~held:
                state, total = (key, held | key), so_far + steps
                if total < least.get(state, total + 1):
                    least[state] = total
                    heappush(frontier, (total, *state))
    return None


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as maze:
        print(fewest_steps(maze.read().split()))
